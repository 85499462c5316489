"""Calls into libpropense, whose functions are in api.h. ctypes releases the GIL for each."""

from __future__ import annotations

import ctypes
import inspect
import json
import os
import warnings
import weakref
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from _propense_command import install_prefix
from numpy.typing import NDArray

from ._abi import BAD_INPUT, OK, Sized, array_at

Floats = NDArray[np.float64]


class InputError(ValueError):
    """Bad settings or data. The message names the place and the cause."""


class PropenseWarning(UserWarning):
    """A doubt about the data or the fit, which the command line would print as a warning.

    Attributes
    ----------
    code : str
        What kind of doubt it is, as in the `notices` of a summary.
    column : str or None
        The column that it is about.
    """

    def __init__(self, text: str = "", code: str = "message", column: str | None = None) -> None:
        super().__init__(text)
        self.code, self.column = code, column


NUMBERS, BOOLEANS, DATES, INTEGERS, CATEGORIES, TEXTS = range(6)


class Column(Sized):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("type", ctypes.c_int64),
        ("rows", ctypes.c_int64),
        ("numbers", ctypes.c_void_p),
        ("integers", ctypes.c_void_p),
        ("is_missing", ctypes.c_void_p),
        ("codes", ctypes.c_void_p),
        ("text_count", ctypes.c_int64),
        ("texts", ctypes.c_void_p),
        ("text_sizes", ctypes.c_void_p),
    )


_library = ctypes.CDLL(str(install_prefix() / "lib" / "libpropense.so.2"))
_library.propense_version.restype = _library.propense_error.restype = ctypes.c_char_p
_library.propense_result_text.restype = ctypes.c_void_p
_library.propense_result_column.restype = ctypes.POINTER(Column)


def encoded(text: str) -> bytes:
    if "\0" in text:
        raise InputError(f"{text!r} holds a null character")
    return text.encode(errors="surrogateescape")


def as_c(argument: object) -> object:
    if isinstance(argument, Handle):
        return argument.pointer
    if isinstance(argument, str | os.PathLike):
        return encoded(os.fspath(argument))
    if isinstance(argument, list):
        return (ctypes.c_char_p * (len(argument) + 1))(*map(encoded, argument))
    if isinstance(argument, np.ndarray):
        return ctypes.c_void_p(argument.ctypes.data)
    if isinstance(argument, float):
        return ctypes.c_double(argument)
    return ctypes.c_int64(argument) if isinstance(argument, int) else argument


def invoke(function: str, *arguments: object) -> Any:
    return getattr(_library, "propense_" + function)(*map(as_c, arguments))


def error_of(status: int, message: bytes) -> Exception:
    return (InputError if status == BAD_INPUT else RuntimeError)(message.decode(errors="replace"))


def call(function: str, *arguments: object, borrows: Sequence[object] = ()) -> None:
    """Of a function that returns a status."""
    status = invoke(function, *arguments)
    if status == OK:
        return
    for handle in (*arguments, *borrows):
        if isinstance(handle, Handle) and handle.failures:
            raise handle.failures.pop()
    raise error_of(status, invoke("error"))


def _release(pointer: ctypes.c_void_p, process: int) -> None:
    # A forked child lacks the threads that a session would wait for.
    if os.getpid() == process:
        _library.propense_release(pointer)


class Handle:
    """What one function of the library made. It keeps alive what it `borrows`."""

    def __init__(self, function: str, *arguments: object, borrows: Sequence[object] = ()) -> None:
        self.pointer = ctypes.c_void_p()
        call(function, *arguments, ctypes.byref(self.pointer), borrows=borrows)
        self.borrows = borrows
        # What Python raised while the library read a table of parts, for the caller to raise.
        lent = (other.failures for other in borrows if isinstance(other, Handle))
        self.failures: list[BaseException] = next(lent, [])
        # The Python plugins of a session, which all that is made from it may call.
        self.plugins: set[object] = set().union(
            *(a.plugins for a in arguments if isinstance(a, Handle))
        )
        self.release = weakref.finalize(self, _release, self.pointer, os.getpid())
        # At exit, another thread may still be at work on it.
        self.release.atexit = False  # type: ignore[misc]


class Result(Handle):
    def as_bytes(self) -> bytes:
        size = ctypes.c_size_t()
        address = invoke("result_text", self, ctypes.byref(size))
        return bytes((ctypes.c_char * size.value).from_address(address))

    def as_text(self) -> str:
        return self.as_bytes().decode(errors="replace")

    def as_json(self) -> dict[str, Any]:
        document: dict[str, Any] = json.loads(self.as_text())
        return document

    def has(self, name: str) -> bool:
        return bool(invoke("result_column", self, name))

    def column(self, name: str) -> NDArray[Any]:
        """Numbers stay in this result, which they keep alive. A missing text is empty."""
        view = invoke("result_column", self, name).contents
        if view.type < INTEGERS:
            return array_at(view.numbers, (view.rows,), owner=self)
        if view.type == INTEGERS:
            return array_at(view.integers, (view.rows,), np.int64).copy()
        texts = (ctypes.c_char_p * view.text_count).from_address(view.texts or 0)
        levels = np.array([*(text.decode(errors="replace") for text in texts), ""], dtype=object)
        return np.take(levels, array_at(view.codes, (view.rows,), np.int32))


def version() -> str:
    return str(invoke("version").decode())


def notice(code: str, text: str) -> dict[str, Any]:
    return {"code": code, "column": None, "text": text}


def warn(notices: Iterable[Mapping[str, Any]]) -> None:
    """At the line of the program that called the package."""
    for each in notices:
        frame, level = inspect.currentframe(), 1
        while frame is not None and frame.f_globals.get("__package__") == __package__:
            frame, level = frame.f_back, level + 1
        warnings.warn(PropenseWarning(each["text"], each["code"], each["column"]), stacklevel=level)
