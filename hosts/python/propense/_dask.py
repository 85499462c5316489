"""Dask data frames: the workers draw the rows of a fit, and score their own partitions."""

from __future__ import annotations

import copy
import functools
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._bridge import InputError
from ._hashing import as_share, mixed
from ._labels import Labels, read_answers, read_labels, read_weights

# The kinds of row, each of which is sampled at a rate of its own.
_UNLABELED, _LABELED, _ANSWERED = range(3)
_LABEL, _KIND = "label (propense)", "kind (propense)"
_FEW_LABELS = 300
_ENOUGH_LABELS = 100  # different values, to show that a column holds no labels


def is_dask_frame(x: object) -> bool:
    module = sys.modules.get("dask.dataframe")
    return module is not None and isinstance(x, module.DataFrame)


class Sample(NamedTuple):
    X: Any
    labels: Labels
    facts: dict[str, Any]
    frame: dict[str, int]  # the counts of the whole
    warnings: list[str]


def _weights(part: Any, columns: Mapping[str, str]) -> NDArray[np.float64]:
    given = part[columns["weight"]] if "weight" in columns and len(part) else None
    return read_weights(given, len(part), "weight")


def _is_answered(part: Any, columns: Mapping[str, str]) -> NDArray[np.bool_]:
    found = np.zeros(len(part), bool)
    for role in ("verified", "known"):
        if role in columns:
            codes, answers = part[columns[role]].factorize()
            found |= np.append(~np.isnan(read_answers(answers, role)[0]), False)[codes]
    return found


def _tally(part: Any, columns: Mapping[str, str]) -> list[tuple[object, bool, int, float]]:
    """The rows and the weight of each label, with and without an answer."""
    codes, values = part[_LABEL].factorize()
    spellings = [np.nan, *values[:_ENOUGH_LABELS].tolist()]
    cells = 2 * (codes + 1) + _is_answered(part, columns)
    rows, weights = np.bincount(cells), np.bincount(cells, _weights(part, columns))
    found = np.flatnonzero(rows[: 2 * len(spellings)]).tolist()
    return [(spellings[cell // 2], cell % 2 == 1, rows[cell], weights[cell]) for cell in found]


def _rates(rows: NDArray[np.float64], most: int) -> NDArray[np.float64]:
    """Each kind gets an equal share of the rows, and leaves what it cannot use to the others."""
    rates, left = np.ones(len(rows)), float(most)
    for done, kind in enumerate(np.argsort(rows, kind="stable")):
        kept = min(rows[kind], left / (len(rows) - done))
        rates[kind], left = kept / rows[kind] if rows[kind] else 1, left - kept
    return rates


def _one_from_each_run(
    rows: NDArray[np.intp], rate: float, random: np.random.Generator
) -> NDArray[np.intp]:
    """Neighbours in a file tend to be alike, so this errs less than independent draws do."""
    count = int(len(rows) * rate + random.random())
    edges = np.arange(count + 1) * len(rows) // max(count, 1)
    return rows[random.integers(edges[:-1], edges[1:])]


def _draw(
    part: Any,
    number: int,
    columns: Mapping[str, str],
    marks: list[object],
    rates: NDArray[np.float64],
    seed: int,
) -> Any:
    kind = np.where(_is_answered(part, columns), _ANSWERED, _UNLABELED)
    kind[part[_LABEL].isin(marks).to_numpy(bool)] = _LABELED
    random, kept = np.random.default_rng([seed, number]), np.zeros(len(part), bool)
    for which, rate in enumerate(rates):
        kept[_one_from_each_run(np.flatnonzero(kind == which), rate, random)] = True
    if "group" in columns:
        # The rows of a case come together, from whichever partitions.
        group = part[columns["group"]]
        names = sys.modules["pandas"].util.hash_pandas_object(group, index=False).to_numpy()
        chance = as_share(mixed(mixed(names) + np.uint64(seed)))
        kept = np.where(group.isna(), kept, chance < rates[kind])
    return part[kept].drop(columns=_LABEL).assign(**{_KIND: kind[kept]})


def _with_labels(X: Any, y: object, columns: Mapping[str, object]) -> Any:
    for role, column in columns.items():
        if role == "sample_weight":
            raise InputError("sample_weight: is not for a Dask frame; name a column in weight=")
        if not isinstance(column, str):
            raise InputError(f"{role}: with a Dask frame, expected the name of a column")
        if column not in X.columns:
            raise InputError(f"{role}: X has no column {column!r}")
    if y is None:
        return X.assign(**{_LABEL: 0})
    if isinstance(y, sys.modules["dask.dataframe"].Series):
        return X.assign(**{_LABEL: y})
    if not isinstance(y, str):
        raise InputError("y: with a Dask frame, expected a Dask series or the name of a column")
    if y not in X.columns:
        raise InputError(f"y: X has no column {y!r}")
    return X.rename(columns={y: _LABEL})


def draw_sample(
    X: Any, y: object, pos_label: object, columns: Mapping[str, str], most: int, seed: int
) -> Sample:
    """About `most` rows, in two passes over the frame. Only counts and kept rows leave a worker."""
    if isinstance(most, bool) or not isinstance(most, int | np.integer) or most < 100:
        raise InputError(f"max_rows: expected a whole number of at least 100, not {most!r}")
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"random_state: expected a whole number at least 0, not {seed!r}")
    dask, pandas = sys.modules["dask"], sys.modules["pandas"]
    whole = _with_labels(X, y, columns)
    counted = [
        _LABEL,
        *(columns[role] for role in ("weight", "verified", "known") if role in columns),
    ]
    tallies = [dask.delayed(_tally)(part, columns) for part in whole[counted].to_delayed()]
    cells = [cell for tally in dask.compute(*tallies) for cell in tally]
    if not cells:
        raise InputError("X has no rows")
    values, answered, cell_rows, cell_weights = zip(*cells)
    if y is None:
        labels = Labels(np.zeros(len(cells)), np.array([0, 1]), positive=1)
    else:
        labels = read_labels(pandas.Series(values).infer_objects(), pos_label)
    kinds = np.where(labels.labeled == 1, _LABELED, np.where(answered, _ANSWERED, _UNLABELED))
    rows, totals = np.bincount(kinds, cell_rows, 3), np.bincount(kinds, cell_weights, 3)

    rates = _rates(rows, most)
    marks = [labels.classes.tolist()[labels.positive]]
    parts = [
        dask.delayed(_draw)(part, number, columns, marks, rates, seed)
        for number, part in enumerate(whole.to_delayed())
    ]
    sample = pandas.concat(dask.compute(*parts), ignore_index=True)
    kind = sample.pop(_KIND).to_numpy()
    # Partitions need not agree on the levels of a category, and joining them then loses the type.
    categories = [name for name in sample.columns if whole.dtypes[name].name == "category"]
    sample = sample.astype(dict.fromkeys(categories, "category"))

    facts: dict[str, Any] = dict(columns)
    doubts = []
    if (rates < 1).any():
        weights = _weights(sample, columns)
        kept = np.bincount(kind, weights, 3)
        if ((kept == 0) & (rows > 0)).any():
            raise InputError(f"max_rows: {most} is too few for a sample of whole groups")
        # As survey weights these set the counts, and the method still knows how few rows it has.
        weights = weights * totals[kind] / kept[kind]
        worth = weights[kind == _LABELED].sum() * weights.sum() / (weights @ weights)
        if worth < min(_FEW_LABELS, rows[_LABELED] / 2):
            doubts.append(
                f"beside so small a sample of the others, the {rows[_LABELED]:.0f} labeled rows "
                f"weigh as {worth:.0f} would, so the method's priors count for much; raise max_rows"
            )
        if "weight" in columns:
            sample[columns["weight"]] = weights
        else:
            facts["weight"] = weights
    frame = {"rows": int(rows.sum()), "labeled": int(rows[_LABELED])}
    return Sample(sample, labels._replace(labeled=(kind == _LABELED) * 1.0), facts, frame, doubts)


def _score(part: Any, model: Any, method: str, options: dict[str, object], empty: Any) -> Any:
    if len(part) == 0:
        return empty
    scores = getattr(model, method)(part, **options)
    if scores.ndim == 2:
        return type(empty)(scores, index=part.index)
    return type(empty)(scores, index=part.index, name=empty.name, dtype=empty.dtype)


def score_partitions(model: Any, X: Any, method: str, name: str, **options: object) -> Any:
    """A lazy series of this name with the index of `X`, or for `predict_proba` a lazy array."""
    given = {key: value for key, value in options.items() if value is not None}
    for key, value in given.items():
        if not isinstance(value, str):
            raise InputError(f"{key}: with a Dask frame, expected the name of a column")
    dask, pandas = sys.modules["dask"], sys.modules["pandas"]
    shipped = copy.copy(model)
    shipped.n_jobs = 1  # Dask gives each task one thread
    index = X._meta.index
    if method == "predict_proba":
        empty = pandas.DataFrame(np.empty((0, 2)), index=index)
    else:
        values = model.classes_[:0] if method == "predict" else np.empty(0)
        empty = pandas.Series(values, index=index, name=name)
    task = functools.partial(_score, method=method, options=given, empty=empty)
    scores = X.map_partitions(task, dask.delayed(shipped, traverse=False), meta=empty)
    return scores.to_dask_array() if method == "predict_proba" else scores
