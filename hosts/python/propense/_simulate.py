from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array

from ._labels import reading_of
from ._library import Floats, Result, warn
from ._session import FilePath, Session
from ._settings import Settings
from ._tables import as_frame, column_or_values, is_frame, names_of, table_of, without


class Simulation(NamedTuple):
    """The labels that a generator made, and the true e of each row."""

    s: NDArray[np.int64]
    propensity: Floats


def simulate(
    X: Any,
    y: ArrayLike | str,
    labels: object,
    *,
    settings: Mapping[str, object] | None = None,
    pos_label: object = None,
    random_state: int = 0,
    n_jobs: int | None = None,
    plugin_dirs: FilePath | Iterable[FilePath] = (),
) -> Simulation:
    """Labels some of the positives by a known rule, as ``propense simulate`` does.

    `y` has the true classes, or names their column of `X`. `labels` is the generator: a name, a
    mapping such as ``{"use": "constant", "c": 0.3}``, or a `LabelGenerator`. The other parameters
    are those of `PUClassifier`.
    """
    X = as_frame(X)
    classes, X = column_or_values(X, y, "y"), without(X, y)
    if not is_frame(X):
        X = check_array(X, accept_sparse="csr", dtype=np.float64, ensure_all_finite="allow-nan")
    truth = reading_of(classes, pos_label, "truth").column(classes, "truth")
    table = table_of(X, names_of(X) if is_frame(X) else [], {"truth": truth})
    installed = Session.shared(n_jobs, plugin_dirs)
    chosen = Settings(installed)
    chosen.update({"labels": labels, "seed": random_state, **(settings or {})})
    session = installed.with_components(chosen.components)
    result = session.run(Result, "simulate", session.handle, chosen.handle, table, None)
    warn(result.as_json()["notices"])
    return Simulation(result.column("s").astype(np.int64), result.column("true_propensity"))
