from __future__ import annotations

import json
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ._bridge import Floats, Handle, InputError, warn
from ._dask import draw_sample, is_dask_frame, score_partitions
from ._known_propensity import check_learner, known_stages, read_propensities
from ._labels import Labels, labels_with, per_row, read_labels
from ._paths import RelativePaths
from ._plugin import PythonComponents
from ._report import Report
from ._session import FilePath, Model, Scores, Session, folders_in
from ._settings import Settings, Source, seed_of
from ._tables import (
    column_or_values,
    frame_table,
    is_frame,
    matrix_table,
    names_of,
    numbered_names,
    take_column,
)

_SECTIONS = ("propensity__", "learner__", "data__")
_USUAL_SAMPLE = 1_000_000  # rows of a Dask frame


class PUClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns the true class from rows of which only some positives are labeled.

    Parameters
    ----------
    method : str or Python component, optional
        A preset, as for ``propense fit --method``. The default is the pipeline's, or else the
        command line's.
    pipeline : path, YAML text of several lines, or mapping, optional
        A whole pipeline. The other parameters override its keys.
    settings : mapping, optional
        Any keys of the pipeline, as for ``--set``: ``{"propensity.posterior": "forest"}``.
        `set_params` also takes them spelt as ``propensity__posterior``, for parameter searches.
        A scikit-learn classifier or a Python component may stand wherever a component is named.
    prevalence, label_frequency : float, optional
        The share of rows that are positive, or of positives that are labeled, if one is known.
        A prevalence may also be the two ends of an interval.
    design : "one-sample" or "case-control", optional
        With "case-control", the labeled rows are a separate sample of the positives.
    by : sequence of names or positions, optional
        Columns whose groups `summary_` always counts.
    text : sequence of names or positions, optional
        Columns of free text, which become word features.
    class_features, propensity_features : sequence of names or positions, optional
        The columns that bear on the class, and on being labeled. The default is all.
    pos_label : optional
        The value of `y` that marks a labeled row, if it is not 1, True, "yes" or the like.
    report : bool, optional
        Whether `summary_` gets intervals and tests, which take further fits. The default is the
        pipeline's, or else False.
    random_state : int, optional
        The seed. The default is the pipeline's, or else 0, so fits are always repeatable.
    n_jobs : int, optional
        Threads; results do not depend on it. The default is OMP_NUM_THREADS, or every core.
    plugin_dirs : sequence of paths, default=()
        Folders to search for plugins first.

    Attributes
    ----------
    prevalence_ : float
        The estimated share of positives among the training rows.
    summary_ : dict
        The content of ``summary.json``. A model that was loaded from a file has none.
    report_ : Report
        The content of ``report.html``, if `report` is on. It lists rows, so a pickle leaves it out.
    pipeline_ : str
        The pipeline in YAML, with every default written out.
    classes_, n_features_in_, feature_names_in_
        As in scikit-learn.
    """

    prevalence_: float
    summary_: dict[str, Any]
    report_: Report
    pipeline_: str
    classes_: NDArray[Any]
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]
    _columns: list[str]  # the names that the model knows its columns by, if it has any
    # For pickles from before these parameters.
    design: str | None = None
    by: Sequence[str | int] | None = None
    text: Sequence[str | int] | None = None
    _components: PythonComponents | None = None
    _propensity_column: str | None = None  # of X, if that gave the known propensities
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
        class_features: Sequence[str | int] | None = None,
        propensity_features: Sequence[str | int] | None = None,
        pos_label: object = None,
        report: bool | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
        plugin_dirs: FilePath | Iterable[FilePath] = (),
    ) -> None:
        self.method = method
        self.pipeline = pipeline
        self.settings = settings
        self.prevalence = prevalence
        self.label_frequency = label_frequency
        self.design = design
        self.by = by
        self.text = text
        self.class_features = class_features
        self.propensity_features = propensity_features
        self.pos_label = pos_label
        self.report = report
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.plugin_dirs = plugin_dirs

    def set_params(self, **params: object) -> Self:
        """Set parameters, and pipeline keys spelt as ``learner__model__l2``."""
        keys = {name: params.pop(name) for name in sorted(params) if name.startswith(_SECTIONS)}
        super().set_params(**params)
        if keys:
            dotted = {name.replace("__", "."): value for name, value in keys.items()}
            self.settings = {**(self.settings or {}), **dotted}
        return self

    def fit(
        self,
        X: Any,
        y: ArrayLike | str | None = None,
        sample_weight: ArrayLike | None = None,
        *,
        verified: ArrayLike | None = None,
        verified_probability: ArrayLike | None = None,
        known: ArrayLike | None = None,
        weight: ArrayLike | None = None,
        group: ArrayLike | None = None,
        strata: ArrayLike | None = None,
        cluster: ArrayLike | None = None,
        positives: Any = None,
        propensity: ArrayLike | str | None = None,
        max_rows: int | None = None,
    ) -> Self:
        """Fit to an array, a sparse matrix, or a pandas, polars or Dask frame.

        `y` holds the observed labels s: 1 for a known positive, and 0, -1 or a missing value for an
        unlabeled row. `verified` holds the true class of a random sample of rows and NaN for the
        rest, and `verified_probability` their chances of being checked, if those were not equal.

        `known`, `weight`, `group`, `strata` and `cluster` are as on the command line. Each is one
        value a row, or the name of a column of `X`, which is then no feature. `sample_weight` is a
        frequency. `positives` is a separate table of positives, and makes `y` needless.

        `propensity` is each row's known chance of being labeled if it is positive, and takes the
        place of an estimator. It and `y` may name a column too.

        Of a Dask frame, the workers draw about `max_rows` rows (by default a million): the labeled
        ones, and a weighted sample of the rest.
        """
        facts = {
            "sample_weight": sample_weight,
            "verified": verified,
            "verified_probability": verified_probability,
            "known": known,
            "weight": weight,
            "group": group,
            "strata": strata,
            "cluster": cluster,
            "propensity": propensity,
        }
        if is_dask_frame(X):
            self._fit_sample(
                X, y, positives, _USUAL_SAMPLE if max_rows is None else max_rows, facts
            )
        elif max_rows is not None:
            raise InputError("max_rows: is for a Dask frame; a table in memory is fitted whole")
        else:
            self._fit(X, y, positives, stored=None, **facts)
        warn(self.summary_["warnings"], stacklevel=2)
        return self

    def estimate(self, X: Any, *, weight: ArrayLike | None = None) -> dict[str, Any]:
        """The `prevalence` of a new table and its `drift`, as ``propense estimate`` gives them."""
        check_is_fitted(self)
        table, rows = self._table(X, reset=False)
        weights = per_row(column_or_values(X, weight, "weight"), rows, "weight")
        session = self._session()
        arguments = self._model.handle(session), table, weights, 0 if weights is None else rows
        result: dict[str, Any] = json.loads(session.run("model_estimate", *arguments).as_text())
        warn(result["warnings"], stacklevel=2)
        return result

    def predict(self, X: Any) -> Any:
        """The likelier true class of each row, spelt as in `y`.

        For a Dask frame, this and the other scores are lazy, and the workers compute them.
        """
        if is_dask_frame(X):
            return self._on_workers(X, "predict", "class")
        is_positive = self._scores(X).p_positive > 0.5
        return self.classes_[np.where(is_positive, self._positive, 1 - self._positive)]

    def predict_proba(self, X: Any) -> Any:
        """The probabilities of the true classes, in the order of `classes_`."""
        if is_dask_frame(X):
            return self._on_workers(X, "predict_proba", "p_positive")
        p = self._scores(X).p_positive
        return np.column_stack([1 - p, p] if self._positive == 1 else [p, 1 - p])

    def predict_propensity(self, X: Any) -> Any:
        """The chance that each row would be labeled if it were positive."""
        if is_dask_frame(X):
            return self._on_workers(X, "predict_propensity", "propensity")
        propensity = self._scores(X).propensity
        if np.isnan(propensity).any():
            raise InputError(f"the method {self._model.description['method']!r} has no propensity")
        return propensity

    def predict_hidden(self, X: Any, *, propensity: ArrayLike | str | None = None) -> Any:
        """The chance that each row is positive, given that it is unlabeled.

        `propensity` has known values to use in place of the model's, or names their column.
        """
        if is_dask_frame(X):
            return self._on_workers(X, "predict_hidden", "p_hidden", propensity=propensity)
        return self._scores(X, propensity).p_hidden

    def save(self, file: FilePath) -> None:
        """Write a model file, which ``propense predict`` reads too."""
        check_is_fitted(self)
        names = self._components.prototypes if self._components else {}
        if used := [name for name in names if self._model.has_setting("use", name)]:
            raise InputError(
                f"the model has components in Python ({', '.join(used)}), and a .propense file "
                "never carries code, so that opening one is safe; keep it with pickle or joblib"
            )
        Handle("model_save", self._model.handle(self._session()), os.fspath(file))

    @classmethod
    def load(
        cls,
        file: FilePath,
        *,
        n_jobs: int | None = None,
        plugin_dirs: FilePath | Iterable[FilePath] = (),
    ) -> Self:
        """Read a model file, or the folder that ``propense fit`` wrote. The classes are 0 and 1."""
        self = cls(n_jobs=n_jobs, plugin_dirs=plugin_dirs)
        self._find_paths()
        session = self._session()
        model = Model(session, session.run("model_load", session.handle, os.fspath(file)))
        self._adopt(model, np.array([0, 1]), positive=1)
        self.pipeline = self.pipeline_
        self.n_features_in_ = model.description["width"]
        self._columns = model.description["columns"] or []
        if self._columns:
            self.feature_names_in_ = np.array(self._columns, dtype=object)
        return self

    def __getstate__(self) -> dict[str, Any]:
        state = {**super().__getstate__(), "_paths": self._paths.completed(self._given_paths())}
        state.pop("report_", None)
        return state

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _fit_sample(
        self, X: Any, y: object, positives: Any, rows: int, facts: dict[str, Any]
    ) -> None:
        self._forget_fit()
        if y is None and positives is None:
            raise InputError("PUClassifier requires y to be passed, but the target y is None")
        columns = {role: column for role, column in facts.items() if column is not None}
        seed = seed_of(self.random_state) or 0
        sample = draw_sample(X, y, self.pos_label, columns, rows, seed)
        self._fit(sample.X, sample.labels, positives, **sample.facts)
        self.summary_["frame"] = sample.frame
        self.summary_["warnings"] += sample.warnings

    def _fit(
        self,
        X: Any,
        y: Any,
        positives: Any = None,
        propensity: Any = None,
        *,
        stored: PUClassifier | None = None,
        **facts: Any,
    ) -> Handle:
        """With `stored`, which an earlier call fitted to these inputs, nothing is fitted."""
        self._forget_fit()
        if y is None and positives is None:
            raise InputError("PUClassifier requires y to be passed, but the target y is None")
        self._find_paths()
        self._propensity_column = propensity if isinstance(propensity, str) else None
        X, y = take_column(X, y, "y")
        X, propensity = take_column(X, propensity, "propensity")
        table, rows = self._table(X, reset=True)
        if y is None:
            y = Labels(np.zeros(rows), np.array([0, 1]), positive=1)
        read = y if isinstance(y, Labels) else read_labels(y, self.pos_label)
        given = {name: values for name, values in facts.items() if values is not None}
        keys: dict[str, object] = {"seed": seed_of(self.random_state)}
        for name, column in given.items():
            if isinstance(column, str) and name != "sample_weight":
                keys[f"data.{name}"], given[name] = column, column_or_values(X, column, name)
        labels = labels_with(read.labeled, rows, given)
        if positives is not None:
            labels.borrowed = (self._table(positives, reset=False)[0],)
            Handle("labels_set_positives", labels, *labels.borrowed)

        stages = {}
        if propensity is not None:
            if positives is not None:
                raise InputError("propensity: a separate table of positives has none to be known")
            stages = self._known_stages(propensity, table, read.labeled, given, keys)
        settings = self._settings(keys, stages)
        components = settings.components if settings.components.prototypes else None
        self._components = components if stored is None else stored._components
        session = self._session()
        if stored is None:
            fit = session.run("fit", session.handle, settings.handle, table, labels)
        else:
            model = stored._model.handle(session)
            fit = session.run("restore", model, settings.handle, table, labels)
        if stages:
            check_learner(session, Model(session, Handle("fit_model", fit)))
        self._adopt_fit(fit, read.classes, read.positive)
        return fit

    def _known_stages(
        self,
        propensity: ArrayLike,
        table: Handle,
        labeled: Floats,
        facts: dict[str, Any],
        keys: dict[str, object],
    ) -> dict[str, object]:
        settings = self._settings(keys, {})
        chosen = {"propensity", "propensity.use"} & (self.settings or {}).keys()
        in_pipeline = Settings(self._session(), self._source()).has("propensity")
        if settings.has("method") or chosen or in_pipeline:
            raise InputError(
                "propensity: known values take the place of a method and its estimator, so leave "
                "those out; the settings 'learner' and 'learner.model' choose what learns from them"
            )
        return known_stages(propensity, self._session(), settings, table, labeled, facts)

    def _forget_fit(self) -> None:
        for name in ("_model", "_components", "report_"):
            self.__dict__.pop(name, None)

    def _adopt_fit(self, fit: Handle, classes: NDArray[Any], positive: int) -> None:
        session = self._session()
        self.summary_ = json.loads(session.run("fit_summary", fit).as_text())
        model = Model(session, Handle("fit_model", fit))
        if model.has_setting("report", "true"):
            try:
                self.report_ = Report(session.run("fit_report", fit).as_text())
            except (InputError, RuntimeError) as error:  # the fit is worth more than its page
                self.summary_["warnings"].append(f"skipped the report: {error}")
        self._adopt(model, classes, positive)

    def _adopt(self, model: Model, classes: NDArray[Any], positive: int) -> None:
        self._model, self.classes_, self._positive = model, classes, positive
        self.prevalence_ = model.description["prevalence"]
        self.pipeline_ = model.description["pipeline"]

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

    def _on_workers(self, X: Any, method: str, name: str, **options: object) -> Any:
        check_is_fitted(self)
        return score_partitions(self, X, method, name, **options)

    def _scores(self, X: Any, propensity: Any = None) -> Scores:
        check_is_fitted(self)
        table, rows = self._table(X, reset=False)
        scores = self._model.predict(self._session(), table, rows)
        column = self._propensity_column
        if propensity is None and column is not None and is_frame(X) and column in X.columns:
            propensity = column
        if propensity is None:
            return scores
        known = read_propensities(column_or_values(X, propensity, "propensity"), np.zeros(rows))
        return scores.with_propensity(known)

    def _table(self, X: Any, *, reset: bool) -> tuple[Handle, int]:
        if is_dask_frame(X):
            raise InputError(
                "a Dask frame can be fitted and scored, and this would collect all of it; "
                "give a part, such as X.sample(frac=0.01).compute()"
            )
        if not is_frame(X):
            x = validate_data(
                self,
                X,
                reset=reset,
                accept_sparse="csr",
                dtype=np.float64,
                ensure_all_finite="allow-nan",
            )
            if reset:
                self._columns = []
            return matrix_table(x, self._columns), x.shape[0]

        is_named = all(isinstance(name, str) for name in X.columns)
        if not reset and is_named and hasattr(self, "feature_names_in_"):
            # As on the command line, the order of the columns and any further ones do not matter.
            return frame_table(X, list(X.columns)), len(X)
        validate_data(self, X, reset=reset, skip_check_array=True)
        if reset:
            self._columns = names_of(X)
        return frame_table(X, self._columns or numbered_names(X.shape[1])), len(X)

    def _column_names(self, chosen: Sequence[str | int] | None) -> list[str] | None:
        if chosen is None:
            return None
        names = self._columns or numbered_names(self.n_features_in_)
        picked = []
        for item in [chosen] if isinstance(chosen, str) else chosen:
            if not isinstance(item, str) and not (
                type(item) is not bool and 0 <= item < len(names)
            ):
                raise InputError(f"expected a column's name or position, not {item!r}")
            picked.append(item if isinstance(item, str) else names[item])
        return picked

    def _source(self) -> Source:
        source = self.pipeline
        return self._paths.find(source) if isinstance(source, str | os.PathLike) else source

    def _settings(self, keys: Mapping[str, object], stages: Mapping[str, object]) -> Settings:
        """`keys` override the parameters; `stages` stand in for those that the pipeline lacks."""
        settings = Settings(self._session(), self._source())
        lacking = {"report": False, **stages}
        settings.update({key: value for key, value in lacking.items() if not settings.has(key)})
        own = {
            "method": self.method,
            "seed": keys["seed"],
            "report": self.report,
            "data.prevalence": self.prevalence,
            "data.label_frequency": self.label_frequency,
            "data.design": self.design,
            "data.by": self._column_names(self.by),
            "data.text": self._column_names(self.text),
            "data.class_features": self._column_names(self.class_features),
            "data.propensity_features": self._column_names(self.propensity_features),
        }
        given = {key: value for key, value in own.items() if value is not None}
        settings.update({**given, **(self.settings or {})})
        settings.update({key: value for key, value in keys.items() if key != "seed"})
        return settings
