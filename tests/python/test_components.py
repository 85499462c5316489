"""Python classes as components."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import propense
import pytest
from conftest import run_examples, scores_of
from numpy.testing import assert_allclose, assert_array_equal
from propense import FitInput, InputError, PropenseWarning, PUClassifier, check_component
from scipy import sparse, special
from sklearn.base import clone


class Centroids(propense.LabelPosterior):
    """Diagonal linear discriminant analysis."""

    assumption = "Within each class the columns are independent normals of equal spread."
    capabilities = ("weights", "soft_targets", "sparse_input")
    ridge = propense.parameter(1.0, "Pseudo-rows that steady each estimate.", above=0)

    def fit(self, data):
        x = data.x.toarray() if sparse.issparse(data.x) else data.x
        w1, w0 = data.weight * data.target, data.weight * (1 - data.target)
        n1, n0 = w1.sum() + self.ridge, w0.sum() + self.ridge
        m1, m0 = w1 @ x / n1, w0 @ x / n0
        squares = data.weight @ x**2 - n1 * m1**2 - n0 * m0**2
        self.slopes = (m1 - m0) * (n1 + n0) / (squares + self.ridge)
        self.intercept = np.log(n1 / n0) - self.slopes @ (m1 + m0) / 2

    def predict(self, x):
        return special.expit(x @ self.slopes + self.intercept)


class Gap(propense.PropensityEstimator):
    """y and e are each the root of h."""

    assumption = "The propensity equals the chance of being positive."
    capabilities = ("weights",)
    posterior = propense.child(propense.LabelPosterior, Centroids, "The model of h.")

    def fit(self, data):
        self.posterior.fit(data)

    def propensity(self, x):
        return np.sqrt(self.posterior.predict(x))

    class_posterior = propensity


class Bags(propense.Learner):
    """Fits s/e on random halves of the rows."""

    assumption = "The propensity is right."
    capabilities = ("needs_propensity", "samples_rows")
    models = propense.child(
        propense.LabelPosterior, ["logistic"], "The models.", needs=["targets_above_one"]
    )
    bags = propense.parameter(3, "How many of each.", at_least=1)

    def fit(self, data):
        ratios = FitInput(data.x, data.target / np.maximum(data.propensity, 0.1))
        self.fitted = {}
        for bag in range(self.bags):
            half = self.context.random("half", bag).permutation(len(data.target))[::2]
            self.fitted[bag] = [m.fresh(bag).fit(ratios.select_rows(half)) for m in self.models]
        self.context.report("slopes", self.fitted[0][0].result("coefficients"))

    def predict(self, x):
        return np.mean([model.predict(x) for bag in self.fitted.values() for model in bag], axis=0)


class Step(propense.LabelGenerator):
    """One chance above the mean of the first column, and another below it."""

    assumption = "Only the first column matters."
    high = propense.parameter(0.8, "The chance above.", above=0, at_most=1)

    def propensity(self, data):
        return np.where(data.x[:, 0] > 0, self.high, 0.3)


def posterior_that(fit=None, predict=None):
    """A posterior with these in place of its methods."""
    methods = {name: body for name, body in (("fit", fit), ("predict", predict)) if body}
    return type("Ours", (Centroids,), {"__doc__": "Ours.", **methods})


def naive_over(posterior, **parameters):
    return PUClassifier("naive", settings={"learner.model": posterior}, **parameters)


def failures(component):
    verdict = check_component(component)
    found = {check["name"]: check for check in verdict["checks"] if not check["passed"]}
    assert verdict["passed"] == (not found)
    return found


def test_the_examples_in_the_docs_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = run_examples("python-components.md")
    assert names["ours"].pipeline_.count("use: logistic_regression") == 2
    assert set(names["results"].frame["method"]) == {"naive", "mean_score", "bayes"}
    left = (names["y"] & ~names["s"]).sum() - names["progress"]["found"]
    assert names["progress"]["found"] > 80 and names["low"] <= left <= names["high"]
    assert failures(names["HalfAndHalf"]) == {}


@pytest.mark.parametrize("component", [Centroids, Gap, Bags, Step, "elkan_noto"])
def test_each_kind_passes_the_conformance_checks(component):
    assert failures(component) == {}


def test_the_checks_find_faults():
    def unseeded(self, data):
        Centroids.fit(self, data.replace(weight=np.random.default_rng().random(len(data.target))))

    def unweighted(self, data):
        Centroids.fit(self, data.replace(weight=np.ones(len(data.target))))

    def unpicklable(self, data):
        Centroids.fit(self, data)
        self.link = lambda z: z

    def fragile(self, data):
        Centroids.fit(self, data)
        self.third = data.x[0, 2]

    assert "same_seed" in failures(posterior_that(unseeded))
    assert failures(posterior_that(unweighted)).keys() == {"zero_weights", "integer_weights"}
    assert failures(posterior_that(unpicklable)).keys() == {"save_and_reload"}
    crash = failures(posterior_that(fragile))["degenerate_input"]
    assert "one column" in crash["reason"]
    assert "self.third = data.x[0, 2]" in crash["traceback"]


def test_python_and_native_components_nest_either_way(patients):
    X, s, y = patients
    native = PUClassifier(
        pipeline={"propensity": {"use": "pg", "posterior": Centroids}, "learner": Bags}
    )
    ours = PUClassifier(
        pipeline={"propensity": Gap(posterior="logistic"), "learner": "weighted_risk"}
    )
    for model in (native, ours, PUClassifier(Gap)):
        assert model.fit(X, s).score(X, y) > PUClassifier("naive").fit(X, s).score(X, y) + 0.05
    h = PUClassifier("naive").fit(X, s).predict_proba(X)[:, 1]
    assert_allclose(ours.predict_propensity(X), np.sqrt(h))


def test_settings_reach_a_class_as_they_do_a_plugin(patients):
    X, s, _ = patients
    expected = naive_over(Centroids(ridge=50)).fit(X, s).predict_proba(X)
    assert not np.allclose(naive_over(Centroids).fit(X, s).predict_proba(X), expected)
    by_mapping = naive_over({"use": Centroids, "ridge": 50})
    by_key = clone(naive_over(Centroids(ridge=2))).set_params(learner__model__ridge=50)
    for model in (by_mapping, by_key):
        assert_array_equal(model.fit(X, s).predict_proba(X), expected)
        assert "ridge: 50" in model.pipeline_


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"learner.model": Centroids(ridge=0)},
            r"learner\.model\.ridge: expected a number above 0",
        ),
        ({"learner.model": Centroids, "learner.model.rige": 1}, "did you mean 'ridge'"),
        ({"learner.model": Step}, "'step' is a label generator; expected a label posterior"),
        ({"learner.model": Centroids(name="My own")}, r"learner\.model: the name 'My own'"),
        ({"propensity": Gap, "learner": Bags(models=[Centroids])}, "lacks .* targets_above_one"),
    ],
)
def test_bad_settings_are_named(patients, settings, message):
    with pytest.raises(InputError, match=message):
        PUClassifier("naive", settings=settings).fit(*patients[:2])


def test_a_class_does_not_displace_an_installed_component(patients):
    X, s, _ = patients
    model = PUClassifier("sar_em", settings={"propensity.propensity": Centroids(name="logistic")})
    assert "classifier:\n    use: logistic\n" in model.fit(X, s).pipeline_
    assert "use: logistic_2\n    ridge: 1" in model.pipeline_


def test_a_component_gets_what_it_declares_and_may_keep_it(patients):
    X, s, y = patients
    seen = []

    class Listener(propense.Learner):
        capabilities = ("weights", "verified_rows", "column_roles", "known_prevalence")
        loud = propense.parameter(False, "A flag.")
        tone = propense.parameter("low", "A word.", choices=["low", "high"])
        size = propense.parameter(3, "A count, or all.", choices=["all"])

        def fit(self, data):
            seen.append((data, (self.loud, self.tone, self.size), self.context.folds(data, 4)))
            self.context.warn("is only listening")
            self.context.report("heard", "everything")

        def predict(self, x):
            return np.full(len(x), 0.4)

    verified, weights = np.where(np.arange(len(s)) % 4 == 0, y, np.nan), 1 + np.arange(len(s)) % 2
    listener = Listener(loud=True, tone="high", size="all")
    model = PUClassifier(listener, prevalence=0.4, class_features=["dose"])
    with pytest.warns(PropenseWarning, match=r"learner \(listener\): is only listening"):
        model.fit(X[["age", "dose"]].fillna(5), s, sample_weight=weights, verified=verified)
    data, settings, folds = seen[0]
    assert settings == (True, "high", "all")
    assert "everything" in str(model.summary_)
    assert np.corrcoef(data.x[:, 0], X["age"])[0, 1] == pytest.approx(1)
    for given, wanted in ((data.target, s), (data.weight, weights), (data.verified, verified)):
        assert_array_equal(given, wanted)
    assert (data.class_columns.tolist(), data.prevalence) == ([1], pytest.approx(0.4))
    assert data.propensity is None
    assert np.ptp(np.bincount(folds, s)) <= 1


def test_a_model_pickles_into_another_process_and_saves_to_a_file(patients, tmp_path):
    X, s, _ = patients
    model = PUClassifier(pipeline={"propensity": Gap, "learner": Bags(bags=2)}).fit(X, s)
    (tmp_path / "model").write_bytes(pickle.dumps((model, X)))
    script = (
        "import pickle, sys; from conftest import scores_of;"
        "pickle.dump(scores_of(*pickle.load(open(sys.argv[1], 'rb'))), sys.stdout.buffer)"
    )
    command = [sys.executable, "-c", script, tmp_path / "model"]
    there = pickle.loads(subprocess.check_output(command, cwd=Path(__file__).parent))
    assert_array_equal(there, scores_of(model, X))

    model.save(tmp_path / "model.propense")
    loaded = PUClassifier.load(tmp_path / "model.propense", components=[Gap, Bags])
    assert_array_equal(scores_of(loaded, X), there)


def test_a_review_goes_on_with_a_python_component(patients):
    X, s, y = patients
    review = propense.Review(PUClassifier(Gap), X, s)
    sheet = review.draw(60)
    progress = review.answer(sheet.assign(verified=y[sheet["row"]]))
    assert progress["found"] == y[sheet["row"]].sum()
    reopened = pickle.loads(pickle.dumps(review))
    assert_array_equal(pickle.loads(pickle.dumps(reopened)).p_hidden, review.p_hidden)
