import json
import multiprocessing
import os
import pickle
import shutil
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from io import StringIO

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from conftest import ROOT, run_examples, scores_of
from numpy.testing import assert_allclose, assert_array_equal
from propense import InputError, PropenseWarning, PUClassifier, Review, catalogue
from scipy import sparse
from sklearn.datasets import dump_svmlight_file


def assert_scores_of_file(file, scores):
    expected = pd.read_csv(file)[["p_positive", "propensity", "p_hidden"]].to_numpy()
    assert_allclose(np.where(np.isnan(expected), np.nan, scores), expected, atol=1e-7)


@pytest.mark.parametrize("method", [None, "pg", "sar_em"])
def test_a_frame_gets_the_scores_of_the_command_line(patients, command, method):
    X, s, _ = patients
    X.assign(s=s).to_csv("t.csv", index=False)
    choice = f"--method {method}" if method else ""
    summary = json.loads(command(f"fit t.csv --label s --seed 3 --no-report --json {choice}"))

    model = PUClassifier(method, random_state=3).fit(X, s)
    assert_scores_of_file("propense-out/scores.csv", scores_of(model, X))
    assert model.prevalence_ == pytest.approx(summary["prevalence"]["estimate"])
    assert model.summary_["warnings"] == summary["warnings"]


def test_model_files_and_pipelines_pass_both_ways(patients, command):
    X, s, _ = patients
    table = X.assign(s=s, name=[f"p{i}" for i in range(len(X))])
    table.to_csv("t.csv", index=False)
    command(
        "fit t.csv --label s --id name --method sar_em --propensity-features region --no-report"
    )

    loaded = PUClassifier.load("propense-out")
    assert list(loaded.feature_names_in_) == list(X.columns)
    assert_scores_of_file("propense-out/scores.csv", scores_of(loaded, table[table.columns[::-1]]))
    refitted = PUClassifier(pipeline="propense-out/pipeline.yaml").fit(table, s)
    assert_scores_of_file("propense-out/scores.csv", scores_of(refitted, X))
    assert_allclose(scores_of(loaded.fit(X, s), X), scores_of(refitted, X))

    PUClassifier("sar_em", propensity_features=[3]).fit(X, s).save("mine.propense")
    assert_scores_of_file(StringIO(command("predict mine.propense t.csv")), scores_of(refitted, X))


def test_a_sparse_matrix_gets_the_scores_of_a_libsvm_file(patients, command):
    X, s, _ = patients
    x = sparse.csc_array(X[["age", "dose", "visits"]].to_numpy(float, na_value=0))
    dump_svmlight_file(x.toarray(), s, "t.svm", zero_based=False)
    command("fit t.svm --label label --method sar_em --no-report")
    assert_scores_of_file("propense-out/scores.csv", scores_of(PUClassifier("sar_em").fit(x, s), x))


def test_every_container_gives_the_same_scores(patients):
    X, s, _ = patients

    def fitted(table):
        return scores_of(PUClassifier("sar_em").fit(table, s), table)

    frame = pl.read_csv(X.to_csv(index=False).encode(), try_parse_dates=True)
    assert_allclose(fitted(frame.cast({"region": pl.Categorical})), fitted(X), atol=1e-9)

    numbers = X[["age", "dose"]]
    x = np.ascontiguousarray(numbers)
    strided = np.repeat(x[::-1], 2, axis=1)[::-1, ::2]
    for table in (x, np.asfortranarray(x), strided, x.tolist(), pd.DataFrame(x)):
        assert_array_equal(fitted(table), fitted(numbers))


def test_a_sparse_matrix_need_not_be_canonical_and_is_left_alone():
    x = sparse.csr_array((np.arange(300.0), [1, 0, 1] * 100, range(0, 301, 3)))
    s = np.arange(100) % 3 == 0
    model = PUClassifier("naive").fit(x, s)
    assert x.nnz == 300
    assert_allclose(model.predict_proba(x), model.predict_proba(x.toarray()))


@pytest.mark.parametrize(
    ("yes", "no", "pos_label"),
    [
        (1, -1, None),
        (True, False, None),
        (1.0, np.nan, None),
        ("yes", None, None),
        ("1", "NA", None),
        ("positive", "unlabeled", None),
        ("case", "unknown", "case"),
    ],
)
def test_any_spelling_of_the_labels_gives_the_same_model(patients, yes, no, pos_label):
    X, s, _ = patients
    expected = PUClassifier("naive").fit(X, s)
    model = PUClassifier("naive", pos_label=pos_label).fit(
        X, pd.Series([yes if v else no for v in s])
    )
    column = list(model.classes_).index(yes)
    assert_array_equal(model.predict_proba(X)[:, column], expected.predict_proba(X)[:, 1])
    assert_array_equal(model.predict(X) == yes, expected.predict(X) == 1)


def test_zero_and_minus_one_may_both_mean_unlabeled(patients):
    X, s, _ = patients
    mixed = np.where(s == 1, 1, -(np.arange(len(s)) % 2))
    model = PUClassifier("naive").fit(X, mixed)
    assert_array_equal(model.classes_, [0, 1])
    assert_array_equal(model.predict_proba(X), PUClassifier("naive").fit(X, s).predict_proba(X))
    with pytest.raises(InputError, match="continuous"):
        model.fit(X, s / 3)


def test_a_parameter_overrides_a_pipeline_only_when_it_is_given(patients):
    X, s, _ = patients
    saved = PUClassifier("sar_em").fit(X, s).pipeline_
    assert PUClassifier("naive", pipeline=saved).fit(X, s).summary_["method"] == "naive"
    asks = {"method": "naive", "report": True}
    assert PUClassifier(pipeline=asks).fit(X, s).summary_["prevalence"]["interval"]
    assert (
        not PUClassifier(pipeline=asks, report=False).fit(X, s).summary_["prevalence"]["interval"]
    )


@pytest.mark.parametrize("key", ["truth", "positive"])
def test_a_data_key_without_effect_is_pointed_out(patients, key):
    X, s, _ = patients
    with pytest.warns(PropenseWarning, match=f"data.{key}"):
        PUClassifier("naive", settings={f"data.{key}": "absent"}).fit(X, s)


def test_doubts_are_warnings(patients):
    X, s, _ = patients
    with pytest.warns(PropenseWarning, match="pos_label"):
        PUClassifier("naive").fit(X, s + 1)
    with pytest.warns(PropenseWarning, match="'copy' was left out: it follows from being labeled"):
        PUClassifier("naive").fit(X.assign(copy=s), s)
    model = PUClassifier("naive").fit(X, s)
    with pytest.warns(PropenseWarning, match="east") as caught:
        model.predict(X.assign(region="east"))
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"method": "sar_en"}, "did you mean 'sar_em'"),
        ({"method": "naive", "settings": {"learner.model.l2": -1}}, "learner.model.l2"),
        ({"method": "sar_em", "class_features": ["agee"]}, "did you mean 'age'"),
        ({"class_features": [99]}, "99"),
        ({"pipeline": "absent.yaml"}, "absent.yaml"),
        ({"plugin_dirs": "absent"}, "no such plugin folder"),
        ({"pos_label": 2}, "pos_label"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_settings_are_named(patients, parameters, message):
    with pytest.raises(InputError, match=message):
        PUClassifier(**parameters).fit(*patients[:2])


def test_a_method_without_a_propensity_says_so(patients):
    X, s, _ = patients
    with pytest.raises(InputError, match="'naive' has no propensity"):
        PUClassifier("naive").fit(X, s).predict_propensity(X)


def test_every_preset_works(patients):
    X, s, y = patients
    for method in catalogue()["methods"]:
        p = PUClassifier(method["name"]).fit(X, s).predict_proba(X)[:, 1]
        assert p[y == 1].mean() > p[y == 0].mean() + 0.2, method["name"]


def test_a_model_survives_pickle_joblib_and_fork(patients, tmp_path):
    X, s, _ = patients
    model = PUClassifier("pg", n_jobs=2).fit(X, s)
    expected = scores_of(model, X)
    assert_array_equal(scores_of(pickle.loads(pickle.dumps(model)), X), expected)
    joblib.dump(model, tmp_path / "model")
    assert_array_equal(scores_of(joblib.load(tmp_path / "model"), X), expected)

    child = multiprocessing.get_context("fork").Process(
        target=lambda: assert_array_equal(scores_of(model, X), expected), daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_ctrl_c_stops_a_fit_and_spares_other_threads(patients):
    X, s, _ = patients
    quick = PUClassifier("naive", n_jobs=2).fit(X, s)
    expected = quick.predict_proba(X)
    x = np.random.default_rng(0).normal(size=(20_000, 30))
    # Many minutes of work, during which another thread must be able to run Python.
    endless = PUClassifier("naive", n_jobs=2).set_params(
        learner__model={"use": "forest", "trees": 100_000}
    )
    stopped = threading.Event()

    def interrupt_while_predicting():
        signal_time = time.monotonic() + 0.5
        while not stopped.is_set():
            assert_array_equal(quick.predict_proba(X), expected)
            if time.monotonic() > signal_time:
                signal_time = float("inf")
                os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(interrupt_while_predicting)
        try:
            with pytest.raises(KeyboardInterrupt):
                endless.fit(x, np.arange(len(x)) % 2)
        finally:
            stopped.set()
        other.result()
    assert not hasattr(endless, "prevalence_")
    assert_array_equal(quick.fit(X, s).predict_proba(X), expected)


def test_the_examples_in_the_docs_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples("python.md")


def test_verified_rows_give_the_prevalence_of_the_command_line(patients, command):
    X, s, y = patients
    verified = np.where((s == 0) & (np.arange(len(s)) % 3 == 0), y, np.nan)
    X.assign(s=s, v=verified).to_csv("t.csv", index=False)
    summary = json.loads(command("fit t.csv --label s --verified v --method sar_em --json"))

    model = PUClassifier("sar_em", report=True).fit(X, s, verified=verified)
    assert model.prevalence_ == pytest.approx(summary["prevalence"]["estimate"])
    assert model.summary_["prevalence"]["interval"] == pytest.approx(
        summary["prevalence"]["interval"]
    )
    assert model.prevalence_ != PUClassifier("sar_em").fit(X, s).prevalence_


BOOLEANS = {
    "bool": lambda flags: pd.DataFrame({"flag": flags}),
    "int": lambda flags: pd.DataFrame({"flag": flags.astype(int)}),
    "float": lambda flags: pd.DataFrame({"flag": flags.astype(float)}),
    "nullable": lambda flags: pd.DataFrame({"flag": flags}, dtype="boolean"),
    "object": lambda flags: pd.DataFrame({"flag": flags}, dtype=object),
    "categories": lambda flags: pd.DataFrame({"flag": pd.Categorical(flags)}),
    "coded": lambda flags: pd.DataFrame({"flag": pd.Categorical(flags.astype(int))}),
    "polars": lambda flags: pl.DataFrame({"flag": flags}),
    "array": lambda flags: flags[:, None],
    "sparse": lambda flags: sparse.csr_array(flags[:, None].astype(float)),
}


@pytest.mark.filterwarnings("error::propense.PropenseWarning", "ignore:X .* feature names")
@pytest.mark.parametrize("match_case", [False, True])
@pytest.mark.parametrize("fitted_as", [kind for kind in BOOLEANS if kind != "sparse"])
def test_true_and_one_score_alike_in_any_container(fitted_as, match_case):
    rng = np.random.default_rng(0)
    flags = rng.random(400) < 0.5
    s = rng.random(400) < np.where(flags, 0.45, 0.1)
    model = PUClassifier("naive", settings={"data.match_case": match_case})
    expected = model.fit(BOOLEANS[fitted_as](flags), s).predict_proba(BOOLEANS[fitted_as](flags))
    assert expected[flags, 1].min() > expected[~flags, 1].max() + 0.2
    for kind, container in BOOLEANS.items():
        assert_array_equal(model.predict_proba(container(flags)), expected, kind)


def test_a_boolean_column_keeps_its_blanks_and_reports_other_numbers(patients):
    X, s, _ = patients
    X = X.assign(insured=X["insured"].astype("boolean").mask(X["age"] > 65))
    model = PUClassifier("naive").fit(X, s)
    assert_array_equal(model.predict_proba(X.astype({"insured": float})), model.predict_proba(X))
    with pytest.warns(PropenseWarning, match="insured.*'2'"):
        model.predict(X.assign(insured=2))


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The working directory, with a pipeline that needs a plugin of its own."""
    (tmp_path / "project/plugins").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")
    source = (ROOT / "docs/abi.md").read_text().partition("```c\n")[2].partition("```")[0]
    options = ["-shared", "-fPIC", "-I", ROOT / "core/include", "-o", "plugins/fixed.so"]
    subprocess.run(["cc", *options, "-x", "c", "-"], input=source, text=True, check=True)
    (tmp_path / "project/pipeline.yaml").write_text("{propensity: fixed, learner: weighted_risk}")
    return PUClassifier(pipeline="pipeline.yaml", plugin_dirs=["plugins"])


def test_relative_paths_outlast_a_change_of_folder(patients, project, tmp_path, monkeypatch):
    X, s, _ = patients
    unfitted, review = pickle.dumps(project), pickle.dumps(Review(project, X, s))
    expected = project.fit(X, s).predict_proba(X)
    project.save("model.propense")
    loaded = PUClassifier.load("model.propense", plugin_dirs="plugins")

    monkeypatch.chdir(tmp_path)
    models = [
        project,
        loaded,
        pickle.loads(pickle.dumps(project)),
        pickle.loads(unfitted).fit(X, s),
    ]
    for model in models:
        assert_array_equal(model.predict_proba(X), expected)
    (tmp_path / "pipeline.yaml").write_text("method: naive")
    assert_array_equal(pickle.loads(review).estimator_.predict_proba(X), expected)
    assert project.get_params()["plugin_dirs"] == ["plugins"]
    assert project.fit(X, s).summary_["method"] == "naive"  # a new fit reads the file that is here


def test_a_pickle_moves_with_its_project(patients, project, tmp_path, monkeypatch):
    X, s, _ = patients
    expected, stored = project.fit(X, s).predict_proba(X), pickle.dumps(project)
    shutil.move(tmp_path / "project", tmp_path / "moved")
    monkeypatch.chdir(tmp_path / "moved")
    assert_array_equal(pickle.loads(stored).predict_proba(X), expected)

    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="no installed plugin provides 'fixed'"):
        pickle.loads(stored).predict_proba(X)
    monkeypatch.setenv("PROPENSE_PLUGIN_PATH", str(tmp_path / "moved/plugins"))
    assert_array_equal(pickle.loads(stored).predict_proba(X), expected)


def test_free_text_gets_the_scores_of_the_command_line(patients, command):
    X, s, y = patients
    X = X.assign(
        note=[f"{'true pain' if ill else 'feels well'} on day {i}" for i, ill in enumerate(y)]
    )
    X.assign(s=s).to_csv("t.csv", index=False)
    command("fit t.csv --label s --text note --method sar_em --no-report")
    model = PUClassifier("sar_em", text=["note"]).fit(X, s)
    assert_scores_of_file("propense-out/scores.csv", scores_of(model, X))
