"""Encoded rows, and their moments: all that least squares needs of them."""

from .assignment import FoldAssignment
from .moments import Moments
from .rows import LoadedRows, Raw, Rows

__all__ = ["FoldAssignment", "LoadedRows", "Moments", "Raw", "Rows"]
