import copy
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from propense import InputError, PropenseWarning, PUClassifier, Review
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


@pytest.mark.parametrize("kind", ["pandas", "polars", "array"])
def test_a_review_finds_cases_and_outlives_a_pickle(patients, kind):
    X, s, y = patients
    X, s, y = X[["age", "dose"]].set_axis(X.index + 1000), np.asarray(s), np.asarray(y)
    table = {"pandas": X, "polars": pl.DataFrame(X.to_dict("list")), "array": X.to_numpy()}[kind]
    review, found = Review(PUClassifier(), table, s), 0
    for goal in ("find", "estimate"):
        sheet = review.draw(60, goal)
        rows = np.asarray(sheet["row"])
        assert not s[rows].any()
        if kind != "array":
            assert list(sheet["age"]) == list(X.age.iloc[rows])
        review = pickle.loads(pickle.dumps(review))
        progress = review.answer({"row": rows, "verified": np.where(y[rows], "yes", "no")})
        found += y[rows].sum()
    assert (progress["rounds"], progress["checked"], progress["found"]) == (2, 120, found)
    low, high = progress["remaining"]["interval"]
    assert low <= (y - s).sum() - found <= high
    assert (review.p_hidden[rows] == y[rows]).all()
    assert review.estimator_.prevalence_ == review.summary["prevalence"]["estimate"]


def test_a_review_takes_blanks_and_doubts_and_refuses_the_rest(patients):
    X, s, _ = patients
    review = Review(PUClassifier(by=["region"]), X, s)
    sheet = review.draw(4)
    with pytest.warns(PropenseWarning, match="1 of the drawn rows .* unsure"):
        progress = review.answer(sheet.assign(verified=[True, "no", "unsure", None]))
    assert (progress["checked"], progress["history"][0]["unsure"]) == (2, 1)
    assert review.summary["groups"][0]["column"] == "region"
    with pytest.raises(InputError, match="'maybe'"):
        review.answer(sheet.assign(verified="maybe"))
    with pytest.raises(InputError, match="was not drawn"):
        review.answer({"row": [np.flatnonzero(s)[0]], "verified": [1]})
    assert review.summary["review"]["checked"] == 2


def answered(review, y, rows=60):
    sheet = review.draw(rows)
    sheet["verified"] = np.asarray(y)[sheet["row"]]
    review.answer(sheet)
    return sheet


@pytest.mark.parametrize("library", [pd, pl])
def test_a_column_with_the_name_of_a_sheets_own_is_kept(patients, library):
    X, s, _ = patients
    own = {"row": X.index % 7, "verified": X.index % 2, "key": X.index % 3, "age": X.age}
    table = library.DataFrame({name: np.asarray(cells) for name, cells in own.items()})
    review = Review(PUClassifier("joint"), table, s)
    sheet = review.draw(9)
    first = ["row", "verified", "note", "reviewer", "key"]
    assert list(sheet.columns) == [
        *first,
        "row_in_table",
        "verified_in_table",
        "key_in_table",
        "age",
    ]
    assert_array_equal(sheet["row_in_table"], np.asarray(sheet["row"]) % 7)
    earlier = {"row": sheet["row"], "verified": ["no"] * 9, "key": sheet["key_in_table"]}
    assert review.answer(earlier)["checked"] == 9


def test_changing_the_table_in_place_moves_no_answer(patients):
    X, s, y = patients
    X, before = X[["age", "dose"]].copy(), X.age.copy()
    review = Review(PUClassifier("joint"), X, s)
    expected = copy.copy(review).draw(20)
    X.sort_values("age", inplace=True, ignore_index=True)
    X.iloc[:, 0] = X.age.round()
    s[:] = 0
    sheet = answered(review, y, 20)
    assert list(sheet["key"]) == list(expected["key"])
    assert list(sheet["age"]) == list(before[sheet["row"]])
    assert_array_equal(pickle.loads(pickle.dumps(review)).p_hidden, review.p_hidden)


@pytest.mark.parametrize("has_id", [False, True])
@pytest.mark.parametrize("is_pipeline", [False, True])
def test_answers_follow_their_rows_through_an_update(patients, has_id, is_pipeline):
    X, s, y = patients
    table = X[["age", "dose"]].fillna(5).assign(s=s)
    named = {"id": "case"} if has_id else {}
    if has_id:
        table["case"] = 1_700_000_000_000_000_000 + table.index
    model = PUClassifier("joint")
    model = make_pipeline(StandardScaler(), model) if is_pipeline else model
    review = Review(model, table[:500], "s", **named)
    first, waiting = answered(review, y), review.draw(10)

    grown = table.sample(frac=1, random_state=0)
    review = pickle.loads(pickle.dumps(review)).update(grown, "s")
    progress = review.answer(waiting.assign(verified=y[waiting.index], note="late"))
    checked = [*first.index, *waiting.index]
    assert (progress["checked"], progress["found"]) == (70, y[checked].sum())
    assert_array_equal(pd.Series(review.p_hidden, grown.index)[checked], y[checked])
    assert_array_equal(pickle.loads(pickle.dumps(review)).p_hidden, review.p_hidden)


def test_an_update_leaves_out_a_column_that_was_set_for_the_found_rows(patients):
    X, s, y = patients
    table = X.assign(s=s, case=X.index)
    review = Review(PUClassifier("joint"), table, "s", id="case")
    sheet = review.draw(150)
    review.answer(sheet.assign(verified=y[sheet.index]))
    review = pickle.loads(pickle.dumps(review))

    edited = table.assign(insured=table.insured | (y & table.index.isin(sheet.index)))
    with pytest.warns(PropenseWarning, match="'insured' was left out: it marks the rows"):
        review.update(edited, "s")


def test_an_update_asks_again_for_values_by_row(patients):
    X, s, _ = patients
    review = Review(PUClassifier("joint"), X, s, group=X.index // 2)
    with pytest.raises(InputError, match="group: was given for the earlier table"):
        review.update(X[::-1], s[::-1])
    assert review.update(X[:300], s[:300], group=None).summary["rows"] == 300


def test_a_pipeline_is_reviewed_as_its_last_step_would_be(patients):
    X, s, y = patients
    X, weight = X[["age", "dose"]], 1 + X.index % 2
    pipeline = make_pipeline(StandardScaler(), PUClassifier("joint"))
    review = Review(pipeline, X, s, puclassifier__weight=weight)
    plain = Review(pipeline[-1], StandardScaler().fit_transform(X), s, weight=weight)
    sheet = answered(review, y)
    assert list(sheet["age"]) == list(X.age[answered(plain, y)["row"]])
    assert review.summary["review"] == plain.summary["review"]
    assert review.estimator_.predict(X).shape == (len(X),)
    assert not hasattr(pipeline[0], "mean_")
