"""Encoded rows, and their moments: all that least squares needs of them."""

from .assignment import FoldAssignment
from .moments import Moments
from .row_sets import ONE_BY_ONE, Correlations, DrawnSets, Outcomes, Pace, RowSets, Stack
from .rows import LoadedRows, Raw, Rows

__all__ = [
    "ONE_BY_ONE",
    "Correlations",
    "DrawnSets",
    "FoldAssignment",
    "LoadedRows",
    "Moments",
    "Outcomes",
    "Pace",
    "Raw",
    "RowSets",
    "Rows",
    "Stack",
]
