import functools
import inspect
import json
import pickle

import numpy as np
import pandas as pd
import propense
import pytest
from conftest import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def released(pattern):
    files = sorted(ROOT.glob(f"tests/release/[0-9]*/{pattern}"))
    assert files
    return pytest.mark.parametrize(
        "file", files, ids=lambda file: f"{file.parent.name}-{file.stem}"
    )


def kept_scores(file):
    return pd.read_csv(file.with_name(f"{file.stem}_scores.csv"))


@released("estimator*.pickle")
def test_a_released_pickle_scores_as_it_did_and_can_be_fitted_again(file):
    model = pickle.loads(file.read_bytes())
    train = pd.read_csv(file.with_name("train.csv"))
    rows = pd.concat([train, pd.read_csv(file.with_name("new.csv"))])[model.feature_names_in_]
    kept = kept_scores(file)
    np.testing.assert_allclose(model.predict_proba(rows)[:, 1], kept.p_positive, atol=1e-7)
    np.testing.assert_allclose(model.predict_propensity(rows), kept.propensity, atol=1e-7)
    np.testing.assert_allclose(model.predict_hidden(rows), kept.p_hidden, atol=1e-7)

    before = model.prevalence_
    assert model.get_params()["random_state"] == 3
    assert model.fit(rows[: len(train)], train.s).prevalence_ == pytest.approx(before, abs=0.02)


@released("review.pickle")
def test_a_released_review_has_its_scores_and_answers_and_goes_on(file):
    review = pickle.loads(file.read_bytes())
    np.testing.assert_allclose(review.p_hidden, kept_scores(file).p_hidden, atol=1e-7)
    assert review.summary["review"]["checked"] == 20
    sheet = review.draw(5)
    assert review.answer({"row": sheet["row"], "verified": ["no"] * 5})["checked"] == 25


def test_a_pickled_review_keeps_its_model_though_the_method_would_now_fit_otherwise(patients):
    X, s, _ = patients
    review = propense.Review(propense.PUClassifier("joint"), X, s)
    state = review.__getstate__()
    state["inputs"][0].set_params(settings={"propensity.l2": 1000})
    opened = object.__new__(propense.Review)
    opened.__setstate__(state)
    np.testing.assert_array_equal(opened.p_hidden, review.p_hidden)


@released("python.json")
def test_released_names_take_their_released_arguments(file):
    for name, kept in json.loads(file.read_text()).items():
        item = functools.reduce(getattr, name.split("."), propense)
        if not kept:
            continue
        now = list(inspect.signature(item).parameters)
        by_position = [parameter for parameter in kept if not parameter.startswith("*")]
        assert [parameter for parameter in now if parameter in by_position] == by_position, name
        assert {parameter.lstrip("*") for parameter in kept} <= set(now), name
