"""scikit-learn's classifiers, and LightGBM's, as children."""

import pickle

import numpy as np
import propense
import pytest
from conftest import scores_of
from lightgbm import LGBMClassifier
from numpy.testing import assert_allclose, assert_array_equal
from propense import InputError, PUClassifier, SklearnPosterior, catalogue, check_component
from scipy import sparse
from sklearn import config_context
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC


def child_keys():
    """Each preset, with each of its keys that names a posterior."""
    listing = catalogue()
    expects = {
        (component["name"], parameter["name"]): parameter["expects"]
        for component in listing["components"]
        for parameter in component["parameters"]
    }
    for method in listing["methods"]:
        lines = method.get("pipeline", "").splitlines()
        for stage, use in zip(lines, lines[1:]):
            for (name, key), wanted in expects.items():
                if use == f"  use: {name}" and "a label posterior" in wanted:
                    yield method["name"], stage.replace(":", f".{key}")


@pytest.mark.parametrize(("method", "key"), list(child_keys()))
def test_a_classifier_can_be_any_child(patients, method, key):
    X, s, y = patients
    model = PUClassifier(method, settings={key: LogisticRegression()}).fit(X, s)
    assert "use: logistic_regression" in model.pipeline_
    native = PUClassifier(method, settings={key: "logistic"}).fit(X, s)
    ours, theirs = (roc_auc_score(y, m.predict_proba(X)[:, 1]) for m in (model, native))
    assert ours > theirs - 0.02


@pytest.mark.parametrize("as_table", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("method", "keys"),
    [
        ("sar_em", ["propensity.classifier", "propensity.propensity"]),  # soft targets
        ("elkan_noto", ["propensity.posterior"]),
        ("bbe", ["learner.model"]),  # targets above 1
    ],
)
def test_a_logistic_regression_gives_the_native_fit(patients, method, keys, as_table):
    X, s, _ = patients
    x = X[["age", "dose", "insured"]].to_numpy(float, na_value=5)
    x, weights = as_table(x - x.mean(axis=0)), 1 + np.arange(len(s)) % 3

    def scores(child):
        model = PUClassifier(method, settings=dict.fromkeys(keys, child))
        return scores_of(model.fit(x, s, sample_weight=weights), x)

    assert_allclose(
        scores(LogisticRegression(C=0.5)), scores({"use": "logistic", "l2": 2}), atol=1e-3
    )


@pytest.mark.parametrize(
    "classifier",
    [
        LGBMClassifier(n_estimators=20, num_leaves=4, learning_rate=0.3),
        HistGradientBoostingClassifier(max_iter=10, max_depth=2, learning_rate=0.5),
        make_pipeline(StandardScaler(), LogisticRegression()),
    ],
    ids=["lightgbm", "histograms", "pipeline"],
)
def test_other_models_correct_for_the_hidden_positives(patients, classifier, capfd):
    X, s, y = patients
    settings = {"propensity.classifier": classifier, "propensity.max_iterations": 15}
    roles = {"class_features": ["age", "dose"], "propensity_features": ["region"]}
    with config_context(enable_metadata_routing=True):
        model = PUClassifier("sar_em", settings=settings, **roles).fit(X, s)
    assert model.score(X, y) > PUClassifier("naive").fit(X, s).score(X, y) + 0.1
    assert_array_equal(scores_of(pickle.loads(pickle.dumps(model)), X), scores_of(model, X))
    assert capfd.readouterr().out == ""
    assert not hasattr(classifier, "classes_")


@pytest.mark.parametrize(
    "classifier",
    [
        LogisticRegression(),
        GaussianNB(),
        KNeighborsClassifier(15),
        LGBMClassifier(
            n_estimators=20, min_child_samples=0, min_data_in_bin=1, max_bin=1023, num_leaves=3
        ),
    ],
    ids=lambda classifier: type(classifier).__name__,
)
def test_a_classifier_passes_the_conformance_checks(classifier):
    verdict = check_component(classifier)
    assert [check for check in verdict["checks"] if not check["passed"]] == []
    names = {check["name"] for check in verdict["checks"]}
    takes_weights = not isinstance(classifier, KNeighborsClassifier)
    assert ({"integer_weights", "soft_targets", "targets_above_one"} <= names) == takes_weights


def test_a_seed_that_is_left_open_follows_the_models(patients):
    X, s, _ = patients

    def scores(own_seed, **parameters):
        forest = make_pipeline(RandomForestClassifier(5, random_state=own_seed))
        model = PUClassifier("naive", settings={"learner.model": forest}, **parameters)
        return model.fit(X, s).predict_proba(X)

    assert_array_equal(scores(None, n_jobs=1), scores(None, n_jobs=2))
    assert not np.array_equal(scores(None), scores(None, random_state=1))
    assert_array_equal(scores(7), scores(7, random_state=1))


def test_a_search_reaches_the_classifiers_own_parameters(patients):
    X, s, _ = patients
    model = PUClassifier("naive", settings={"learner.model": LogisticRegression()})
    grid = {"learner__model__C": [1e-6, 1.0]}
    search = GridSearchCV(model, grid, scoring="neg_log_loss", cv=2, error_score="raise").fit(X, s)
    assert search.best_index_ == 1
    assert model.settings["learner.model"].C == 1
    with pytest.raises(InputError, match=r"learner\.model\.l2: Invalid parameter 'l2'"):
        model.set_params(learner__model__l2=1).fit(X, s)


def test_a_wrapper_names_a_classifier_and_says_whether_it_overfits(patients):
    X, s, _ = patients

    class MeanScore(propense.PropensityEstimator):
        posterior = propense.child(propense.LabelPosterior, "logistic", "The model of h.")

        def fit(self, data):
            self.c = self.posterior.fit(data).training_scores(data)[data.target == 1].mean()

        def propensity(self, x):
            return np.full(len(x), self.c)

    def fitted(child):
        return PUClassifier("naive", settings={"propensity": MeanScore(posterior=child)}).fit(X, s)

    nearest = KNeighborsClassifier(1)
    trusted = fitted(SklearnPosterior(nearest, name="nearest", overfits=False))
    assert "use: nearest" in trusted.pipeline_
    assert trusted.predict_propensity(X).min() > 0.99  # each labeled row is its own neighbour
    assert fitted(nearest).predict_propensity(X).max() < 0.7


@pytest.mark.parametrize(
    ("classifier", "message"),
    [
        (KNeighborsClassifier(), "'k_neighbors_classifier' lacks the capability weights"),
        (CalibratedClassifierCV(KNeighborsClassifier()), "lacks the capability weights"),
        (make_pipeline(StandardScaler(), KNeighborsClassifier()), "lacks the capability weights"),
        (LinearSVC(), "LinearSVC has no predict_proba"),
        (LinearRegression(), "LinearRegression is not a scikit-learn classifier"),
        (LogisticRegression, r"expected an instance, LogisticRegression\(\)"),
        (LogisticRegression(C=-1), "'C' parameter of LogisticRegression must be"),
        (object(), "expected a number, .* not object"),
    ],
)
def test_an_unfit_child_is_refused_with_its_place(patients, classifier, message):
    with pytest.raises(InputError, match=rf"propensity\.classifier.*{message}"):
        PUClassifier("sar_em", settings={"propensity.classifier": classifier}).fit(*patients[:2])
