"""Arrays, sparse matrices and data frames as the library's tables."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ._abi import view_of_matrix
from ._bridge import Handle, InputError, texts


def _is_frame_of(library: str, x: object) -> bool:
    return library in sys.modules and isinstance(x, sys.modules[library].DataFrame)


def is_frame(x: object) -> bool:
    return _is_frame_of("pandas", x) or _is_frame_of("polars", x)


def numbered_names(count: int) -> list[str]:
    return [f"column{j + 1}" for j in range(count)]


def names_of(frame: Any) -> list[str]:
    is_named = all(isinstance(name, str) for name in frame.columns)
    return list(frame.columns) if is_named else numbered_names(frame.shape[1])


def column_or_values(x: Any, given: Any, role: str) -> Any:
    if not isinstance(given, str):
        return given
    if not is_frame(x) or given not in x.columns:
        raise InputError(f"{role}: X has no column {given!r}")
    return x[given]


def take_column(x: Any, given: Any, role: str) -> tuple[Any, Any]:
    """The features, less the column if `given` names one; and the values."""
    values = column_or_values(x, given, role)
    if not isinstance(given, str):
        return x, values
    return x.drop(columns=given) if _is_frame_of("pandas", x) else x.drop(given), values


def write_frame(frame: Any, file: Path) -> dict[str, Any]:
    """Writes a CSV file, and returns the `data` keys under which it is read as the frame is."""
    if _is_frame_of("pandas", frame):
        types = frame.dtypes.items()
        spans = {name: frame[name].dt.total_seconds() for name, kind in types if kind.kind == "m"}
        categories = [str(name) for name, kind in frame.dtypes.items() if kind.name == "category"]
        frame = frame.copy(deep=False)
        for name, seconds in spans.items():
            frame[name] = seconds
        frame.to_csv(file, index=False)
    else:
        polars = sys.modules["polars"]
        coded = (polars.Categorical, polars.Enum)
        categories = [name for name, kind in frame.schema.items() if kind in coded]
        frame.with_columns(polars.col(polars.Duration).dt.total_microseconds() / 1e6).write_csv(
            file
        )
    dialect = {"format": "csv", "encoding": "utf-8", "delimiter": "comma", "decimal": "point"}
    return {**dialect, "skip": 0, "header": True, "totals": "keep", "categorical": categories}


def matrix_table(x: Any, names: Sequence[str]) -> Handle:
    """Borrows `x`, a two-dimensional array or a CSR matrix of doubles."""
    view = view_of_matrix(x)
    table = Handle("matrix", ctypes.byref(view), texts(names))
    table.borrowed = (view,)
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
