"""varsift: variable selection in regression, along one knob. docs/python.md is the guide."""

from .data.reading import Table, read_table
from .errors import Notice, VarsiftError
from .methods import METHODS
from .model import Model, load_model
from .path import Path
from .problem import Problem
from .samples import SAMPLES
from .validation.comparison import Comparison, compare
from .validation.selection import select
from .validation.stability import Stability, stability
