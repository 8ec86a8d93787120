"""Where the table lies in a grid: its header, its data rows and its columns."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from ..support.errors import Notice, VarsiftError, counted, listing, quote
from .columns import ROW_NAME, unique_names
from .footer import drop_footer
from .grid import Cells, Grid, is_blank, select
from .header import Sample
from .numbers import Convention, find_convention

_ROWS, _COLUMNS = 100, 200  # the corner of the grid that decides the layout


@dataclass(frozen=True)
class Layout:
    columns: dict[str, Cells]
    header: int  # its row in the file, or 0
    convention: Convention
    verbatim: dict[str, Cells]  # if asked for: every row below the header, notes and all


def find_table(
    grid: Grid,
    notices: list[Notice],
    *,
    header: int | None,
    decimal: str | None,
    separator: str | None,
    missing: tuple[str, ...],
    verbatim: bool,
) -> Layout:
    rows = np.flatnonzero(~grid.blank())
    if not len(rows):
        raise VarsiftError("There is nothing in the file or sheet but empty cells. Choose another one.")
    if header:
        if header not in grid.lines[rows]:
            raise VarsiftError(
                f"Row {header:,} cannot be the header, because it is empty or past the end. "
                f"Choose a row from {grid.lines[rows[0]]:,} to {grid.lines[rows[-1]]:,} that holds the names."
            )
        rows = rows[grid.lines[rows] >= header]
    corner = (select(column, rows[:_ROWS]).to_pylist() for column in grid.columns[:_COLUMNS])
    sample = Sample(
        [[cell.strip() for cell in row[:length]] for row, length in zip(zip(*corner), grid.lengths[rows])],
        grid.lines[rows[:_ROWS]].tolist(),
        missing,
    )
    start, named = sample.find_header() if header is None else (0, header > 0)
    top = rows[start]
    labels = grid.row(top) if named else []
    if labels[:1] == ["#"] and separator == "whitespace" and len(labels) > grid.lengths[rows[-1]]:
        del labels[0]  # NumPy and gnuplot write the header as a comment
    if header is None:
        _explain_top(sample, start, named, int(grid.lines[top]), notices)
    start += named
    if named and sample.is_units(start):
        cells = listing(filter(None, sample.rows[start]), 3)
        message = f"Row {grid.lines[rows[start]]:,} was left out as a row of units or descriptions: {cells}."
        notices.append(Notice("units_row", message))
        start += 1
    rows = _drop_repeated_headers(grid, rows[start:], labels, notices)
    if not len(rows):
        raise VarsiftError(
            f"The file has no data rows below its header, {listing(label[:40] for label in labels)}. "
            "Check that it was saved completely, and that the header row and separator are right."
        )

    convention = find_convention([select(c, rows) for c in grid.columns], decimal, separator, missing)
    rows = drop_footer(grid, rows, sample, convention, notices, keep_totals=verbatim)
    if named:
        labels = _name_rows(grid, rows, labels, notices)
    else:
        labels = [""] * int(np.bincount(grid.lengths[rows]).argmax())
    _check_lengths(grid, rows, labels, separator, notices)

    kept = [j for j, label in enumerate(labels) if label or not is_blank(select(grid.columns[j], rows)).all()]
    if len(kept) == 1:  # in a single column, an empty line is an observation with a gap
        rows = _with_gaps(grid, rows, rows[0] if not named else top + 1)
    elif separator and not verbatim:
        _report_empty_rows(grid, rows, notices)
    if (
        named
        and len(kept) > 1
        and not labels[kept[0]]
        and _are_row_names(select(grid.columns[kept[0]], rows))
    ):
        labels[kept[0]] = ROW_NAME
    names = unique_names(labels, notices)
    line = int(grid.lines[top]) if named else 0
    if not verbatim:
        return Layout({names[j]: select(grid.columns[j], rows) for j in kept}, line, convention, {})
    # Rows that are not data keep their place, but have no say in the columns' types.
    every = np.union1d(rows, np.flatnonzero(~grid.blank() | (grid.lengths > 1)))
    every = every[every >= top + named]
    given, is_data = {names[j]: select(grid.columns[j], every) for j in kept}, np.isin(every, rows)
    return Layout({name: pc.if_else(is_data, c, "") for name, c in given.items()}, line, convention, given)


def _explain_top(sample: Sample, start: int, named: bool, line: int, notices: list[Notice]) -> None:
    if start:
        titles = listing((" ".join(filter(None, row))[:60] for row in sample.rows[:start]), 2)
        message = f"The table starts on row {line:,}. Left out above it: {titles}."
        notices.append(Notice("title_rows", message))
    if not named:
        message = (
            f"Row {line:,} holds values, not names, so the columns are named by their position. "
            "If it is the header, choose it as the header row."
        )
        notices.append(Notice("no_header", message))
    elif len(sample.values[start]) >= len(sample.words[start]):
        message = (
            f"Row {line:,} was taken as the header, although it holds numbers. "
            "If it is an observation, choose no header row (0)."
        )
        notices.append(Notice("numeric_header", message))


def _drop_repeated_headers(
    grid: Grid, rows: np.ndarray, labels: list[str], notices: list[Notice]
) -> np.ndarray:
    """Files that were joined end to end repeat their header."""
    repeats = rows if sum(map(bool, labels)) > 1 and not all(x.isdigit() for x in labels) else rows[:0]
    for column, label in zip(grid.columns, labels):
        if not len(repeats):
            return rows
        repeats = repeats[pc.equal(pc.utf8_trim_whitespace(select(column, repeats)), label).to_numpy()]
    if not len(repeats):
        return rows
    message = (
        f"The header is repeated in {counted(len(repeats), 'row')}, first in row "
        f"{grid.lines[repeats[0]]:,}. The repeats were left out."
    )
    notices.append(Notice("repeated_header", message))
    return np.setdiff1d(rows, repeats)


def _are_row_names(cells: Cells) -> bool:
    """Distinct labels or whole numbers, not measurements."""
    fractions = pc.any(pc.match_substring_regex(cells, r"^\s*-?\d*[.,]\d+\s*$")).as_py()
    return not fractions and not is_blank(cells).any() and len(cells.unique()) == len(cells)


def _name_rows(grid: Grid, rows: np.ndarray, labels: list[str], notices: list[Notice]) -> list[str]:
    """R's write.table leaves the row names out of the header."""
    width = len(labels)
    if (
        len(rows) > 1
        and (grid.lengths[rows] == width + 1).all()
        and not is_blank(select(grid.columns[width], rows)).all()
        and _are_row_names(select(grid.columns[0], rows))
    ):
        message = "The header is one cell shorter than the rows, so the first column was read as row names."
        notices.append(Notice("row_names", message, (ROW_NAME,)))
        return [ROW_NAME, *labels]
    return labels


def _check_lengths(
    grid: Grid, rows: np.ndarray, labels: list[str], separator: str | None, notices: list[Notice]
) -> None:
    lengths = grid.lengths[rows]
    named = max((j + 1 for j, label in enumerate(labels) if label), default=len(labels))
    if (lengths > len(labels)).any() and len(
        long := rows[(lengths > len(labels)) & ~grid.blank(named)[rows]]
    ):
        last = [cell[:40] for cell in grid.row(long[0]) if cell][-3:]
        raise VarsiftError(
            f"Line {grid.lines[long[0]]:,} has {grid.lengths[long[0]]:,} cells, but the "
            f"{'header has' if any(labels) else 'other rows have'} {len(labels):,}: it ends in "
            f"{listing(last)}. Put quotation marks around any cell "
            "that holds the separator, or check the separator and the header row."
        )
    if len(short := rows[lengths < named]):
        first = quote(" ".join(grid.row(short[0], 10))[:60])
        message = (
            f"Cells are lacking in {counted(len(short), 'row')}, first on line {grid.lines[short[0]]:,}: "
            f"{first}. The last columns were read as missing there. Check that no value has shifted."
        )
        notices.append(Notice("short_rows", message, serious=separator == "whitespace"))


def _with_gaps(grid: Grid, rows: np.ndarray, start: int) -> np.ndarray:
    """The rows with the empty ones among them, and any written as "" at the end."""
    blank = np.flatnonzero(grid.blank())
    written = blank[grid.lengths[blank] == 1] if len(grid.columns) == 1 else blank[:0]
    end = max(rows[-1], written.max(initial=0))
    return np.union1d(rows, blank[(blank >= start) & (blank <= end)])


def _report_empty_rows(grid: Grid, rows: np.ndarray, notices: list[Notice]) -> None:
    """Bare separators among the data may be an observation with nothing recorded."""
    if rows[-1] - rows[0] + 1 == len(rows):
        return
    lines = grid.lines[grid.blank() & (grid.lengths > 1)]
    if len(lines := lines[(lines > grid.lines[rows[0]]) & (lines < grid.lines[rows[-1]])]):
        message = f"Left out {counted(len(lines), 'row')} of empty cells, first on line {lines[0]:,}."
        notices.append(Notice("empty_rows", message))
