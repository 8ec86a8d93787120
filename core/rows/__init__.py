"""Encoded rows, and their moments: all that least squares needs of them."""

from .assignment import FoldAssignment
from .moments import Moments
from .row_sets import DrawnSets, Outcomes, RowSets, Stack
from .rows import LoadedRows, Raw, Rows

__all__ = [
    "DrawnSets",
    "FoldAssignment",
    "LoadedRows",
    "Moments",
    "Outcomes",
    "Raw",
    "RowSets",
    "Rows",
    "Stack",
]
