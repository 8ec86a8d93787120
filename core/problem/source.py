"""What preparation asks of a table, wherever it is. A table in memory is a single partition."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from ..families import Family
from ..reading import Table
from ..rows import Rows
from ..support.arrays import Mask
from ..support.errors import VarsiftError, quote
from ..terms import Encoding
from .census import MAX_DESIGN_COLUMNS, Census
from .dependence import Dependence

MAX_DESIGN_CELLS = 250_000_000


class Split(NamedTuple):
    training: Source
    used: Mask | None = None  # which rows those are, if they are in memory
    test: pd.DataFrame | None = None
    n_held_out: int = 0  # rows that could have been used, but are in the test set
    test_groups: int = 0  # of those, the rows whose group is among the training rows too
    n_skipped: int = 0  # rows with an outcome that the user has left out
    n_skipped_with_gaps: int = 0


class Source(ABC):
    """The candidate columns and the outcome of a table, or of some of its rows."""

    table: Table  # on Dask it has the columns, and no rows
    dependence: Dependence | None

    @property
    def view(self) -> object:
        """A view of the user's frame, if the rows may share its memory."""
        return None

    @property
    @abstractmethod
    def census(self) -> Census:
        """The sum of the partitions' own."""

    @abstractmethod
    def split(self, names: Sequence[str], complete_in: Sequence[str]) -> Split:
        """The rows to train on: they have an outcome and those columns, and are not test rows.

        Only the named columns are still needed.
        """

    @abstractmethod
    def rows(self, encoding: Encoding, family: Family, fills_gaps: bool) -> Rows:
        """In that encoding, once it has learned from them."""

    @abstractmethod
    def with_found_dependence(
        self, rows: Rows, family: Family, left_out: Mapping[str, str], used: Mask | None
    ) -> Source | None:
        """This source again, if the rows that it gave turn out not to be independent."""

    @abstractmethod
    def outcome_cells(self) -> pd.Series: ...

    @abstractmethod
    def status_cells(self) -> pd.Series: ...


def check_size(encoding: Encoding, rows_held: int) -> None:
    columns = encoding.n_columns
    if columns <= MAX_DESIGN_COLUMNS and rows_held * columns <= MAX_DESIGN_CELLS:
        return
    widest = encoding.terms[encoding.widths.argmax()]
    shape = f"{rows_held:,} rows by {columns:,} columns" if rows_held else f"{columns:,} columns"
    culprit = f" {quote(widest.name)} alone makes {widest.width:,} columns." if widest.width > 1 else ""
    raise VarsiftError(
        f"The design matrix would have {shape}; the limits are {MAX_DESIGN_COLUMNS:,} columns and "
        f"{MAX_DESIGN_CELLS:,} cells.{culprit} Leave out some columns or rows."
    )
