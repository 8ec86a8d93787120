"""Whether a column holds counts, and which column is their exposure."""

import re

import numpy as np
import pandas as pd

from ..reading.codes import as_numbers
from ..support.arrays import Floats
from .events import non_negative_columns
from .poisson_likelihood import unit_deviances

COUNT_NAME = re.compile(
    r"count(?!r|y)|claims|claim.?n[bor]|cases|deaths|events|visits|accidents|incidents|defects|injuries"
    r"|^(?:n|no|nr|nb|num|number)[\W_]",
    re.IGNORECASE,
)
EXPOSURE_NAME = re.compile(
    r"expos|^expo$|holders|at.?risk|(?:person|patient|policy|p).?(?:years|yrs|time)|^pop(?:ulation)?$",
    re.IGNORECASE,
)
# Counts are skewed, and vary at least about as much as their mean. They reach down to near 0, or are small.
LEAST_SKEWNESS, LEAST_VARIANCE_PER_MEAN, NEAR_ZERO, SMALL_MEDIAN = 0.25, 0.7, 1, 20
TAIL_SHARE = 0.02  # of the rows, at most, have the largest count
# An exposure that is not named so must explain this share of the deviance, with about this elasticity.
CLEAR_SHARE, PROPORTIONAL = 0.5, (0.75, 1.25)
MAX_SEARCHED = 100  # columns


def likely_exposure(frame: pd.DataFrame, target: str) -> str | None:
    """A column that is named like an exposure, or to which the counts are clearly in proportion."""
    names = non_negative_columns(frame, frame.columns.drop(target)[:MAX_SEARCHED].tolist())
    counts = as_numbers(frame[target])
    shares = {name: _share_explained(counts, as_numbers(frame[name])) for name in names}
    clear = [
        name for name in sorted(shares, key=shares.__getitem__, reverse=True) if shares[name] > CLEAR_SHARE
    ]
    return next(iter([*filter(EXPOSURE_NAME.search, names), *clear]), None)


def look_like_counts(values: pd.Series) -> bool:
    if not values.min() >= 0 or (values % 1).any() or values.nunique() <= 2:
        return False
    is_spread = values.var() > LEAST_VARIANCE_PER_MEAN * values.mean() and values.skew() > LEAST_SKEWNESS
    is_small = values.min() <= NEAR_ZERO or values.median() <= SMALL_MEDIAN
    has_tail = (values == values.max()).sum() <= max(TAIL_SHARE * len(values), 2)  # a rating has a top
    return bool(COUNT_NAME.search(str(values.name)) or (is_spread and is_small and has_tail))


def _share_explained(counts: Floats, exposure: Floats) -> float:
    """Of the deviance, by that exposure alone; or 0 if the counts are not in proportion to it."""
    known = (counts >= 0) & (exposure > 0)
    if (counts[exposure == 0] > 0).any() or not counts[known].any():
        return 0.0
    counts, exposure = counts[known], exposure[known]
    expected, logs = exposure * counts.sum() / exposure.sum(), np.log(exposure)
    if not np.ptp(logs) or not np.ptp(counts):
        return 0.0
    logs -= np.average(logs, weights=expected)
    elasticity = 1 + (counts - expected) @ logs / (expected @ logs**2)  # by one Newton step
    if not PROPORTIONAL[0] < elasticity < PROPORTIONAL[1] or np.array_equal(counts, exposure):
        return 0.0
    constant = np.full_like(counts, counts.mean())
    return float(1 - unit_deviances(counts, expected).sum() / unit_deviances(counts, constant).sum())
