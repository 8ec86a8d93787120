"""varsift: variable selection in regression, along one knob. docs/python.md is the guide.

The data flows through five folders:

    reading → problem → methods → models → validation
    a Table   a Problem  a Path   a Model  Comparison, Stability

A problem is made of `families`, `terms`, `rows` and `splitting`. Every method is a subclass of `path.Path`,
and finds its coefficients by `fitting`, some with `penalties`. `inspection`, `charts` and `export` show
the results.
"""

from importlib import import_module
from typing import Any

from . import export, inspection, teaching, validation
from .analysis import QUESTIONS, SEARCHES, Analysis, Recipe, Results, Snapshot, answer, describe_change
from .families import FAMILIES, Family, Scored
from .families.outcome import MAX_CLASSES
from .methods import METHODS
from .models import Model, load_model
from .path import Knob, Option, Path
from .problem import PARTNER_ROLES, ROLES, ROW_ROLES, SAMPLES, Problem, Sample
from .problem.spec import MIN_ROWS
from .reading import CODE_PAGES, Reading, Table, read_table
from .support import formatting, progress
from .support.errors import Notice, Remedy, VarsiftError
from .teaching import Simulation
from .terms import TERMS
from .terms.product import MAX_DEGREE
from .validation import Comparison, Stability, compare, select, stability
from .warming import warm_up

__all__ = [
    "CODE_PAGES",
    "FAMILIES",
    "MAX_CLASSES",
    "MAX_DEGREE",
    "METHODS",
    "MIN_ROWS",
    "PARTNER_ROLES",
    "QUESTIONS",
    "ROLES",
    "ROW_ROLES",
    "SAMPLES",
    "SEARCHES",
    "TERMS",
    "Analysis",
    "Comparison",
    "Family",
    "Knob",
    "Model",
    "Notice",
    "Option",
    "Path",
    "Problem",
    "Reading",
    "Recipe",
    "Remedy",
    "Results",
    "Sample",
    "Scored",
    "Selector",
    "Simulation",
    "Snapshot",
    "Stability",
    "Table",
    "VarsiftError",
    "answer",
    "charts",
    "compare",
    "describe_change",
    "export",
    "formatting",
    "inspection",
    "load_model",
    "progress",
    "read_table",
    "select",
    "stability",
    "teaching",
    "validation",
    "warm_up",
]


def __getattr__(name: str) -> Any:
    """What needs scikit-learn or plotly is loaded only when it is used."""
    if name == "Selector":
        return import_module(".estimator", __name__).Selector
    if name == "charts":
        return import_module(".charts", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
