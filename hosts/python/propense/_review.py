"""The review loop, on a study in memory."""

from __future__ import annotations

import copy
import os
import sys
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from ._columns import Table, is_of
from ._dask import is_dask_series, rows_at
from ._export import exported
from ._library import InputError, Result, warn
from ._pipelines import last_step, predict_hidden, refuse_to_collect, steps_of
from ._screen import Screen
from ._session import FilePath
from ._study import Study
from ._tables import (
    as_frame,
    column_or_values,
    is_dask_frame,
    is_frame,
    per_row,
    shown_columns,
    without,
)

_SHEET = ("row", "verified", "note", "reviewer", "key")


def _own_copy(given: Any) -> Any:
    """What a program does to its table later must not move the answers. Dask's never change."""
    return given if is_dask_frame(given) or is_dask_series(given) else copy.deepcopy(given)


def _sheet_of(X: Any, drawn: Result, numbered: Mapping[Any, str]) -> Any:
    rows, withheld = drawn.column("row"), drawn.as_json()["withheld"]
    blanks = {name: np.full(len(rows), None) for name in _SHEET}
    sheet = {**blanks, "row": rows, "key": drawn.column("key")}
    if not is_frame(X) and not is_dask_frame(X):
        return sheet
    if not is_of("polars", "DataFrame", X):
        picked = rows_at(X, rows) if is_dask_frame(X) else X.iloc[rows]
        own = shown_columns(picked, withheld, _SHEET, numbered)
        return own.assign(**sheet)[[*_SHEET, *own.columns]]
    polars = sys.modules["polars"]
    types = {**dict.fromkeys(_SHEET, polars.String), "row": polars.Int64}
    first = polars.DataFrame({name: cells.tolist() for name, cells in sheet.items()}, types)
    return first.hstack(shown_columns(X[rows], withheld, _SHEET, numbered))


def _last(model: Any) -> Any:
    return steps_of(model)[-1][1]


def _ending_in(model: Any, last: Any) -> Any:
    """With the same first steps, if it is a Pipeline."""
    if not hasattr(model, "steps"):
        return last
    twin, (name, inner) = copy.copy(model), model.steps[-1]
    twin.steps = [*model.steps[:-1], (name, _ending_in(inner, last))]
    return twin


def _transformed(
    model: Any, X: Any, y: Any, fit_params: dict[str, Any], *, is_fitted: bool
) -> tuple[Any, Any, dict[str, Any]]:
    """What the last step's `fit` takes, after the steps before it."""
    *first, (last_name, _) = steps_of(model)
    given: dict[str, dict[str, Any]] = {name: {} for name, _ in steps_of(model)}
    for key, value in fit_params.items():
        name = max((name for name in given if key.startswith(f"{name}__")), default=last_name)
        given[name][key.removeprefix(f"{name}__")] = value
    if not first:
        return X, y, given[last_name]
    refuse_to_collect(X)
    own = {key: column_or_values(X, value, key) for key, value in given[last_name].items()}
    y, X = column_or_values(X, y, "y"), without(X, y, *given[last_name].values())
    for name, step in first:
        # Not fit_transform, which may give other values than a later transform does.
        X = (step if is_fitted else step.fit(X, y, **given[name])).transform(X)
    if own.get("positives") is not None:
        own["positives"] = last_step(model, own["positives"])[1]
    return X, y, own


class Review:
    """Draws rows to check and takes in the answers, as ``propense review`` does.

    A copy of `estimator`, a PUClassifier or a Pipeline that ends in one, is fitted to a copy of `X`
    and `y`, with any further arguments of its `fit`. A pickle holds the table, the model and every
    draw and answer, so a review can go on another day.

    Attributes
    ----------
    estimator_ : PUClassifier or Pipeline
        The model, with all that the answers taught it.
    """

    _screen: Screen | None = None

    def __init__(
        self, estimator: Any, X: Any, y: ArrayLike | str | None = None, **fit_params: Any
    ) -> None:
        self._start(estimator, X, y, fit_params)
        warn(self.summary["notices"])

    @property
    def summary(self) -> dict[str, Any]:
        """The content of ``summary.json``. Its `review` says what was found and what remains."""
        summary: dict[str, Any] = _last(self.estimator_).summary_
        return summary

    @property
    def p_hidden(self) -> Any:
        """Each row's chance of being positive if it is unlabeled; for a checked row, its answer.

        For a Dask frame it is lazy, and is the model's score for a checked row too.
        """
        if is_dask_frame(X := self._inputs[1]):
            return predict_hidden(self.estimator_, X)
        return self._study.scores().column("p_hidden")

    def draw(
        self,
        rows: int | None = None,
        goal: str | None = None,
        *,
        recall: float | None = None,
        seed: int = 0,
        budget: float | None = None,
        second_look: int | None = None,
    ) -> Any:
        """A sheet of rows to check, to "estimate" the counts or to "find" cases.

        It has the columns `row` (the position in `X`), an empty `verified`, `note` and `reviewer`,
        a `key`, and the row's cells. It is a frame if `X` is one, and else a dict of those five.

        `recall`, such as 0.95, is the share of all positives to know. The review remembers it until
        it is given as 0, and its summary says when you `may_stop`. The last sheets may be shorter
        than asked. The default goal is "find" while there is such a target, and else "estimate".

        In place of `rows`, `budget` asks for as many as it pays for, by the fit's `cost`. Or
        `second_look` asks for so many answered rows again, for a reviewer whose answers are final.
        The counts then allow for the errors of the first answers.
        """
        self._require_no_screen()
        if recall is None:
            recall = self.summary.get("review", {}).get("recall", {}).get("target") or 0
        if goal is None:
            goal = "find" if recall else "estimate"
        drawn = self._study.draw(
            rows=rows, budget=budget, second_look=second_look, goal=goal, recall=recall, seed=seed
        )
        self._catch_up()
        return _sheet_of(self._inputs[1], drawn, _last(self.estimator_)._numbered)

    def answer(self, sheet: Any) -> dict[str, Any]:
        """Take in a sheet's `verified`: yes, no or unsure. A blank changes nothing.

        Rows are found by their `key`, or without one by their `row` in the present table. Returns
        the `review` of the summary.
        """
        self._require_no_screen()
        sheet = sheet if isinstance(sheet, dict) else as_frame(sheet)
        if not (isinstance(sheet, dict) or is_frame(sheet)) or "verified" not in sheet:
            raise InputError("expected a sheet with the column 'verified', and 'key' or 'row'")
        rows = len(sheet["verified"])
        table = Table("table_new", rows)
        X, names = self._inputs[1], [name for name in _SHEET if name in sheet]
        if "key" in names and is_frame(X) and "key" in X and {*sheet["key"]} <= {*X["key"]}:
            names.remove("key")  # the table's own, on a sheet of an earlier release
        for name in names:
            table.add(name, per_row(sheet[name], rows, name))
        self._study.answer(table)
        self._catch_up()
        progress: dict[str, Any] = self.summary.get("review", {})
        return progress

    def export(self, file: FilePath | None = None) -> Any:
        """The table for analysis: every row, with `labeled`, its `answer` and `corrected`.

        A survey mean or regression of `corrected` is valid for the true class, as one of `p_hidden`
        is not. It is a frame if `X` is one, and else a dict of columns. With a `file`, it is
        written there as CSV, in constant memory, and nothing is returned.
        """
        result = self._study.export(file)
        warn(result.as_json()["notices"])
        numbered = _last(self.estimator_)._numbered
        return exported(result, self._inputs[1], numbered) if file is None else None

    def serve(
        self,
        folder: FilePath,
        *,
        criteria: FilePath | None = None,
        goal: str | None = None,
        recall: float | None = None,
        port: int = 0,
        listen: str | None = None,
        origin: str | None = None,
        secret: str | None = None,
        hold: int | None = None,
        seed: int | None = None,
    ) -> Screen:
        """Open the review screen in the background, as ``propense serve`` does.

        Each answer is saved at once in `folder`, and any that it has from an earlier screen count
        too. This review takes them in when the screen is closed.
        """
        self._require_no_screen()
        settings = {"criteria": criteria, "goal": goal, "recall": recall, "hold": hold}
        session, desk = self._study.desk(os.path.abspath(folder), seed=seed, **settings)
        self._screen = Screen(session, desk, port, (listen, origin, secret), self._take_ledger)
        return self._screen

    def update(self, X: Any, y: ArrayLike | str | None = None, **fit_params: Any) -> Self:
        """Fit again to a table whose rows or labels have changed. Every answer follows its row.

        A row is known by its `id`, or without one by its features. So without an id, the first
        steps of a Pipeline are not fitted again. Earlier `fit_params` that name a column hold.
        """
        self._require_no_screen()
        estimator, _, _, earlier = self._inputs
        for name, value in earlier.items():
            if name not in fit_params and value is not None and not np.isscalar(value):
                raise InputError(f"{name}: was given for the earlier table; give it again, or None")
        given = {name: value for name, value in (earlier | fit_params).items() if value is not None}
        has_id = any(name.rpartition("__")[2] == "id" for name in given)
        steps = None if has_id else self.estimator_
        self._start(estimator, X, y, given, steps, ledger=self._study.text("ledger").as_text())
        warn(self.summary["notices"])
        return self

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        model = _ending_in(self.estimator_, copy.copy(_last(self.estimator_)))
        twin.__dict__.update(self.__dict__, estimator_=model, _study=copy.copy(self._study))
        twin._screen = None
        return twin

    def __getstate__(self) -> dict[str, Any]:
        rounds = self._study.text("ledger").as_text()
        return {"inputs": self._inputs, "fitted": self.estimator_, "rounds": rounds}

    def __setstate__(self, state: dict[str, Any]) -> None:
        estimator, X, y, fit_params = state["inputs"]
        self._start(estimator, X, y, fit_params, state["fitted"], state["rounds"], restores=True)

    def _start(
        self,
        estimator: Any,
        X: Any,
        y: Any,
        fit_params: dict[str, Any],
        earlier: Any = None,
        ledger: str | None = None,
        *,
        restores: bool = False,
    ) -> None:
        """`earlier` lends its fitted first steps, and its model too if this `restores` it."""
        X, y = _own_copy(as_frame(X)), _own_copy(y)
        fit_params = {name: _own_copy(value) for name, value in fit_params.items()}
        unfitted, last = clone(estimator), clone(_last(estimator))
        last._paths = _last(estimator)._paths
        model = _ending_in(clone(estimator) if earlier is None else earlier, last)
        rows, labels, own = _transformed(model, X, y, fit_params, is_fitted=earlier is not None)
        stored = _last(earlier) if restores else None
        self._study: Study = last._fit(rows, labels, stored=stored, ledger=ledger, **own)
        self.estimator_: Any = model
        # A pickle reads its settings again, in whatever folder it is opened.
        _last(unfitted)._paths = last._paths.pinned()
        self._inputs: tuple[Any, Any, Any, dict[str, Any]] = unfitted, X, y, fit_params

    def _require_no_screen(self) -> None:
        if self._screen is not None and self._screen.is_open:
            raise InputError("the review is on a screen; close that first")

    def _take_ledger(self, ledger: str) -> None:
        self._start(*self._inputs, self.estimator_, ledger, restores=True)

    def _catch_up(self) -> None:
        said = self.summary["notices"]
        _last(self.estimator_)._adopt_study(self._study)
        warn(new for new in self.summary["notices"] if new not in said)
