"""A study's table for analysis, in the form in which the program holds its rows."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._columns import is_of
from ._library import DATES, Result, invoke
from ._tables import is_dask_frame, is_frame, shown_columns

_RESULTS = ("labeled", "answer", "corrected", "corrected_if_no", "corrected_if_yes")


def _cells(result: Result, name: str) -> Any:
    cells = result.column(name)
    if invoke("result_column", result, name).contents.type == DATES:
        return np.round(cells * 86_400_000).astype("datetime64[ms]")
    return np.where(cells == "", np.array(None), cells) if cells.dtype == object else cells


def exported(result: Result, X: Any, numbered: Mapping[Any, str]) -> Any:
    """A frame keeps its own columns, with their types, even behind the steps of a Pipeline."""
    described = result.as_json()
    is_polars = is_of("polars", "DataFrame", X)
    is_own = is_frame(X) and len(X) == described["rows"]
    columns = {name: _cells(result, name) for name in described["added" if is_own else "columns"]}
    columns["labeled"] = columns["labeled"].astype(np.int64)
    # An id is text. Without one, rows are numbered from 0, as on a sheet.
    if (first := described["columns"][0]) in columns and columns[first].dtype != object:
        columns[first] = columns[first].astype(np.int64) - 1
    if is_polars:
        columns = {name: cells.tolist() for name, cells in columns.items()}
    if not is_frame(X) and not is_dask_frame(X):
        return columns
    library = sys.modules["polars" if is_polars else "pandas"]
    added = library.DataFrame(columns, **({} if is_polars or not is_own else {"index": X.index}))
    if not is_own:
        return added
    own = shown_columns(X, described["withheld"], _RESULTS, numbered)
    added = added[[name for name in columns if name not in own.columns]]
    # A cell that the fit took for missing, such as -999, must not enter a regression.
    read = {*described["columns"]} - {*columns}
    for label in [label for label in own.columns if numbered.get(label, label) in read]:
        cells = result.column(numbered.get(label, label))
        blank = cells == "" if cells.dtype == object else np.isnan(cells)
        if blank.any() and is_polars:
            own = own.with_columns(library.when(library.Series(~blank)).then(own[label]))
        elif blank.any():
            own[label] = own[label].mask(blank)
    return own.hstack(added) if is_polars else library.concat([own, added], axis=1)
