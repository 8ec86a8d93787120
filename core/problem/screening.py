"""Which columns cannot be predictors by default, and why."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ..reading.codes import is_date
from ..support.arrays import Ints
from ..support.errors import quote
from ..terms import Encoding, Merged
from .census import CONSTANT, MAX_DISTINCT, Census

MAX_LEVELS = 200
FEW_LEVELS = 10  # are a category, however few the rows
MOSTLY_EMPTY = "over half of it is empty"  # which marking its gaps would mend
ROW_NUMBER = "it only counts the rows"
IDENTIFIER = "it looks like an identifier"
COPY = "it is a copy of"
FREE_TEXT = "it looks like names or free text"
TOO_MANY = f"it has over {MAX_LEVELS} different labels, too many for a category"
LEAST_VALUES = 5  # in such a column
TIME_NAME = re.compile(
    r"(?i)(?<![a-z])(t|time|year|yr|quarter|month|week|day|date|hour|period|age)s?(?![a-z])"
)
FIRST_YEAR, LAST_YEAR = 1600, 2200


def unsuitable(census: Census, marks_gaps: bool = False) -> dict[str, str]:
    """By column, the reason. A later rule overrides an earlier one."""
    numbers, n = census.numbers, census.n
    reasons = census.constants(marks_gaps)
    reasons |= dict.fromkeys(numbers.named(numbers.like_identifier), IDENTIFIER)
    if n > 2:
        reasons |= dict(_counters(census))
    for name, labels in census.labels.items():
        if reason := _label_reason(labels, n - census.gaps.get(name, 0)):
            reasons[name] = reason
    for name, gaps in census.gaps.items():
        if gaps > n / 2 and n - gaps < LEAST_VALUES:
            reasons[name] = "nearly all of it is empty"
        elif gaps > n / 2 and not marks_gaps and reasons.get(name, CONSTANT) == CONSTANT:
            reasons[name] = MOSTLY_EMPTY
    return reasons


def _counters(census: Census) -> Iterator[tuple[str, str]]:
    """Columns that rise by one. Unless from 0 or 1, one may be a time, or the only predictor's design."""
    numbers = census.numbers
    counts = np.isfinite(numbers.counts_from)
    for name, first in zip(numbers.named(counts), numbers.counts_from[counts]):
        is_time = TIME_NAME.search(name) or (first >= FIRST_YEAR and first + census.n <= LAST_YEAR)
        if first in (0, 1):
            yield name, ROW_NUMBER
        elif not is_time and len(census.names) > 1:
            yield name, IDENTIFIER


def names_units(reason: str) -> bool:
    """Whether a column that was left out for this reason may tell whose each row is."""
    return reason.startswith((IDENTIFIER, FREE_TEXT, TOO_MANY))


def copies(names: Sequence[str], first_equal: Ints) -> dict[str, str]:
    later = np.flatnonzero(first_equal != np.arange(len(names))).tolist()
    return {names[j]: f"{COPY} {quote(names[first_equal[j]])}" for j in later}


def merged_away(encoding: Encoding) -> dict[str, str]:
    merged = (variable for variable in encoding.variables if isinstance(variable, Merged))
    return {v.name: "it has one level, once the rare ones are merged" for v in merged if len(v.labels) == 1}


def _label_reason(labels: pd.Series, present: int) -> str | None:
    distinct = len(labels)
    if is_date(labels):
        return "it holds dates or times"
    if distinct == present and present > 2:
        return "it has a different label in every row, like an identifier"
    all_counted = distinct != MAX_DISTINCT
    if all_counted and distinct > max(present / 2, FEW_LEVELS):
        return f"{FREE_TEXT} ({distinct:,} different values in {present:,} rows)"
    if distinct > MAX_LEVELS:
        return TOO_MANY
    return None
