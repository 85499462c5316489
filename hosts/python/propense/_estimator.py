from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ._bridge import Floats, Handle, InputError, warn
from ._labels import Labels, name_numbers, per_row, read_answers, read_labels
from ._session import FilePath, Model, Scores, Session
from ._tables import frame_table, is_frame, matrix_table, numbered_names

_SECTIONS = ("propensity__", "learner__", "data__")


def _as_yaml(value: object) -> str:
    def plain(item: Any) -> object:
        if isinstance(item, Mapping):
            return dict(item)
        return item.tolist() if hasattr(item, "tolist") else os.fspath(item)

    return json.dumps(value, ensure_ascii=False, default=plain)


def _labels_with(labeled: Floats, rows: int, facts: dict[str, Any]) -> Handle:
    per_row(labeled, rows, "y")
    labels = Handle("labels", labeled, rows)
    chances = per_row(facts.pop("verified_probability", None), rows, "verified_probability")
    if chances is not None and "verified" not in facts:
        raise InputError("verified_probability needs verified")
    for name, values in facts.items():
        if name in ("group", "strata", "cluster"):
            values = name_numbers(values, rows, name)
        elif name == "known":
            values, _ = read_answers(values, name)
        column = per_row(values, rows, name)
        if name == "sample_weight" and len(np.unique(labeled[column != 0])) == 1:
            raise InputError("only one class has any weight; expected labeled and unlabeled rows")
        if name == "verified":
            Handle("labels_set_verified", labels, column, chances, rows)
        else:
            Handle("labels_set", labels, name, column, rows)
    return labels


class PUClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns the true class from rows of which only some positives are labeled.

    Parameters
    ----------
    method : str, optional
        A preset, as for ``propense fit --method``. The default is the pipeline's, or else the
        command line's.
    pipeline : path, YAML text of several lines, or mapping, optional
        A whole pipeline. The other parameters override its keys.
    settings : mapping, optional
        Any keys of the pipeline, as for ``--set``: ``{"propensity.posterior": "forest"}``.
        `set_params` also takes them spelt as ``propensity__posterior``, for parameter searches.
    prevalence, label_frequency : float, optional
        The share of rows that are positive, or of positives that are labeled, if one is known.
        A prevalence may also be the two ends of an interval.
    design : "one-sample" or "case-control", optional
        With "case-control", the labeled rows are a separate sample of the positives.
    by : sequence of names or positions, optional
        Columns whose groups `summary_` always counts.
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
    pipeline_ : str
        The pipeline in YAML, with every default written out.
    classes_, n_features_in_, feature_names_in_
        As in scikit-learn.
    """

    prevalence_: float
    summary_: dict[str, Any]
    pipeline_: str
    classes_: NDArray[Any]
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]
    _columns: list[str]  # the names that the model knows its columns by, if it has any
    # For pickles from before these parameters.
    design: str | None = None
    by: Sequence[str | int] | None = None

    def __init__(
        self,
        method: str | None = None,
        *,
        pipeline: FilePath | Mapping[str, object] | None = None,
        settings: Mapping[str, object] | None = None,
        prevalence: float | tuple[float, float] | None = None,
        label_frequency: float | None = None,
        design: str | None = None,
        by: Sequence[str | int] | None = None,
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
        y: ArrayLike | None = None,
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
    ) -> Self:
        """Fit to an array, a sparse matrix, or a pandas or polars frame.

        `y` holds the observed labels s: 1 for a known positive, and 0, -1 or a missing value for an
        unlabeled row. `verified` holds the true class of a random sample of rows and NaN for the
        rest, and `verified_probability` their chances of being checked, if those were not equal.

        `known`, `weight`, `group`, `strata` and `cluster` are as on the command line. Each is one
        value a row, or the name of a column of `X`, which is then no feature. `sample_weight` is a
        frequency. `positives` is a separate table of positives, and makes `y` needless.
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
        }
        self._fit(X, y, positives, **facts)
        warn(self.summary_["warnings"], stacklevel=2)
        return self

    def estimate(self, X: Any, *, weight: ArrayLike | None = None) -> dict[str, Any]:
        """The `prevalence` of a new table and its `drift`, as ``propense estimate`` gives them."""
        check_is_fitted(self)
        table, rows = self._table(X, reset=False)
        weights = per_row(X[weight] if isinstance(weight, str) else weight, rows, "weight")
        session = self._session()
        arguments = self._model.handle(session), table, weights, 0 if weights is None else rows
        result: dict[str, Any] = json.loads(session.run("model_estimate", *arguments).as_text())
        warn(result["warnings"], stacklevel=2)
        return result

    def predict(self, X: Any) -> NDArray[Any]:
        """The likelier true class of each row, spelt as in `y`."""
        is_positive = self._scores(X).p_positive > 0.5
        return self.classes_[np.where(is_positive, self._positive, 1 - self._positive)]

    def predict_proba(self, X: Any) -> Floats:
        """The probabilities of the true classes, in the order of `classes_`."""
        p = self._scores(X).p_positive
        return np.column_stack([1 - p, p] if self._positive == 1 else [p, 1 - p])

    def predict_propensity(self, X: Any) -> Floats:
        """The chance that each row would be labeled if it were positive."""
        propensity = self._scores(X).propensity
        if np.isnan(propensity).any():
            raise InputError(f"the method {self._model.description['method']!r} has no propensity")
        return propensity

    def predict_hidden(self, X: Any) -> Floats:
        """The chance that each row is positive, given that it is unlabeled."""
        return self._scores(X).p_hidden

    def save(self, file: FilePath) -> None:
        """Write a model file, which ``propense predict`` reads too."""
        check_is_fitted(self)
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
        session = self._session()
        model = Model(session, session.run("model_load", session.handle, os.fspath(file)))
        self._adopt(model, np.array([0, 1]), positive=1)
        self.pipeline = self.pipeline_
        self.n_features_in_ = model.description["width"]
        self._columns = model.description["columns"] or []
        if self._columns:
            self.feature_names_in_ = np.array(self._columns, dtype=object)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _fit(self, X: Any, y: ArrayLike | None, positives: Any = None, **facts: Any) -> Handle:
        self.__dict__.pop("_model", None)
        if y is None and positives is None:
            raise InputError("PUClassifier requires y to be passed, but the target y is None")
        table, rows = self._table(X, reset=True)
        if y is None:
            read = Labels(np.zeros(rows), np.array([0, 1]), positive=1)
        else:
            read = read_labels(y, self.pos_label)
        pipeline = self._pipeline()
        given = {name: values for name, values in facts.items() if values is not None}
        for name, column in given.items():
            if not isinstance(column, str) or name == "sample_weight":
                continue
            if not is_frame(X) or column not in X.columns:
                raise InputError(f"{name}: X has no column {column!r}")
            Handle("pipeline_set", pipeline, f"data.{name}", _as_yaml(column))
            given[name] = X[column]
        labels = _labels_with(read.labeled, rows, given)
        if positives is not None:
            labels.borrowed = (self._table(positives, reset=False)[0],)
            Handle("labels_set_positives", labels, *labels.borrowed)

        session = self._session()
        fit = session.run("fit", session.handle, pipeline, table, labels)
        self._adopt_fit(fit, read.classes, read.positive)
        return fit

    def _adopt_fit(self, fit: Handle, classes: NDArray[Any], positive: int) -> None:
        session = self._session()
        self.summary_ = json.loads(session.run("fit_summary", fit).as_text())
        self._adopt(Model(session, Handle("fit_model", fit)), classes, positive)

    def _adopt(self, model: Model, classes: NDArray[Any], positive: int) -> None:
        self._model, self.classes_, self._positive = model, classes, positive
        self.prevalence_ = model.description["prevalence"]
        self.pipeline_ = model.description["pipeline"]

    def _session(self) -> Session:
        return Session.shared(self.n_jobs, self.plugin_dirs)

    def _scores(self, X: Any) -> Scores:
        check_is_fitted(self)
        return self._model.predict(self._session(), *self._table(X, reset=False))

    def _table(self, X: Any, *, reset: bool) -> tuple[Handle, int]:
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
            self._columns = list(X.columns) if is_named else numbered_names(X.shape[1])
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

    def _pipeline(self) -> Handle:
        source = {} if self.pipeline is None else self.pipeline
        if isinstance(source, Mapping):
            pipeline = Handle("pipeline_from_yaml", _as_yaml(source))
        elif isinstance(source, str) and "\n" in source:
            pipeline = Handle("pipeline_from_yaml", source)
        else:
            pipeline = Handle("pipeline_from_file", os.fspath(source))

        Handle("pipeline_set_default", pipeline, "report", "false")
        seed = self.random_state
        own = {
            "method": self.method,
            "seed": seed.randint(2**31) if isinstance(seed, np.random.RandomState) else seed,
            "report": self.report,
            "data.prevalence": self.prevalence,
            "data.label_frequency": self.label_frequency,
            "data.design": self.design,
            "data.by": self._column_names(self.by),
            "data.class_features": self._column_names(self.class_features),
            "data.propensity_features": self._column_names(self.propensity_features),
        }
        given = {key: value for key, value in own.items() if value is not None}
        # A child is chosen before its own keys are set, in whatever order they were written.
        for key, value in sorted({**given, **(self.settings or {})}.items()):
            Handle("pipeline_set", pipeline, key, _as_yaml(value))
        return pipeline
