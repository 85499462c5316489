"""An estimator's parameters, and the settings and the session that they stand for."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np

from ._intake import TableIntake
from ._library import InputError
from ._paths import RelativePaths
from ._plugin import PythonComponents
from ._session import FilePath, Session, folders_in
from ._settings import Settings, Source
from ._spelling import OF_COLUMNS, OF_THE_DATA

_SECTIONS = ("propensity__", "learner__", "data__", "review__")


class Parameters(TableIntake):
    # Older pickles lack these.
    design: str | None = None
    by: Sequence[str | int] | None = None
    text: Sequence[str | int] | None = None
    ignore: Sequence[str | int] | None = None
    show: Sequence[str | int] | None = None
    keep: Sequence[str | int] | None = None
    label_per: str | None = None
    components: Sequence[object] = ()
    _components: PythonComponents | None = None
    _paths = RelativePaths()

    def __init__(
        self,
        method: object = None,
        *,
        pipeline: FilePath | Mapping[str, object] | None = None,
        settings: Mapping[str, object] | None = None,
        prevalence: float | tuple[float, float] | None = None,
        label_frequency: float | None = None,
        design: str | None = None,
        by: Sequence[str | int] | None = None,
        text: Sequence[str | int] | None = None,
        ignore: Sequence[str | int] | None = None,
        show: Sequence[str | int] | None = None,
        keep: Sequence[str | int] | None = None,
        label_per: str | None = None,
        class_features: Sequence[str | int] | None = None,
        propensity_features: Sequence[str | int] | None = None,
        pos_label: object = None,
        report: bool | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
        plugin_dirs: FilePath | Iterable[FilePath] = (),
        components: Sequence[object] = (),
    ) -> None:
        self.method = method
        self.pipeline = pipeline
        self.settings = settings
        self.prevalence = prevalence
        self.label_frequency = label_frequency
        self.design = design
        self.by = by
        self.text = text
        self.ignore = ignore
        self.show = show
        self.keep = keep
        self.label_per = label_per
        self.class_features = class_features
        self.propensity_features = propensity_features
        self.pos_label = pos_label
        self.report = report
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.plugin_dirs = plugin_dirs
        self.components = components

    def set_params(self, **params: object) -> Self:
        """Set parameters, and pipeline keys spelt as ``learner__model__l2``."""
        keys = {name: params.pop(name) for name in sorted(params) if name.startswith(_SECTIONS)}
        super().set_params(**params)
        if keys:
            dotted = {name.replace("__", "."): value for name, value in keys.items()}
            self.settings = {**(self.settings or {}), **dotted}
        return self

    def _given_paths(self) -> list[FilePath]:
        is_file = isinstance(self.pipeline, str | os.PathLike) and "\n" not in str(self.pipeline)
        files: list[Any] = [self.pipeline] if is_file else []
        return [*files, *folders_in(self.plugin_dirs)]

    def _find_paths(self) -> None:
        if not isinstance(self.plugin_dirs, str | os.PathLike | Collection):
            raise InputError("plugin_dirs: expected a list, which can be read more than once")
        self._paths = self._paths.renewed(self._given_paths())

    def _session(self) -> Session:
        folders = [self._paths.find(folder) for folder in folders_in(self.plugin_dirs)]
        if self.__sklearn_is_fitted__():
            # The plugins may be installed here. If one is not, loading the model names it.
            folders = [folder for folder in folders if os.path.exists(folder)]
        return Session.shared(self.n_jobs, folders).with_components(self._components)

    def _source(self) -> Source:
        source = self.pipeline
        return self._paths.find(source) if isinstance(source, str | os.PathLike) else source

    def _settings(self, keys: Mapping[str, object], stages: Mapping[str, object]) -> Settings:
        """`keys` override the parameters; `stages` stand in for those that the pipeline lacks."""
        settings = Settings(self._session(), self._source(), self.components)
        lacking = {"report": False, **stages}
        settings.update({key: value for key, value in lacking.items() if not settings.has(key)})
        own = {"method": self.method, "seed": keys["seed"], "report": self.report}
        own |= {f"data.{name}": getattr(self, name) for name in OF_THE_DATA}
        own |= {f"data.{name}": self._column_names(getattr(self, name)) for name in OF_COLUMNS}
        given = {key: value for key, value in own.items() if value is not None}
        settings.update({**given, **(self.settings or {})})
        settings.update({key: value for key, value in keys.items() if key != "seed"})
        return settings
