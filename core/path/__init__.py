"""A Path: every model that a method can give, along one knob. Each method is a subclass."""

from .knob import Knob, Option
from .path import Method, Path, Run, steps_frame
from .promise import Promise
from .resampling import Resampling
from .selections import Selections
from .stacking import StackingPath
from .subsets import SubsetPath

__all__ = [
    "Knob",
    "Method",
    "Option",
    "Path",
    "Promise",
    "Resampling",
    "Run",
    "Selections",
    "StackingPath",
    "SubsetPath",
    "steps_frame",
]
