"""Experiments, simulate, evaluate and the report: each gives what the command line does."""

import html
import json
import pickle
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from propense import (
    InputError,
    PropenseWarning,
    PUClassifier,
    Review,
    evaluate,
    run_experiment,
    simulate,
)
from scipy import sparse

STUDY = {"labels": ["scaled"], "methods": ["naive", "elkan_noto"], "repeats": 2}


def without_times(frame):
    return frame[frame["metric"] != "seconds"].reset_index(drop=True)


def test_an_experiment_on_a_frame_has_the_results_of_the_command_line(patients, command, tmp_path):
    X, _, y = patients
    table = X.assign(y=y, ward=pd.Categorical(np.arange(len(y)) % 3))
    table.to_csv("t.csv", index=False)
    data = [{"file": "t.csv", "truth": "y", "categorical": ["ward"]}]
    (tmp_path / "e.yaml").write_text(json.dumps({"seed": 4, "experiment": {"data": data, **STUDY}}))
    command("run e.yaml --out out")
    expected = without_times(pd.read_csv("out/results.csv"))

    columns = pl.read_csv("t.csv", schema_overrides={"ward": pl.Categorical})
    for frame in (table, columns):
        data = [{"name": "t", "file": frame, "truth": "y"}]
        results = run_experiment(data=data, random_state=4, **STUDY)
        pd.testing.assert_frame_equal(without_times(results.frame), expected, check_dtype=False)
    assert "elkan_noto" in results.report.html
    assert results._repr_html_().startswith("<iframe")

    resumed = run_experiment("e.yaml", out="out", repeats=3, settings={"report": False})
    assert (resumed.summary["reused"], resumed.summary["cells"]) == (4, 6)
    assert resumed.report is None


def test_names_in_the_results_stay_as_they_were_written():
    methods = [{"name": name, "method": "naive"} for name in ("NA", "007")]
    data = [{"name": "1", "sampler": {"use": "artif", "rows": 200, "columns": 3}}]
    frame = run_experiment(data=data, labels=["constant"], methods=methods, repeats=1).frame
    assert (set(frame["method"]), set(frame["data"])) == ({"NA", "007"}, {"1"})


def test_bad_experiments_are_named(patients):
    table = patients[0].assign(y=patients[2])
    with pytest.raises(InputError, match="did you mean 'repeats'"):
        run_experiment(data=[{"file": table, "truth": "y"}], **STUDY, repeat=2)
    with pytest.raises(InputError, match='"file": frame'):
        run_experiment(data=[table], **STUDY)
    with pytest.raises(InputError, match="no column 'z'"):
        run_experiment(data=[{"file": table, "truth": "z"}], **STUDY)


@pytest.mark.parametrize("generator", ["scaled", "product"])
def test_simulate_hides_the_labels_that_the_command_line_does(patients, command, generator):
    X, _, y = patients
    X.assign(y=y).to_csv("t.csv", index=False)
    command(f"simulate t.csv --truth y --labels {generator} --seed 5 --out pu.csv")
    expected = pd.read_csv("pu.csv")
    words = np.where(y, "ill", "well")
    for s, e in (
        simulate(X, y, generator, random_state=5),
        simulate(X.assign(y=words), "y", generator, pos_label="ill", random_state=5),
    ):
        assert_array_equal(s, expected["s"])
        assert_allclose(e, expected["true_propensity"], rtol=1e-8)


def test_simulate_takes_matrices_and_refuses_nonsense(patients):
    X, _, y = patients
    x = X[["age", "dose"]].fillna(0).to_numpy()
    for table in (x, sparse.csc_array(x)):
        s, e = simulate(table, 2 * y - 1, "constant", settings={"labels.c": 0.25})
        assert (e == 0.25).all() and (s <= y).all()
        assert s.sum() / y.sum() == pytest.approx(0.25, abs=0.08)
    with pytest.raises(InputError, match=r"row 2: column .\(truth\).: the true class is missing"):
        simulate(x[:3], [1, np.nan, 0], "constant")
    with pytest.raises(InputError, match=r"expected \(600,\)"):
        simulate(x, y[:5], "constant")
    with pytest.raises(InputError, match="did you mean 'scaled'"):
        simulate(x, y, "scald")


@pytest.mark.parametrize(
    ("method", "design", "options"),
    [
        ("sar_em", None, {"truth": "y"}),
        ("sar_em", None, {"truth": "y", "weight": "w"}),
        ("sar_em", "case-control", {"truth": "y"}),
        ("naive", None, {}),
        ("naive", None, {"propensity": "lender.propense"}),
    ],
)
def test_evaluate_has_the_figures_of_the_command_line(patients, command, method, design, options):
    X, s, y = patients
    table = X.assign(s=s, y=y, w=1.0 + np.arange(len(s)) % 4)
    table[400:].to_csv("new.csv", index=False)
    model = PUClassifier(method, design=design).fit(X[:400], s[:400])
    model.save("model.propense")
    lender = PUClassifier("elkan_noto").fit(X[:400], s[:400])
    lender.save("lender.propense")
    flags = " ".join(f"--{key} {value}" for key, value in options.items())
    flags = flags.replace("--propensity", "--propensity-model").replace(
        "--weight ", "--set data.weight="
    )
    expected = json.loads(command(f"evaluate model.propense new.csv --label s --json {flags}"))

    arguments = {"propensity": lender} if "propensity" in options else options
    found = evaluate(model, table[400:], "s", **arguments)
    assert found.keys() == expected.keys()
    for key in ("rows", "labeled", "labels", "weighted", "truth"):
        assert found[key] == pytest.approx(expected[key])
    assert len(found["warnings"]) == len(expected["warnings"])


def test_evaluate_needs_something_to_judge_by(patients):
    X, s, y = patients
    model = PUClassifier("naive").fit(X, s)
    assert evaluate(model, X, truth=y)["truth"]["accuracy"] == pytest.approx(model.score(X, y))
    with pytest.warns(PropenseWarning, match="no propensity was given"):
        evaluate(model, X, s)
    with pytest.raises(InputError, match="expected the labels"):
        evaluate(model, X)
    with pytest.raises(InputError, match="truth: X has no column 'y'"):
        evaluate(model, X, truth="y")


def test_the_report_is_the_page_of_the_command_line_in_a_frame(patients, command, tmp_path):
    X, s, _ = patients
    X = X.assign(plan=X["plan"].replace("full", '"><b>full'))
    X.assign(s=s).to_csv("t.csv", index=False)
    command("fit t.csv --label s --method elkan_noto")
    model = PUClassifier("elkan_noto", report=True).fit(X, s)

    def sections(page):
        return re.findall(r'<section id="(\w+)">', page)

    theirs = (tmp_path / "propense-out/report.html").read_text()
    assert sections(model.report_.html) == [name for name in sections(theirs) if name != "rerun"]
    assert f"{model.prevalence_:.0%}" in model.report_.html
    for words in ('class="command"', "through a pipe", "folder of this page", "hidden.csv"):
        assert words not in model.report_.html

    framed = re.fullmatch(
        r'<iframe [^<>]* srcdoc="([^"<>]*)"></iframe>', model.report_._repr_html_()
    )
    assert html.unescape(framed[1]).replace("about:srcdoc#", "#") == model.report_.html
    model.report_.save("page.html")
    assert (tmp_path / "page.html").read_text() == model.report_.html

    assert not hasattr(pickle.loads(pickle.dumps(model)), "report_")
    assert not hasattr(model.set_params(report=False).fit(X, s), "report_")


def test_the_report_follows_a_review(patients):
    X, s, y = patients
    review = Review(PUClassifier("elkan_noto", report=True), X, s)
    before, sheet = review.estimator_.report_.html, review.draw(77)
    review.answer(sheet.assign(verified=y[sheet["row"]]))
    assert "77 checked" in review.estimator_.report_.html
    assert "77 checked" not in before
    review.draw(5)
    assert "waits for 5 of its 5 answers" in review.estimator_.report_.html
    assert "folder of this page" not in review.estimator_.report_.html
