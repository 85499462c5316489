"""Threads and plugins, and the models that live among them."""

from __future__ import annotations

import ctypes
import json
import os
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar, NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from ._bridge import Floats, Handle, InputError, texts, warn

FilePath = str | os.PathLike[str]


def _thread_count(n_jobs: int | None) -> int:
    cores = len(os.sched_getaffinity(0))
    if n_jobs is None:
        # joblib sets this in its workers, to share the cores out among them.
        limit = os.environ.get("OMP_NUM_THREADS", "")
        return min(int(limit), cores) if limit.isdecimal() else cores
    if not isinstance(n_jobs, int | np.integer) or n_jobs == 0:
        raise InputError(f"n_jobs: expected None or a whole number other than 0, not {n_jobs!r}")
    return int(n_jobs) if n_jobs > 0 else max(1, cores + 1 + int(n_jobs))


class Session:
    """Shared by all models with the same options, so that many models do not mean many threads."""

    _alive: ClassVar[WeakValueDictionary[object, Session]] = WeakValueDictionary()

    def __init__(self, threads: int, folders: Iterable[str]) -> None:
        self.handle = Handle("session", ctypes.c_int(threads), texts(folders))
        problems = Handle("session_problems", self.handle).as_text().splitlines()
        warn((f"skipped {problem}" for problem in problems), stacklevel=5)

    @classmethod
    def shared(cls, n_jobs: int | None, plugin_dirs: FilePath | Iterable[FilePath]) -> Session:
        named = [plugin_dirs] if isinstance(plugin_dirs, str | os.PathLike) else plugin_dirs
        options = _thread_count(n_jobs), tuple(os.path.abspath(folder) for folder in named)
        key = options, os.environ.get("PROPENSE_PLUGIN_PATH"), os.getpid()
        return cls._alive.get(key) or cls._alive.setdefault(key, cls(*options))

    def run(self, function: str, *arguments: object) -> Handle:
        """A call that may take long, and that Ctrl-C stops."""
        if threading.current_thread() is not threading.main_thread():
            return Handle(function, *arguments)

        # Python handles signals only in the main thread, and only while that runs Python.
        with ThreadPoolExecutor(1) as worker:
            cancellation = worker.submit(Handle, "cancellation").result()
            try:
                return worker.submit(Handle, function, *arguments).result()
            finally:
                Handle("cancel", cancellation)


class Scores(NamedTuple):
    p_positive: Floats
    propensity: Floats  # NaN if the method has none
    p_hidden: Floats


class Model:
    """The bytes of a model file, loaded into whichever session is to use them."""

    def __init__(self, session: Session, handle: Handle) -> None:
        self._bytes = Handle("model_bytes", handle).as_bytes()
        self._loaded: tuple[Session, Handle] | None = session, handle
        self.description: dict[str, Any] = json.loads(Handle("model_describe", handle).as_text())

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_loaded": None}

    def handle(self, session: Session) -> Handle:
        loaded = self._loaded
        if loaded is None or loaded[0] is not session:
            handle = session.run("model_from_bytes", session.handle, self._bytes, len(self._bytes))
            loaded = self._loaded = session, handle
        return loaded[1]

    def predict(self, session: Session, table: Handle, rows: int) -> Scores:
        scores = Scores(*(np.full(rows, np.nan) for _ in Scores._fields))
        warnings = session.run("model_predict", self.handle(session), table, *scores)
        warn(warnings.as_text().splitlines(), stacklevel=4)
        return scores


def catalogue(plugin_dirs: FilePath | Iterable[FilePath] = ()) -> dict[str, Any]:
    """The `components` and the preset `methods`, as `propense plugins list --json` gives them."""
    session = Session.shared(1, plugin_dirs)
    listing: dict[str, Any] = json.loads(Handle("session_catalogue", session.handle).as_text())
    return listing
