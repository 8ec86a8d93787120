"""Newton's step for a penalised quadratic, on the groups that are not zero.

Away from zero the penalty is smooth, so one linear system crosses a narrow valley that coordinate descent
would crawl along (as in Osborne, Presnell and Turlach, 2000).
"""

import numpy as np
from scipy.linalg import blas

from ...fitting.newton import inverse_root
from ...penalties import Penalty
from ...support.arrays import Floats, Ints
from ...support.progress import checkpoint

RIDGE = 1e-11  # of the largest curvature: more columns may be in play than the rows can tell apart


def newton_leap(
    H: Floats, gradient: Floats, beta: Floats, penalty: Penalty, bounds: Ints, weights: Floats
) -> Floats:
    """For one set's flattened coefficients. A group that it would carry through zero stops there."""
    lengths = np.sqrt(np.add.reduceat(beta**2, bounds[:-1]))
    group_of = np.arange(len(lengths)).repeat(np.diff(bounds))
    own = np.flatnonzero(lengths[group_of])
    groups = group_of[own]
    length, weight = lengths[groups], weights[groups]
    outward, hold = beta[own] / length, weight * penalty.slope(length)
    # The penalty bends across a group's direction as a cone does, and along it only as its slope changes.
    across = hold / length
    along = ((weight * penalty.slope(2 * length) - hold) / length).clip(0)
    radial = np.outer(outward, outward) * (groups[:, None] == groups)
    curvature = H[np.ix_(own, own)] + across[:, None] * (np.eye(len(own)) - radial) + along[:, None] * radial
    root = inverse_root(curvature + RIDGE * H.diagonal().max() * np.eye(len(own)))
    has_corner = weights * penalty.slope(0.0) > 0
    leap = np.zeros(len(beta))
    pull = -(gradient[own] + hold * outward)
    leap[own] = _up_to_corners(
        root @ root.T, pull, outward, groups, np.where(has_corner & (lengths > 0), lengths, np.inf)
    )
    return leap


def _up_to_corners(inverse: Floats, pull: Floats, outward: Floats, groups: Ints, room: Floats) -> Floats:
    """Each group that has used its `room` is held, and the others go on to their own minimum."""
    leap, step = np.zeros(len(pull)), inverse @ pull
    while True:
        checkpoint()
        inward = -np.bincount(groups, step * outward, len(room))
        shares = np.divide(room, inward, out=np.full(len(room), np.inf), where=inward > room)
        first = shares.argmin()
        if shares[first] == np.inf:
            return leap + step
        leap += shares[first] * step
        room = (room - shares[first] * inward).clip(0)
        room[first] = np.inf
        step *= 1 - shares[first]
        for j in np.flatnonzero(groups == first):
            column = inverse[j].copy()
            if column[j] <= 0:  # rounding has taken over
                return leap
            step -= column * (step[j] / column[j])
            blas.dger(-1 / column[j], column, column, a=inverse.T, overwrite_a=True)
