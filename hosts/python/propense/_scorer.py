from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRequest

from ._labels import classes_of
from ._library import Floats, InputError, Result
from ._pipelines import predict_propensity
from ._tables import column_or_values, numbers_per_row, propensities_per_row

Metric = Literal["accuracy", "precision", "recall", "f1", "roc_auc", "neg_brier_score"]
_OF_SCORES = ("roc_auc", "neg_brier_score")


class _Rows(NamedTuple):
    label: object  # that marks a positive
    labeled: Floats
    propensity: Floats
    counts: Floats | None


def _pos_label_of(estimator: Any) -> object:
    if isinstance(estimator, Pipeline):
        return _pos_label_of(estimator[-1])
    if getattr(estimator, "pos_label", None) is not None:
        return estimator.pos_label
    for wrapped in ("best_estimator_", "estimator_", "estimator"):
        if getattr(estimator, wrapped, None) is not None:
            return _pos_label_of(getattr(estimator, wrapped))
    return None


def propensities_from(source: Any, X: Any, rows: int) -> Floats:
    if isinstance(source, Pipeline) or hasattr(source, "best_estimator_"):
        values = predict_propensity(source, X)
    elif hasattr(source, "predict_propensity"):
        values = source.predict_propensity(X)
    else:
        values = source(X) if callable(source) else column_or_values(X, source, "propensity")
    return propensities_per_row(values, rows)


@dataclass(frozen=True)
class PropensityWeightedScorer:
    """Estimates a metric on the true classes from PU labels. Pass it as `scoring`.

    A labeled row counts as 1/e positives and 1 - 1/e negatives, since E[s/e | x] = P(y=1 | x)
    (Bekker, Robberechts and Davis 2019). Estimates are not clipped to the metric's range.

    Parameters
    ----------
    propensity : fitted PUClassifier or a Pipeline that ends in one, callable, or float
        The source of e. It is the same for every candidate, so that none is judged by its own.
    metric : {"accuracy", "precision", "recall", "f1", "roc_auc", "neg_brier_score"}
    floor : float, default=0.01
        Smaller propensities are raised to this, to bound the weights.
    pos_label : optional
        As for `PUClassifier`. The default is that of the scored estimator, or else of `propensity`.
    """

    propensity: Any | Callable[[Any], ArrayLike] | float
    metric: Metric = "accuracy"
    floor: float = 0.01
    pos_label: object = None

    def __post_init__(self) -> None:
        if self.metric not in get_args(Metric):
            raise InputError(f"metric: expected one of {get_args(Metric)}, not {self.metric!r}")
        if not 0 < self.floor <= 1:
            raise InputError(f"floor: expected a number above 0 and at most 1, not {self.floor}")

    def __call__(
        self, estimator: Any, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        rows = self._rows(estimator, X, y, sample_weight)
        if self.metric in _OF_SCORES:
            place = list(estimator.classes_).index(rows.label)
            return self._judge(estimator.predict_proba(X)[:, place], rows)
        # The estimator may have a threshold of its own.
        return self._judge(np.asarray(estimator.predict(X)) == rows.label, rows)

    def get_metadata_routing(self) -> Any:
        """With scikit-learn's metadata routing, the scorer asks for any `sample_weight`."""
        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=True)
        return request

    def _rows(self, estimator: Any, X: Any, y: ArrayLike, weight: ArrayLike | None) -> _Rows:
        named = (self.pos_label, _pos_label_of(estimator), _pos_label_of(self.propensity))
        found = classes_of(y, next((label for label in named if label is not None), None))
        labeled = found.labeled(y)
        counts = None if weight is None else numbers_per_row(weight, len(labeled), "sample_weight")
        e = propensities_from(self.propensity, X, len(labeled))
        return _Rows(found.classes[found.positive], labeled, e, counts)

    def _judge(self, scores: ArrayLike, rows: _Rows) -> float:
        p = numbers_per_row(scores, len(rows.labeled), "the scores")
        figures = Result("judge", len(p), p, *rows[1:], float(self.floor)).as_json()
        if self.metric == "neg_brier_score":
            return -float(figures["brier_score"])
        value = figures[self.metric.removeprefix("roc_")]
        undefined = np.nan if self.metric == "roc_auc" else 0.0  # as scikit-learn has them
        return undefined if value is None else float(value)

    # scikit-learn takes the rest from any scorer, though only its own are documented to have it.

    _sign = 1
    _get_metadata_request = get_metadata_routing

    def _accept_sample_weight(self) -> bool:
        return True

    @property
    def _kwargs(self) -> dict[str, object]:
        return {} if self.pos_label is None else {"pos_label": self.pos_label}

    @property
    def _score_func(self) -> _AtThreshold:
        if self.metric in _OF_SCORES:
            raise InputError(f"metric: {self.metric} does not depend on the threshold to be tuned")
        return _AtThreshold(self)


class _AtThreshold:
    """The metric as TunedThresholdClassifierCV calls it, once for each threshold."""

    def __init__(self, scorer: PropensityWeightedScorer) -> None:
        self._scorer = scorer
        self._latest: tuple[object, _Rows] | None = None

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_latest": None}

    def __call__(
        self,
        y_true: ArrayLike,
        y_pred: ArrayLike,
        sample_weight: ArrayLike | None = None,
        pos_label: object = None,
    ) -> float:
        latest = self._latest
        if latest is None or latest[0] is not y_true:
            rows = self._scorer._rows(*_being_scored(y_true), y_true, sample_weight)
            latest = self._latest = y_true, rows
        return self._scorer._judge(np.asarray(y_pred) == latest[1].label, latest[1])


def _being_scored(y_true: object) -> tuple[Any, Any]:
    """The estimator and the rows, on which e depends.

    TunedThresholdClassifierCV takes only `_score_func` from a scorer, and calls it with the labels
    and the predictions. So nothing but its own variables has the rows. Metadata routing could
    bring them, but only if the user turned it on and passed `X` a second time.
    """
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        held = frame.f_locals
        if held.get("y_true") is y_true and "estimator" in held and "X" in held:
            return held["estimator"], held["X"]
    raise RuntimeError("this scikit-learn does not show the scorer which rows it is judging")
