from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array

from ._bridge import Floats, warn
from ._labels import read_classes
from ._session import FilePath, Session
from ._settings import Settings
from ._tables import frame_table, is_frame, matrix_table, names_of, take_column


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
    X, classes = take_column(X, y, "y")
    if is_frame(X):
        table, rows = frame_table(X, names_of(X)), len(X)
    else:
        x = check_array(X, accept_sparse="csr", dtype=np.float64, ensure_all_finite="allow-nan")
        table, rows = matrix_table(x, []), x.shape[0]
    truth = read_classes(classes, rows, pos_label, "y")
    installed = Session.shared(n_jobs, plugin_dirs)
    chosen = Settings(installed)
    chosen.update({"labels": labels, "seed": random_state, **(settings or {})})
    session = installed.with_components(chosen.components)
    s, e = np.empty(rows), np.empty(rows)
    result = session.run("simulate", session.handle, chosen.handle, table, truth, s, e, rows)
    warn(json.loads(result.as_text())["warnings"], stacklevel=2)
    return Simulation(s.astype(np.int64), e)
