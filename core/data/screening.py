"""Which columns cannot be predictors by default, and why."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..errors import VarsiftError, quote
from .moments import ROUNDING

MAX_LEVELS = 200
HUGE = 1e100  # sums of squares must not overflow
HEAD = 32  # most suspicions are cleared by this many rows, which spares a pass over the data
ID_NAME = re.compile(
    r"(?:^|[\W_])(?i:id|nr\.?)$|^(?i:id)[\W_]|[a-z](?:Id|ID)$"
    r"|^(?i:index|key|nr|no\.?|#|obs|row|serial|unnamed: 0)$"
    r"|^(?i:(?:row|case|record|serial)[ _.]?(?:names?|no|number))$"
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
    suspects = np.flatnonzero(~(squares < HUGE**2)).tolist()
    if np.isinf(values[:, suspects]).any():
        values = np.where(np.isinf(values), np.nan, values)
    for j in suspects:
        if (np.abs(values[:, j]) > HUGE).any():
            raise VarsiftError(f"{quote(names[j])} has values beyond {HUGE:g}. Rescale it, or leave it out.")
    return values, {names[j]: gaps for j in suspects if (gaps := np.isnan(values[:, j])).any()}


def screen_numbers(names: Sequence[str], values: Floats, gaps: Mapping[str, Mask]) -> dict[str, str]:
    """Reasons to leave out numeric columns."""
    if not len(values):
        return {}
    reasons = constants(names, values)
    suspects = np.flatnonzero(whole_and_consecutive(values[:HEAD])[0])
    counting = whole_and_consecutive(values[:HEAD, suspects])[1]
    for j in (j for j, counts in zip(suspects.tolist(), counting) if counts or ID_NAME.search(names[j])):
        whole, consecutive = whole_and_consecutive(values[:, [j]])
        if reason := identifier_reason(names[j], len(values), values[0, j], whole[0], consecutive[0]):
            reasons[names[j]] = reason
    return reasons | {name: MOSTLY_EMPTY for name, absent in gaps.items() if absent.mean() > 0.5}


def whole_and_consecutive(values: Floats) -> tuple[Mask, Mask]:
    """Which columns hold only whole numbers, and which rise by one from each row to the next."""
    whole = np.asarray(~(values[:HEAD] > np.floor(values[:HEAD])).any(0))
    whole[whole] = ~(values[:, whole] > np.floor(values[:, whole])).any(0)
    consecutive = whole.copy()
    consecutive[whole] = (np.diff(values[:, whole], axis=0) == 1).all(0)
    return whole, consecutive


def identifier_reason(name: str, n: int, first: float, whole: bool, consecutive: bool) -> str | None:
    if consecutive and first in (0, 1) and n > 2:
        return "it only counts the rows"
    return "it looks like an identifier" if whole and ID_NAME.search(name) else None


def label_reason(n: int, present: int, distinct: int, dates: bool) -> str | None:
    """The reason to leave out a column that does not hold numbers, if there is one."""
    if present < n / 2:
        return MOSTLY_EMPTY
    if dates:
        return "it holds dates or times"
    if distinct == 1:
        return CONSTANT
    if distinct == present > 2:
        return "it has a different label in every row, like an identifier"
    if distinct > max(present / 2, 10):
        return f"it looks like names or free text ({distinct:,} different values in {present:,} rows)"
    return (
        f"it has over {MAX_LEVELS} different labels, too many for a category"
        if distinct > MAX_LEVELS
        else None
    )


def is_constant(low: Floats, high: Floats) -> Mask:
    """From a column's least and greatest value. A computed constant, such as 0.1 + 0.2 beside 0.3, is one."""
    return ~(high - low > ROUNDING * np.abs(high))


def constants(names: Sequence[str], values: Floats) -> dict[str, str]:
    def flat(block: Floats) -> Mask:
        return is_constant(np.fmin.reduce(block), np.fmax.reduce(block))

    return {names[j]: CONSTANT for j in np.flatnonzero(flat(values[:HEAD])).tolist() if flat(values[:, j])}


def twins(values: Floats, categories: Collection[int]) -> Ints:
    """For each column, the first that equals it in every row: usually itself."""
    spread = np.nan_to_num(values[:: max(len(values) // HEAD, 1)][:HEAD])
    # Equal columns have equal weighted sums, so only columns that share a sum need comparing.
    sums = (spread * np.sqrt(np.arange(2, len(spread) + 2))[:, None]).sum(0)
    _, group, sizes = np.unique(sums, return_inverse=True, return_counts=True)
    first: dict[tuple[bool, int], int] = {}
    result = np.arange(values.shape[1])
    for j in np.flatnonzero(sizes[group] > 1).tolist():
        i = first.setdefault((j in categories, hash((values[:, j] + 0.0).tobytes())), j)
        if i != j and np.array_equal(values[:, i], values[:, j], equal_nan=True):
            result[j] = i
    return result


def copies(names: Sequence[str], twins: Ints) -> dict[str, str]:
    later = np.flatnonzero(twins != np.arange(len(names))).tolist()
    return {names[j]: f"it is a copy of {quote(names[twins[j]])}" for j in later}
