"""Threads and plugins, and the models that live among them."""

from __future__ import annotations

import copy
import ctypes
import functools
import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from contextlib import nullcontext
from typing import Any, ClassVar, NamedTuple, TypeVar
from weakref import WeakValueDictionary

import numpy as np

from ._columns import Fitted, Table
from ._instance import is_writing_a_file
from ._library import Floats, Handle, InputError, Result, call, invoke, notice, warn
from ._plugin import Plugins, PythonComponents
from ._spelling import spell

FilePath = str | os.PathLike[str]
_Made = TypeVar("_Made")
_Calls = ctypes.CFUNCTYPE(None, ctypes.c_void_p)


@functools.cache
def _cores(_allowed: frozenset[int]) -> int:
    """Within any quota, which takes files to find out."""
    return int(invoke("cores"))


def _thread_count(n_jobs: int | None) -> int:
    cores = _cores(frozenset(os.sched_getaffinity(0)))
    if n_jobs is None:
        # joblib sets this in its workers, to share the cores out among them.
        limit = os.environ.get("OMP_NUM_THREADS", "")
        return min(int(limit), cores) if limit.isdecimal() else cores
    if not isinstance(n_jobs, int | np.integer) or n_jobs == 0:
        raise InputError(f"n_jobs: expected None or a whole number other than 0, not {n_jobs!r}")
    return int(n_jobs) if n_jobs > 0 else max(1, cores + 1 + int(n_jobs))


def folders_in(plugin_dirs: FilePath | Iterable[FilePath]) -> list[FilePath]:
    return [plugin_dirs] if isinstance(plugin_dirs, str | os.PathLike) else list(plugin_dirs)


class Session:
    """Shared by all models with the same options, so that many models do not mean many threads."""

    _alive: ClassVar[WeakValueDictionary[object, Session]] = WeakValueDictionary()

    def __init__(self, threads: int, folders: Iterable[str]) -> None:
        self.handle = Handle("session_new", threads, list(folders))
        call("session_spell", self.handle, spell, None)
        self._plugins: Plugins | None = None
        self._lender: Session | None = None  # kept, so that later sessions share its threads
        warn(notice("skipped", f"skipped {problem}") for problem in self.problems())

    @classmethod
    def shared(cls, n_jobs: int | None, plugin_dirs: FilePath | Iterable[FilePath]) -> Session:
        options = _thread_count(n_jobs), tuple(os.path.abspath(f) for f in folders_in(plugin_dirs))
        key = options, os.environ.get("PROPENSE_PLUGIN_PATH"), os.getpid()
        return cls._alive.get(key) or cls._alive.setdefault(key, cls(*options))

    def problems(self) -> list[str]:
        return Result("problems", self.handle).as_text().splitlines()

    def catalogue(self) -> dict[str, Any]:
        return Result("catalogue", self.handle, None).as_json()

    @functools.cached_property
    def installed_names(self) -> set[str]:
        """Of the compiled plugins that were found without Python."""
        if self._lender is not None:
            return self._lender.installed_names
        listed = self.catalogue()
        return {entry["name"] for key in ("components", "methods") for entry in listed[key]}

    def with_components(self, components: PythonComponents | None) -> Session:
        """With these, and those of installed distributions. None is for compiled plugins alone."""
        if components is None:
            return self
        key = id(self), id(components)  # the session keeps both alive
        return self._alive.get(key) or self._alive.setdefault(
            key, self.with_plugins(Plugins(components))
        )

    def with_plugins(self, plugins: Plugins) -> Session:
        extended = copy.copy(self)
        extended._plugins, extended._lender = plugins, self
        offers = plugins.given, plugins.supplier, None
        extended.handle = Handle("session_with_offers", self.handle, *offers)
        extended.handle.plugins.add(plugins)
        return extended

    def run_briefly(self, how: Callable[..., _Made], *arguments: object) -> _Made:
        """A call that takes less time than starting a thread would."""
        with self._plugins.calls.job() if self._plugins else nullcontext():
            return how(*arguments)

    def run(self, how: Callable[..., _Made], *arguments: object, **options: object) -> _Made:
        """A call that may take long, and that Ctrl-C stops."""
        work = functools.partial(how, *arguments, **options)
        with self._plugins.calls.job() if self._plugins else nullcontext():
            if threading.current_thread() is not threading.main_thread():
                return work()

            # Python handles signals only in the main thread, and only while that runs Python.
            outcome: Future[_Made] = Future()

            def finish(_closure: int) -> None:
                try:
                    outcome.set_result(work())
                except BaseException as error:
                    outcome.set_exception(error)

            cancellation = Handle("cancellation_new")
            watched = "watch", cancellation, _Calls(finish), None
            worker = threading.Thread(target=invoke, args=watched)
            try:
                worker.start()
                # A signal that comes just before a wait begins does not end that wait.
                while not outcome.done():
                    wait([outcome], timeout=0.1)
            finally:
                invoke("cancel", cancellation)
                if self._plugins:
                    self._plugins.calls.interrupt()
                if worker.is_alive():
                    worker.join()
            return outcome.result()


class Scores(NamedTuple):
    p_positive: Floats
    propensity: Floats  # NaN if the method has none
    p_hidden: Floats

    @classmethod
    def of(cls, result: Result) -> Scores:
        p, has_propensity = result.column("p_positive"), result.has("propensity")
        e = result.column("propensity") if has_propensity else np.full(len(p), np.nan)
        return cls(p, e, result.column("p_hidden"))

    def with_propensity(self, known: Floats) -> Scores:
        """Rows where it is NaN keep the scores that they have."""
        y, is_known = self.p_positive, ~np.isnan(known)
        # At y = e = 1 no row should be unlabeled; one that is counts as positive.
        hidden = np.divide(y * (1 - known), 1 - y * known, np.ones(len(y)), where=y * known < 1)
        e = np.where(is_known, known, self.propensity)
        return Scores(y, e, np.where(is_known, hidden, self.p_hidden))


class Model:
    """The bytes of a model file, loaded into whichever session is to use them."""

    def __init__(self, session: Session, handle: Handle) -> None:
        self._bytes = Result("model_bytes", handle).as_bytes()
        self._loaded: tuple[Session, Handle] | None = session, handle
        self.description: dict[str, Any] = Result("model_describe", handle).as_json()

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_loaded": None}

    def setting(self, *path: str) -> str:
        """Of its resolved pipeline, in YAML. It is empty if there is none."""
        yaml: str = self.description["pipeline"]
        for key in path:
            yaml = Result("settings_yaml", Handle("settings_new", None, yaml), key).as_text()
        return yaml.strip()

    def columns(self) -> Fitted:
        names = self.description["columns"] or ()
        # An earlier release did not tell its categories, and it read no time of day as a number.
        return Fitted(names, self.description.get("categories", names))

    def handle(self, session: Session) -> Handle:
        loaded = self._loaded
        if loaded is None or loaded[0] is not session:
            arguments = session.handle, self._bytes, len(self._bytes)
            loaded = self._loaded = session, session.run(Handle, "model_from_bytes", *arguments)
        return loaded[1]

    def save(self, session: Session, file: FilePath) -> None:
        handle, before = self.handle(session), is_writing_a_file.set(True)
        try:
            call("model_save", handle, file)
        finally:
            is_writing_a_file.reset(before)

    def predict(self, session: Session, table: Table, reasons: int = 0) -> Result:
        settings = Handle("settings_new", None, f"reasons: {reasons}") if reasons else None
        run = session.run_briefly if table.has_few_rows and not reasons else session.run
        result = run(Result, "predict", self.handle(session), settings, table, None)
        warn(result.as_json()["notices"])
        return result


def catalogue(plugin_dirs: FilePath | Iterable[FilePath] = ()) -> dict[str, Any]:
    """The `components` and the preset `methods`, as `propense plugins list --json` gives them."""
    compiled = Session.shared(1, plugin_dirs)
    session = compiled.with_plugins(Plugins())
    listed, known = session.catalogue(), compiled.problems()
    warn(notice("skipped", f"skipped {text}") for text in session.problems() if text not in known)
    return listed
