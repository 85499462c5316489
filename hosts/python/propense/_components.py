"""The kinds of component that a Python class can be.

With features x, hidden class y and observed label s: y(x) = P(y=1 | x), e(x) = P(s=1 | y=1, x).
"""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from . import _abi
from ._context import Context
from ._fit_input import FitInput
from ._library import Floats
from ._review_input import ChooserInput, CorrectorInput, ScoredRows


@dataclass(frozen=True)
class Declared:
    """A parameter. An instance's attribute of the same name holds its value."""

    type: int
    default: Any
    help: str
    bounds: Mapping[str, float] = field(default_factory=dict)
    words: Sequence[str] = ()
    child_kind: str = ""
    child_needs: Sequence[str] = ()

    def __get__(self, instance: object, owner: object = None) -> Any:
        return self if instance is None else self.default


def parameter(
    default: bool | int | float | str | Sequence[str],
    help: str,
    *,
    at_least: float | None = None,
    above: float | None = None,
    at_most: float | None = None,
    below: float | None = None,
    choices: Sequence[str] = (),
) -> Any:
    """Declares a setting, in the body of a component's class. The host enforces its limits.

    It has the type of its default, so write 1.0 for a number that need not be whole. A text is one
    of `choices` if there are any, and a number may be one too. A list is of texts.
    """
    types: dict[Any, int] = {bool: _abi.BOOLEAN, int: _abi.INTEGER, float: _abi.NUMBER}
    types |= {str: _abi.WORD if choices else _abi.TEXT, list | tuple: _abi.TEXT_LIST}
    kind = next((code for cls, code in types.items() if isinstance(default, cls)), None)
    if kind is None or (kind == _abi.WORD and default not in names_in(choices, "choices")):
        raise TypeError(f"expected a bool, a number, texts or one of the choices, not {default!r}")
    if None not in (at_least, above) or None not in (at_most, below):
        raise TypeError("expected at most one lower limit and one upper limit")
    limits = {"at_least": at_least, "above": above, "at_most": at_most, "below": below}
    bounds = {name: limit for name, limit in limits.items() if limit is not None}
    return Declared(kind, default, help, bounds, names_in(choices, "choices"))


def child(kind: Any, default: object, help: str, *, needs: Sequence[str] = ()) -> Any:
    """Declares an inner model of this `kind`, which by the time of `fit` is a `Child`.

    `default` is what a user could give for it, and a list declares a list of children. `needs` are
    the capabilities that the child must have.
    """
    if kind not in (LabelPosterior, PropensityEstimator, Learner):
        raise TypeError(f"expected LabelPosterior, PropensityEstimator or Learner, not {kind!r}")
    shape = _abi.CHILD_LIST if isinstance(default, list | tuple) else _abi.CHILD
    needed = names_in(needs, "needs")
    return Declared(shape, default, help, child_kind=kind._kind, child_needs=needed)


def names_in(names: Sequence[str], what: str) -> tuple[str, ...]:
    if isinstance(names, str):
        raise TypeError(f"{what}: expected a list of names, such as [{names!r}]")
    return tuple(names)


def summary_of(code: object) -> str:
    """The first paragraph of its docstring, on one line."""
    return " ".join(inspect.cleandoc(code.__doc__ or "").partition("\n\n")[0].split())


def parameters_of(component: Component) -> dict[str, Declared]:
    members = {
        name: member for cls in type(component).__mro__[::-1] for name, member in vars(cls).items()
    }
    declared = {name: member for name, member in members.items() if isinstance(member, Declared)}
    return {**declared, **component._more_parameters}


class Component(ABC):
    """What every kind shares. The first paragraph of a class's docstring is its summary.

    Give the class itself wherever a component is named, or an instance with other settings. The
    host works with copies. Raise `InputError` for what the user can mend.
    """

    _kind: ClassVar[str]
    name: str = ""  # by default that of the class, in lower case with underscores
    assumption: str = ""
    citation: str = ""
    capabilities: Sequence[str] = ()
    context: Context
    _more_parameters: Mapping[str, Declared] = {}  # than its class declares

    def __init__(self, **settings: object) -> None:
        known = ["name", *parameters_of(self)]
        for key, value in settings.items():
            if key not in known:
                raise TypeError(f"{type(self).__name__} has no parameter {key!r}; it has {known}")
            setattr(self, key, value)

    def __repr__(self) -> str:
        given = [key for key in ("name", *parameters_of(self)) if key in vars(self)]
        return f"{type(self).__name__}({', '.join(f'{k}={vars(self)[k]!r}' for k in given)})"

    def _prepare(self) -> None:
        """Runs before the host has any instance."""
        return

    def _for_a_file(self) -> object:
        """The state, as a pickle would have it."""
        state = self.__getstate__()
        if isinstance(state, dict):
            return {key: value for key, value in state.items() if key != "context"}
        return state

    def _from_a_file(self, state: Any) -> None:
        getattr(self, "__setstate__", vars(self).update)(state)


class Trainable(Component):
    """A component that is fitted. Its attributes are its state, so they should pickle.

    If they are only numbers, texts, arrays and children, or lists and dicts of those, it also saves
    to a model file.
    """

    @abstractmethod
    def fit(self, data: FitInput) -> object:
        """May be called again, and then starts afresh unless it is asked for a warm start."""

    def out_of_sample(self, data: FitInput) -> ArrayLike:
        """Optional, after ``fit(data)``: scores of its rows that do not echo their own labels."""
        raise NotImplementedError("declares out_of_sample, but does not define it")


class LabelPosterior(Trainable):
    """Learns P(target | x)."""

    _kind = "posterior"

    @abstractmethod
    def predict(self, x: Any) -> ArrayLike:
        """A probability for each row."""


class PropensityEstimator(Trainable):
    """Learns e(x) from s, and y(x) too if it defines `class_posterior`."""

    _kind = "propensity"

    @abstractmethod
    def propensity(self, x: Any) -> ArrayLike:
        """e(x) for each row."""

    def class_posterior(self, x: Any) -> ArrayLike:
        """Optional: y(x) for each row. With it, the estimator is a whole method."""
        raise NotImplementedError("declares class_posterior, but does not define it")


class Learner(Trainable):
    """Learns y(x) from s, and from e if it has the capability ``needs_propensity``."""

    _kind = "learner"

    @abstractmethod
    def predict(self, x: Any) -> ArrayLike:
        """y(x) for each row."""


class LabelGenerator(Component):
    """Hides labels: each positive is labeled with the chance that `propensity` gives it."""

    _kind = "labeler"

    @abstractmethod
    def propensity(self, data: FitInput) -> ArrayLike:
        """The true e of every row. ``data.target`` is the true class."""

    def labels(self, data: FitInput, e: Floats) -> ArrayLike:
        """s for each row."""
        return np.where(self.context.random("labels").random(len(e)) < e, data.target, 0)


class Corrector(Component):
    """Learns p_hidden from a review's answers. Its attributes are its state, so they should pickle.

    The host holds answers out for the count, and sets the level of the scores.
    """

    _kind = "corrector"

    @abstractmethod
    def fit(self, data: CorrectorInput) -> object:
        """May be called again, and then starts afresh."""

    @abstractmethod
    def predict(self, rows: ScoredRows) -> ArrayLike:
        """p_hidden for each row."""


class Chooser(Component):
    """Says which rows are worth a check. The host draws, and leaves every row some chance."""

    _kind = "chooser"

    @abstractmethod
    def choose(self, rows: ChooserInput) -> ArrayLike:
        """For each row, a weight in proportion to which it is drawn, or infinity for certain."""
