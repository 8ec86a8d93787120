"""varsift: variable selection in regression, along one knob. docs/python.md is the guide."""

from importlib import import_module
from typing import Any

from .data.outcome import FAMILIES
from .data.reading import Reading, Table, read_table
from .errors import Notice, VarsiftError
from .methods import METHODS
from .model import Model, load_model
from .path import Knob, Option, Path
from .problem import Problem
from .samples import SAMPLES, Sample
from .teaching import Simulation
from .validation.comparison import Comparison, compare
from .validation.metrics import Scored
from .validation.selection import select
from .validation.stability import Stability, stability

__all__ = [
    "FAMILIES",
    "METHODS",
    "SAMPLES",
    "Comparison",
    "Knob",
    "Model",
    "Notice",
    "Option",
    "Path",
    "Problem",
    "Reading",
    "Sample",
    "Scored",
    "Selector",
    "Simulation",
    "Stability",
    "Table",
    "VarsiftError",
    "compare",
    "load_model",
    "read_table",
    "select",
    "stability",
]


def __getattr__(name: str) -> Any:
    """What needs scikit-learn or plotly is loaded only when it is used."""
    if name == "Selector":
        return import_module(".estimator", __name__).Selector
    if name in ("charts", "export"):
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
