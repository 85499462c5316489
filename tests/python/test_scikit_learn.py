import pickle

import numpy as np
import pytest
from propense import InputError, PropensityWeightedScorer, PUClassifier
from sklearn import config_context
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

METRICS = ["accuracy", "precision", "recall", "f1", "roc_auc", "neg_brier_score"]


ESTIMATORS = [
    PUClassifier(),
    PUClassifier("sar_em"),
    # The checks compare fits to seven digits, more than the solver's default aims for.
    PUClassifier("naive", settings={"learner.model.tolerance": 1e-14}),
]


@parametrize_with_checks(ESTIMATORS)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def biased():
    """Features, labels, true classes and the true propensity as a function."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100_000, 2))
    y = X[:, 0] + rng.logistic(0, 0.5, len(X)) > 0

    def propensity(rows):
        return np.where(rows[:, 0] > 1, 0.8, 0.3)

    return X, y & (rng.random(len(X)) < propensity(X)), y, propensity


@pytest.mark.parametrize("metric", METRICS)
def test_the_scorer_estimates_the_metric_on_the_true_classes(biased, metric):
    X, s, y, propensity = biased
    model = LogisticRegression().fit(X[:1000], y[:1000])
    true_value = get_scorer(metric)(model, X, y)
    assert PropensityWeightedScorer(1.0, metric)(model, X, y) == pytest.approx(true_value)
    assert PropensityWeightedScorer(propensity, metric)(model, X, s) == pytest.approx(
        true_value, abs=0.01
    )
    assert get_scorer(metric)(model, X, s) != pytest.approx(true_value, abs=0.01)


def test_the_scorer_takes_the_estimators_pos_label():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 2))
    s = (X[:, 0] > 0) & (rng.random(500) < 0.7)
    words = np.where(s, "fraud", "ok")
    scorer = PropensityWeightedScorer(0.7, "recall")
    worded = make_pipeline(StandardScaler(), PUClassifier("naive", pos_label="fraud")).fit(X, words)
    assert scorer(worded, X, words) == pytest.approx(scorer(PUClassifier("naive").fit(X, s), X, s))


def test_the_scorer_refuses_nonsense(biased):
    X, s, y, _ = biased
    with pytest.raises(InputError, match="metric"):
        PropensityWeightedScorer(0.5, "acuracy")
    with pytest.raises(InputError, match="probability"):
        PropensityWeightedScorer(1.5)(LogisticRegression().fit(X[:100], y[:100]), X, s)


def test_a_search_over_a_pipeline_runs_in_worker_processes(biased):
    X, s = (values[:2000] for values in biased[:2])
    pipeline = make_pipeline(StandardScaler(), PUClassifier("sar_em"))
    scorer = PropensityWeightedScorer(clone(pipeline).fit(X, s), "neg_brier_score")
    grid = {"puclassifier__propensity__classifier__l2": [1e6, 1.0]}
    search = GridSearchCV(pipeline, grid, scoring=scorer, cv=3, n_jobs=2, error_score="raise")

    best = search.fit(X, s).best_estimator_[-1]
    assert search.best_index_ == 1
    assert clone(best).settings == {"propensity.classifier.l2": 1.0}
    assert pipeline[-1].settings is None


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("words", [None, ("ok", "fraud"), ("other", "yes")])
def test_the_scorer_tunes_a_threshold_to_the_true_classes(biased, words, routing):
    X, s, y = (values[:20_000] for values in biased[:3])
    labels, truth = (np.take(words, column.astype(int)) if words else column for column in (s, y))
    scorer = PropensityWeightedScorer(biased[3], pos_label=words and words[1])
    tuned = TunedThresholdClassifierCV(LogisticRegression(), scoring=scorer, cv=2, thresholds=30)
    with config_context(enable_metadata_routing=routing):
        accuracy = tuned.fit(X, labels).score(X, truth)

    assert accuracy > LogisticRegression().fit(X, y).score(X, y) - 0.01
    assert accuracy > LogisticRegression().fit(X, s).score(X, y) + 0.1
    assert tuned.best_score_ == pytest.approx(accuracy, abs=0.02)
    assert scorer(tuned, X, labels) == pytest.approx(accuracy, abs=0.02)


def test_a_tuned_threshold_takes_a_fitted_propensity_and_pickles(patients):
    X, s, _ = patients
    scorer = PropensityWeightedScorer(PUClassifier("sar_em").fit(X, s), "f1")
    naive = PUClassifier("naive").fit(X, s)
    tuned = TunedThresholdClassifierCV(naive, scoring=scorer, cv="prefit", refit=False).fit(X, s)
    assert tuned.best_threshold_ < 0.5
    fixed = FixedThresholdClassifier(naive, threshold=tuned.best_threshold_).fit(X, s)
    assert scorer(fixed, X, s) == pytest.approx(tuned.best_score_)
    assert np.array_equal(pickle.loads(pickle.dumps(tuned)).predict(X), fixed.predict(X))
    with pytest.raises(InputError, match="roc_auc does not depend on the threshold"):
        tuned.set_params(scoring=PropensityWeightedScorer(0.5, "roc_auc")).fit(X, s)


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_scorer_is_one_of_several_in_a_search(biased, is_weighted, routing):
    X, _, y = (values[:600] for values in biased[:3])
    weights = {"sample_weight": 1 + 3.0 * (X[:, 1] > X[:, 0])} if is_weighted else {}
    with config_context(enable_metadata_routing=routing):
        scoring = {f"ours_{metric}": PropensityWeightedScorer(1.0, metric) for metric in METRICS}
        scoring |= {metric: get_scorer(metric) for metric in METRICS}
        model = LogisticRegression()
        if routing:
            model.set_fit_request(sample_weight=True)
            for metric in METRICS:
                scoring[metric].set_score_request(sample_weight=True)
        search = GridSearchCV(model, {"C": [0.001, 1]}, scoring=scoring, refit="ours_f1", cv=2)
        found = search.set_params(error_score="raise").fit(X, y, **weights).cv_results_
    for metric in METRICS:
        assert found[f"mean_test_ours_{metric}"] == pytest.approx(found[f"mean_test_{metric}"])
