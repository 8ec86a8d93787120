"""Which columns cannot be predictors by default, and why."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask
from ..errors import VarsiftError, quote
from .labels import is_date

MAX_LEVELS = 200
HUGE = 1e100  # sums of squares must not overflow
HEAD = 32  # most suspicions are cleared by this many rows, which spares a pass over the data
ID_NAME = re.compile(
    r"(?:^|[\W_])(?:[Ii][Dd])$|^(?i:id)[\W_]|[a-z](?:Id|ID)$"
    r"|^(?i:index|key|nr|no\.?|#|obs|serial|unnamed: 0|(?:row|case|record|serial)[ _.]?(?:names?|no|number)|row)$"
)

CONSTANT = "it is constant"
MOSTLY_EMPTY = "over half of it is empty"


def find_gaps(names: Sequence[str], values: Floats) -> tuple[Floats, dict[str, Mask]]:
    """The values with infinities made gaps, and where the gaps are in each column that has any."""
    with np.errstate(all="ignore"):
        squares = (
            np.vecdot(values.T, values.T)
            if values.flags.f_contiguous
            else np.einsum("ij,ij->j", values, values)
        )
    suspects = np.flatnonzero(~(squares < HUGE**2))
    if np.isinf(values[:, suspects]).any():
        values = np.where(np.isinf(values), np.nan, values)
    for j in suspects:
        if (np.abs(values[:, j]) > HUGE).any():
            raise VarsiftError(f"{quote(names[j])} has values beyond {HUGE:g}. Rescale it, or leave it out.")
    return values, {names[j]: gaps for j in suspects if (gaps := np.isnan(values[:, j])).any()}


def screen_numbers(names: Sequence[str], values: Floats, gaps: Mapping[str, Mask]) -> dict[str, str]:
    """Reasons to leave out numeric columns."""
    n, head = len(values), values[:HEAD]
    if not n:
        return {}
    reasons = {name: MOSTLY_EMPTY for name, absent in gaps.items() if absent.mean() > 0.5}
    for j in np.flatnonzero(~((head != np.round(head)) & ~np.isnan(head)).any(0)):
        column = values[:, j]
        counts = column[0] in (0, 1) and n > 2 and (np.diff(head[:, j]) == 1).all()
        if counts and (np.diff(column) == 1).all():
            reasons.setdefault(names[j], "it only counts the rows")
        elif ID_NAME.search(names[j]) and not (column % 1 > 0).any():
            reasons.setdefault(names[j], "it looks like an identifier")
    return constants(names, values) | reasons


def screen_labels(column: pd.Series) -> str | None:
    """The reason to leave out a column that does not hold numbers, if there is one."""
    present, distinct = column.count(), column.nunique()
    if present < len(column) / 2:
        return MOSTLY_EMPTY
    if is_date(column):
        return "it holds dates or times"
    if distinct == 1:
        return CONSTANT
    if distinct == present > 2:
        return "it has a different label in every row, like an identifier"
    if distinct > max(present / 2, 10):
        return f"it looks like names or free text ({distinct:,} different values in {present:,} rows)"
    if distinct > MAX_LEVELS:
        return f"it has {distinct:,} different labels, too many for a category"
    return None


def constants(names: Sequence[str], values: Floats) -> dict[str, str]:
    def flat(block: Floats) -> Mask:
        return ~(np.fmax.reduce(block) > np.fmin.reduce(block))

    return {names[j]: CONSTANT for j in np.flatnonzero(flat(values[:HEAD])) if flat(values[:, j])}


def copies(names: Sequence[str], values: Floats, categories: Collection[int]) -> dict[str, str]:
    """Columns that repeat an earlier one in every row."""
    spread = np.nan_to_num(values[:: max(len(values) // HEAD, 1)][:HEAD])
    # Equal columns have equal weighted sums, so only columns that share a sum need comparing.
    sums = (spread * np.sqrt(np.arange(2, len(spread) + 2))[:, None]).sum(0)
    _, group, sizes = np.unique(sums, return_inverse=True, return_counts=True)
    first: dict[tuple[bool, int], int] = {}
    reasons = {}
    for j in np.flatnonzero(sizes[group] > 1).tolist():
        i = first.setdefault((j in categories, hash((values[:, j] + 0.0).tobytes())), j)
        if i != j and np.array_equal(values[:, i], values[:, j], equal_nan=True):
            reasons[names[j]] = f"it is a copy of {quote(names[i])}"
    return reasons
