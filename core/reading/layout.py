"""Where the table lies in a grid: its header, its data rows and its columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ..support.errors import Notice, VarsiftError, counted, listing, quote
from . import surveys
from .columns import ROW_NAME, trim, unique_names
from .footer import drop_footer
from .grid import Cells, Grid, are_consecutive, is_blank, select
from .header import TopRows, count_filled
from .notices import QUOTED_CELL_LENGTH, QUOTED_ROW_LENGTH
from .numbers import Convention, find_convention

# The top left corner of the grid decides the layout, so that a large file costs no more than a small one.
_CORNER_ROWS = 100
_CORNER_COLUMNS = 200

_QUOTED_CELLS = 10  # of a row, in a message


@dataclass(frozen=True)
class Layout:
    columns: dict[str, Cells]
    header: int  # its first line in the file, or 0
    first_line: int  # of the data
    convention: Convention
    descriptions: dict[str, str]
    verbatim: dict[str, Cells]  # if asked for: every row below the header, notes and all


class _Header(NamedTuple):
    start: int  # its first row, among the filled ones
    height: int
    headings: list[str]
    descriptions: Sequence[str] = ()
    options: Sequence[str] = ()  # the lower of two rows, which may name tick boxes


def find_table(
    grid: Grid,
    notices: list[Notice],
    *,
    header: int | None,
    asked: Convention,
    separator: str | None,
    verbatim: bool,
) -> Layout:
    rows = _filled_rows(grid, header)
    top = _top_rows(grid, rows, asked.missing)
    head = _find_header(grid, rows, top, header, separator, notices)
    headings, has_header, start = head.headings, head.height > 0, head.start + head.height
    header_line = int(grid.lines[rows[head.start]]) if has_header else 0
    body_start = rows[start - 1] + 1 if has_header else rows[start]  # in the grid
    if head.height == 1 and top.is_units(start):
        notices.append(_units_notice(top.rows[start], grid.lines[rows[start]]))
        start += 1
    rows = _drop_repeated_headers(grid, rows[start:], headings, notices)
    _refuse_if_no_data(rows, headings)

    convention = find_convention([select(cells, rows) for cells in grid.columns], asked, separator)
    rows = drop_footer(grid, rows, top, convention, notices, keep_totals=verbatim)
    if has_header:
        headings = _with_row_name_heading(grid, rows, headings, notices)
    else:
        usual_length = int(np.bincount(grid.lengths[rows]).argmax())
        headings = [""] * usual_length
    _refuse_long_rows(grid, rows, headings)
    _report_short_rows(grid, rows, headings, separator, notices)

    used = _columns_in_use(grid, rows, headings)
    if len(used) == 1:  # in a single column, an empty line is an observation with a missing value
        rows = _with_empty_rows(grid, rows, body_start)
    elif separator and not verbatim:
        _report_empty_rows(grid, rows, notices)
    first_has_no_heading = has_header and len(used) > 1 and not headings[used[0]]
    if first_has_no_heading and _are_row_names(select(grid.columns[used[0]], rows)):
        headings[used[0]] = ROW_NAME

    names = unique_names(headings, notices)
    whole_columns = {names[j]: grid.columns[j] for j in used}
    if verbatim:
        columns, as_given = _every_row(grid, whole_columns, rows, body_start)
    else:
        columns, as_given = {name: select(cells, rows) for name, cells in whole_columns.items()}, {}
    for name, option in zip(names, head.options):
        if name in columns:
            columns[name] = surveys.with_unticked(columns[name], option)
    descriptions = {
        name: trim(text) for name, text in zip(names, head.descriptions) if text not in ("", name)
    }
    return Layout(columns, header_line, int(grid.lines[rows[0]]), convention, descriptions, as_given)


def _find_header(
    grid: Grid,
    rows: np.ndarray,
    top: TopRows,
    chosen: int | None,
    separator: str | None,
    notices: list[Notice],
) -> _Header:
    if chosen == 0:
        return _Header(0, 0, [])
    if last := surveys.import_row(top):
        notices.append(_rows_notice(top.lines[0], top.lines[last], "The first names the columns."))
        return _Header(0, last + 1, grid.row(rows[0]), grid.row(rows[1]) if last > 1 else ())
    start, has_header = (0, True) if chosen else top.find_header()
    upper = next((i for i in (start - 1, start) if has_header and surveys.heads_two_rows(top, i)), None)
    if not chosen:
        start = start if upper is None else upper
        _explain_start(top, start, has_header, top.lines[start], notices)
    if upper is None:
        return _Header(start, has_header, _read_headings(grid, rows[start:], separator) if has_header else [])
    notices.append(_rows_notice(top.lines[upper], top.lines[upper + 1], "The names are made of both."))
    lower = grid.row(rows[upper + 1])
    return _Header(upper, 2, surveys.joined(grid.row(rows[upper]), lower), options=lower)


def _rows_notice(first: int, last: int, naming: str) -> Notice:
    return Notice("header_rows", f"Rows {first:,} to {last:,} are the header. {naming}")


def _filled_rows(grid: Grid, header: int | None) -> np.ndarray:
    """The rows that hold anything, from the header on if the user chose one."""
    rows = np.flatnonzero(~grid.blank())
    if not len(rows):
        raise VarsiftError("There is nothing in the file or sheet but empty cells. Choose another one.")
    if not header:
        return rows
    lines = grid.lines[rows]
    if header not in lines:
        raise VarsiftError(
            f"Row {header:,} cannot be the header, because it is empty or past the end. "
            f"Choose a row from {lines[0]:,} to {lines[-1]:,} that holds the names."
        )
    return rows[lines >= header]


def _top_rows(grid: Grid, rows: np.ndarray, missing: tuple[str, ...]) -> TopRows:
    rows = rows[:_CORNER_ROWS]
    columns = [select(cells, rows).to_pylist() for cells in grid.columns[:_CORNER_COLUMNS]]
    unpadded = []
    for padded, length in zip(zip(*columns), grid.lengths[rows]):
        unpadded.append([cell.strip() for cell in padded[:length]])
    return TopRows(unpadded, grid.lines[rows].tolist(), missing)


def _explain_start(top: TopRows, start: int, has_header: bool, line: int, notices: list[Notice]) -> None:
    if start:
        titles = (" ".join(filter(None, row))[:QUOTED_ROW_LENGTH] for row in top.rows[:start])
        message = f"The table starts on row {line:,}. Left out above it: {listing(titles, 2)}."
        notices.append(Notice("title_rows", message))
    if not has_header:
        message = (
            f"Row {line:,} holds values, not names, so the columns are named by their position. "
            "If it is the header, choose it as the header row."
        )
        notices.append(Notice("no_header", message))
    elif len(top.value_columns[start]) >= len(top.word_columns[start]):
        message = (
            f"Row {line:,} was taken as the header, although it holds numbers. "
            "If it is an observation, choose no header row (0)."
        )
        notices.append(Notice("numeric_header", message))


def _read_headings(grid: Grid, rows: np.ndarray, separator: str | None) -> list[str]:
    """The cells of the first of `rows`, without the # that NumPy and gnuplot put before a header."""
    headings = grid.row(rows[0])
    is_comment = separator == "whitespace" and headings[:1] == ["#"]
    if is_comment and len(headings) > grid.lengths[rows[-1]]:
        return headings[1:]
    return headings


def _units_notice(cells: list[str], line: int) -> Notice:
    units = listing(filter(None, cells), 3)
    return Notice("units_row", f"Row {line:,} was left out as a row of units or descriptions: {units}.")


def _drop_repeated_headers(
    grid: Grid, rows: np.ndarray, headings: list[str], notices: list[Notice]
) -> np.ndarray:
    """Files that were joined end to end repeat their header."""
    could_be_data = count_filled(headings) <= 1 or all(heading.isdigit() for heading in headings)
    if could_be_data or not len(rows):
        return rows
    repeats = rows
    for column, heading in zip(grid.columns, headings):
        cells = pc.utf8_trim_whitespace(select(column, repeats))
        repeats = repeats[pc.equal(cells, heading).to_numpy()]
        if not len(repeats):
            return rows
    message = (
        f"The header is repeated in {counted(len(repeats), 'row')}, first in row "
        f"{grid.lines[repeats[0]]:,}. The repeats were left out."
    )
    notices.append(Notice("repeated_header", message))
    return np.setdiff1d(rows, repeats)


def _refuse_if_no_data(rows: np.ndarray, headings: list[str]) -> None:
    if not len(rows):
        header = listing(heading[:QUOTED_CELL_LENGTH] for heading in headings)
        raise VarsiftError(
            f"The file has no data rows below its header, {header}. "
            "Check that it was saved completely, and that the header row and separator are right."
        )


def _are_row_names(cells: Cells) -> bool:
    """Distinct labels or whole numbers, not measurements."""
    has_decimals = pc.any(pc.match_substring_regex(cells, r"^\s*-?\d*[.,]\d+\s*$")).as_py()
    return not has_decimals and not is_blank(cells).any() and len(cells.unique()) == len(cells)


def _with_row_name_heading(
    grid: Grid, rows: np.ndarray, headings: list[str], notices: list[Notice]
) -> list[str]:
    """R's write.table leaves the row names out of the header."""
    width = len(headings)
    one_cell_longer = len(rows) > 1 and (grid.lengths[rows] == width + 1).all()
    if not one_cell_longer:
        return headings
    only_trailing_separator = is_blank(select(grid.columns[width], rows)).all()
    if only_trailing_separator or not _are_row_names(select(grid.columns[0], rows)):
        return headings
    message = "The header is one cell shorter than the rows, so the first column was read as row names."
    notices.append(Notice("row_names", message, (ROW_NAME,)))
    return [ROW_NAME, *headings]


def _headed_width(headings: list[str]) -> int:
    """The columns up to the last one with a heading, or all of them if none has one."""
    return max((j + 1 for j, heading in enumerate(headings) if heading), default=len(headings))


def _refuse_long_rows(grid: Grid, rows: np.ndarray, headings: list[str]) -> None:
    """Cells beyond the header are harmless only if they are empty."""
    is_long = grid.lengths[rows] > len(headings)
    if not is_long.any():
        return
    overflows = ~grid.blank(_headed_width(headings))[rows]
    long_rows = rows[is_long & overflows]
    if not len(long_rows):
        return
    row = long_rows[0]
    filled = [cell[:QUOTED_CELL_LENGTH] for cell in grid.row(row) if cell]
    others_have = "header has" if any(headings) else "other rows have"
    raise VarsiftError(
        f"Line {grid.lines[row]:,} has {grid.lengths[row]:,} cells, but the {others_have} {len(headings):,}: "
        f"it ends in {listing(filled[-3:])}. Put quotation marks around any cell "
        "that holds the separator, or check the separator and the header row."
    )


def _report_short_rows(
    grid: Grid, rows: np.ndarray, headings: list[str], separator: str | None, notices: list[Notice]
) -> None:
    short_rows = rows[grid.lengths[rows] < _headed_width(headings)]
    if not len(short_rows):
        return
    row = short_rows[0]
    example = " ".join(grid.row(row, _QUOTED_CELLS))[:QUOTED_ROW_LENGTH]
    message = (
        f"Cells are lacking in {counted(len(short_rows), 'row')}, first on line {grid.lines[row]:,}: "
        f"{quote(example)}. The last columns were read as missing there. Check that no value has shifted."
    )
    # Between spaces an empty cell leaves no trace, so the values after it do shift.
    notices.append(Notice("short_rows", message, serious=separator == "whitespace"))


def _columns_in_use(grid: Grid, rows: np.ndarray, headings: list[str]) -> list[int]:
    """Those with a heading or any data."""
    return [
        j
        for j, heading in enumerate(headings)
        if heading or not is_blank(select(grid.columns[j], rows)).all()
    ]


def _with_empty_rows(grid: Grid, rows: np.ndarray, body_start: int) -> np.ndarray:
    """The rows with the empty ones among them, and any written as "" at the end."""
    empty = np.flatnonzero(grid.blank())
    last = rows[-1]
    if len(grid.columns) == 1:
        with_empty_cell = empty[grid.lengths[empty] == 1]  # an empty line has no cell at all
        last = max(last, with_empty_cell.max(initial=0))
    return np.union1d(rows, empty[(empty >= body_start) & (empty <= last)])


def _report_empty_rows(grid: Grid, rows: np.ndarray, notices: list[Notice]) -> None:
    """Bare separators among the data may be an observation with nothing recorded."""
    if are_consecutive(rows):
        return
    lines = grid.lines[grid.blank() & (grid.lengths > 1)]
    among_data = (lines > grid.lines[rows[0]]) & (lines < grid.lines[rows[-1]])
    lines = lines[among_data]
    if len(lines):
        message = f"Left out {counted(len(lines), 'row')} of empty cells, first on line {lines[0]:,}."
        notices.append(Notice("empty_rows", message))


def _every_row(
    grid: Grid, whole_columns: dict[str, Cells], data_rows: np.ndarray, body_start: int
) -> tuple[dict[str, Cells], dict[str, Cells]]:
    """The columns from `body_start` on: first with only the data left in, then as they came.

    Rows that are not data keep their place, but have no say in the columns' types.
    """
    has_text_or_separator = ~grid.blank() | (grid.lengths > 1)
    rows = np.union1d(data_rows, np.flatnonzero(has_text_or_separator))
    rows = rows[rows >= body_start]
    is_data = np.isin(rows, data_rows)
    as_given = {name: select(cells, rows) for name, cells in whole_columns.items()}
    only_data = {name: pc.if_else(is_data, cells, "") for name, cells in as_given.items()}
    return only_data, as_given
