"""The library's study: rows, a method, and a ledger of draws and answers."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Callable
from typing import Self, TypeVar

from ._abi import Sized
from ._library import Handle, Result, call, encoded
from ._session import FilePath, Model, Session
from ._settings import Settings

_Made = TypeVar("_Made")


class _Options(Sized):
    _fields_ = (
        ("table", ctypes.c_void_p),
        ("positives", ctypes.c_void_p),
        ("model", ctypes.c_void_p),
        ("folder", ctypes.c_char_p),
        ("ledger", ctypes.c_char_p),
    )


class Study:
    def __init__(
        self,
        session: Session,
        settings: Handle,
        table: Handle,
        positives: Handle | None = None,
        stored: Model | None = None,
        ledger: str | None = None,
    ) -> None:
        """With a `stored` model, which an earlier study fitted to these rows, nothing is fitted."""
        lent = [table, positives, stored.handle(session) if stored else None]
        pointers = (handle.pointer if handle else None for handle in lent)
        options = _Options(*pointers, ledger=encoded(ledger or ""))
        self._session, self._lock = session, threading.Lock()
        self._handle = session.run(
            Handle, "study_fit", session.handle, settings, ctypes.byref(options), borrows=lent[:2]
        )

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        own = self._run(Handle, "study_copy", borrows=self._handle.borrows)
        twin.__dict__.update(self.__dict__, _handle=own, _lock=threading.Lock())
        return twin

    def text(self, what: str) -> Result:
        return self._run(Result, "study_text", what)

    def scores(self, **settings: object) -> Result:
        return self._run(Result, "study_scores", self._given(settings))

    def export(self, file: FilePath | None) -> Result:
        return self._run(Result, "study_export", file)

    def model(self) -> Model:
        return Model(self._session, self._run(Handle, "study_model"))

    def draw(self, **settings: object) -> Result:
        self._run(call, "study_draw", self._given(settings))
        return self._run(Result, "study_drawn")

    def answer(self, sheet: Handle) -> None:
        self._run(call, "study_answer", sheet)

    def desk(self, folder: str, **settings: object) -> tuple[Session, Handle]:
        arguments = "desk_of_study", folder, self._given(settings)
        return self._session, self._run(Handle, *arguments, borrows=self._handle.borrows)

    def _given(self, settings: dict[str, object]) -> Handle:
        given = {key: value for key, value in settings.items() if value is not None}
        return Settings(self._session, given).handle

    def _run(
        self, how: Callable[..., _Made], function: str, *arguments: object, **options: object
    ) -> _Made:
        with self._lock:
            return self._session.run(how, function, self._handle, *arguments, **options)
