"""Running methods on other rows than they were fitted to: cross-validation, comparison and stability."""

from .folds import Folds
from .trials import BASELINES, trial

__all__ = ["BASELINES", "Folds", "trial"]
