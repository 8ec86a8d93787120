"""Every division of the rows. Each kind of splitter has a file."""

from .at_random import AtRandom
from .by_group import ByGroup
from .by_time import ByTime
from .folds import Folds, mean_and_se
from .splitter import FoldSpec, Splitter, seeded
from .within_classes import WithinClasses

__all__ = [
    "AtRandom",
    "ByGroup",
    "ByTime",
    "FoldSpec",
    "Folds",
    "Splitter",
    "WithinClasses",
    "mean_and_se",
    "seeded",
]
