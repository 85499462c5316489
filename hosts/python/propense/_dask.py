"""Dask data frames: their partitions stream into the library, and are scored on the workers."""

from __future__ import annotations

import copy
import ctypes
import functools
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._abi import FAILED, OK
from ._columns import Table, is_of
from ._library import Handle, InputError

_AHEAD = 4  # partitions that the workers compute while the library reads the ones before
_ENOUGH_LABELS = 100  # different values, to show that a column holds no labels

_ReadPart = ctypes.CFUNCTYPE(
    ctypes.c_int32, ctypes.c_void_p, ctypes.c_int64, ctypes.POINTER(ctypes.c_void_p)
)


def is_dask_series(values: object) -> bool:
    return is_of("dask.dataframe", "Series", values)


def require_names(given: Mapping[str, object]) -> None:
    for role, column in given.items():
        if role == "sample_weight":
            raise InputError("sample_weight: is not for a Dask frame; name a column in weight=")
        if role == "y" and not isinstance(column, str) and not is_dask_series(column):
            raise InputError("y: with a Dask frame, expected a Dask series or the name of a column")
        if role != "y" and not isinstance(column, str):
            raise InputError(f"{role}: with a Dask frame, expected the name of a column")


def distinct(values: Any) -> Any:
    """Enough of a Dask series to tell its classes; all else as it is."""
    if not is_dask_series(values):
        return values
    few = values.map_partitions(
        lambda part: part.drop_duplicates().head(_ENOUGH_LABELS), meta=values._meta
    )
    return few.compute()


def _partitions(collection: Any) -> Iterator[Any]:
    """In order, and never more than a few at once."""
    compute, parts = sys.modules["dask"].compute, collection.to_delayed()
    batches = [parts[first : first + _AHEAD] for first in range(0, len(parts), _AHEAD)]
    fetcher = ThreadPoolExecutor(1)
    try:
        coming = fetcher.submit(compute, *batches[0])
        for batch in [*batches[1:], []]:
            ready, coming = coming.result(), fetcher.submit(compute, *batch)
            yield from (part for part in ready if len(part))
    finally:
        fetcher.shutdown(wait=False, cancel_futures=True)


def _with_labels(frame: Any, y: Any) -> Iterator[tuple[Any, Any]]:
    """Row by row: Dask may cut the two otherwise, and their index need not tell rows apart."""
    if not is_dask_series(y):
        yield from ((part, y) for part in _partitions(frame))
        return
    concat, pieces, held = sys.modules["pandas"].concat, _partitions(y), y._meta
    refusal = InputError("y: has other rows than X, or another order; make it a column of X")
    for part in _partitions(frame):
        while len(held) < len(part) and (piece := next(pieces, None)) is not None:
            held = concat([held, piece]) if len(held) else piece
        if not held.index[: len(part)].equals(part.index):
            raise refusal
        yield part, held.iloc[: len(part)]
        held = held.iloc[len(part) :]
    if len(held) or next(pieces, None) is not None:
        raise refusal


class _Parts:
    def __init__(self, frame: Any, y: Any, table_of: Callable[[Any, Any], Handle]) -> None:
        self._pass: Callable[[], Iterator[Handle]] = lambda: (
            table_of(*pair) for pair in _with_labels(frame, y)
        )
        self._tables: Iterator[Handle] = iter(())
        self._number, self._table = sys.maxsize, Handle("table_new", 0)
        self.failures: list[BaseException] = []

    def read(self, _closure: int, number: int, part: Any) -> int:
        try:
            if number < self._number:
                self._tables, self._number = self._pass(), -1
            while self._number < number and (table := next(self._tables, None)) is not None:
                self._number, self._table = self._number + 1, table
            part[0] = self._table.pointer if self._number == number else None
        except BaseException as error:
            self._number, self.failures[:] = sys.maxsize, [error]
            return FAILED
        return OK


def table_of_parts(frame: Any, y: Any, table_of: Callable[[Any, Any], Handle]) -> Table:
    """`table_of` takes a partition, and its part of `y` if that is a Dask series, or else `y`."""
    parts = _Parts(frame, y, table_of)
    read = _ReadPart(parts.read)
    table = Table("table_of_parts", read, None, borrows=[read])
    table.failures = parts.failures
    return table


def rows_at(collection: Any, rows: NDArray[np.int64]) -> Any:
    """The rows of a Dask frame or series at these positions, in that order."""
    order, picked, first = np.argsort(rows), [], 0
    ascending = rows[order]
    for part in _partitions(collection):
        low, high = np.searchsorted(ascending, [first, first + len(part)])
        picked.append(part.iloc[ascending[low:high] - first])
        first += len(part)
        if high == len(rows):
            break
    return sys.modules["pandas"].concat(picked).iloc[np.argsort(order)]


def _score(part: Any, model: Any, method: str, options: dict[str, object], empty: Any) -> Any:
    if len(part) == 0:
        return empty
    scores = getattr(model, method)(part, **options)
    if empty.ndim == 2:
        return type(empty)(scores, index=part.index)
    return type(empty)(scores, index=part.index, name=empty.name, dtype=empty.dtype)


def score_partitions(model: Any, X: Any, method: str, name: str, **options: object) -> Any:
    """A lazy series of this name with the index of `X`, or for `predict_proba` a lazy array."""
    dask, pandas = sys.modules["dask"], sys.modules["pandas"]
    shipped = copy.copy(model)
    shipped.n_jobs = 1  # Dask gives each task one thread
    index = X._meta.index
    if method == "predict_proba":
        empty = pandas.DataFrame(np.empty((0, 2)), index=index)
    else:
        kinds = {"predict": model.classes_[:0], "reasons": np.empty(0, object)}
        empty = pandas.Series(kinds.get(method, np.empty(0)), index=index, name=name)
    task = functools.partial(_score, method=method, options=options, empty=empty)
    scores = X.map_partitions(task, dask.delayed(shipped, traverse=False), meta=empty)
    return scores.to_dask_array() if method == "predict_proba" else scores
