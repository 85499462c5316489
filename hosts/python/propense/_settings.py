"""The settings of a call, in which Python objects may stand for the names of components."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from sklearn.base import clone

from ._library import Handle, InputError, Result
from ._naming import Naming, is_estimator
from ._plugin import PythonComponents
from ._session import FilePath, Session

Source = FilePath | Mapping[str, object] | None
_AS_YAML = 0


def _with_parameters_of_classifiers(keys: Mapping[str, object]) -> dict[str, object]:
    """A key below a scikit-learn classifier, such as propensity.classifier.C, is its parameter."""
    merged: dict[str, Any] = dict(keys)
    for key in sorted(keys):
        if key not in merged or isinstance(keys[key], type) or not is_estimator(keys[key]):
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
        self.naming = Naming(lambda: session.installed_names)
        self.components = PythonComponents(self.naming.prototypes)
        for component in named:
            self.naming.add(component, keep_name=True)
        if source is None or isinstance(source, Mapping):
            self.handle = Handle("settings_new", None, self._as_yaml(source or {}, "pipeline"))
        elif isinstance(source, str) and "\n" in source:
            self.handle = Handle("settings_new", None, source)
        else:
            self.handle = Handle("settings_new", source, None)

    def has(self, key: str) -> bool:
        """At the top level."""
        return bool(Result("settings_yaml", self.handle, key).as_bytes())

    def update(self, keys: Mapping[str, object]) -> None:
        # A child is chosen before its own keys are set, in whatever order they were written.
        for key, value in sorted(_with_parameters_of_classifiers(keys).items()):
            yaml = [self._as_yaml(value, key)]
            self.handle = Handle("settings_with", self.handle, key, _AS_YAML, yaml, None)

    def _as_yaml(self, value: object, key: str) -> str:
        return json.dumps(self.naming.plain(value, key), ensure_ascii=False)
