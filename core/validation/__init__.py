"""Running methods on other rows than they were fitted to: cross-validation, comparison and stability."""

from .stability import RESAMPLINGS
from .trials import BASELINES, repeated_folds, trial

__all__ = ["BASELINES", "RESAMPLINGS", "repeated_folds", "trial"]
