from __future__ import annotations

import ctypes
import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._columns import column_of
from ._dask import distinct
from ._labels import reading_of
from ._library import NUMBERS, InputError, Result, warn
from ._pipelines import last_step
from ._scorer import propensities_from
from ._tables import as_frame, column_or_values


def evaluate(
    model: Any,
    X: Any,
    y: ArrayLike | str | None = None,
    *,
    truth: ArrayLike | str | None = None,
    propensity: Any = None,
    weight: ArrayLike | str | None = None,
) -> dict[str, Any]:
    """Judges a fitted model on a table, as ``propense evaluate`` does, and gives the same keys.

    `model` is a PUClassifier, or a Pipeline that ends in one. `y` has the labels, `truth` the true
    classes, and `weight` how many each row stands for. Each is one value a row, or the name of a
    column of `X`; one of the first two is needed. The `weighted` figures need a `propensity`: a
    model, a function of `X`, a number, the known values, or the name of their column. It may be
    `model` itself, which flatters itself under that.
    """
    X = as_frame(X)
    last, rows = last_step(model, X)
    if y is None and truth is None:
        raise InputError("expected the labels y, the true classes, or both")
    roles: dict[str, Any] = {"y": y, "truth": truth, "weight": weight}
    readers = {}
    for name, given in list(roles.items()):
        values = column_or_values(X, given, name)
        roles[name] = given if rows is X else values
        if given is not None and name != "weight":
            role = "label" if name == "y" else name
            reading = reading_of(distinct(values), last.pos_label, role)
            readers[name] = functools.partial(reading.column, role=role)
    if propensity is None and last._has_known_propensities(rows):
        propensity = model
    known = None
    if propensity is not None:
        e = propensities_from(propensity, X, len(X) if hasattr(X, "columns") else np.shape(X)[0])
        known = ctypes.byref(column_of("propensity", NUMBERS, len(e), numbers=e))
    table = last._table(rows, roles, readers)
    session = last._session()
    arguments = last._model.handle(session), None, table, None, known
    result = session.run(Result, "evaluate", *arguments).as_json()
    warn(result["notices"])
    return result
