"""One instance of a Python component, behind the functions of the C ABI."""

from __future__ import annotations

import copy
import ctypes
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _abi
from ._components import Component, Declared, parameters_of
from ._context import Child, Context
from ._fit_input import read_input
from ._library import Floats, InputError
from ._review_input import read_answers, read_candidates, read_rows

_saving = threading.Lock()
_METHODS = {
    ("posterior", b"target"): "predict",
    ("learner", b"class"): "predict",
    ("propensity", b"propensity"): "propensity",
    ("propensity", b"class"): "class_posterior",
}


@dataclass(frozen=True)
class SavedChild:
    """Stands for a child in a saved component. Pickles name this class."""

    number: int
    origin: tuple[str, int, str]

    def __deepcopy__(self, memo: dict[object, Any]) -> object:
        return memo[SavedChild](self) if SavedChild in memo else self


def _per_row(values: ArrayLike, rows: int, method: str) -> Floats:
    scores = np.asarray(values, np.float64)
    if scores.shape != (rows,):
        found = "None" if values is None else f"the shape {scores.shape}"
        raise ValueError(f"{method}() returned {found}; expected a value for each of {rows} rows")
    return scores


class Instance:
    """Saving copies the component into `saved`, and gives the host only its place there.

    So a model's bytes never hold code or a pickle, and loading them runs none.
    """

    def __init__(
        self, context: Context, saved: list[Component], on_save: Callable[[Component], Component]
    ) -> None:
        self.context, self._host = context, context._host
        self._saved, self._on_save = saved, on_save
        self._last_save: tuple[int, list[Child]] | None = None  # valid until the next fit

    def create(self, prototype: Component) -> None:
        self._component: Any = copy.deepcopy(prototype)
        self._component.context = self.context
        for name, declared in parameters_of(prototype).items():
            setattr(self._component, name, self._value_of(name, declared))

    def fit(self, data: Any) -> None:
        self._last_save = None
        self._component.fit(read_input(data.contents))

    def predict(self, output: bytes, x: Any, scores: int) -> None:
        method, rows = _METHODS[self._component._kind, output], x.contents.rows
        values = getattr(self._component, method)(_abi.copy_of_matrix(x.contents))
        _abi.array_at(scores, (rows,))[:] = _per_row(values, rows, method)

    def out_of_sample(self, data: Any, scores: int) -> None:
        rows = data.contents.x.contents.rows
        values = self._component.out_of_sample(read_input(data.contents))
        _abi.array_at(scores, (rows,))[:] = _per_row(values, rows, "out_of_sample")

    def generate(self, given: Any, sink: int) -> None:
        data = read_input(given.contents)

        def put(product: str, values: ArrayLike) -> Floats:
            column = _per_row(values, len(data.target), product)
            view = _abi.view_of_matrix(column[:, None])
            self.context._ask(self._host.put, sink, product.encode(), view)
            return column

        put(
            "labels",
            self._component.labels(data, put("propensity", self._component.propensity(data))),
        )

    def fit_corrector(self, data: Any) -> None:
        self._last_save = None
        self._component.fit(read_answers(data.contents))

    def correct(self, given: Any, p_hidden: int) -> None:
        rows = given.contents.x.contents.rows
        values = self._component.predict(read_rows(given.contents))
        _abi.array_at(p_hidden, (rows,))[:] = _per_row(values, rows, "predict")

    def choose(self, given: Any, weights: int) -> None:
        rows = given.contents.x.contents.rows
        values = self._component.choose(read_candidates(given.contents))
        _abi.array_at(weights, (rows,))[:] = _per_row(values, rows, "choose")

    def state(self, archive: int) -> None:
        if self._host.is_loading(archive):
            return self._load(archive)
        place, children = self._last_save = self._last_save or self._save()
        stored = np.array([place], np.float64)
        self.context._ask(self._host.save_array, archive, b"place", stored.ctypes.data, 1, 1)
        for number, child in enumerate(children):
            self.context._ask(self._host.save_child, archive, b"%d" % number, child._node)

    def _value_of(self, name: str, declared: Declared) -> object:
        value = self._host.parameter(self.context._node, name.encode()).contents
        if declared.child_kind:
            origins = [(name, item, declared.child_kind) for item in range(value.integer)]
            children = [self.context._spawn(origin, 0) for origin in origins]
            return children if declared.type == _abi.CHILD_LIST else children[0]
        if value.word is not None:
            return value.word.decode()
        plain = {_abi.BOOLEAN: bool(value.integer), _abi.INTEGER: value.integer}
        return plain.get(declared.type, value.number)

    def _save(self) -> tuple[int, list[Child]]:
        children: list[Child] = []

        def stand_in(child: Child) -> SavedChild:
            children.append(child)
            return SavedChild(len(children) - 1, child._origin)

        memo: dict[Any, Any] = {Child: stand_in, id(self.context): None}
        frozen = self._on_save(copy.deepcopy(self._component, memo))
        with _saving:
            self._saved.append(frozen)
            return len(self._saved) - 1, children

    def _load(self, archive: int) -> None:
        values, rows, columns = ctypes.c_void_p(), ctypes.c_int64(), ctypes.c_int64()
        outputs = map(ctypes.byref, (values, rows, columns))
        self.context._ask(self._host.load_array, archive, b"place", *outputs)
        stored = _abi.array_at(values.value or 0, (rows.value * columns.value,))
        if len(stored) != 1 or stored[0] not in range(len(self._saved)):
            raise InputError("the saved state is damaged: it belongs to another pickle")
        place = int(stored[0])
        children: dict[int, Child] = {}

        def loaded(saved: SavedChild) -> Child:
            arguments = self._host.load_child, archive, b"%d" % saved.number
            children[saved.number] = self.context._new_child(saved.origin, *arguments)
            return children[saved.number]

        memo: dict[Any, Any] = {SavedChild: loaded}
        restored = copy.deepcopy(self._saved[place], memo)
        restored.context = self.context
        self._component = restored
        self._last_save = place, [children[number] for number in sorted(children)]
