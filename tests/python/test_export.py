import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from propense import PUClassifier, Review
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def reviewed(model, X, s, y, **roles):
    review = Review(model, X, s, **roles)
    rows = np.asarray(review.draw(150)["row"])
    review.answer({"row": rows, "verified": np.asarray(y)[rows]})
    return review, rows


@pytest.mark.parametrize("kind", ["pandas", "polars", "array", "pipeline"])
def test_an_export_is_the_programs_own_table_with_the_corrected_class(patients, kind, tmp_path):
    X, s, y = patients
    X = X[["age", "dose"]].set_axis(X.index // 2).rename(columns={"dose": "answer"})
    table = {"polars": pl.DataFrame(X.to_dict("list")), "array": X.to_numpy()}.get(kind, X)
    model = PUClassifier(report=False)
    model = make_pipeline(StandardScaler(), model) if kind == "pipeline" else model
    weight = 1.0 + np.arange(len(X)) % 3
    review, rows = reviewed(model, table, np.asarray(s), y, weight=weight)

    exported = review.export()
    assert type(exported) is (dict if kind == "array" else type(table))
    assert_allclose(exported["column1" if kind == "array" else "age"], X.age)
    assert_allclose(exported["column2" if kind == "array" else "answer_in_table"], X.answer)
    assert kind != "array" or list(exported["row"]) == list(range(len(X)))
    assert_allclose(exported["survey_weight"], weight)
    assert (
        np.asarray(exported["answer"])[rows] == np.where(np.asarray(y)[rows], "yes", "no")
    ).all()
    mean = np.average(exported["corrected"], weights=weight)
    assert mean == pytest.approx(review.summary["prevalence"]["estimate"])
    review.export(tmp_path / "e.csv")
    assert_allclose(pd.read_csv(tmp_path / "e.csv").corrected, exported["corrected"])


def test_an_export_leaves_out_ignored_columns_and_keeps_types(patients):
    X, s, y = patients
    X = X.assign(name="secret", region=X.region.astype("category"))
    exported = reviewed(PUClassifier(ignore=["name"], report=False), X, s, y)[0].export()
    assert "name" not in exported
    assert exported.region.dtype == X.region.dtype


@pytest.mark.parametrize("library", [pd, pl])
def test_sheets_and_exports_leave_out_just_the_withheld_columns(patients, library):
    X, s, y = patients
    chart = np.where(np.arange(len(X)) % 5 == 0, y, np.nan)
    X = library.DataFrame({"age": X.age, "age[old]": X.dose, "Chart": chart})
    model = PUClassifier("elkan_noto", ignore=["age[old]"], settings={"data.verified": "chart"})
    review, _ = reviewed(model, X, np.asarray(s), y)
    for shown in review.draw(5), review.export():
        assert {*shown.columns} & {*X.columns} == {"age"}


def test_a_column_that_is_ignored_by_its_position_is_left_out(patients):
    X, s, y = patients
    X = pd.DataFrame({"s": s, 0: X.age, 1: X.dose})
    review, _ = reviewed(PUClassifier("elkan_noto", ignore=[1]), X, "s", y)
    for shown in review.draw(5), review.export():
        assert {*shown.columns} & {0, 1} == {0}


@pytest.mark.parametrize(
    ("library", "name"), [(pd, "age"), (pl, "age"), (pd, 0), (pd, "self"), (pl, "^age$")]
)
def test_an_export_blanks_what_the_fit_took_for_missing(patients, library, name):
    X, s, y = patients
    X = library.DataFrame({name: np.where(np.arange(len(X)) < 3, -99, X.age)})
    model = PUClassifier(report=False, settings={"data.missing": [-99]})
    age = reviewed(model, X, np.asarray(s), y)[0].export()[name].to_numpy()
    assert list(np.flatnonzero(np.isnan(age))) == [0, 1, 2]
