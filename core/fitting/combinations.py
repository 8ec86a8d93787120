"""How a fit's aliased columns are made of its other ones."""

import numpy as np

from ..rows import Rows
from ..support.arrays import Floats, Mask

NO_WEIGHT = 1e-6  # of a unit-length column in a combination: less is rounding


def combinations(rows: Rows, columns: Mask, estimable: Mask) -> Floats:
    """A row for each aliased one of the columns: its weights on the estimable ones, all at unit length."""
    unit, aliased = rows.moments.unit[:-1], columns & ~estimable
    weights = np.zeros((aliased.sum(), len(unit)))
    if unit[aliased].any():
        weights[:, estimable] = np.linalg.lstsq(unit[estimable].T, unit[aliased].T)[0].T
    return weights * (np.abs(weights) > NO_WEIGHT)
