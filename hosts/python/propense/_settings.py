"""The settings of a call, in which Python objects may stand for the names of components."""

from __future__ import annotations

import copy
import itertools
import json
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from sklearn.base import clone

from ._components import Component, parameters_of
from ._library import Handle, InputError, Result
from ._plugin import PythonComponents
from ._session import FilePath, Session
from ._sklearn import SklearnPosterior

Source = FilePath | Mapping[str, object] | None
_AS_YAML = 0


def _is_estimator(value: object) -> bool:
    return hasattr(value, "fit") and hasattr(value, "get_params")


def _is_component(value: object) -> bool:
    return issubclass(value if isinstance(value, type) else type(value), Component)


def _name_of_class(component: Component) -> str:
    model = component.classifier if isinstance(component, SklearnPosterior) else component
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", type(model).__name__)
    return re.sub("[^a-z0-9]+", "_", words.lower()).strip("_") or "component"


def _with_parameters_of_classifiers(keys: Mapping[str, object]) -> dict[str, object]:
    """A key below a scikit-learn classifier, such as propensity.classifier.C, is its parameter."""
    merged: dict[str, Any] = dict(keys)
    for key in sorted(keys):
        if key not in merged or isinstance(keys[key], type) or not _is_estimator(keys[key]):
            continue
        for below in [other for other in sorted(merged) if other.startswith(key + ".")]:
            change = {below.removeprefix(key + ".").replace(".", "__"): merged.pop(below)}
            try:
                merged[key] = clone(merged[key]).set_params(**clone(change, safe=False))
            except ValueError as error:
                raise InputError(f"{below}: {error}") from error
    return merged


def seed_of(random_state: int | np.random.RandomState | None) -> int | None:
    if isinstance(random_state, np.random.RandomState):
        return random_state.randint(2**31)
    return random_state


class Settings:
    """A pipeline or an experiment, with the Python components that it names."""

    def __init__(
        self, session: Session, source: Source = None, named: Iterable[object] = ()
    ) -> None:
        """The components in `named` keep their names, because a file may call them so."""
        self.components = PythonComponents()
        self._session = session
        self._named: dict[int, tuple[object, str]] = {}  # keeping each object keeps its id unique
        for component in named:
            self.add(component, keep_name=True)
        if source is None or isinstance(source, Mapping):
            self.handle = Handle("settings_new", None, self._as_yaml(source or {}, "pipeline"))
        elif isinstance(source, str) and "\n" in source:
            self.handle = Handle("settings_new", None, source)
        else:
            self.handle = Handle("settings_new", os.fspath(source), None)

    def has(self, key: str) -> bool:
        """At the top level."""
        return bool(Result("settings_yaml", self.handle, key).as_bytes())

    def update(self, keys: Mapping[str, object]) -> None:
        # A child is chosen before its own keys are set, in whatever order they were written.
        for key, value in sorted(_with_parameters_of_classifiers(keys).items()):
            yaml = [self._as_yaml(value, key)]
            self.handle = Handle("settings_with", self.handle, key, _AS_YAML, yaml, None)

    def add(self, given: Any, *, keep_name: bool = False) -> str:
        """Returns the component's name, which is numbered if another has it already."""
        if id(given) in self._named:
            return self._named[id(given)][1]
        if not _is_component(given):
            prototype: Component = SklearnPosterior(given)
        else:
            prototype = given() if isinstance(given, type) else copy.copy(given)
        wanted = prototype.name or _name_of_class(prototype)
        if not re.fullmatch("[a-z0-9_]+", wanted):
            raise InputError(
                f"the name {wanted!r} is not made of lower-case letters, digits and '_'"
            )
        for key in parameters_of(prototype):
            setattr(prototype, key, self._plain(getattr(prototype, key), f"{wanted}.{key}"))
        ours = self.components.prototypes
        if keep_name and wanted in ours:
            raise InputError(f"two components are called {wanted!r}; give one another name")
        taken = set() if keep_name else {*ours, *self._session.installed_names}
        numbered = (f"{wanted}_{number}" for number in itertools.count(2))
        name = next(name for name in itertools.chain([wanted], numbered) if name not in taken)
        ours[name] = copy.deepcopy(prototype)
        self._named[id(given)] = given, name
        return name

    def _as_yaml(self, value: object, key: str) -> str:
        return json.dumps(self._plain(value, key), ensure_ascii=False)

    def _plain(self, value: Any, key: str) -> object:
        if _is_component(value) or _is_estimator(value):
            try:
                return self.add(value)
            except InputError as error:
                raise InputError(f"{key}: {error}") from None
        if isinstance(value, Mapping):
            return {name: self._plain(item, f"{key}.{name}") for name, item in value.items()}
        if hasattr(value, "tolist"):
            return self._plain(value.tolist(), key)
        if isinstance(value, list | tuple | range):
            return [self._plain(item, f"{key}.{place}") for place, item in enumerate(value)]
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if value is None or isinstance(value, str | int | float):
            return value
        raise InputError(
            f"{key}: expected a number, a text, a list, a mapping, a component or a classifier, "
            f"not {type(value).__name__}"
        )
