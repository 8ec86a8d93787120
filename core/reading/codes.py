"""Cells as numbers or as the levels of a category, the same way in training and in prediction."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..support.arrays import Floats

Level = str | int | float | bool


def is_date(column: pd.Series) -> bool:
    return column.dtype.kind in "mM"


def is_number(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def as_numbers(column: pd.Series) -> Floats:
    """Floats, with NaN for gaps, infinities and text. Dates count days from 1970."""
    if is_date(column):
        origin = pd.Timestamp(0, tz=column.dt.tz) if column.dtype.kind == "M" else pd.Timedelta(0)
        column = (column - origin) / pd.Timedelta(days=1)
    if not is_number(column):
        column = pd.to_numeric(column, errors="coerce")
    values = column.to_numpy(float, na_value=np.nan)
    return np.where(np.isinf(values), np.nan, values) if np.isinf(values).any() else values


def levels_of(column: pd.Series) -> tuple[Level, ...]:
    """The distinct values in sorted order (an ordered category keeps its own), as plain Python values."""
    present = column.dropna().drop_duplicates()
    if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        return tuple(map(_plain, present.sort_values().tolist()))
    return tuple(sorted(map(_plain, present.tolist()), key=_numbers_then_text))


def as_codes(column: pd.Series, levels: Sequence[Level]) -> Floats:
    """Each cell's position among the levels: NaN for a gap and -1 for a value that is not a level."""
    cells, distinct = pd.factorize(column)
    exact = {level: i for i, level in enumerate(levels)}
    alike = {_key(level): i for i, level in enumerate(levels)}
    codes = [exact.get(value, alike.get(_key(value), -1)) for value in map(_plain, distinct.tolist())]
    return np.array([*codes, np.nan])[cells]  # pandas numbers a gap -1, which is the last


def _numbers_then_text(level: Level) -> tuple[int, Level, str]:
    return (1, level.casefold(), level) if isinstance(level, str) else (0, level, "")


def _plain(value: object) -> Level:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, str | int | float) else str(value)


def _key(level: Level) -> Level:
    """What matches across files: another may have `TRUE` for `True`, or 1 for the label `01`."""
    text = str(level).strip().casefold()
    return (text.lstrip("0") or "0") if text.isdigit() else text
