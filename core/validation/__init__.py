"""Running methods on other rows than they were fitted to: cross-validation, comparison and stability."""

from .assessment import BASELINES, assess, repeated_folds
from .comparison import Comparison, compare
from .selection import select
from .stability import RESAMPLINGS, Stability, stability

__all__ = [
    "BASELINES",
    "RESAMPLINGS",
    "Comparison",
    "Stability",
    "assess",
    "compare",
    "repeated_folds",
    "select",
    "stability",
]
