"""What leaving out each group of rows does to a fit, by one Newton step from it.

The spread of those shifts is the cluster jackknife's covariance (MacKinnon, Nielsen and Webb, 2023, "Fast and
reliable jackknife and bootstrap methods for cluster-robust inference"). With a group to each row it is HC3.
For least squares the one step is exact.

All is in *whitened* coordinates, in which the Hessian is the identity. If A holds a group's rows there, and s
is its gradient, the shift is (I − AᵀA)⁻¹ s.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..support.arrays import Floats, Ints
from ..support.progress import checkpoint

ALONE = 1 - 1e-6  # a group with this share of the information in some direction is all that determines it


class RowShares(NamedTuple):
    """Each row's part in a fit, in the coordinates of some columns."""

    design: Floats  # by row, equation and column: its cross-products are the row's part in the Hessian
    gradients: Floats  # by row and column


def row_shares(residuals: Floats, curvatures: Floats, columns: Floats) -> RowShares:
    """For a likelihood that is a sum over the rows. `columns` is by row, equation and column."""
    roots = _square_roots(curvatures.transpose(2, 0, 1))
    return RowShares(roots @ columns, np.vecmat(residuals.T, columns))


def shifts(batches: Sequence[Ints], design: Floats, gradients: Floats, slopes: Floats) -> Floats:
    """By group, in the batches' order: how much less the coefficients are without it.

    A batch has a row of positions for each group of one size. `design` is by row, equation and coordinate,
    and `gradients` by row and coordinate.
    """
    result = []
    for batch in batches:
        checkpoint()
        A, s = design[batch].reshape(len(batch), -1, design.shape[-1]), gradients[batch].sum(1)
        may_be_alone = np.einsum("gij,gij->g", A, A) > ALONE  # true of few, as all sum to the coordinates
        moved = np.empty_like(s)
        moved[~may_be_alone] = _by_solving(A[~may_be_alone], s[~may_be_alone])
        for g in np.flatnonzero(may_be_alone):
            moved[g] = _by_direction(A[g], s[g], slopes)
        result.append(moved)
    return np.concatenate(result)


def _square_roots(matrices: Floats) -> Floats:
    """For each, R with RᵀR equal to it."""
    if matrices.shape[-1] == 1:
        return np.sqrt(matrices)
    values, vectors = np.linalg.eigh(matrices)
    return np.sqrt(values.clip(0))[..., None] * vectors.mT


def _by_solving(A: Floats, s: Floats) -> Floats:
    """In the smaller of two forms, by Woodbury's identity."""
    size, coordinates = A.shape[1:]
    if size >= coordinates:
        return np.linalg.solve(np.eye(coordinates) - A.mT @ A, s[..., None])[..., 0]
    return s + (A.mT @ np.linalg.solve(np.eye(size) - A @ A.mT, A @ s[..., None]))[..., 0]


def _by_direction(A: Floats, s: Floats, slopes: Floats) -> Floats:
    """What only this group determines is taken as zero without it, so it can never look significant.

    That follows Hansen (2022), "Jackknife standard errors for clustered regression".
    """
    shares, directions = np.linalg.eigh(A.T @ A)
    alone = shares > ALONE
    return directions @ np.where(alone, slopes @ directions, s @ directions / np.where(alone, 1, 1 - shares))
