"""Propensities that the user knows, as the propensity stage of a method.

The host hands a stage encoded rows, in subsets and with copies merged. So the stage finds a row's
value by a hash of its encoded features.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from ._components import LabelPosterior, Learner, PropensityEstimator, child
from ._dask import is_dask_series, rows_at
from ._fit_input import FitInput
from ._library import Floats, Handle, InputError, Result
from ._session import Model, Session
from ._settings import Settings
from ._state import not_for_a_file
from ._study import Study
from ._tables import propensities_per_row


def _mixed(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The output function of SplitMix64, in which every bit affects every other."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def _row_keys(x: Any, block: int = 8192) -> Floats:
    """In [0, 1), and the same for a dense row as for a sparse one."""
    keys = np.zeros(x.shape[0], np.uint64)
    for first in range(0, len(keys), block):
        part = sparse.coo_array(x[first : first + block])
        part.eliminate_zeros()
        entries = _mixed(_mixed(part.col.astype(np.uint64)) ^ part.data.view(np.uint64))
        np.add.at(keys, first + part.row.astype(np.int64), entries)
    return (_mixed(keys) >> np.uint64(11)).astype(np.float64) * 2.0**-53


class RowKeys(Learner):
    """Scores each row with its key, which tells the keys of a table that only the host encodes."""

    capabilities = ("weights", "sparse_input", "column_roles", "known_prevalence")

    def fit(self, data: FitInput) -> None:
        pass

    def predict(self, x: Any) -> Floats:
        return _row_keys(x)


def read_propensities(values: ArrayLike, labeled: Floats, places: Any = None) -> Floats:
    """NaN is unknown, which only an unlabeled row may be."""
    e = propensities_per_row(values, len(labeled))
    odd = np.flatnonzero((e < 0) | (e > 1) | ((labeled == 1) & ~(e > 0)))
    if odd.size:
        wanted = "above 0 for a labeled row" if labeled[odd[0]] == 1 else "or NaN"
        row = odd[0] if places is None else places[odd[0]]
        raise InputError(
            f"propensity: row {row + 1}: expected a probability {wanted}, not {e[odd[0]]}"
        )
    return e


class KnownPropensity(PropensityEstimator):
    """The propensities that were given, and a model of them for other rows.

    Pickles name this class.
    """

    assumption = "The given propensities are right."
    capabilities = ("weights", "sparse_input")
    model = child(
        LabelPosterior, "logistic", "The model of e for other rows.", needs=["soft_targets"]
    )

    def __init__(self, keys: Floats, e: Floats, labeled: Floats, counts: Floats) -> None:
        is_known = ~np.isnan(e)
        self._keys, alike = np.unique(keys[is_known], return_inverse=True)
        e, labeled = e[is_known], (labeled * counts)[is_known]
        self._values = np.bincount(alike, e) / np.bincount(alike)
        # Rows with the same features get the one value at which they stand for as many positives.
        positives = np.bincount(alike, labeled / np.where(labeled > 0, e, 1))
        np.divide(np.bincount(alike, labeled), positives, self._values, where=positives > 0)

    def fit(self, data: FitInput) -> None:
        e = self._given(data.x)
        if np.isnan(e[(data.target == 1) & (data.weight > 0)]).any():
            raise RuntimeError("a labeled row was encoded otherwise than when its value was stored")
        self.model.fit(FitInput(data.x, e, data.weight).select_rows(~np.isnan(e)))

    def propensity(self, x: Any) -> Floats:
        e = self._given(x)
        e[np.isnan(e)] = self.model.predict(x[np.isnan(e)])
        return e

    def _for_a_file(self) -> object:
        raise not_for_a_file("it holds the propensities that were given for the training rows")

    def _given(self, x: Any) -> Floats:
        keys = _row_keys(x)
        places = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        return np.where(self._keys[places] == keys, np.minimum(self._values[places], 1), np.nan)


def known_stages(
    propensity: Any, installed: Session, settings: Settings, table: Handle, ledger: str | None
) -> dict[str, object]:
    """The stages of a method that is given these propensities. It uses up `settings`."""
    settings.update({"propensity": "none", "learner": RowKeys, "report": False})
    session = installed.with_components(settings.components)
    study = Study(session, settings.handle, table, ledger=ledger)
    if study.model().setting("data", "design") == "case-control":
        raise InputError("propensity: a case-control sample has none to be known")
    fitted = study.scores(corrected=False)
    keys, rows, labeled, counts = map(fitted.column, ("p_positive", "row", "label", "count"))
    given = rows_at(propensity, rows) if is_dask_series(propensity) else propensity
    e = read_propensities(given, labeled, rows)
    return {
        "propensity": KnownPropensity(keys, e, labeled, counts),
        # A floor guards against the errors of an estimate, and these have none.
        "learner": {"use": "weighted_risk", "floor": e[labeled == 1].min() / 2},
    }


def check_learner(session: Session, model: Model) -> None:
    if learner := model.setting("learner", "use"):
        described = Result("catalogue", session.handle, learner).as_json()
        if "needs_propensity" in described["capabilities"]:
            return
    listed = session.catalogue()["components"]
    able = [entry["name"] for entry in listed if "needs_propensity" in entry["capabilities"]]
    raise InputError(f"propensity: the learner has no use for it; expected one of {able}")
