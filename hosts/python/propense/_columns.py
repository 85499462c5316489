"""Columns of NumPy, pandas and polars as the library's typed columns."""

from __future__ import annotations

import ctypes
import datetime
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._library import (
    BOOLEANS,
    CATEGORIES,
    DATES,
    INTEGERS,
    NUMBERS,
    TEXTS,
    Column,
    Handle,
    InputError,
    call,
    encoded,
)

_VECTORS = (list, tuple, np.ndarray)


def is_of(library: str, kind: str, value: object) -> bool:
    """Without importing a library that the program does not use."""
    return isinstance(value, getattr(sys.modules.get(library), kind, ()))


def is_blank(value: Any) -> bool:
    if value is None or value is getattr(sys.modules.get("pandas"), "NA", None):
        return True
    return not isinstance(value, _VECTORS) and bool(value != value)


def factorize(values: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """Each value's place among the different ones, or -1 if it is blank; and those."""
    if values.dtype.kind == "O":
        places: dict[object, int] = {}
        found = [-1 if is_blank(cell) else places.setdefault(cell, len(places)) for cell in values]
        return np.array(found, np.intp), np.fromiter(places, object, len(places))
    levels = np.unique(values)
    codes = np.searchsorted(levels, values)
    if values.dtype.kind == "f":
        codes[np.isnan(values)] = -1
    return codes, levels[levels == levels]


def column_of(name: str, kind: int, rows: int, **arrays: NDArray[Any]) -> Column:
    addresses = {member: values.ctypes.data for member, values in arrays.items()}
    column = Column(encoded(name), kind, rows, **addresses)
    column.borrowed = arrays
    return column


class Fitted(NamedTuple):
    """What a model knows of its columns, which a few rows to be scored cannot show."""

    names: Collection[str] = ()
    categories: Collection[str] = ()


class Table(Handle):
    """One of the library's, to which columns can be added."""

    def __init__(
        self,
        function: str,
        *arguments: object,
        borrows: Sequence[object] = (),
        fitted: Fitted | None = None,
    ) -> None:
        super().__init__(function, *arguments, borrows=borrows)
        self._fitted = fitted or Fitted()
        self.names: list[str] = []  # of the columns that were added
        self.has_few_rows = False

    def add_short_frame(self, names: Sequence[str], frame: Any) -> None:
        """Of pandas, which takes longer to make a Series of a column than to list a few cells."""
        for place, (name, kind, cells) in enumerate(
            zip(names, frame.dtypes.tolist(), frame.to_numpy(object).T)
        ):
            if isinstance(kind, np.dtype) and kind.kind in "bfi":
                self._add_array(name, cells.astype(kind))
            elif is_of("pandas", "StringDtype", kind):
                self._add_objects(name, cells)
            else:
                self.add(name, frame.iloc[:, place])

    def add(self, name: str, column: Any) -> None:
        if is_of("pandas", "Series", column):
            self._add_pandas(name, column)
        elif is_of("polars", "Series", column):
            self._add_polars(name, column)
        else:
            self._add_array(name, np.asarray(column))

    def _add_array(self, name: str, values: NDArray[Any], missing: Any = None) -> None:
        kind = values.dtype.kind
        if kind == "c":
            raise InputError(f"column {name!r}: Complex data not supported")
        if kind in "bf":
            self._add_numbers(name, values, BOOLEANS if kind == "b" else NUMBERS)
        elif kind == "M":
            self._add_numbers(
                name, (values - np.datetime64(0, "D")) / np.timedelta64(1, "D"), DATES
            )
        elif kind == "m":
            self._add_numbers(name, values / np.timedelta64(1, "s"))
        elif kind == "i" or (kind == "u" and values.max(initial=0) < 2**63):
            arrays = {"integers": np.ascontiguousarray(values, np.int64)}
            if missing is not None:
                arrays["is_missing"] = np.ascontiguousarray(missing, np.uint8)
            self._send(column_of(name, INTEGERS, len(values), **arrays))
        else:
            codes, levels = factorize(values)
            self._add_coded(
                name, codes if missing is None else np.where(missing, -1, codes), levels
            )

    def _add_pandas(self, name: str, column: Any) -> None:
        if column.dtype == object:
            column = column.infer_objects()
        kind = column.dtype.kind
        if isinstance(column.dtype, np.dtype) and kind != "O":
            self._add_array(name, column.to_numpy())
        elif kind in "bf":
            values = column.to_numpy(np.float64, na_value=np.nan)
            self._add_numbers(name, values, BOOLEANS if kind == "b" else NUMBERS)
        elif kind in "iu":
            self._add_array(name, column.to_numpy(f"{kind}8", na_value=0), column.isna().to_numpy())
        elif kind == "m":
            self.add(name, column.dt.total_seconds())
        elif column.dtype.name == "category":
            codes, levels = column.factorize()
            self._add_coded(name, codes, levels, CATEGORIES)
        elif not self._add_nested(name, column):
            self._add_coded(name, *column.factorize())

    def _add_polars(self, name: str, column: Any) -> None:
        polars, kind = sys.modules["polars"], column.dtype
        is_plain_date = kind == polars.Date or (kind == polars.Datetime and not kind.time_zone)
        if kind.is_integer() and "128" not in str(kind):
            self._add_array(name, column.fill_null(0).to_numpy(), column.is_null().to_numpy())
        elif kind.is_float() or kind in (polars.Decimal, polars.Boolean):
            values = column.cast(polars.Float64).to_numpy()
            self._add_numbers(name, values, BOOLEANS if kind == polars.Boolean else NUMBERS)
        elif is_plain_date or kind == polars.Duration:
            self._add_array(name, column.to_numpy())
        elif kind.is_nested() or kind in (polars.Time, polars.Object, polars.Null):
            self._add_objects(name, column.to_list())
        else:
            words = column.cast(polars.String)
            codes = (words.rank("dense").cast(polars.Int32) - 1).fill_null(-1).to_numpy()
            is_declared = kind in (polars.Categorical, polars.Enum)
            levels = words.drop_nulls().unique().sort()
            self._add_coded(name, codes, levels, CATEGORIES if is_declared else TEXTS)

    def _add_objects(self, name: str, cells: Sequence[Any]) -> None:
        if not self._add_nested(name, cells):
            self._add_array(name, np.fromiter(cells, object, len(cells)))

    def _add_nested(self, name: str, cells: Iterable[Any]) -> bool:
        """A vector becomes the columns name[0], name[1] and so on, and a record name[field]."""
        first = next((cell for cell in cells if not is_blank(cell)), None)
        if first is not None and not isinstance(first, (*_VECTORS, Mapping)):
            return False
        parts = [known for known in self._fitted.names if known.startswith(f"{name}[")]
        if (first is None and not parts) or name in self._fitted.names:
            return first is not None and self._add_spelt_out(name, cells)
        rows = [None if is_blank(cell) else cell for cell in cells]
        present = [row for row in rows if row is not None]
        if all(isinstance(row, Mapping) for row in present):
            records = [{f"{name}[{key}]": cell for key, cell in (r or {}).items()} for r in rows]
            for part in dict.fromkeys([*parts, *(key for record in records for key in record)]):
                self._add_objects(part, [record.get(part) for record in records])
            return True
        try:
            vectors = np.array(present, np.float64).reshape(len(present), -1)
        except (TypeError, ValueError):  # of several lengths, or not of numbers
            return self._add_spelt_out(name, rows)
        matrix = np.full((len(rows), vectors.shape[1]), np.nan, order="F")
        matrix[[row is not None for row in rows]] = vectors
        for place, values in enumerate(matrix.T):
            self._add_numbers(f"{name}[{place}]", values)
        return True

    def _add_spelt_out(self, name: str, cells: Iterable[Any]) -> bool:
        texts = [None if is_blank(cell) else str(cell) for cell in cells]
        self._add_array(name, np.array(texts, object))
        return True

    def _add_numbers(self, name: str, values: Any, kind: int = NUMBERS) -> None:
        numbers = np.ascontiguousarray(values, np.float64)
        self._send(column_of(name, kind, len(numbers), numbers=numbers))

    def _add_coded(self, name: str, codes: Any, levels: Any, kind: int = TEXTS) -> None:
        levels = levels.to_list() if hasattr(levels, "to_list") else list(levels)
        are_times = levels and all(isinstance(level, datetime.time) for level in levels)
        if are_times and kind == TEXTS and name not in self._fitted.categories:
            seconds = [
                3600 * t.hour + 60 * t.minute + t.second + t.microsecond / 1e6 for t in levels
            ]
            self._add_numbers(name, np.append(seconds, np.nan)[codes])
            return
        # A blank turns whole numbers into floats, and they are still the same levels.
        whole = (int(v) if isinstance(v, float) and v.is_integer() else v for v in levels)
        texts = [str(level).encode(errors="surrogateescape") for level in whole]
        column = column_of(name, kind, len(codes), codes=np.ascontiguousarray(codes, np.int32))
        pointers = (ctypes.c_char_p * len(texts))(*texts)
        sizes = (ctypes.c_int64 * len(texts))(*map(len, texts))
        column.texts, column.text_sizes = ctypes.addressof(pointers), ctypes.addressof(sizes)
        column.text_count = len(texts)
        self._send(column)

    def _send(self, column: Column) -> None:
        call("table_add", self, ctypes.byref(column))
        self.names.append(column.name.decode(errors="surrogateescape"))
