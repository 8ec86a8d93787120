"""Rows below the data: totals, notes and the end of a code fence."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..support.errors import Notice, quote
from .columns import read_column
from .grid import Grid, select
from .header import TopRows, is_value
from .notices import QUOTED_ROW_LENGTH
from .numbers import GAPS, Convention

_TOTAL = re.compile(
    r"((grand|sub|overall)[ -]?)?(totals?|totale|totaal|sum|summe|suma|somme|gesamt|mean|average|avg|all)\W*",
    re.IGNORECASE,
)
_NOTE = re.compile(
    r"```|~~~|# "
    r"|\*+ ?\w"  # a footnote
    r"|(source|notes?)\b.*:"
    r"|\(\d+ rows?\b",  # the count that ends a database's output
    re.IGNORECASE,
)

# How far the search goes, so that a large table costs little more than a small one.
_MAX_FOOTER_ROWS = 20
_MAX_SUMMED_COLUMNS = 20
_LABEL_SEARCH_ROWS = 1000

_CAPTION_WITHIN_CELLS = 3  # a word such as Total stands near the start of its row
_CAPTIONED_TOLERANCE = 1e-3  # relative; a printed total or mean is rounded

# Without a caption only the arithmetic shows a total, and that must not happen by chance.
_UNCAPTIONED_TOLERANCE = 1e-9
_UNCAPTIONED_MIN_ROWS = 4
_UNCAPTIONED_MIN_COLUMNS = 2


def drop_footer(
    grid: Grid,
    rows: np.ndarray,
    top: TopRows,
    convention: Convention,
    notices: list[Notice],
    keep_totals: bool,
) -> np.ndarray:
    """The data rows that remain."""
    for _ in range(_MAX_FOOTER_ROWS):
        if len(rows) <= 1:
            break
        note = _note_in_last_row(grid, rows, top, convention)
        if note is not None:
            line = grid.lines[rows[-1]]
            message = (
                f"Row {line:,}, {quote(note[:QUOTED_ROW_LENGTH])}, was left out as a note below the table."
            )
            notices.append(Notice("footer", message))
        elif keep_totals or not _ends_in_total(grid, rows, top, convention, notices):
            break
        rows = rows[:-1]
    return rows


def _note_in_last_row(grid: Grid, rows: np.ndarray, top: TopRows, convention: Convention) -> str | None:
    cells = grid.row(rows[-1])
    filled = [j for j, cell in enumerate(cells) if cell]
    if not filled:
        return None
    text = cells[filled[0]]
    if _NOTE.match(text) and not any(map(is_value, cells)):
        return text

    stands_alone = len(filled) == 1 and top.width > 1 and not is_value(text)
    is_missing = text in GAPS or text in convention.missing
    in_numeric_column = filled[0] in top.numeric_columns and not is_missing
    below_blank_line = grid.lines[rows[-1]] > grid.lines[rows[-2]] + 1
    is_phrase = " " in text
    if stands_alone and (in_numeric_column or (below_blank_line and is_phrase)):
        return text
    return None


def _ends_in_total(
    grid: Grid, rows: np.ndarray, top: TopRows, convention: Convention, notices: list[Notice]
) -> bool:
    """Whether the last row sums up the others. A notice tells if it does, or if it only says so."""
    cells = grid.row(rows[-1])
    line = grid.lines[rows[-1]]
    above = rows[:-1]
    filled = [j for j, cell in enumerate(cells) if cell]
    if not filled:
        return False

    caption_column = next((j for j in filled[:_CAPTION_WITHIN_CELLS] if _TOTAL.fullmatch(cells[j])), None)
    summed = sorted(top.numeric_columns)[:_MAX_SUMMED_COLUMNS]
    if caption_column is None:
        is_total = _is_uncaptioned_total(grid, rows, summed, convention)
    else:
        caption = cells[caption_column]
        if caption in select(grid.columns[caption_column], above[-_LABEL_SEARCH_ROWS:]).to_pylist():
            return False  # a label of the data
        adds_up = _adds_up(grid, rows, summed, convention, captioned=True)
        is_total = caption_column in top.numeric_columns or any(adds_up)
        if not is_total and caption.lower() != "all":  # All is often an ordinary label
            message = (
                f"Row {line:,} is labelled {quote(caption)} but does not add up the rows above, "
                "so it was kept. Delete it if it is not an observation."
            )
            notices.append(Notice("totals_row", message, serious=True))
    if is_total:
        notices.append(Notice("totals_row", f"Row {line:,} sums up the rows above, so it was left out."))
    return is_total


def _is_uncaptioned_total(grid: Grid, rows: np.ndarray, columns: list[int], convention: Convention) -> bool:
    """Whether enough columns end in their exact sum, and none in anything else."""
    if len(rows) - 1 < _UNCAPTIONED_MIN_ROWS:
        return False
    exact_sums = 0
    for adds_up in _adds_up(grid, rows, columns, convention, captioned=False):
        if not adds_up:
            return False
        exact_sums += 1
    return exact_sums >= _UNCAPTIONED_MIN_COLUMNS


def _adds_up(
    grid: Grid, rows: np.ndarray, columns: list[int], convention: Convention, captioned: bool
) -> Iterator[bool]:
    """For each column that can tell, whether the last row holds its sum or, with a caption, its mean.

    The answers come one at a time, because each takes reading a whole column.
    """
    tolerance = _CAPTIONED_TOLERANCE if captioned else _UNCAPTIONED_TOLERANCE
    for j in columns:
        values = read_column("", select(grid.columns[j], rows), convention, notices=[], written={})
        if values.dtype.kind not in "if" or pd.isna(values[-1]):
            continue
        with np.errstate(all="ignore"):
            totals = _possible_totals(values[:-1].astype(float), captioned)
            if totals:
                yield bool(np.isclose(float(values[-1]), totals, rtol=tolerance, atol=0).any())


def _possible_totals(above: np.ndarray, captioned: bool) -> list[float]:
    # A sum and a mean may both be there, in either order, so the row just above may not be data.
    candidates = [above, above[:-1]] if captioned else [above]
    totals = []
    for values in candidates:
        observed = values[~np.isnan(values)]
        if np.count_nonzero(observed) > 1:  # the sum of one number is only a repeat of it
            totals.append(observed.sum())
            if captioned:
                totals.append(observed.mean())
    return totals
