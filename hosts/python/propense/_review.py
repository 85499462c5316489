"""The review loop, on a table in memory."""

from __future__ import annotations

import copy
import operator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from ._bridge import Floats, Handle, InputError, warn
from ._estimator import PUClassifier
from ._labels import read_answers
from ._tables import sheet_of


class Review:
    """Draws rows to check and takes in the answers, as ``propense review`` does.

    A copy of `estimator` is fitted to `X` and `y`, with any further arguments of its `fit`. A
    pickle holds the table, the model and every draw and answer, so a review can go on another day.

    Attributes
    ----------
    estimator_ : PUClassifier
        The model, with all that the answers taught it.
    """

    def __init__(
        self, estimator: PUClassifier, X: Any, y: ArrayLike | None = None, **fit_params: Any
    ) -> None:
        self._start(estimator, X, y, fit_params)
        warn(self.summary["warnings"], stacklevel=2)

    @property
    def summary(self) -> dict[str, Any]:
        """The content of ``summary.json``. Its `review` says what was found and what remains."""
        return self.estimator_.summary_

    @property
    def p_hidden(self) -> Floats:
        """Each row's chance of being positive if it is unlabeled; for a checked row, its answer."""
        return np.frombuffer(Handle("fit_p_hidden", self._fit).as_bytes())

    def draw(self, rows: int, goal: str = "estimate", *, seed: int = 0) -> Any:
        """A sheet of rows to check, to "estimate" the counts or to "find" cases.

        It has the columns `row` (the position in `X`), an empty `verified`, and the row's cells.
        It is a frame if `X` is one, and else a dict of the first two.
        """
        count, seed = operator.index(rows), operator.index(seed)
        self._adopt(self._run("fit_draw", count, goal, seed))
        drawn = np.frombuffer(Handle("fit_drawn", self._fit).as_bytes(), dtype=np.int64)
        return sheet_of(self._inputs[1], drawn.copy())

    def answer(self, sheet: Any) -> dict[str, Any]:
        """Take in a sheet's `verified`: yes, no or unsure. A blank changes nothing.

        Returns the `review` of the summary.
        """
        try:
            rows, written = np.asarray(sheet["row"]), sheet["verified"]
        except Exception as error:  # each library has its own for a missing column
            raise InputError("expected a sheet with the columns 'row' and 'verified'") from error
        classes, blank = read_answers(written, "verified")
        if rows.shape != classes.shape or not np.array_equal(rows, rows.astype(np.int64)):
            raise InputError("row: expected the whole number that was drawn, for each answer")
        rows, classes = rows[~blank].astype(np.int64), classes[~blank]
        self._adopt(self._run("fit_answer", rows, classes, len(rows)))
        progress: dict[str, Any] = self.summary.get("review", {})
        return progress

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, estimator_=copy.copy(self.estimator_))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        rounds = Handle("fit_rounds", self._fit).as_text()
        return {"inputs": self._inputs, "fitted": self._first_fitted, "rounds": rounds}

    def __setstate__(self, state: dict[str, Any]) -> None:
        estimator, X, y, fit_params = state["inputs"]
        self._start(estimator, X, y, fit_params, state.get("fitted"))
        self._adopt(self._run("fit_with_rounds", state["rounds"]))

    def _start(
        self,
        estimator: PUClassifier,
        X: Any,
        y: ArrayLike | None,
        fit_params: dict[str, Any],
        stored: PUClassifier | None = None,
    ) -> None:
        self.estimator_: PUClassifier = clone(estimator)
        self.estimator_._paths = estimator._paths
        self._fit = self.estimator_._fit(X, y, stored=stored, **fit_params)
        self._first_fitted = copy.copy(self.estimator_)
        # A pickle reads its settings again, in whatever folder it is opened.
        unfitted = clone(estimator)
        unfitted._paths = self.estimator_._paths.pinned()
        self._inputs = unfitted, X, y, fit_params

    def _run(self, function: str, *arguments: object) -> Handle:
        return self.estimator_._session().run(function, self._fit, *arguments)

    def _adopt(self, fit: Handle) -> None:
        said = self.summary["warnings"]
        self._fit = fit
        self.estimator_._adopt_fit(fit, self.estimator_.classes_, self.estimator_._positive)
        warn((new for new in self.summary["warnings"] if new not in said), stacklevel=3)
