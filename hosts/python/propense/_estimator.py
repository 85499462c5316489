from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from ._dask import distinct, require_names, score_partitions
from ._known_propensity import check_learner, known_stages, read_propensities
from ._labels import ZERO_AND_ONE, classes_of
from ._library import Floats, Handle, InputError, Result, notice, warn
from ._parameters import Parameters
from ._report import Report
from ._session import FilePath, Model, Scores
from ._settings import Settings, seed_of
from ._spelling import ROLES
from ._study import Study
from ._tables import as_frame, column_or_values, is_dask_frame, numbers_per_row

_USUAL_SAMPLE = 1_000_000  # rows of a Dask frame


def _require_both_classes(labeled: Floats, sample_weight: Any, X: Any) -> None:
    given = column_or_values(X, sample_weight, "sample_weight")
    if len(np.unique(labeled[numbers_per_row(given, len(labeled), "sample_weight") != 0])) == 1:
        raise InputError("only one class has any weight; expected labeled and unlabeled rows")


class PUClassifier(ClassifierMixin, Parameters):  # type: ignore[misc]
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
    ignore, show : sequence of names or positions, optional
        Columns that are no features. A review's sheet has those of `show`, and not the others.
    keep : sequence of names or positions, optional
        Features to take as they are, even if they seem to follow from the label.
    label_per : "row" or "case", optional
        With "case", a missing label is that of the row's group or id.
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
        Threads; results do not depend on it. The default is OMP_NUM_THREADS, or every core
        within any quota.
    plugin_dirs : sequence of paths, default=()
        Folders to search for plugins first.
    components : sequence of Python components, default=()
        Those that the pipeline calls by name, if they are not installed.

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
    _propensity_column: str | None = None  # of X, if that gave the known propensities
    _is_sampled = False

    def fit(
        self,
        X: Any,
        y: ArrayLike | str | None = None,
        sample_weight: ArrayLike | None = None,
        *,
        id: ArrayLike | None = None,
        verified: ArrayLike | None = None,
        verified_probability: ArrayLike | None = None,
        known: ArrayLike | None = None,
        weight: ArrayLike | None = None,
        group: ArrayLike | None = None,
        strata: ArrayLike | None = None,
        cluster: ArrayLike | None = None,
        value: ArrayLike | None = None,
        cost: ArrayLike | None = None,
        positives: Any = None,
        propensity: ArrayLike | str | None = None,
        max_rows: int | None = None,
    ) -> Self:
        """Fit to an array, a sparse matrix, or a pandas, polars or Dask frame.

        `y` holds the observed labels s: 1 for a known positive, and 0, -1 or a missing value for an
        unlabeled row. `verified` holds the true class of a random sample of rows and NaN for the
        rest, and `verified_probability` their chances of being checked, if those were not equal.

        `id`, `known`, `weight`, `group`, `strata` and `cluster` are as on the command line. Each is
        one value a row, or the name of a column of `X`, which is then no feature. `sample_weight`
        is a frequency. `positives` is a separate table of positives, and makes `y` needless.
        `value` and `cost` are given likewise, but a column that they name stays a feature.

        `propensity` is each row's known chance of being labeled if it is positive, and takes the
        place of an estimator. It and `y` may name a column too.

        Of a Dask frame, up to `max_rows` rows are fitted (by default a million): the labeled
        ones, and a weighted sample of the rest.
        """
        self._fit(
            X,
            y,
            sample_weight=sample_weight,
            id=id,
            verified=verified,
            verified_probability=verified_probability,
            known=known,
            weight=weight,
            group=group,
            strata=strata,
            cluster=cluster,
            value=value,
            cost=cost,
            positives=positives,
            propensity=propensity,
            max_rows=max_rows,
        )
        warn(self.summary_["notices"])
        return self

    def estimate(self, X: Any, *, weight: ArrayLike | None = None) -> dict[str, Any]:
        """The `prevalence` of a new table and its `drift`, as ``propense estimate`` gives them."""
        table, session = self._table(as_frame(X), {"weight": weight}), self._session()
        result = session.run(Result, "estimate", self._model.handle(session), None, table).as_json()
        warn(result["notices"])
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
            require_names({} if propensity is None else {"propensity": propensity})
            return self._on_workers(X, "predict_hidden", "p_hidden", propensity=propensity)
        return self._scores(X, propensity).p_hidden

    def reasons(self, X: Any, count: int = 3) -> Any:
        """For each row, a list of up to `count` cells that raise its `predict_hidden` the most."""
        if operator.index(count) < 1:
            raise InputError(f"count: expected at least 1, not {count}")
        if is_dask_frame(X):
            return self._on_workers(X, "reasons", "reasons", count=count)
        table = self._table(as_frame(X))
        scored = self._model.predict(self._session(), table, int(count))
        columns = [scored.column(f"reason_{place + 1}") for place in range(count)]
        return [list(filter(None, row)) for row in zip(*columns)]

    def save(self, file: FilePath) -> None:
        """Write a model file, which ``propense predict`` reads too. It never carries code."""
        check_is_fitted(self)
        self._model.save(self._session(), file)

    @classmethod
    def load(
        cls,
        file: FilePath,
        *,
        n_jobs: int | None = None,
        plugin_dirs: FilePath | Iterable[FilePath] = (),
        components: Sequence[object] = (),
    ) -> Self:
        """Read a model file, or the folder that ``propense fit`` wrote. The classes are 0 and 1."""
        self = cls(n_jobs=n_jobs, plugin_dirs=plugin_dirs, components=components)
        self._find_paths()
        self._components = Settings(self._session(), named=components).components
        session = self._session()
        model = Model(session, session.run(Handle, "model_load", session.handle, file))
        self.classes_, self._positive, _ = ZERO_AND_ONE
        self._adopt(model)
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

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        summary = state.get("summary_", {})
        if "warnings" in summary and "notices" not in summary:  # from an earlier release
            summary["notices"] = [notice("message", text) for text in summary["warnings"]]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _fit(
        self,
        X: Any,
        y: Any,
        *,
        positives: Any = None,
        propensity: Any = None,
        max_rows: int | None = None,
        stored: PUClassifier | None = None,
        ledger: str | None = None,
        **roles: Any,
    ) -> Study:
        """With `stored`, which an earlier call fitted to these inputs, nothing is fitted."""
        for name in ("_model", "_components", "report_"):
            self.__dict__.pop(name, None)
        if unknown := roles.keys() - {"sample_weight", *ROLES}:
            raise TypeError(f"fit() got an unexpected keyword argument {min(unknown)!r}")
        if y is None and positives is None:
            raise InputError("PUClassifier requires y to be passed, but the target y is None")
        self._find_paths()
        X, roles = as_frame(X), {role: given for role, given in roles.items() if given is not None}
        keys: dict[str, object] = {"seed": seed_of(self.random_state)}
        if is_dask_frame(X):
            given = {"y": y, "propensity": propensity, **roles}
            require_names({role: name for role, name in given.items() if name is not None})
            keys["max_rows"] = _USUAL_SAMPLE if max_rows is None else max_rows
        elif max_rows is not None:
            raise InputError("max_rows: is for a Dask frame; a table in memory is fitted whole")
        if "verified_probability" in roles and "verified" not in roles:
            raise InputError("verified_probability needs verified")
        for role in [role for role in ROLES if isinstance(roles.get(role), str)]:
            column_or_values(X, roles[role], role)
            keys[f"data.{role}"] = roles.pop(role)

        labels = column_or_values(X, y, "y")
        known = column_or_values(X, propensity, "propensity")
        self._propensity_column = propensity if isinstance(propensity, str) else None
        classes = ZERO_AND_ONE if y is None else classes_of(distinct(labels), self.pos_label)
        if "sample_weight" in roles and y is not None:
            _require_both_classes(classes.labeled(labels), roles["sample_weight"], X)
        no_features = y, propensity, roles.get("sample_weight")
        table = self._table(X, {"y": y, **roles}, {"y": classes.column}, no_features, stored)
        self._nested = sorted({n for n in table.names if n.endswith("]")} - {*self._columns})
        apart = None if positives is None else self._rows_like_the_fit(as_frame(positives), {})

        stages = {}
        if propensity is not None:
            if positives is not None:
                raise InputError("propensity: a separate table of positives has none to be known")
            stages = self._known_stages(known, table, keys, ledger)
        settings = self._settings(keys, stages)
        self._components = settings.components if stored is None else stored._components
        session = self._session()
        model = None if stored is None else stored._model
        study = Study(session, settings.handle, table, apart, model, ledger)
        if stages:
            check_learner(session, study.model())
        self._is_sampled = is_dask_frame(X)
        self._adopt_study(study)
        self.classes_, self._positive, _ = classes
        return study

    def _known_stages(
        self, propensity: Any, table: Handle, keys: dict[str, object], ledger: str | None
    ) -> dict[str, object]:
        settings = self._settings(keys, {})
        chosen = {"propensity", "propensity.use"} & (self.settings or {}).keys()
        in_pipeline = Settings(self._session(), self._source()).has("propensity")
        if settings.has("method") or chosen or in_pipeline:
            raise InputError(
                "propensity: known values take the place of a method and its estimator, so leave "
                "those out; the settings 'learner' and 'learner.model' choose what learns from them"
            )
        return known_stages(propensity, self._session(), settings, table, ledger)

    def _adopt_study(self, study: Study) -> None:
        summary, model = study.text("summary").as_json(), study.model()
        if self._is_sampled:
            summary["frame"] = {name: summary[name] for name in ("rows", "labeled")}
            labels = study.scores().column("label")
            summary["rows"], summary["labeled"] = len(labels), int(labels.sum())
        if model.setting("report") == "true":
            try:
                self.report_ = Report(study.text("report").as_text())
            except (InputError, RuntimeError) as error:  # the fit is worth more than its page
                summary["notices"].append(notice("skipped", f"skipped the report: {error}"))
                summary["warnings"].append(summary["notices"][-1]["text"])
        self.summary_ = summary
        self._adopt(model)

    def _adopt(self, model: Model) -> None:
        self._model = model
        self.prevalence_ = model.description["prevalence"]
        self.pipeline_ = model.description["pipeline"]

    def _on_workers(self, X: Any, method: str, name: str, **options: object) -> Any:
        check_is_fitted(self)
        return score_partitions(self, X, method, name, **options)

    def _has_known_propensities(self, X: Any) -> bool:
        name = self._propensity_column
        return name is not None and name in getattr(X, "columns", ())

    def _scores(self, X: Any, propensity: Any = None) -> Scores:
        X = as_frame(X)
        table = self._table(X)
        scores = Scores.of(self._model.predict(self._session(), table))
        if propensity is None and self._has_known_propensities(X):
            propensity = self._propensity_column
        if propensity is None:
            return scores
        known = column_or_values(X, propensity, "propensity")
        return scores.with_propensity(read_propensities(known, np.zeros(len(scores.p_hidden))))
