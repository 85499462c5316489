"""Biased positive-unlabeled learning, with the library and the plugins of the command line."""

from ._bridge import InputError, PropenseWarning, install_prefix
from ._bridge import version as _version
from ._estimator import PUClassifier
from ._review import Review
from ._scorer import PropensityWeightedScorer
from ._session import catalogue

__version__ = _version()
__all__ = [
    "InputError",
    "PUClassifier",
    "PropenseWarning",
    "PropensityWeightedScorer",
    "Review",
    "catalogue",
    "install_prefix",
]
