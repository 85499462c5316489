"""Metrics of rows that each count as so many positives and so many negatives."""

from __future__ import annotations

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ._bridge import Floats

Metric = Literal["accuracy", "precision", "recall", "f1", "roc_auc", "neg_brier_score"]


def _auc(scores: Floats, positive: Floats, negative: Floats) -> float:
    """A row never meets itself."""
    _, tie = np.unique(scores, return_inverse=True)
    tied_negatives = np.bincount(tie, negative)
    beaten = np.cumsum(tied_negatives) - tied_negatives / 2
    own = positive @ negative
    pairs = positive.sum() * negative.sum() - own
    return float((positive @ beaten[tie] - own / 2) / pairs) if pairs > 0 else np.nan


def of_scores(metric: Metric, p: Floats, positive: Floats, negative: Floats) -> float:
    if metric == "roc_auc":
        return _auc(p, positive, negative)
    return -float((positive @ (1 - p) ** 2 + negative @ p**2) / (positive + negative).sum())


def of_calls(
    metric: Metric, called: NDArray[np.bool_], positive: Floats, negative: Floats
) -> float:
    counts = positive + negative
    if metric == "accuracy":
        return float(np.where(called, positive, negative).sum() / counts.sum())
    totals = {"precision": counts[called].sum(), "recall": positive.sum()}
    total = totals.get(metric, sum(totals.values()) / 2)
    return float(positive[called].sum() / total) if total > 0 else 0.0
