"""Frames are read by the library's own rules, whatever holds them."""

import datetime
import json
import pickle
import warnings

import numpy as np
import pandas as pd
import polars as pl
import propense
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from propense import InputError, PropenseWarning, PUClassifier, _session, evaluate
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

ROWS = 600
LEVEL = np.random.default_rng(0).integers(0, 3, ROWS)
S = np.random.default_rng(1).random(ROWS) < np.take([0.05, 0.4, 0.8], LEVEL)


def scores(table, scored=None, **parameters):
    model = PUClassifier("naive", **parameters).fit(table, S)
    return model.predict_proba(table if scored is None else scored)[:, 1]


def assert_levels_are_apart(p):
    assert_allclose([p[level == LEVEL].mean() for level in range(3)], [0.05, 0.4, 0.8], atol=0.08)


@pytest.mark.parametrize("words", [("yes", "no"), (True, False), ("positive", "negative")])
def test_answers_have_the_words_of_the_command_line(patients, command, words):
    X, s, y = patients
    checked = (s == 0) & (X.index % 3 == 0)
    v = pd.Series([words[1 - truth] for truth in y], dtype=object).where(checked, None)
    X.assign(s=s, v=v).to_csv("t.csv", index=False)
    summary = json.loads(command("fit t.csv --label s --verified v --method joint --json"))
    for table, verified in ((X, v), (X, list(v)), (X.assign(v=v), "v")):
        model = PUClassifier("joint").fit(table, s, verified=verified)
        assert model.prevalence_ == pytest.approx(summary["prevalence"]["estimate"])


@pytest.mark.parametrize("other", ["negative", "unlabeled"])
def test_labels_have_the_words_of_the_command_line(command, other):
    X, words = pd.DataFrame({"x": LEVEL}), np.where(S, "positive", other)
    X.assign(s=words).to_csv("t.csv", index=False)
    summary = json.loads(command("fit t.csv --label s --method naive --no-report --json"))
    model = PUClassifier("naive").fit(X, words)
    assert model.summary_["labeled"] == summary["labeled"] == S.sum()
    assert [n["code"] for n in model.summary_["notices"]] == [n["code"] for n in summary["notices"]]
    assert model.classes_[model._positive] == "positive"


def test_a_yes_is_never_taken_for_unlabeled():
    with pytest.raises(InputError, match="name the labeled one in pos_label"):
        PUClassifier("naive").fit(LEVEL[:, None], np.where(S, "positive", "unseen"))


def test_a_decimal_mark_holds_when_scoring():
    X = pd.DataFrame({"amount": np.take(["950", "1.250", "1.550"], LEVEL)})
    model = PUClassifier("naive", settings={"data.decimal": "comma"}).fit(X, S)
    expected = scores(pd.DataFrame({"amount": 950.0 + 300 * LEVEL}))
    for same in (model, pickle.loads(pickle.dumps(model))):
        assert_allclose(same.predict_proba(X)[:, 1], expected)


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize("first", [1_700_000_000_000_000_000, 2**63])
def test_large_whole_numbers_stay_distinct(library, first):
    codes = np.uint64(first) + LEVEL.astype(np.uint64)
    table = library.DataFrame({"code": codes if first == 2**63 else codes.astype(np.int64)})
    assert_levels_are_apart(scores(table, settings={"data.categorical": ["code"]}))

    ids = np.uint64(first) + np.arange(ROWS, dtype=np.uint64)
    model = PUClassifier("naive").fit(library.DataFrame({"x": LEVEL, "id": ids}), S, id="id")
    assert not [text for text in model.summary_["warnings"] if "'id'" in text]


@pytest.mark.parametrize("levels", [["Aa", "AA", "aa"], ["NA", "EU", "null"], ["7", "007", "7.0"]])
def test_declared_levels_stay_as_declared(levels):
    cells = np.take(levels, LEVEL)
    assert_levels_are_apart(scores(pd.DataFrame({"kind": pd.Categorical(cells)})))
    assert_levels_are_apart(scores(pl.DataFrame({"kind": pl.Series(cells, dtype=pl.Categorical)})))


def test_spellings_of_one_number_score_alike_in_fit_and_predict():
    X = pd.DataFrame({"code": np.take(["7", "007", "7.0"], LEVEL)})
    X.loc[::50, "code"] = "other"
    review = propense.Review(PUClassifier("naive"), X, S)
    assert_allclose(review.estimator_.predict_hidden(X), review.p_hidden)
    for cell in ("7", "007", "7.0"):
        alone = review.estimator_.predict_hidden(pd.DataFrame({"code": [cell]}))
        assert_allclose(alone, review.p_hidden[X["code"] == cell][:1])


NUMBERS = {"a": LEVEL + np.linspace(0, 0.5, ROWS), "b": np.cos(np.arange(ROWS))}
WORDS = {**NUMBERS, "c": np.take(["x", "y"], np.arange(ROWS) % 2)}


@pytest.mark.parametrize(
    "container",
    [
        dict,
        pl.LazyFrame,
        pa.table,
        lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
        lambda columns: pd.DataFrame(columns).convert_dtypes(dtype_backend="pyarrow"),
    ],
)
def test_any_container_of_columns_is_read(container):
    assert_array_equal(scores(container(WORDS)), scores(pd.DataFrame(WORDS)))


def test_vectors_and_records_are_read_as_their_numbers():
    matrix = np.column_stack(list(NUMBERS.values()))
    matrix[0] = np.nan
    vectors = [None, *matrix[1:].tolist()]
    records = [None, *(dict(zip("ab", vector)) for vector in vectors[1:])]
    expected = scores(matrix)
    for table in (
        pd.DataFrame({"v": vectors}),
        pd.DataFrame({"v": [None, *matrix[1:]]}),
        pd.DataFrame({"v": pd.Series(vectors, dtype=pd.ArrowDtype(pa.list_(pa.float64())))}),
        pd.DataFrame({"v": records}),
        pl.DataFrame({"v": vectors}),
        pl.DataFrame({"v": records}),
    ):
        assert_allclose(scores(table), expected)
        assert_allclose(scores(table, table[:1]), expected[:1])
    table = pd.DataFrame({"v": vectors, "c": WORDS["c"]})
    model = PUClassifier("joint", class_features=["v"], propensity_features=["c"]).fit(table, S)
    assert "v[1]" in model.pipeline_


def test_times_are_read_as_numbers():
    seconds = 20_000 * LEVEL + np.arange(ROWS) * 13 % 9000
    times = [datetime.time(t // 3600, t // 60 % 60, t % 60) for t in seconds.tolist()]
    expected = scores(pd.DataFrame({"at": seconds.astype(float)}))
    spans = seconds.astype("timedelta64[s]").astype("timedelta64[us]")
    for cells in (times, spans):
        for library in (pd, pl):
            assert_allclose(scores(library.DataFrame({"at": cells})), expected)
    moments = pd.Series(np.datetime64("2024-05-01") + spans)
    for cells in (moments, moments.dt.tz_localize("UTC")):
        assert roc_auc_score(S, scores(pd.DataFrame({"at": cells}))) > 0.78


def test_a_frame_without_rows_has_no_scores():
    table = pd.DataFrame(WORDS)
    model = PUClassifier("joint").fit(table, S)
    assert model.predict_proba(table[:0]).shape == (0, 2)
    assert model.reasons(table[:0]) == []


def test_columns_that_a_job_does_not_use_may_hold_anything():
    table = pd.DataFrame(WORDS).assign(s="odd", y="odd")
    model = PUClassifier("naive", settings={"data.label": "s", "data.truth": "y"}).fit(table, S)
    assert model.estimate(table) == model.estimate(table[list(WORDS)])
    assert_array_equal(model.predict_proba(table)[:, 1], scores(pd.DataFrame(WORDS)))


def test_polars_columns_are_matched_by_name(monkeypatch):
    monkeypatch.delattr(pl.DataFrame, "__dataframe__", raising=False)
    table = pl.DataFrame(WORDS)
    assert list(PUClassifier("naive").fit(table, S).feature_names_in_) == ["a", "b", "c"]
    assert_array_equal(scores(table, table.select("c", "b", "a", z=1)), scores(table))


def test_a_pipeline_is_scored_and_judged_as_its_last_step_is():
    X = pd.DataFrame(NUMBERS)
    pipeline = make_pipeline(StandardScaler(), PUClassifier("joint")).fit(X, S)
    last, rows = pipeline[-1], pipeline[0].transform(X)
    assert_array_equal(propense.predict_hidden(pipeline, X), last.predict_hidden(rows))
    assert_array_equal(propense.predict_propensity(pipeline, X), last.predict_propensity(rows))
    assert propense.reasons(pipeline, X) == last.reasons(rows)
    assert evaluate(pipeline, X.assign(s=S), "s") == evaluate(last, rows, S)
    with pytest.raises(InputError, match="a Pipeline that ends in one, not StandardScaler"):
        evaluate(pipeline[:1], X, S)


def test_the_threads_keep_within_the_librarys_quota(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(_session.os, "sched_getaffinity", lambda _: range(999))
    cores = _session.invoke("cores")
    assert _session._thread_count(None) == _session._thread_count(-1) == cores < 999


def test_reasons_are_those_of_the_command_line(patients, command):
    X, s, _ = patients
    model = PUClassifier("joint").fit(X, s)
    model.save("model.propense")
    X.to_csv("t.csv", index=False)
    command("predict model.propense t.csv --reasons 2 --out scores.csv")
    written = pd.read_csv("scores.csv")[["reason_1", "reason_2"]]
    assert model.reasons(X, count=2) == [list(row.dropna()) for _, row in written.iterrows()]
    assert written["reason_2"].notna().any()


def test_warnings_have_a_code_and_advise_arguments_and_no_flags(patients):
    X, s, _ = patients
    odd = X.assign(name=[f"p{i}" for i in X.index], copy=s, dose=X.dose.fillna(-999))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = PUClassifier("naive").fit(odd, np.where(X.index % 9 == 0, s * 2 - 1, s))
        evaluate(model, odd, s)
    said = [each.message for each in caught if each.category is PropenseWarning]
    assert {"name", "copy", "dose"} <= {warning.column for warning in said}
    assert all(warning.code != "message" and " --" not in str(warning) for warning in said)
    for advice in ("known=", "settings={'data.missing': ", "propensity="):
        assert any(advice in str(warning) for warning in said), advice
    assert pickle.loads(pickle.dumps(said[0])).code == said[0].code
    with pytest.raises(InputError, match="no column 'agee' for by="):
        PUClassifier("naive", by=["agee"]).fit(X, s)
