import pickle

import numpy as np
import pandas as pd
import pytest
from conftest import scores_of
from numpy.testing import assert_allclose, assert_array_equal
from propense import InputError, PUClassifier
from scipy import optimize, sparse, special

UNPENALISED = {"learner.model.l2": 0, "learner.model.tolerance": 1e-14}


@pytest.fixture(scope="module")
def known():
    """Features, labels, true classes, and a propensity that no estimator could tell from them."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(6000, 2)), columns=["a", "b"])
    y = (X["a"] + rng.logistic(size=len(X)) > 0).to_numpy()
    e = special.expit(0.5 - 0.8 * X["a"] + 0.5 * X["b"]).to_numpy()
    return X, y & (rng.random(len(X)) < e), y, e


def weighted_risk_by_hand(x, s, e, weights=1):
    terms = np.column_stack([x, np.ones(len(x))])
    root = optimize.root(
        lambda b: terms.T @ (weights * (special.expit(terms @ b) - s / e)), [0, 0, 0]
    )
    return special.expit(terms @ root.x)


@pytest.mark.parametrize("form", ["frame", "sparse", "ties", "copies", "weights"])
def test_the_fit_minimises_the_weighted_risk(known, form):
    X, s, _, e = known
    x, weights = X.to_numpy(), np.ones(len(s))
    if form == "ties":  # rows with the same features, and other propensities
        x = x.round()
    if form == "copies":
        x, s, e, weights = (np.repeat(values, 2, axis=0) for values in (x, s, e, weights))
    if form == "weights":
        x, weights = x.round(1), 1.0 + np.arange(len(s)) % 5
    table = {"frame": X, "sparse": sparse.csr_array(x)}.get(form, x)
    model = PUClassifier(settings=UNPENALISED).fit(table, s, weights, propensity=e)
    assert_allclose(
        model.predict_proba(table)[:, 1], weighted_risk_by_hand(x, s, e, weights), atol=1e-5
    )


def test_known_values_give_the_prevalence_and_its_interval(known):
    X, s, y, e = known
    model = PUClassifier(report=True).fit(X, s, propensity=e)
    low, high = model.summary_["prevalence"]["interval"]
    assert low < y.mean() < high < low + 0.1
    p = model.predict_proba(X)[:, 1]
    assert_allclose(scores_of(model, X), np.column_stack([p, e, p * (1 - e) / (1 - p * e)]))


def test_new_rows_take_known_values_or_a_model_of_them(known):
    X, s, _, e = known
    table = X.assign(e=e)
    model = PUClassifier().fit(table[:5000], s[:5000], propensity="e")
    assert list(model.feature_names_in_) == ["a", "b"]
    assert_array_equal(model.predict_propensity(table[5000:]), e[5000:])
    assert_array_equal(
        model.predict_hidden(X[5000:], propensity=e[5000:]), model.predict_hidden(table[5000:])
    )
    assert_allclose(model.predict_propensity(X[5000:]), e[5000:], atol=0.01)
    assert_array_equal(scores_of(pickle.loads(pickle.dumps(model)), X), scores_of(model, X))
    with pytest.raises(InputError, match=r"known_propensity.*never carries code"):
        model.save("never.propense")


def test_only_the_labeled_rows_need_a_value(known):
    X, s, y, e = known
    full = PUClassifier().fit(X, s, propensity=e)
    partial = PUClassifier(settings={"propensity.model": "logistic"})
    partial.fit(X, s, propensity=np.where(s, e, np.nan))
    assert_array_equal(partial.predict_proba(X), full.predict_proba(X))
    verified = np.where(np.arange(len(s)) % 3 == 0, y, np.nan)
    checked = PUClassifier().fit(X.assign(v=verified), s, propensity=e, verified="v")
    assert checked.prevalence_ == pytest.approx(y.mean(), abs=0.02)
    constant = PUClassifier(settings=UNPENALISED).fit(X, s, propensity=0.8)
    assert constant.prevalence_ == pytest.approx(s.mean() / 0.8)


@pytest.mark.parametrize(
    ("parameters", "value", "message"),
    [
        ({}, 0.0, "expected a probability above 0 for a labeled row, not 0"),
        ({}, np.nan, "above 0 for a labeled row, not nan"),
        ({}, 1.5, "row 1: expected a probability"),
        ({}, [0.5, 0.5], r"expected \(6000,\)"),
        ({}, "e", "X has no column 'e'"),
        ({"method": "sar_em"}, 0.5, "take the place of a method"),
        ({"settings": {"propensity": "pg"}}, 0.5, "take the place of a method"),
        ({"pipeline": {"propensity": "pg"}}, 0.5, "take the place of a method"),
        ({"settings": {"learner": "naive"}}, 0.5, "the learner has no use for it"),
        ({"design": "case-control"}, 0.5, "case-control"),
    ],
)
def test_values_that_are_wrong_or_would_go_unused_are_refused(known, parameters, value, message):
    with pytest.raises(InputError, match=f"propensity.*{message}"):
        PUClassifier(**parameters).fit(*known[:2], propensity=value)
