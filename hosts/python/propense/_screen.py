"""The review screen, whose functions are in screen.h."""

from __future__ import annotations

import ctypes
import functools
import html
import time
import weakref
from collections.abc import Callable
from typing import Self

from _propense_command import install_prefix

from ._abi import OK, Sized
from ._library import Handle, Result, call, encoded, error_of
from ._session import Session


class _Options(Sized):
    _fields_ = (
        ("port", ctypes.c_int64),
        ("listen", ctypes.c_char_p),
        ("origin", ctypes.c_char_p),
        ("secret", ctypes.c_char_p),
    )


@functools.cache
def _web() -> ctypes.CDLL:
    library = ctypes.CDLL(str(install_prefix() / "lib" / "libpropense_web.so.1"))
    library.propense_screen_address.restype = ctypes.c_char_p
    library.propense_screen_error.restype = ctypes.c_char_p
    return library


def _end(screen: ctypes.c_void_p, desk: Handle) -> None:
    _web().propense_screen_close(screen)
    call("desk_close", desk)


class Screen:
    """What `Review.serve` returns. It serves in the background until it is closed.

    Attributes
    ----------
    url : str
        The link for reviewers. Whoever has it can read the table and answer.
    """

    def __init__(
        self,
        session: Session,
        desk: Handle,
        port: int,
        texts: tuple[str | None, str | None, str | None],
        take_ledger: Callable[[str], None],
    ) -> None:
        given = (None if text is None else encoded(text) for text in texts)
        options, pointer, web = _Options(port, *given), ctypes.c_void_p(), _web()
        status = web.propense_screen_open(desk.pointer, *map(ctypes.byref, (options, pointer)))
        if status != OK:
            desk.release()
            raise error_of(status, web.propense_screen_error())
        self.url: str = web.propense_screen_address(pointer).decode()
        self._session, self._desk, self._take_ledger = session, desk, take_ledger
        self._end = weakref.finalize(self, _end, pointer, desk)

    @property
    def is_open(self) -> bool:
        return self._end.alive

    def close(self) -> None:
        """End the screen, and give its answers to the review."""
        if not self.is_open:
            return
        try:
            self._session.run(self._end)
        finally:
            ledger = Result("desk_file", self._desk, "ledger").as_text()
            self._desk.release()
            self._take_ledger(ledger)

    def wait(self) -> None:
        """Serve until Ctrl-C, and then close."""
        try:
            while self.is_open:
                time.sleep(0.1)
        except KeyboardInterrupt:
            self.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Screen at {self.url}>" if self.is_open else "<Screen, closed>"

    def _repr_html_(self) -> str | None:
        link = f'<a href="{html.escape(self.url)}" target="_blank">Open the review screen</a>'
        return link if self.is_open else None
