"""scikit-learn's `classes_` and `pos_label`, over the library's words for yes and no."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from ._columns import factorize
from ._library import Floats, InputError, Result, notice, warn


def _flat(values: ArrayLike, *, warns: bool = False) -> NDArray[Any]:
    cells = np.asarray(values)
    is_plain = cells.ndim == 1 and cells.dtype.kind != "c"
    return cells if is_plain else np.asarray(column_or_1d(cells, warn=warns))


class _Values:
    """The different values of a column, and what the library takes each to mean."""

    def __init__(self, values: ArrayLike, role: str) -> None:
        self.codes, levels = factorize(_flat(values, warns=True))
        self.levels = np.array(levels.tolist()) if levels.dtype.kind == "O" else levels
        self.meanings = Result("meanings", role, list(map(str, levels))).column("meaning")

    def are_understood(self, pos_label: object) -> bool:
        named = [level == pos_label for level in self.levels.tolist()]
        return not (self.meanings == -1).any() and bool((self.meanings[named] == 1).all())

    def by_row(self, of_levels: Any) -> Floats:
        numbers: Floats = np.append(of_levels, np.nan)[self.codes]
        return numbers


class Classes(NamedTuple):
    classes: NDArray[Any]  # the two spellings, sorted
    positive: int  # the place in `classes` of the one that means labeled
    is_own_word: bool = False  # whether that is none of the library's words for yes

    def column(self, values: ArrayLike, role: str = "label") -> Any:
        """For the library to read."""
        if not self.is_own_word:
            return _flat(values)
        found = _Values(values, role)
        marked = found.levels == self.classes[self.positive]
        classes = found.by_row(np.where(np.isnan(found.meanings) & ~marked, np.nan, marked))
        return classes if role == "truth" else np.nan_to_num(classes)

    def labeled(self, values: ArrayLike) -> Floats:
        found = _Values(self.column(values), "label")
        return np.nan_to_num(found.by_row(found.meanings))


ZERO_AND_ONE = Classes(np.array([0, 1]), positive=1)


def classes_of(y: ArrayLike, pos_label: object, role: str = "label") -> Classes:
    """Of labels to learn from. A missing value is unlabeled, as a blank is in a file."""
    found = _Values(y, role)
    is_present = ~np.isnan(found.meanings)
    classes, meanings = found.levels[is_present], found.meanings[is_present]
    if len(found.codes) == 0:
        raise InputError("y has no rows")
    if len(classes) == 0:
        raise InputError("Input y contains NaN only; expected labeled and unlabeled rows")
    is_own_word = not found.are_understood(pos_label)
    try:
        if is_own_word:
            check_classification_targets(np.tile(classes, 3))
    except ValueError as error:
        raise InputError(str(error)) from error
    if pos_label is not None and pos_label not in classes.tolist():
        shown = np.sort(classes)[:5].tolist()
        raise InputError(f"pos_label={pos_label!r} is not among the values of y, {shown}")

    if not is_own_word:  # several values may mean the same, as 0 and -1 do
        yes, no = (np.sort(classes[meanings == meaning])[-1:] for meaning in (1, 0))
        classes, pos_label = np.append(yes, no), yes[0] if len(yes) else None
    if len(classes) > 2:
        raise InputError(
            f"Only binary classification is supported. Expected labeled and unlabeled rows, and y "
            f"has {len(classes)} values, such as {np.sort(classes)[:3].tolist()}"
        )
    if len(classes) == 1:
        has_blanks = not is_present.all() or (found.codes < 0).any()
        if not has_blanks or meanings[0] == 0:
            raise InputError("y has one class only; expected both labeled and unlabeled rows")
        pos_label = classes[0]
        classes = np.append(classes, "" if classes.dtype.kind == "U" else classes.dtype.type(0))
    classes = np.sort(classes)
    if pos_label is None:  # scikit-learn's convention, but which class is labeled matters here
        listed = classes.tolist()
        if classes.dtype.kind == "U" and _Values(classes, role).meanings[0] == 1:
            raise InputError(f"y has the values {listed}; name the labeled one in pos_label")
        text = f"of {listed}, {listed[1]!r} is taken to mark the labeled rows; set pos_label"
        warn([notice("pos_label_guessed", text)])
        pos_label = listed[1]
    return Classes(classes, classes.tolist().index(pos_label), is_own_word)


def reading_of(values: ArrayLike, pos_label: object, role: str) -> Classes:
    """Of labels or true classes to judge by, which may be in other words than those of the fit."""
    is_plain = _Values(values, role).are_understood(pos_label)
    return ZERO_AND_ONE if is_plain else classes_of(values, pos_label, role)
