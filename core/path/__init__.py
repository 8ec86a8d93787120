"""A Path: every model that a method can give, along one knob. Each method is a subclass."""

from .knob import Knob, Option
from .path import Method, Path, Run, steps_frame
from .subsets import SubsetPath

__all__ = ["Knob", "Method", "Option", "Path", "Run", "SubsetPath", "steps_frame"]
