"""How the host calls Python classes: threads, exceptions, Ctrl-C and lifetimes."""

import gc
import os
import signal
import sys
import threading
import time
import traceback
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import propense
import pytest
from numpy.testing import assert_array_equal
from propense import FitInput, InputError, PUClassifier, check_component
from sklearn.base import clone
from test_components import Bags, Centroids, Gap, Step, naive_over, posterior_that


def test_results_follow_the_seed_and_not_the_threads(patients):
    X, s, _ = patients

    def scores(**parameters):
        model = PUClassifier("bagging", settings={"learner.model": Centroids}, **parameters)
        bags = PUClassifier(pipeline={"propensity": Gap, "learner": Bags}, **parameters)
        return [fitted.fit(X, s).predict_proba(X) for fitted in (model, bags)]

    for first, threaded, reseeded in zip(
        scores(n_jobs=1), scores(n_jobs=3), scores(random_state=1)
    ):
        assert_array_equal(first, threaded)
        assert not np.array_equal(first, reseeded)


def test_the_host_runs_python_on_several_threads_at_once(patients):
    X, s, _ = patients
    both = threading.Barrier(2, timeout=60)

    def meet(self, data):
        both.wait()
        Centroids.fit(self, data)

    settings = {"learner.model": posterior_that(meet), "learner.bags": 2}
    model = PUClassifier("bagging", settings=settings, n_jobs=2).fit(X, s)
    with ThreadPoolExecutor(4) as pool:
        for scores in pool.map(model.predict_proba, [X] * 8):
            assert_array_equal(scores, model.predict_proba(X))


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("stage", ["fit", "predict"])
def test_an_exception_comes_back_with_its_traceback_and_place(patients, stage, n_jobs):
    def broken(self, given):
        raise KeyError("no\tsuch\nthing")

    learner = {"use": "bagging", "model": posterior_that(**{stage: broken})}

    class Parent(Bags):
        inner = propense.child(propense.Learner, learner, "A native learner over a Python child.")

        def fit(self, data):
            self.inner.fit(FitInput(data.x, data.target)).predict(data.x)

    with pytest.raises(KeyError, match="thing") as caught:
        PUClassifier(pipeline={"propensity": Gap, "learner": Parent}, n_jobs=n_jobs).fit(
            *patients[:2]
        )
    assert traceback.extract_tb(caught.value.__traceback__)[-1].name == "broken"
    assert caught.value.__notes__ == ["in learner.inner.model (ours)"]


def test_a_refusal_is_an_input_error_and_an_exit_is_an_exit(patients):
    def refuse(self, data):
        raise InputError("needs more rows")

    with pytest.raises(InputError, match=r"^learner\.model \(ours\): needs more rows$") as caught:
        naive_over(posterior_that(refuse)).fit(*patients[:2])
    assert traceback.extract_tb(caught.value.__cause__.__traceback__)[-1].name == "refuse"
    with pytest.raises(SystemExit, match="3"):
        naive_over(posterior_that(lambda self, data: sys.exit(3))).fit(*patients[:2])


@pytest.mark.parametrize(
    ("predict", "message"),
    [
        (lambda self, x: np.zeros((len(x), 2)), r"returned the shape \(600, 2\)"),
        (lambda self, x: 0.5, r"returned the shape \(\)"),
        (lambda self, x: None, "returned None"),
        (lambda self, x: np.full(len(x), 1.5), r"\(ours\): gave 1.5 .* expected a probability"),
    ],
)
def test_scores_that_are_not_probabilities_are_refused(patients, predict, message):
    with pytest.raises((ValueError, RuntimeError), match=message):
        naive_over(posterior_that(predict=predict)).fit(*patients[:2])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (
            lambda data: data.replace(x=data.x[:5]),
            r"target has the shape \(600,\); expected \(5,\)",
        ),
        (lambda data: data.replace(x=data.x * np.nan), "not finite"),
        (lambda data: data.replace(class_columns=[99]), "class_columns: expected ascending"),
        (lambda data: data.x, "expected FitInput"),
    ],
)
def test_a_child_is_never_lent_input_that_does_not_fit_together(patients, spoil, message):
    class WithRoles(Centroids):
        capabilities = ("column_roles",)

    class Careless(Gap):
        def fit(self, data):
            self.posterior.fit(spoil(data))

    with pytest.raises((ValueError, TypeError), match=message):
        PUClassifier(Careless(posterior=WithRoles)).fit(*patients[:2])


@pytest.mark.parametrize("job", ["fit", "experiment", "check"])
def test_ctrl_c_stops_python_that_would_never_end(patients, job):
    X, s, y = patients
    first, deadline, outlasted = threading.Lock(), time.monotonic() + 120, []

    def endless(self, data):
        if first.acquire(blocking=False):
            os.kill(os.getpid(), signal.SIGINT)
        while time.monotonic() < deadline:
            time.sleep(0.01)
        outlasted.append(True)

    ours = posterior_that(endless)
    method = {"learner": {"use": "bagging", "model": ours}}
    data = {"file": X.assign(y=y), "truth": "y"}
    jobs = {
        "fit": lambda: PUClassifier(pipeline=method, n_jobs=2).fit(X, s),
        "experiment": lambda: propense.run_experiment(data=[data], labels=[Step], methods=[method]),
        "check": lambda: check_component(ours),
    }
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        jobs[job]()
    assert not outlasted
    assert naive_over(Centroids).fit(X, s).prevalence_ > 0


def test_instances_end_with_their_model_and_add_no_threads(patients):
    X, s, _ = patients
    alive = weakref.WeakSet()

    class Counted(Centroids):
        def predict(self, x):
            alive.add(self)
            return super().predict(x)

    models = [PUClassifier(Gap(posterior=Counted), n_jobs=4).fit(X, s)]
    threads = len(os.listdir("/proc/self/task"))
    models += [clone(models[0]).fit(X, s) for _ in range(5)]
    assert len(os.listdir("/proc/self/task")) <= threads + 1  # one that has just been joined
    models[0].predict(X)
    assert len(alive) > 0
    del models
    gc.collect()
    assert len(alive) == 0
