"""Arrays, sparse matrices and data frames as the library's tables."""

from __future__ import annotations

import ctypes
import functools
import importlib.util
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from ._abi import view_of_matrix
from ._columns import Fitted, Table, is_blank, is_of
from ._library import Floats, InputError, as_c

_FEW_ROWS = 32


def is_frame(x: object) -> bool:
    return is_of("pandas", "DataFrame", x) or is_of("polars", "DataFrame", x)


def is_dask_frame(x: object) -> bool:
    return is_of("dask.dataframe", "DataFrame", x)


def as_frame(x: Any) -> Any:
    """A lazy polars frame, an Arrow table or a dict of columns as a frame; all else as it is."""
    if is_of("polars", "LazyFrame", x):
        return x.collect()
    is_arrow = is_of("pyarrow", "Table", x) or is_of("pyarrow", "RecordBatch", x)
    if not is_arrow and (not isinstance(x, Mapping) or sparse.issparse(x)):
        return x
    found = [name for name in ("pandas", "polars") if importlib.util.find_spec(name)]
    if not found:
        raise InputError("X: a dict of columns or an Arrow table needs pandas or polars")
    library = importlib.import_module(found[0])
    if found[0] == "polars":
        return library.DataFrame(x)
    if is_arrow:
        whole = {
            kind: library.ArrowDtype(kind) for kind in x.schema.types if "int" in str(kind)[:4]
        }
        return x.to_pandas(types_mapper=whole.get)  # or blanks would turn these into floats
    try:
        return library.DataFrame({name: _by_position(cells) for name, cells in x.items()})
    except ValueError as error:
        raise InputError(f"X: {error}") from error


def _by_position(cells: Any) -> Any:
    if is_of("pandas", "Series", cells):
        return cells.array
    return list(cells) if getattr(cells, "ndim", 1) == 2 else cells


def numbered_names(count: int) -> list[str]:
    return [f"column{j + 1}" for j in range(count)]


def own_names(frame: Any) -> list[str] | None:
    """None unless all its labels are texts."""
    labels = frame.columns if isinstance(frame.columns, list) else frame.columns.tolist()
    return labels if all(issubclass(kind, str) for kind in set(map(type, labels))) else None


def as_numbers(frame: Any, width: int, fitted: Fitted) -> Any:
    """A matrix, if the frame has just the model's columns and all are numbers; else the frame.

    That is one call of the library, where each column of a frame takes several.
    """
    if fitted.categories or width != len(fitted.names):
        return frame
    if is_of("polars", "DataFrame", frame) and not all(k.is_numeric() for k in set(frame.dtypes)):
        return frame
    cells = frame.to_numpy()
    return np.asarray(cells, np.float64) if cells.dtype.kind in "fiu" else frame


@functools.lru_cache(maxsize=8)
def _c_names(names: tuple[str, ...]) -> object:
    return as_c(list(names))


def names_of(frame: Any) -> list[str]:
    return own_names(frame) or numbered_names(len(frame.columns))


def shown_columns(
    frame: Any, withheld: Sequence[str], taken: Sequence[str], numbered: Mapping[Any, str]
) -> Any:
    """Less those that are `withheld`. A column whose name is `taken` gets another.

    `numbered` has the library's names for labels that are no names.
    """
    names = {label: numbered.get(label, str(label)).strip().casefold() for label in frame.columns}
    hidden = {name.strip().casefold() for name in withheld}
    # A column of vectors or records is known to the library by its parts, such as "a[0]".
    parts = hidden - {*names.values()}
    hidden |= {part[:end] for part in parts for end, letter in enumerate(part) if letter == "["}
    shown = {label: label for label, name in names.items() if name not in hidden}
    for label in shown.keys() & taken:
        while shown[label] in names:
            shown[label] += "_in_table"
    if is_of("polars", "DataFrame", frame):
        # Its select() would take a name such as "^a$" for a pattern.
        return type(frame)([frame[label].alias(new) for label, new in shown.items()])
    return frame[list(shown)].rename(columns=shown)


def column_or_values(x: Any, given: Any, role: str) -> Any:
    if not isinstance(given, str):
        return given
    if not (is_frame(x) or is_dask_frame(x)) or given not in x.columns:
        raise InputError(f"{role}: X has no column {given!r}")
    return x[given]


def without(x: Any, *given: object) -> Any:
    """Less the columns that any of these name."""
    names = list({name for name in given if isinstance(name, str)})
    if not names:
        return x
    return x.drop(names) if is_of("polars", "DataFrame", x) else x.drop(columns=names)


def per_row(values: Any, rows: int, name: str) -> Any:
    if not (is_of("pandas", "Series", values) or is_of("polars", "Series", values)):
        values = np.asarray(values)
    if values.shape != (rows,):
        raise InputError(f"{name} has the shape {values.shape}; expected ({rows},)")
    return values


def numbers_per_row(values: Any, rows: int, name: str) -> Floats:
    cells = np.asarray(per_row(values, rows, name))
    if cells.dtype.kind == "O":
        cells = np.array([np.nan if is_blank(cell) else cell for cell in cells])
    try:
        return np.ascontiguousarray(cells, np.float64)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from error


def propensities_per_row(values: Any, rows: int) -> Floats:
    """One number may stand for all."""
    spread = np.full(rows, values) if np.ndim(values) == 0 else values
    return numbers_per_row(spread, rows, "propensity")


def write_frame(frame: Any, file: Path) -> dict[str, Any]:
    """Writes a CSV file, and returns the `data` keys under which it is read as the frame is."""
    if is_of("pandas", "DataFrame", frame):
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


def table_of(
    x: Any, names: Sequence[str], roles: Mapping[str, Any], fitted: Fitted | None = None
) -> Table:
    """Of a frame; or borrowing `x`, a two-dimensional array or a CSR matrix of doubles.

    `roles` has further columns, by the names of the arguments that gave them.
    """
    rows = x.shape[0]
    if is_frame(x):
        table = Table("table_new", rows, fitted=fitted)
        if not is_of("pandas", "DataFrame", x):
            for name, column in zip(names, x.iter_columns()):
                table.add(name, column)
        elif rows <= _FEW_ROWS:
            table.add_short_frame(names, x)
        else:
            for name, (_, column) in zip(names, x.items()):
                table.add(name, column)
    else:
        view = view_of_matrix(x)
        table = Table("table_of_matrix", ctypes.byref(view), _c_names(tuple(names)), borrows=[view])
    table.has_few_rows = rows <= _FEW_ROWS
    for role, values in roles.items():
        if role == "sample_weight":
            table.add("(frequency)", numbers_per_row(values, rows, role))
        else:
            table.add("(label)" if role == "y" else f"({role})", per_row(values, rows, role))
    return table
