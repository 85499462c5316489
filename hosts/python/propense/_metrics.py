"""A Python function as a metric of an experiment."""

from __future__ import annotations

import ctypes
import functools
import inspect
import threading
from collections.abc import Callable, Mapping
from typing import Any

from . import _abi
from ._calls import Calls
from ._components import summary_of
from ._library import Floats, InputError, invoke

_COLUMNS = ("y", "s", "p_positive", "p_hidden", "propensity", "true_propensity", "weight")
_COLUMN_OF = {**{name: name for name in _COLUMNS}, "y_true": "y", "sample_weight": "weight"}
# The last of each thread, which the library reads once the call has returned. By then Python has
# forgotten a thread that is not its own, and would have freed a threading.local.
_failures: dict[int, ctypes.Array[ctypes.c_char]] = {}


class Metric:
    """A function of a cell's test rows. A bare function in `metrics` stands for ``Metric(it)``.

    Parameters
    ----------
    function : callable
        It returns a number. Its arguments get the arrays of their names: `y`, `s`, `p_positive`,
        `p_hidden`, `propensity`, `true_propensity`, and `weight` or `sample_weight`. The first two
        may have other names, and then get `y` and `p_positive`, as scikit-learn's metrics do.
    name : str, optional
        The default is the function's.
    higher_is_better : bool, optional
        The default is True, unless the function's name has the word ``loss`` or ``error``.
    threshold : float, optional
        For a metric of decisions: `p_positive` becomes 1 above this, and else 0.
    """

    def __init__(
        self,
        function: Callable[..., float],
        *,
        name: str = "",
        higher_is_better: bool | None = None,
        threshold: float | None = None,
    ) -> None:
        self.function, self.name, self.threshold = function, name, threshold
        self._inner = function.func if isinstance(function, functools.partial) else function
        self.function_name: str = getattr(self._inner, "__name__", type(self._inner).__name__)
        if higher_is_better is None:
            words = f"{self.function_name}_{name}".lower().split("_")
            higher_is_better = {"loss", "error"}.isdisjoint(words)
        self.higher_is_better = higher_is_better
        self._arguments = self._columns_by_argument()

    def _columns_by_argument(self) -> list[tuple[inspect.Parameter, str]]:
        found = []
        for place, argument in enumerate(inspect.signature(self.function).parameters.values()):
            if argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD):
                continue
            # Later versions of scikit-learn give the scores a default, as they rename them.
            is_needed = argument.default is argument.empty or argument.name.startswith("y_")
            if argument.name in _COLUMN_OF:
                found.append((argument, _COLUMN_OF[argument.name]))
            elif is_needed and place < 2:
                found.append((argument, ("y", "p_positive")[place]))
            elif argument.default is argument.empty:
                raise InputError(
                    f"{self.function_name}: its argument {argument.name!r} is none of {_COLUMNS}"
                )
        if not found:
            raise InputError(f"{self.function_name}: expected arguments such as (y, p_positive)")
        return found

    def _takes(self, column: str) -> bool:
        return any(own == column for _, own in self._arguments)

    def _of(self, rows: Mapping[str, Floats]) -> float:
        if (rows["weight"] != rows["weight"][:1]).any() and not self._takes("weight"):
            raise InputError("the test rows have weights, so it needs the argument sample_weight")
        if self.threshold is not None:
            rows = {**rows, "p_positive": (rows["p_positive"] > self.threshold).astype(float)}
        in_order, by_name = [], {}
        for argument, column in self._arguments:
            if column not in rows and argument.default is argument.empty:
                return float("nan")
            if argument.kind is argument.POSITIONAL_ONLY:
                in_order.append(rows.get(column, argument.default))
            elif column in rows:
                by_name[argument.name] = rows[column]
        return float(self.function(*in_order, **by_name))

    def _described(self, name: str, revision: str, calls: Calls) -> _abi.Metric:
        def measure(_closure: int, result: int, value: Any) -> int | None:
            try:
                value[0] = self._of(_columns_in(result))
            except BaseException as error:
                text = ctypes.create_string_buffer(calls.keep(error).encode())
                _failures[threading.get_ident()] = text
                return ctypes.addressof(text)
            return None

        return _abi.Metric(
            name=name.encode(),
            meaning=summary_of(self._inner).encode(),
            revision=revision.encode(),
            higher_is_better=bool(self.higher_is_better),
            needs_classes=self._takes("y"),
            measure=_abi.Measure(measure),
        )


def _columns_in(result: int) -> dict[str, Floats]:
    views = {name: invoke("result_column", ctypes.c_void_p(result), name) for name in _COLUMNS}
    known = {name: view.contents for name, view in views.items() if view}
    return {name: _abi.array_at(view.numbers, (view.rows,)).copy() for name, view in known.items()}
