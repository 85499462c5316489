"""The host's calls into Python: what they raise, and how Ctrl-C reaches them."""

from __future__ import annotations

import ctypes
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from . import _abi
from ._library import InputError


class Cancelled(BaseException):
    """The user wants out. As KeyboardInterrupt does, it passes ``except Exception``."""


class HostError(RuntimeError):
    """A child or a service of the host failed. The message has its place already."""


_WORDED = InputError, HostError  # their messages need no type or traceback to be understood


def _raise_in(thread: int, kind: type[BaseException] | None) -> None:
    """None withdraws what that thread has not raised yet."""
    pending = None if kind is None else ctypes.py_object(kind)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), pending)


def _one_line(error: BaseException) -> str:
    text = str(error)
    if not isinstance(error, _WORDED):
        place = traceback.extract_tb(error.__traceback__)[-1]
        text = f"{type(error).__name__}: {text} ({place.filename}, line {place.lineno})"
    # The host would spell other characters out, and the message could not be found again.
    return " ".join("".join(c if c.isprintable() else " " for c in text).split()) or repr(error)


def _cause_in(message: str, known: Iterable[str]) -> str | None:
    """The host puts a component's place in front of its message."""
    return max((text for text in list(known) if text in message), key=len, default=None)


class Calls:
    """Only a status and a message cross the C ABI, so an exception waits here, by its message."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._jobs = 0
        self._in_python: set[int] = set()  # the threads that run a component's own code
        self._raised: dict[str, BaseException] = {}
        self._tracebacks: dict[str, str] = {}

    @contextmanager
    def job(self) -> Iterator[None]:
        """Around a call into the library. Raises what the component raised."""
        with self._lock:
            self._jobs += 1
        try:
            yield
        except (InputError, RuntimeError) as failure:
            original = self._cause_of(str(failure))
            if original is None:
                raise
            if isinstance(original, _WORDED):
                raise failure from original
        else:
            return
        finally:
            with self._lock:
                self._jobs -= 1
                if self._jobs == 0:
                    self._raised = {}
        raise original

    def traceback_of(self, message: str) -> str | None:
        """For a failure that the host reported in words, and did not raise."""
        known = _cause_in(message, self._tracebacks)
        return None if known is None else self._tracebacks[known]

    def interrupt(self) -> None:
        """Python handles signals in the main thread alone, and components run in others."""
        with self._lock:
            # A thread cannot be traced to its job, and other jobs must go on.
            while self._jobs == 1 and self._in_python:
                _raise_in(self._in_python.pop(), Cancelled)

    def guard(self, host: _abi.Host, node: int, body: Callable[[], object]) -> int:
        """Runs a component's code for the host, and returns the status."""
        try:
            try:
                self.resume(host, node)
                body()
            finally:
                self.pause()
        except Cancelled:
            return _abi.CANCELLED
        except BaseException as error:
            host.set_error(self.keep(error).encode())
            if not isinstance(error, Exception):
                return _abi.CANCELLED
            return _abi.BAD_INPUT if isinstance(error, InputError) else _abi.FAILED
        return _abi.OK

    def resume(self, host: _abi.Host, node: int) -> None:
        with self._lock:
            self._in_python.add(threading.get_ident())
        if host.progress(node, 0, 0) == _abi.CANCELLED:
            raise Cancelled

    def pause(self) -> None:
        """Before the thread goes back to the host, which has its own way to stop."""
        with self._lock:
            self._in_python.discard(threading.get_ident())
            _raise_in(threading.get_ident(), None)

    def keep(self, error: BaseException) -> str:
        """Returns the message by which it will be found."""
        message = _one_line(error)
        is_handed_on = isinstance(error, _WORDED) and _cause_in(message, self._raised)
        if not is_handed_on:
            self._raised[message] = error
            self._tracebacks[message] = "".join(traceback.format_exception(error))
        return message

    def _cause_of(self, message: str) -> BaseException | None:
        known = _cause_in(message, self._raised)
        if known is None:  # an exit or an interrupt comes back as a cancellation, with no message
            kept = list(self._raised.values())
            return next((error for error in kept if not isinstance(error, Exception)), None)
        original = self._raised[known]
        if not isinstance(original, _WORDED):
            original.add_note(f"in {message.partition(known)[0].rstrip(': ')}")
        return original
