"""Arrays, sparse matrices and data frames as the library's tables."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from ._bridge import Handle, InputError, texts

_DENSE, _SPARSE_ROWS = 0, 1  # as in abi.h


class _Matrix(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_uint64),
        ("layout", ctypes.c_int64),
        ("rows", ctypes.c_int64),
        ("columns", ctypes.c_int64),
        ("values", ctypes.c_void_p),
        ("row_stride", ctypes.c_int64),
        ("column_stride", ctypes.c_int64),
        ("row_starts", ctypes.c_void_p),
        ("column_indices", ctypes.c_void_p),
    )


def _is_frame_of(library: str, x: object) -> bool:
    return library in sys.modules and isinstance(x, sys.modules[library].DataFrame)


def is_frame(x: object) -> bool:
    return _is_frame_of("pandas", x) or _is_frame_of("polars", x)


def numbered_names(count: int) -> list[str]:
    return [f"column{j + 1}" for j in range(count)]


def matrix_table(x: Any, names: Sequence[str]) -> Handle:
    """Borrows `x`, a two-dimensional array or a CSR matrix of doubles."""
    view = _Matrix(ctypes.sizeof(_Matrix), _DENSE, *x.shape)
    if sparse.issparse(x):
        x = x.copy() if not x.has_canonical_format else x
        x.check_format()
        x.sum_duplicates()
        values = np.ascontiguousarray(x.data)
        indices = [np.ascontiguousarray(part, np.int64) for part in (x.indptr, x.indices)]
        view.layout = _SPARSE_ROWS
        view.row_starts, view.column_indices = (part.ctypes.data for part in indices)
    else:
        values, indices = np.require(x, requirements=["ALIGNED"]), []
        view.row_stride, view.column_stride = (step // values.itemsize for step in values.strides)
    view.values = values.ctypes.data
    table = Handle("matrix", ctypes.byref(view), texts(names))
    table.borrowed = values, indices
    return table


def frame_table(frame: Any, names: Sequence[str]) -> Handle:
    table = Handle("table", len(frame))
    if _is_frame_of("pandas", frame):
        for name, (_, column) in zip(names, frame.items()):
            _add_pandas_column(table, name, column)
    else:
        for name, column in zip(names, frame.iter_columns()):
            _add_polars_column(table, name, column)
    return table


def sheet_of(x: Any, rows: Any) -> Any:
    """These rows of a frame, after their positions and an empty column for the answers."""
    sheet = {"row": rows, "verified": np.full(len(rows), None)}
    if not is_frame(x):
        return sheet
    kept = [name for name in x.columns if name not in sheet]
    if _is_frame_of("pandas", x):
        return x.iloc[rows].assign(**sheet)[[*sheet, *kept]]
    polars = sys.modules["polars"]
    blank = polars.lit(None, dtype=polars.String).alias("verified")
    return x[rows].with_columns(polars.Series("row", rows), blank).select(*sheet, *kept)


def _add_pandas_column(table: Handle, name: str, column: Any) -> None:
    kind = column.dtype.kind
    if kind == "c":
        raise InputError(f"column {name!r}: Complex data not supported")
    if kind == "m":
        _add_numbers(table, name, column.dt.total_seconds())
    elif kind in "iuf":
        _add_numbers(table, name, column.to_numpy(dtype=np.float64, na_value=np.nan))
    else:
        _add_coded(table, name, *column.factorize(), declared=column.dtype.name == "category")


def _add_polars_column(table: Handle, name: str, column: Any) -> None:
    polars = sys.modules["polars"]
    if column.dtype == polars.Duration:
        _add_numbers(table, name, column.dt.total_microseconds().to_numpy() / 1e6)
    elif column.dtype.is_numeric():
        _add_numbers(table, name, column.cast(polars.Float64).to_numpy())
    else:
        words = column.cast(polars.String)
        codes = (words.rank("dense").cast(polars.Int32) - 1).fill_null(-1).to_numpy()
        declared = column.dtype in (polars.Categorical, polars.Enum)
        _add_coded(table, name, codes, words.drop_nulls().unique().sort(), declared=declared)


def _add_numbers(table: Handle, name: str, values: Any) -> None:
    Handle("table_add_numbers", table, name, np.ascontiguousarray(values, np.float64), len(values))


def _add_coded(table: Handle, name: str, codes: Any, levels: Any, *, declared: bool) -> None:
    function = "table_add_categories" if declared else "table_add_texts"
    codes = np.ascontiguousarray(codes, np.int32)
    Handle(function, table, name, codes, len(codes), texts(map(str, levels)))
