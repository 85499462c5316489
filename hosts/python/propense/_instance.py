"""One instance of a Python component, behind the functions of the C ABI."""

from __future__ import annotations

import copy
import threading
import weakref
from collections.abc import Callable
from contextvars import ContextVar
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
from ._state import LAYOUT, Archive

is_writing_a_file = ContextVar("is_writing_a_file", default=False)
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


def _deliver(values: ArrayLike, x: Any, address: int, method: str) -> None:
    """Writes what a method returned for the rows of the host's matrix."""
    rows = x.contents.rows
    _abi.array_at(address, (rows,))[:] = _per_row(values, rows, method)


def _lend(data: Any, use: Callable[[Any], Any]) -> Any:
    """Calls use(data). Its columns are the host's, and are copied if the component kept them."""
    columns = weakref.ref(data.columns)
    try:
        return use(data)
    finally:
        del data
        if (kept := columns()) is not None:
            kept.keep()


class Instance:
    """A model's bytes never hold code or a pickle, and loading them runs none.

    For a file, the state must be arrays and children. For a model that stays in Python, saving
    copies the component into `saved`, and gives the host only its place there.
    """

    def __init__(
        self,
        context: Context,
        saved: list[Component] | None,
        on_save: Callable[[Component], Component],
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
        _lend(read_input(data.contents), self._component.fit)

    def predict(self, output: bytes, x: Any, scores: int) -> None:
        method = _METHODS[self._component._kind, output]
        values = getattr(self._component, method)(_abi.copy_of_matrix(x.contents))
        _deliver(values, x, scores, method)

    def out_of_sample(self, data: Any, scores: int) -> None:
        values = _lend(read_input(data.contents), self._component.out_of_sample)
        _deliver(values, data.contents.x, scores, "out_of_sample")

    def generate(self, given: Any, sink: int) -> None:
        rows = given.contents.x.contents.rows

        def put(product: str, values: ArrayLike) -> Floats:
            column = _per_row(values, rows, product)
            view = _abi.view_of_matrix(column[:, None])
            self.context._ask(self._host.put, sink, product.encode(), view)
            return column

        def make(data: Any) -> None:
            e = put("propensity", self._component.propensity(data))
            put("labels", self._component.labels(data, e))

        _lend(read_input(given.contents), make)

    def fit_corrector(self, data: Any) -> None:
        self._last_save = None
        _lend(read_answers(data.contents), self._component.fit)

    def correct(self, given: Any, p_hidden: int) -> None:
        values = self._component.predict(read_rows(given.contents))
        _deliver(values, given.contents.x, p_hidden, "predict")

    def choose(self, given: Any, weights: int) -> None:
        values = _lend(read_candidates(given.contents), self._component.choose)
        _deliver(values, given.contents.x, weights, "choose")

    def state(self, handle: int) -> None:
        archive = Archive(self.context, handle)
        if not self._host.is_loading(handle):
            self._write(archive)
        elif self._host.holds(handle, LAYOUT):
            self._component._from_a_file(archive.load())
            self._component.context = self.context
        else:
            self._load(archive, self._saved or [])

    def _write(self, archive: Archive) -> None:
        if self._saved is None or is_writing_a_file.get():
            return archive.save(self._component._for_a_file())
        place, children = self._last_save = self._last_save or self._save(self._saved)
        archive.save_array(b"place", np.array([place]))
        for number, child in enumerate(children):
            archive.save_child(number, child)

    def _value_of(self, name: str, declared: Declared) -> object:
        value = self._host.parameter(self.context._node, name.encode()).contents
        if declared.child_kind:
            origins = [(name, item, declared.child_kind) for item in range(value.integer)]
            children = [self.context._spawn(origin, 0) for origin in origins]
            return children if declared.type == _abi.CHILD_LIST else children[0]
        if declared.type in (_abi.TEXT, _abi.TEXT_LIST):
            texts = [text.decode(errors="replace") for text in value.texts[: value.integer]]
            return texts if declared.type == _abi.TEXT_LIST else texts[0]
        if value.word is not None:
            return value.word.decode()
        plain = {_abi.BOOLEAN: bool(value.integer), _abi.INTEGER: value.integer}
        return plain.get(declared.type, value.number)

    def _save(self, saved: list[Component]) -> tuple[int, list[Child]]:
        children: list[Child] = []

        def stand_in(child: Child) -> SavedChild:
            children.append(child)
            return SavedChild(len(children) - 1, child._origin)

        memo: dict[Any, Any] = {Child: stand_in, id(self.context): None}
        frozen = self._on_save(copy.deepcopy(self._component, memo))
        with _saving:
            saved.append(frozen)
            return len(saved) - 1, children

    def _load(self, archive: Archive, saved: list[Component]) -> None:
        stored = archive.load_array(b"place")
        if len(stored) != 1 or stored[0] not in range(len(saved)):
            raise InputError("the saved state is damaged: it belongs to another pickle")
        place = int(stored[0])
        children: dict[int, Child] = {}

        def loaded(child: SavedChild) -> Child:
            children[child.number] = archive.load_child(child.number, child.origin)
            return children[child.number]

        memo: dict[Any, Any] = {SavedChild: loaded}
        restored = copy.deepcopy(saved[place], memo)
        restored.context = self.context
        self._component = restored
        self._last_save = place, [children[number] for number in sorted(children)]
