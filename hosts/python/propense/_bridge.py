"""Calls into bridge.cpp. ctypes releases the GIL for the length of each."""

from __future__ import annotations

import ctypes
import os
import warnings
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._abi import BAD_INPUT

Floats = NDArray[np.float64]


class InputError(ValueError):
    """Bad settings or data. The message names the place and the cause."""


class PropenseWarning(UserWarning):
    """A doubt about the data or the fit, which the command line would print as a warning."""


def install_prefix() -> Path:
    """The package's own Propense. Give it as CMAKE_PREFIX_PATH to build a plugin against it."""
    own = Path(__file__).parent / "_prefix"
    # Under conda this file is in PREFIX/lib/pythonX.Y/site-packages/propense.
    return own if own.exists() else Path(__file__).resolve().parents[4]


_library = ctypes.CDLL(str(install_prefix() / "lib" / "libpropense_python.so"))


def _invoke(name: str, result: Any, *arguments: object) -> Any:
    function = getattr(_library, "bridge_" + name)
    function.restype = result
    return function(*map(_as_c, arguments))


def _as_c(argument: object) -> object:
    if isinstance(argument, Handle):
        return argument.pointer
    if isinstance(argument, np.ndarray):
        return ctypes.c_void_p(argument.ctypes.data)
    if isinstance(argument, int):
        return ctypes.c_int64(argument)
    if isinstance(argument, str):
        if "\0" in argument:
            raise InputError(f"{argument!r} holds a null character")
        return argument.encode(errors="surrogateescape")
    return argument


def _release(pointer: ctypes.c_void_p, process: int) -> None:
    # A forked child lacks the threads that a session would wait for.
    if os.getpid() == process:
        _invoke("release", None, pointer)


class Handle:
    """The object that one call of the bridge returned."""

    def __init__(self, function: str, *arguments: object) -> None:
        self.pointer = ctypes.c_void_p(_invoke(function, ctypes.c_void_p, *arguments))
        if not self.pointer:
            status = _invoke("status", ctypes.c_int32)
            kind = InputError if status == BAD_INPUT else RuntimeError
            raise kind(_invoke("message", ctypes.c_char_p).decode(errors="replace"))
        self.borrowed: tuple[object, ...] = ()  # what must live as long as it does
        # The Python plugins of a session, which all that is made from it may call.
        self.plugins: set[object] = set().union(
            *(a.plugins for a in arguments if isinstance(a, Handle))
        )
        release = weakref.finalize(self, _release, self.pointer, os.getpid())
        # At exit, another thread may still be at work on it.
        release.atexit = False  # type: ignore[misc]

    def as_bytes(self) -> bytes:
        size = _invoke("size", ctypes.c_size_t, self)
        return bytes((ctypes.c_char * size).from_address(_invoke("data", ctypes.c_void_p, self)))

    def as_text(self) -> str:
        return self.as_bytes().decode(errors="replace")


def texts(items: Iterable[str]) -> Handle:
    encoded = [item.encode(errors="surrogateescape") for item in items]
    starts = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    return Handle("texts", b"".join(encoded), starts, len(encoded))


def version() -> str:
    return Handle("version").as_text()


def warn(messages: Iterable[str], stacklevel: int) -> None:
    for message in messages:
        warnings.warn(message, PropenseWarning, stacklevel=stacklevel + 1)
