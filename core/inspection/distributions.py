"""Each column's values in a few bars, so that skew, codes and rare levels are seen at a glance."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..reading.codes import as_numbers, is_date, is_number
from ..support.errors import counted
from ..support.formatting import number, significant_digits

BARS = 20
LEAST_HEIGHT = 0.08  # of a bar that has any rows, so that a single far value shows


class Distribution(NamedTuple):
    heights: list[float]  # from 0 to 1
    summary: str


def distribution(column: pd.Series, as_labels: bool = False) -> Distribution:
    """A histogram; or each level's count, the commonest first."""
    if as_labels or not (is_number(column) or is_date(column)):
        return _of_labels(column.value_counts().to_numpy())
    values = as_numbers(column)
    values = values[~np.isnan(values)]
    if not len(values):
        return Distribution([], "empty")
    low, high = float(values.min()), float(values.max())
    span = high / 2 - low / 2  # halved, so that it cannot overflow
    is_few = span < BARS / 2 and not (values % 1).any()
    bars = int(2 * span) + 1 if is_few or not span else BARS
    places = ((values / 2 - low / 2) / (span or 1) * bars).astype(int).clip(max=bars - 1)
    if is_date(column):
        ends = [str(end).removesuffix(" 00:00:00") for end in (column.min(), column.max())]
    else:
        ends = [number(end, significant_digits(end, high - low, 3)) for end in (low, high)]
    return Distribution(_heights(np.bincount(places, minlength=bars)), " to ".join(dict.fromkeys(ends)))


def _of_labels(counts: np.ndarray) -> Distribution:
    counts = counts[counts > 0]
    if not len(counts):
        return Distribution([], "empty")
    shown = counts[np.linspace(0, len(counts) - 1, min(len(counts), BARS)).round().astype(int)]
    return Distribution(_heights(shown), f"{counted(len(counts), 'level')}; the rarest has {counts[-1]:,}")


def _heights(counts: np.ndarray) -> list[float]:
    return np.where(counts > 0, np.maximum(counts / counts.max(), LEAST_HEIGHT), 0).round(2).tolist()
