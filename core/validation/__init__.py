"""Running methods on other rows than they were fitted to: cross-validation, comparison and stability."""

from ..path.resampling import RESAMPLINGS, Resampling
from .assessment import BASELINES, Assessment, assess, repeated_folds
from .comparison import Comparison, compare
from .evidence import Evidence
from .selection import select
from .stability import Stability, stability

__all__ = [
    "BASELINES",
    "RESAMPLINGS",
    "Assessment",
    "Comparison",
    "Evidence",
    "Resampling",
    "Stability",
    "assess",
    "compare",
    "repeated_folds",
    "select",
    "stability",
]
