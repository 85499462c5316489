from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._bridge import Floats, InputError, warn
from ._estimator import PUClassifier
from ._labels import per_row, read_classes, read_labels, read_weights
from ._metrics import of_calls, of_scores
from ._scorer import LEAST_PROPENSITY, propensities_from
from ._tables import column_or_values


def _quality(p: Floats, positive: Floats, counts: Floats, doubts: list[str]) -> dict[str, Any]:
    negative, called = counts - positive, p > 0.5
    figures = {
        "accuracy": of_calls("accuracy", called, positive, negative),
        "precision": of_calls("precision", called, positive, negative) if called.any() else np.nan,
        "recall": of_calls("recall", called, positive, negative) if positive.any() else np.nan,
        "auc": of_scores("roc_auc", p, positive, negative),
    }
    if any(value < -1e-9 or value > 1 + 1e-9 for value in figures.values()):
        doubts.append(
            "a weighted figure fell outside 0 to 1, and was moved to that end: the labels are too "
            "few, or the propensity does not fit this table"
        )
    accuracy, precision, recall, auc = (float(np.clip(v, 0, 1)) for v in figures.values())
    f1 = 2 / (1 / precision + 1 / recall) if precision > 0 and recall > 0 else 0.0
    result = {"accuracy": accuracy, "precision": precision, "recall": recall, "f1": f1, "auc": auc}
    return {name: None if np.isnan(value) else value for name, value in result.items()}


def _label_weights(labeled: Floats, e: Floats, doubts: list[str]) -> Floats:
    if np.isnan(e).all():
        doubts.append(
            "the model has no propensity, so the weighted figures count every unlabeled row as "
            "negative; lend it one with propensity="
        )
        return labeled
    if floored := int(labeled @ (e < LEAST_PROPENSITY)):
        doubts.append(
            f"{floored} labeled rows have a propensity below {LEAST_PROPENSITY}, and count as that"
        )
    return labeled / np.maximum(e, LEAST_PROPENSITY)


def evaluate(
    model: PUClassifier,
    X: Any,
    y: ArrayLike | str | None = None,
    *,
    truth: ArrayLike | str | None = None,
    propensity: Any = None,
    weight: ArrayLike | str | None = None,
) -> dict[str, Any]:
    """Judges a fitted model on a table, as ``propense evaluate`` does, and gives the same keys.

    `y` has the labels, `truth` the true classes, and `weight` how many each row stands for. Each
    is one value a row, or the name of a column of `X`; one of the first two is needed.
    `propensity` is the model's own by default, under which it flatters itself. Give another model,
    a function of `X`, a number, the known values, or the name of their column.
    """
    if not isinstance(model, PUClassifier):
        raise InputError(f"expected a PUClassifier, not {type(model).__name__}")
    if y is None and truth is None:
        raise InputError("expected the labels y, the true classes, or both")
    scores = model._scores(X)
    p, rows = scores.p_positive, len(scores.p_positive)
    counts = read_weights(column_or_values(X, weight, "weight"), rows, "weight")
    doubts: list[str] = []
    result: dict[str, Any] = {"rows": rows, "labeled": None, "weighted": None, "truth": None}
    classes = None
    if truth is not None:
        classes = read_classes(column_or_values(X, truth, "truth"), rows, model.pos_label, "truth")
    if y is not None:
        labeled = read_labels(column_or_values(X, y, "y"), model.pos_label).labeled
        per_row(labeled, rows, "y")
        e = scores.propensity if propensity is None else propensities_from(propensity, X, rows)
        positive = _label_weights(labeled, e, doubts)
        # A separate sample of positives stands for as many as the model's prevalence gives.
        if model._model.has_setting("design", "case-control") and not (
            classes is not None and (labeled == classes).all()
        ):
            counts = counts * (1 - labeled)
            positive = positive * model.prevalence_ * counts.sum() / positive.sum()
        else:
            positive = positive * counts
        size = float(positive.sum() ** 2 / (positive @ positive))
        result["labeled"] = int(labeled.sum())
        result["weighted"] = {
            **_quality(p, positive, counts, doubts),
            "effective_sample_size": size,
        }
    if classes is not None:
        result["truth"] = _quality(p, classes * counts, counts, doubts)
    warn(doubts, stacklevel=2)
    return {**result, "warnings": doubts}
