"""Comparisons of methods, as ``propense run`` makes them."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _abi
from ._fingerprint import fingerprint
from ._library import Handle, InputError, Result, notice, warn
from ._plugin import Plugins
from ._report import Report
from ._session import FilePath, Session
from ._settings import Settings, Source
from ._tables import as_frame, is_frame, write_frame

_TYPING_KEYS = ("numeric", "text", "ignore")


@dataclass(frozen=True, eq=False)
class ExperimentResults:
    """What `run_experiment` found. A notebook shows its page.

    Attributes
    ----------
    frame : pandas.DataFrame
        The content of ``results.csv``: a row for each cell and metric.
    summary : dict
        The content of ``results.json``, with the tables and their tests.
    report : Report or None
        The page, unless the settings say ``report: false``.
    """

    frame: Any
    summary: dict[str, Any] = field(repr=False)
    report: Report | None = field(repr=False)

    def _repr_html_(self) -> str | None:
        return self.report._repr_html_() if self.report else None


class _Frames:
    """An experiment reads files, so each data frame in its settings is written to one."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._count = folder, 0

    def as_files(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [self.as_files(item) for item in value]
        if is_frame(value):
            raise InputError(
                'expected a data frame in an entry such as {"file": frame, "truth": "y"}'
            )
        if not isinstance(value, Mapping):
            return value
        table = as_frame(value.get("file"))
        if not is_frame(table):
            return {key: self.as_files(item) for key, item in value.items()}
        self._count += 1
        file = self._folder / ("table.csv" if self._count == 1 else f"table_{self._count}.csv")
        written = write_frame(table, file)
        entry = {**written, **value, "file": file}
        # A column that another key of the entry names has its type from there.
        named = [
            item for key, given in value.items() if key in _TYPING_KEYS for item in _listed(given)
        ]
        categories = [name for name in written["categorical"] if name not in named]
        entry["categorical"] = list(
            dict.fromkeys([*_listed(value.get("categorical", [])), *categories])
        )
        return self.as_files(entry)


def _listed(value: Any) -> list[Any]:
    return [value] if isinstance(value, str) else list(value)


def run_experiment(
    source: Source = None,
    /,
    *,
    settings: Mapping[str, object] | None = None,
    components: Iterable[object] = (),
    out: FilePath | None = None,
    random_state: int | None = None,
    n_jobs: int | None = None,
    plugin_dirs: FilePath | Iterable[FilePath] = (),
    **experiment: object,
) -> ExperimentResults:
    """Runs every method on every data set and labeling. It needs pandas.

    Parameters
    ----------
    source : path, YAML text of several lines, or mapping, optional
        A whole experiment. The other parameters override its keys.
    settings : mapping, optional
        Any keys, as for ``--set``: ``{"experiment.labels.0.c": 0.3}``.
    components : sequence of Python components or metrics, default=()
        Those that a YAML file calls by name. They come before installed ones of the same name.
    out : path, optional
        A folder for the result files. A later run reuses the cells that are finished there.
    random_state, n_jobs, plugin_dirs
        As for `PUClassifier`.
    **experiment
        The keys under ``experiment``, such as `data`, `labels`, `methods` and `repeats`. A data
        frame may stand for a ``file``, and a Python component or a classifier for a name. Among the
        `metrics`, a function or a `Metric` may.
    """
    import pandas

    installed = Session.shared(n_jobs, plugin_dirs)
    keys = {f"experiment.{key}": value for key, value in experiment.items()}
    if random_state is not None:
        keys["seed"] = random_state
    with tempfile.TemporaryDirectory(prefix="propense-") as scratch:
        frames = _Frames(Path(scratch))
        chosen = Settings(installed, frames.as_files(source), named=components)
        chosen.update(frames.as_files({**keys, **(settings or {})}))

        def revision(code: object) -> str:
            return "unknown" if out is None else fingerprint(code)

        plugins = Plugins(chosen.components, revision=revision)
        own = chosen.naming.metrics.items()
        described = (
            m._described(name, revision([m.function, m.threshold]), plugins.calls)
            for name, m in own
        )
        metrics = _abi.struct_list(_abi.Metric, described)
        session = installed.with_plugins(plugins)
        folder = Path(scratch, "results") if out is None else Path(out)
        planned = session.run(
            Handle, "experiment_with_metrics", session.handle, chosen.handle, metrics
        )
        session.run(Result, "experiment_resume", planned, folder)
        summary = session.run(Result, "experiment_finish", planned).as_json()
        names = dict.fromkeys(["data", "labels", "method", "metric"], str)
        frame = pandas.read_csv(
            folder / "results.csv", converters=names, float_precision="round_trip"
        )
        page = folder / "results.html"
        report = Report(page.read_text(encoding="utf-8")) if page.exists() else None

    causes = (plugins.calls.traceback_of(failure["reason"]) for failure in summary["failures"])
    tracebacks = dict.fromkeys(filter(None, causes))
    if len(summary["failures"]) == summary["cells"]:
        raise RuntimeError("\n".join(["every cell failed", *summary["warnings"], *tracebacks]))
    warn([*summary["notices"], *(notice("component", text) for text in tracebacks)])
    return ExperimentResults(frame, summary, report)
