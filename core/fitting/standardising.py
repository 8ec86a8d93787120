"""Design columns on one scale, for the iterative fits."""

import numpy as np

from ..rows import Rows
from ..support.arrays import Floats

BULK_ROWS = 64  # enough to see where most of a column lies
CROWDED = 0.01  # most values lie within this share of a standard deviation only if a few lie far off
VERY_CROWDED = 0.001  # what such a column has left to gain may then be below Newton's tolerance


def standardised(rows: Rows, centre: Floats, scale: Floats) -> Floats:
    """A row of ones, then a row for each design column, centred and scaled."""
    Z = np.ones((rows.X.shape[1] + 1, rows.n))
    np.subtract(rows.X.T, centre[:, None], out=Z[1:])
    Z[1:] /= scale[:, None]
    return Z


def centre_and_scale(rows: Rows) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation or, if a far value rules those, its median and deviation.

    A far row is soon predicted with certainty, and then has no weight. The fit rests on the other rows,
    whose differences must not be lost in the scaling.
    """
    mean, sd = rows.moments.mean[:-1], rows.moments.sd[:-1]
    some = np.sort(rows.X[:: rows.n // BULK_ROWS + 1], axis=0)
    median = some[len(some) // 2]
    distances = np.sort(np.abs(some - median), axis=0)
    middle = (len(some) - 1 + (distances == 0).sum(0)) // 2  # among the values that are not the median
    deviation = distances[middle, np.arange(len(mean))]
    crowded = (deviation > 0) & (deviation < CROWDED * sd) & (rows.moments.lengths[:-1] > 0)
    return np.where(crowded, median, mean), np.where(crowded, deviation, sd)


def has_far_values(rows: Rows) -> bool:
    """So far that a fit which seems to have settled may only be held back by their rows."""
    return bool((centre_and_scale(rows)[1] < VERY_CROWDED * rows.moments.sd[:-1]).any())
