"""A scikit-learn Pipeline that ends in a PUClassifier. It passes on none of our own methods."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline

from ._estimator import PUClassifier
from ._library import InputError
from ._tables import as_frame, column_or_values, is_dask_frame, is_frame


def steps_of(model: Any) -> list[tuple[str, Any]]:
    """With those of any Pipeline at its end, and named as its parameters are."""
    if isinstance(model, PUClassifier):
        return [("", model)]
    if not isinstance(model, Pipeline):
        kind = type(model).__name__
        raise InputError(f"expected a PUClassifier, or a Pipeline that ends in one, not {kind}")
    *first, (name, last) = model.steps
    inner = [(f"{name}__{own}".removesuffix("__"), step) for own, step in steps_of(last)]
    return [(name, step) for name, step in first if step not in (None, "passthrough")] + inner


def refuse_to_collect(X: Any) -> None:
    if is_dask_frame(X):
        raise InputError("a Pipeline's steps would collect a Dask frame; use map_partitions on it")


def last_step(model: Any, X: Any) -> tuple[PUClassifier, Any]:
    """The fitted PUClassifier of a model or a search, and `X` as that would get it."""
    *first, (_, last) = steps_of(getattr(model, "best_estimator_", model))
    X = as_frame(X)
    for _, step in first:
        refuse_to_collect(X)
        names = list(getattr(step, "feature_names_in_", []))
        # As for a PUClassifier itself, further columns do not matter.
        X = step.transform(X[names] if names and is_frame(X) and {*names} <= {*X.columns} else X)
    return last, X


def predict_propensity(model: Any, X: Any) -> Any:
    """`PUClassifier.predict_propensity`, also of a Pipeline or a search that ends in one."""
    last, rows = last_step(model, X)
    return last.predict_propensity(rows)


def predict_hidden(model: Any, X: Any, *, propensity: ArrayLike | str | None = None) -> Any:
    """`PUClassifier.predict_hidden`, also of a Pipeline or a search that ends in one."""
    X = as_frame(X)
    last, rows = last_step(model, X)
    known = propensity if rows is X else column_or_values(X, propensity, "propensity")
    return last.predict_hidden(rows, propensity=known)


def reasons(model: Any, X: Any, count: int = 3) -> Any:
    """`PUClassifier.reasons`, also of a Pipeline or a search. They name its last step's columns."""
    last, rows = last_step(model, X)
    return last.reasons(rows, count)
