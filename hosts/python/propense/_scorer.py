from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline

from ._bridge import Floats, InputError
from ._labels import per_row, read_labels

Metric = Literal["accuracy", "precision", "recall", "f1", "roc_auc", "neg_brier_score"]


def _auc(scores: Floats, positive: Floats) -> float:
    """Each row is `positive` positives and 1 - `positive` negatives, and never meets itself."""
    negative = 1 - positive
    _, tie = np.unique(scores, return_inverse=True)
    tied_negatives = np.bincount(tie, negative)
    beaten = np.cumsum(tied_negatives) - tied_negatives / 2
    own = positive @ negative
    return float((positive @ beaten[tie] - own / 2) / (positive.sum() * negative.sum() - own))


def _estimate(metric: Metric, p: Floats, positive: Floats) -> float:
    if metric == "roc_auc":
        return _auc(p, positive)
    if metric == "neg_brier_score":
        return -float(np.mean(positive * (1 - p) ** 2 + (1 - positive) * p**2))
    called = p > 0.5
    if metric == "accuracy":
        return float(np.mean(np.where(called, positive, 1 - positive)))
    totals = {"precision": called.sum(), "recall": positive.sum()}
    total = totals.get(metric, sum(totals.values()) / 2)
    return float(positive[called].sum() / total) if total > 0 else 0.0


def _pos_label_of(estimator: Any) -> object:
    estimator = getattr(estimator, "best_estimator_", estimator)
    if isinstance(estimator, Pipeline):
        return _pos_label_of(estimator[-1])
    return getattr(estimator, "pos_label", None)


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

    def __call__(self, estimator: Any, X: Any, y: ArrayLike) -> float:
        named = (self.pos_label, _pos_label_of(estimator), _pos_label_of(self.propensity))
        labels = read_labels(y, next((label for label in named if label is not None), None))
        e = per_row(self._propensities(X, len(labels.labeled)), len(labels.labeled), "propensity")
        if e is None or not np.all((e >= 0) & (e <= 1)):
            raise InputError("propensity: expected a probability for each row")
        column = list(estimator.classes_).index(labels.classes[labels.positive])
        p = estimator.predict_proba(X)[:, column]
        return _estimate(self.metric, p, labels.labeled / np.maximum(e, self.floor))

    def _propensities(self, X: Any, rows: int) -> Any:
        source: Any = self.propensity
        while isinstance(source, Pipeline):
            X, source = source[:-1].transform(X) if len(source) > 1 else X, source[-1]
        if hasattr(source, "predict_propensity"):
            return source.predict_propensity(X)
        return source(X) if callable(source) else np.full(rows, source)
