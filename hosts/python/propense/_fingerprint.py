"""A digest of a component's code and settings, by which an experiment knows its finished cells."""

from __future__ import annotations

import hashlib
import io
import pickle
import sys
import sysconfig
import uuid
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

_BOOKKEEPING = {"__dict__", "__weakref__", "__slotnames__", "__firstlineno__", "_abc_impl"}


def _is_installed(module: ModuleType | None) -> bool:
    """Whether its version stands for its code."""
    if module is None or module.__name__ == "__main__":
        return False
    file = getattr(module, "__file__", None)
    if file is None or module.__name__.partition(".")[0] == __package__:
        return True
    in_packages = not {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts)
    return in_packages or Path(file).is_relative_to(sysconfig.get_path("stdlib"))


def _version_of(name: str) -> str:
    return str(getattr(sys.modules.get(name.partition(".")[0]), "__version__", sys.version))


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)


class _Describer(pickle.Pickler):
    """A pickle names classes and functions. This one spells out those that the user can edit."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self._seen: dict[int, int] = {}

    def persistent_id(self, value: Any) -> object:
        if isinstance(value, type | FunctionType | ModuleType):
            if id(value) in self._seen:
                return self._seen[id(value)]
            self._seen[id(value)] = len(self._seen)
            return _module(value) if isinstance(value, ModuleType) else _definition(value)
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names
        if isinstance(value, property):
            return value.fget, value.fset
        if isinstance(value, staticmethod | classmethod):
            return (value.__func__,)
        return sorted(value, key=repr) if isinstance(value, set | frozenset) else None


def _module(module: ModuleType) -> object:
    if _is_installed(module):
        return module.__name__, _version_of(module.__name__)
    return {name: value for name, value in vars(module).items() if not name.startswith("__")}


def _definition(value: type | FunctionType) -> object:
    home = value.__module__
    # What `exec` defines without a module is said to be built in.
    is_stray = home == "builtins" and (
        isinstance(value, FunctionType) or "__module__" in vars(value)
    )
    if not is_stray and _is_installed(sys.modules.get(home)):
        return home, value.__qualname__, _version_of(home)
    if isinstance(value, type):
        return value.__bases__, {k: v for k, v in vars(value).items() if k not in _BOOKKEEPING}
    names = sorted(_names_in(value.__code__) & value.__globals__.keys())
    cells = [cell.cell_contents for cell in value.__closure__ or ()]
    used = [value.__globals__[name] for name in names]
    return value.__code__, value.__defaults__, value.__kwdefaults__, cells, used


def fingerprint(component: object) -> str:
    """It covers the functions and the values that the code refers to, but no file that it reads."""
    description = io.BytesIO()
    try:
        _Describer(description).dump(component)
    except Exception:
        return uuid.uuid4().hex  # what cannot be compared is taken to have changed
    return hashlib.sha256(description.getbuffer()).hexdigest()
