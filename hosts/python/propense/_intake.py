"""How an estimator turns X into a table, and remembers its columns."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from ._columns import Table
from ._dask import require_names, table_of_parts
from ._library import InputError
from ._session import Model
from ._tables import (
    as_numbers,
    column_or_values,
    is_dask_frame,
    is_frame,
    names_of,
    numbered_names,
    own_names,
    table_of,
    without,
)

_AS_MATRIX = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": "allow-nan"}


class TableIntake(BaseEstimator):  # type: ignore[misc]
    _model: Model
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]
    _columns: list[str]  # the names that the model knows its columns by, if it has any
    _nested: Sequence[str] = ()  # the columns that vectors and records became
    _numbered: Mapping[Any, str] = {}  # the names of a frame's columns, if it had none of its own

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _table(
        self,
        X: Any,
        roles: Mapping[str, Any] = {},
        readers: Mapping[str, Callable[[Any], Any]] = {},
        less: Sequence[object] | None = None,
        stored: TableIntake | None = None,
    ) -> Table:
        """With `less`, a table to be fitted without the columns that those name; else to be scored.

        Each of `roles` has values or names their column, and one of `readers` may convert them.
        """
        given = {role: values for role, values in roles.items() if values is not None}
        if less is None:
            if not self.__sklearn_is_fitted__():  # which takes far less time to ask
                check_is_fitted(self)
            if is_dask_frame(X):
                require_names(given)

        def of_part(part: Any, y: Any) -> Table:
            own = given if y is None else {**given, "y": y}
            values = {role: column_or_values(part, own[role], role) for role in own}
            values |= {role: read(values[role]) for role, read in readers.items() if role in own}
            if less is None:
                return self._rows_like_the_fit(part, values)
            rows = without(part, *less)
            if not is_frame(rows):
                rows = validate_data(self, rows, **_AS_MATRIX)
            values.setdefault("y", np.zeros(rows.shape[0]))
            fitted = None if stored is None else stored._model.columns()
            return table_of(rows, names_of(rows) if is_frame(rows) else [], values, fitted)

        if less is not None:
            self._take_names(without(X, *less))
        y = given.get("y")
        return table_of_parts(X, y, of_part) if is_dask_frame(X) else of_part(X, y)

    def _take_names(self, X: Any) -> None:
        self.__dict__.pop("feature_names_in_", None)
        self._columns = names_of(X) if is_frame(X) or is_dask_frame(X) else []
        self.n_features_in_ = len(self._columns)
        self._numbered = {}
        if self._columns and own_names(X):
            self.feature_names_in_ = np.array(self._columns, dtype=object)
        elif self._columns:
            self._numbered = dict(zip(X.columns, self._columns))

    def _rows_like_the_fit(self, X: Any, roles: Mapping[str, Any]) -> Table:
        if is_dask_frame(X):
            raise InputError("positives: expected a table in memory, not a Dask frame")
        if not is_frame(X):
            return table_of(validate_data(self, X, reset=False, **_AS_MATRIX), self._columns, roles)
        # As on the command line, the order of named columns and any further ones do not matter.
        names = own_names(X)
        if names is None or not hasattr(self, "feature_names_in_"):
            validate_data(self, X, reset=False, skip_check_array=True)
            names = self._columns or numbered_names(X.shape[1])
        fitted = self._model.columns() if self.__sklearn_is_fitted__() else None
        rows = X if fitted is None else as_numbers(X, len(names), fitted)
        return table_of(rows, names, roles, fitted)

    def _column_names(self, chosen: Sequence[str | int] | None) -> list[str] | None:
        if chosen is None:
            return None
        names = self._columns or numbered_names(self.n_features_in_)
        picked = []
        for item in [chosen] if isinstance(chosen, str) else chosen:
            if not isinstance(item, str) and (type(item) is bool or not 0 <= item < len(names)):
                raise InputError(f"expected a column's name or position, not {item!r}")
            name = item if isinstance(item, str) else names[item]
            parts = [part for part in self._nested if part.startswith(f"{name}[")]
            picked += parts or [name]
        return picked
