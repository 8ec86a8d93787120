"""Rows below the data: totals, notes and the end of a code fence."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..support.errors import Notice, quote
from .columns import read_column
from .grid import Grid, select
from .header import Sample, is_value
from .numbers import GAPS, Convention

_TOTAL = re.compile(
    r"((grand|sub|overall)[ -]?)?(totals?|totale|totaal|sum|summe|suma|somme|gesamt|mean|average|avg|all)\W*",
    re.IGNORECASE,
)
_NOTE = re.compile(r"```|~~~|# |\*+ ?\w|(source|notes?)\b.*:|\(\d+ rows?\b", re.IGNORECASE)
_MOST = 20  # rows of footer


def drop_footer(
    grid: Grid,
    rows: np.ndarray,
    sample: Sample,
    convention: Convention,
    notices: list[Notice],
    keep_totals: bool,
) -> np.ndarray:
    """The data rows that remain."""
    numeric = sorted(sample.numeric)[:20]
    end = len(rows)
    while end > max(1, len(rows) - _MOST):
        row, line = grid.row(rows[end - 1]), grid.lines[rows[end - 1]]
        filled = [j for j, cell in enumerate(row) if cell]
        if not filled:
            break
        label = row[filled[0]]
        misplaced = filled[0] in sample.numeric and label not in {*GAPS, *convention.missing}
        apart = line > grid.lines[rows[end - 2]] + 1 and " " in label
        lone = len(filled) == 1 and sample.width > 1 and not is_value(label)
        if (lone and (misplaced or apart)) or (_NOTE.match(label) and not any(map(is_value, row))):
            message = f"Row {line:,}, {quote(label[:60])}, was left out as a note below the table."
            notices.append(Notice("footer", message))
            end -= 1
            continue
        if keep_totals:
            break
        above = rows[: end - 1]
        named = next((j for j in filled[:3] if _TOTAL.fullmatch(row[j])), None)
        if named is not None and row[named] in select(grid.columns[named], above[-1000:]).to_pylist():
            break  # a label of the data
        agree = _agreement(grid, rows[:end], numeric, convention, named is not None)
        if named is None:  # without a label, it takes two exact sums and no exception
            total = len(above) >= 4 and next(agree, False) and next(agree, False) and all(agree)
        else:
            total = named in sample.numeric or any(agree)
        if not total:
            if named is not None and row[named].lower() != "all":
                message = (
                    f"Row {line:,} is labelled {quote(row[named])} but does not add up the rows above, "
                    "so it was kept. Delete it if it is not an observation."
                )
                notices.append(Notice("totals_row", message, serious=True))
            break
        notices.append(Notice("totals_row", f"Row {line:,} sums up the rows above, so it was left out."))
        end -= 1
    return rows[:end]


def _agreement(
    grid: Grid, rows: np.ndarray, columns: list[int], convention: Convention, labelled: bool
) -> Iterator[bool]:
    """Whether the last row holds the sum (or, under a label, the mean) of each column that it fills."""
    for j in columns:
        values = read_column("", select(grid.columns[j], rows), convention, [], {})
        if values.dtype.kind not in "if" or pd.isna(values[-1]):
            continue
        last, above = float(values[-1]), values[:-1].astype(float)
        with np.errstate(all="ignore"):
            # A sum and a mean may both be there, in either order.
            parts = [part[~np.isnan(part)] for part in ([above, above[:-1]] if labelled else [above])]
            parts = [part for part in parts if np.count_nonzero(part) > 1]
            if not parts:
                continue
            targets = [part.sum() for part in parts] + [part.mean() for part in parts if labelled]
            yield bool(np.isclose(last, targets, rtol=1e-3 if labelled else 1e-9, atol=0).any())
