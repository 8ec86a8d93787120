"""Logarithms of p-values, which go on ranking terms after the p-values have underflowed."""

from typing import Any

import numpy as np
from scipy import special

from ..support.arrays import Floats, Ints
from ..support.formatting import SMALLEST_P

UPPER_TAIL = 0.975  # of a 95% interval
LEAST_DF, LEAST_DF_FOR_INTERVAL = 1e-9, 0.5
FAR_LOG_P = -600  # beyond this, continued fractions take over (Abramowitz and Stegun, 6.5.31 and 26.5.8)


def log_p_chi2(statistic: Floats, df: Ints | Floats) -> Floats:
    """With no degrees of freedom there is no evidence: p is 1."""
    a, x = np.broadcast_arrays(np.where(df > 0, df, 1) / 2, np.where(df > 0, np.maximum(statistic, 0), 0) / 2)
    log_p = np.log(np.maximum(special.gammaincc(a, x), SMALLEST_P))
    far = log_p < FAR_LOG_P
    if far.any():
        a, x = a[far], x[far]
        log_p[far] = a * np.log(x) - x - special.gammaln(a) - np.log(x + 1 - a + (a - 1) / (x + 3 - a))
    return log_p


def log_p_f(statistic: Floats, df: Ints | Floats, residual_df: Ints | Floats) -> Floats:
    statistic = np.where((df > 0) & (residual_df > 0), np.maximum(statistic, 0), 0)
    statistic, a, b = np.broadcast_arrays(
        statistic, np.maximum(residual_df, LEAST_DF) / 2, np.maximum(df, 1) / 2
    )
    x = a / (a + b * statistic)
    log_p = np.log(np.maximum(special.betainc(a, b, x), SMALLEST_P))
    far = log_p < FAR_LOG_P
    if far.any():
        a, b, x = a[far], b[far], x[far]
        # The first terms of the incomplete beta function's continued fraction: ample this far out.
        d1, d2 = -(a + b) * x / (a + 1), (b - 1) * x / ((a + 1) * (a + 2))
        d3 = -(a + 1) * (a + b + 1) * x / ((a + 2) * (a + 3))
        front = a * np.log(x) + b * np.log1p(-x) - np.log(a) - special.betaln(a, b)
        log_p[far] = front - np.log(1 + d1 / (1 + d2 / (1 + d3)))
    return log_p


def log_p_t(statistic: Floats, df: int | Floats) -> Floats:
    """Two-sided."""
    return log_p_f(statistic**2, np.array([1]), np.atleast_1d(df))


def critical_t(df: int | Floats) -> Any:
    """NaN with next to no degrees of freedom, where an interval would have no ends."""
    return special.stdtrit(np.where(df >= LEAST_DF_FOR_INTERVAL, df, np.nan), UPPER_TAIL)


def p_value(log_p: Floats) -> Floats:
    """Never 0: the least p-value stands for all below it."""
    return np.maximum(np.exp(log_p), SMALLEST_P)
