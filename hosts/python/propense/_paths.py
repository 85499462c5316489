"""Relative paths among an estimator's parameters, which must outlast a change of folder."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ._session import FilePath


@dataclass(frozen=True)
class RelativePaths:
    """Where each was found. scikit-learn wants the parameters left as they were given.

    Pickles name this class.
    """

    places: Mapping[str, str] = field(default_factory=dict)
    is_pinned: bool = False  # whether a new fit, too, looks there first

    def find(self, path: FilePath) -> FilePath:
        """Where it was, unless that is gone, as it is after the whole project has moved."""
        place = self.places.get(os.fspath(path))
        return place if place is not None and os.path.exists(place) else path

    def completed(self, paths: Iterable[FilePath]) -> RelativePaths:
        return RelativePaths({**_found_here(paths), **self.places}, self.is_pinned)

    def renewed(self, paths: Iterable[FilePath]) -> RelativePaths:
        """For a new fit, which looks in the working directory first."""
        if self.is_pinned:
            return self.completed(paths)
        return RelativePaths({**self.places, **_found_here(paths)})

    def pinned(self) -> RelativePaths:
        return RelativePaths(self.places, is_pinned=True)


def _found_here(paths: Iterable[FilePath]) -> dict[str, str]:
    relative = [os.fspath(path) for path in paths if not os.path.isabs(path)]
    return {path: os.path.abspath(path) for path in relative if os.path.exists(path)}
