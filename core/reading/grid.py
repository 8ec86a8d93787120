"""A file's cells as text, before anything is known about its layout."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .limits import check_shape

type Cells = pa.ChunkedArray  # one column of strings
Record = tuple[int, Sequence[str]]  # a row's line in the file, and its cells

_BATCH_CELLS = 500_000  # held as Python strings at a time
_FEW_RUNS = 8


@dataclass(frozen=True)
class Grid:
    columns: list[Cells]  # short rows are padded with ""
    lines: np.ndarray  # each row's line in a text file or row in a sheet, from 1
    lengths: np.ndarray  # how many cells each row had before padding

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, index: int, max_cells: int | None = None) -> list[str]:
        length = min(self.lengths[index], max_cells or len(self.columns))
        return [column[int(index)].as_py().strip() for column in self.columns[:length]]

    def blank(self, start: int = 0) -> np.ndarray:
        """Which rows hold nothing from column `start` on."""
        blank = np.ones(len(self), dtype=bool)
        for column in self.columns[start:]:
            blank &= is_blank(column)
            if not blank.any():
                break
        return blank


def is_blank(cells: Cells) -> np.ndarray:
    return pc.equal(pc.utf8_trim_whitespace(cells), "").to_numpy()


def are_consecutive(rows: np.ndarray) -> bool:
    """`rows` must be ascending."""
    return len(rows) > 0 and rows[-1] - rows[0] + 1 == len(rows)


def select(cells: Cells, rows: np.ndarray) -> Cells:
    """The cells at ascending positions, without a copy if there is no hole between them."""
    if are_consecutive(rows):
        return cells.slice(rows[0], len(rows))
    return cells.take(rows)


def from_records(records: Iterable[Record], max_cells: int | None = None) -> Grid:
    grids: list[Grid] = []
    batch: list[Record] = []
    width = 1
    for count, record in enumerate(records, 1):
        batch.append(record)
        _, cells = record
        width = max(width, len(cells))
        check_shape(count, width, max_cells)
        if len(batch) * width > _BATCH_CELLS:
            grids.append(_transpose(batch))
            batch = []
    return _stack([*grids, _transpose(batch)])


def _transpose(records: list[Record]) -> Grid:
    lengths = np.array([len(row) for _, row in records], dtype=np.int32)
    lines = np.array([line for line, _ in records], dtype=np.int32)
    # All the cells end to end, after an empty one at position 0 that pads the short rows.
    flat = pa.array(["", *(cell for _, row in records for cell in row)], pa.string())
    row_starts = np.cumsum(lengths) - lengths + 1
    columns = []
    for j in range(lengths.max(initial=0)):
        positions = np.where(j < lengths, row_starts + j, 0)
        columns.append(pa.chunked_array([flat.take(positions)]))
    return Grid(columns, lines, lengths)


def _stack(grids: list[Grid]) -> Grid:
    width = max(len(grid.columns) for grid in grids)
    column_chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    for grid in grids:
        padding = pa.repeat("", len(grid))
        for j, chunks in enumerate(column_chunks):
            if j < len(grid.columns):
                chunks.extend(grid.columns[j].chunks)
            else:
                chunks.append(padding)
    return Grid(
        [pa.chunked_array(chunks, pa.string()) for chunks in column_chunks],
        np.concatenate([grid.lines for grid in grids]),
        np.concatenate([grid.lengths for grid in grids]),
    )


def interleaved(some: list[Cells], others: list[Cells], is_other: np.ndarray) -> list[Cells]:
    """Two sets of rows as one. A few titles or notes do not cost a copy of the rest."""
    count = len(some[0])
    order = np.where(is_other, count + np.cumsum(is_other), np.cumsum(~is_other)) - 1
    breaks = np.flatnonzero(np.diff(order) != 1) + 1
    columns = []
    for j in range(max(len(some), len(others))):
        parts = (own[j].chunks if j < len(own) else [pa.repeat("", len(own[0]))] for own in (some, others))
        cells = pa.chunked_array(chain.from_iterable(parts), pa.string())
        if len(breaks) > _FEW_RUNS:
            columns.append(cells.take(order))
        else:
            slices = (cells.slice(run[0], len(run)).chunks for run in np.split(order, breaks))
            columns.append(pa.chunked_array(chain.from_iterable(slices), pa.string()))
    return columns


def as_text(value: object) -> str:
    """A typed cell of a sheet or a DataFrame, as the text that reads back to it."""
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    text = str(value)
    if isinstance(value, float | np.floating):
        has_three_decimals = text[-4:-3] == "." and "e" not in text
        if has_three_decimals:
            return text + "0"  # a fourth keeps 1.234 from being taken for thousands
        return text.removesuffix(".0")
    return text
