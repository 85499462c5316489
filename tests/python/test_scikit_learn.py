import numpy as np
import pytest
from propense import InputError, PropensityWeightedScorer, PUClassifier
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV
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
