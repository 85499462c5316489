"""Which rows are labeled, however the labels are spelt."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from ._bridge import Floats, Handle, InputError, warn

_YES = {"1", "1.0", "yes", "y", "true", "positive"}
_NO = {"0", "0.0", "-1", "-1.0", "no", "n", "false", "negative", "unlabeled", ""}
_UNSURE = {"unsure", "not sure", "unclear", "uncertain", "unknown", "don't know", "?"}
_MISSING = {"na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "null", "\\n", "?", "none"}


def _word(value: object) -> str:
    return str(value).strip().lower()


def _missing(values: NDArray[Any]) -> NDArray[np.bool_]:
    if values.dtype.kind in "OU":
        return np.array([_word(value) in _MISSING for value in values], dtype=bool)
    return np.asarray(values != values)


class Labels(NamedTuple):
    labeled: Floats  # 1 or 0 for each row
    classes: NDArray[Any]  # the two spellings, sorted
    positive: int  # the place in `classes` of the one that means labeled


def read_labels(y: ArrayLike, pos_label: object) -> Labels:
    """A missing value is unlabeled, as a blank is in a file."""
    values = column_or_1d(np.asarray(y), warn=True)
    missing = _missing(values)
    if missing.all():
        raise InputError("Input y contains NaN only; expected labeled and unlabeled rows")
    present = values[~missing]
    if present.dtype.kind == "O" and missing.any():
        present = np.array(present.tolist())
    try:
        check_classification_targets(present)
    except ValueError as error:
        raise InputError(str(error)) from error
    classes = np.unique(present)
    says_no = np.array([_word(value) in _NO for value in classes])
    others = classes[~says_no]
    if len(classes) > 2 and len(others) == 1 and _word(others[0]) in _YES:  # such as 1, 0 and -1
        marks = classes[says_no].tolist()
        doubt = f"y has the marks {marks}, and all are taken for unlabeled"
        warn([f"{doubt}; if one means a known negative, give those rows in known="], 4)
        classes = np.sort(np.append(others, classes[says_no][-1:]))
    if len(classes) > 2:
        raise InputError(
            f"Only binary classification is supported. Expected labeled and unlabeled rows, and y "
            f"has {len(classes)} values, such as {classes[:3].tolist()}"
        )
    if len(classes) == 1:
        if not missing.any() or _word(classes[0]) in _NO:
            raise InputError("y has one class only; expected both labeled and unlabeled rows")
        pos_label = classes[0] if pos_label is None else pos_label
        blank = "" if classes.dtype.kind == "U" else classes.dtype.type(0)
        classes = np.unique([classes[0], blank])

    positive = _positive_place(classes.tolist(), pos_label)
    labeled = np.zeros(len(values))
    labeled[~missing] = present == classes[positive]
    return Labels(labeled, classes, positive)


def _positive_place(classes: list[object], pos_label: object) -> int:
    if pos_label is not None:
        if pos_label not in classes:
            raise InputError(f"pos_label={pos_label!r} is not among the values of y, {classes}")
        return classes.index(pos_label)
    for place in (1, 0):
        if _word(classes[place]) in _YES and _word(classes[1 - place]) in _NO:
            return place
    # scikit-learn's convention, but which class is the labeled one matters here.
    warn([f"of {classes}, {classes[1]!r} is taken to mark the labeled rows; set pos_label"], 4)
    return 1


def per_row(values: ArrayLike | None, rows: int, name: str) -> Floats | None:
    if values is None:
        return None
    column = np.asarray(values)
    if column.shape != (rows,):
        raise InputError(f"{name} has the shape {column.shape}; expected ({rows},)")
    if column.dtype.kind == "O":
        column = np.where(_missing(column), np.nan, column)
    return np.ascontiguousarray(column, np.float64)


def read_weights(values: ArrayLike | None, rows: int, name: str) -> Floats:
    """Ones, if there are none."""
    weights = per_row(values, rows, name)
    if weights is None:
        return np.ones(rows)
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise InputError(f"{name}: expected finite numbers of at least 0, and not only zeros")
    return weights


def read_classes(values: ArrayLike, rows: int, pos_label: object, name: str) -> Floats:
    """True classes as 1 and 0. Unlike a label, none may be missing."""
    column = np.asarray(values)
    if column.shape != (rows,):
        raise InputError(f"{name} has the shape {column.shape}; expected ({rows},)")
    if (missing := _missing(column)).any():
        raise InputError(f"{name}: row {missing.argmax() + 1}: expected a class, not a blank")
    words = {_word(value) for value in set(column.tolist())}
    if words <= _YES | _NO and _word(pos_label) not in words:
        return np.array([_word(value) in _YES for value in column.tolist()], dtype=np.float64)
    return read_labels(column, pos_label).labeled


def name_numbers(values: ArrayLike, rows: int, name: str) -> Floats:
    """The same number for the same name, and NaN for a missing one."""
    column = np.asarray(values)
    if column.shape != (rows,):
        raise InputError(f"{name} has the shape {column.shape}; expected ({rows},)")
    _, codes = np.unique(column.astype(str), return_inverse=True)
    return np.where(_missing(column), np.nan, codes)


def read_answers(values: ArrayLike, name: str) -> tuple[Floats, NDArray[np.bool_]]:
    """1, 0 or NaN for each answer, and which of them are blank and not just unsure."""
    words = np.array([_word(value) for value in np.asarray(values, dtype=object)], dtype=str)
    blank = np.isin(words, [*(_MISSING - _UNSURE), ""])
    yes, no = (
        np.isin(words, list(_YES)),
        np.isin(words, list(_NO - {"", "-1", "-1.0", "unlabeled"})),
    )
    odd = np.flatnonzero(~(blank | yes | no | np.isin(words, list(_UNSURE))))
    if odd.size:
        raise InputError(f"{name}: expected yes, no, unsure or a blank, not {str(words[odd[0]])!r}")
    return np.where(yes | no, yes, np.nan), blank


def labels_with(labeled: Floats, rows: int, facts: dict[str, Any]) -> Handle:
    """The library's Labels, with what else is known of each row."""
    per_row(labeled, rows, "y")
    facts = dict(facts)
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
