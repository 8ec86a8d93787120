"""What leaving out each group of rows does to a fit, by one Newton step from it.

The spread of those shifts is the cluster jackknife's covariance (MacKinnon, Nielsen and Webb, 2023, "Fast and
reliable jackknife and bootstrap methods for cluster-robust inference"). With a group to each row it is HC3.
For least squares the one step is exact.

All is in *whitened* coordinates, in which the Hessian is the identity. If A holds a group's rows there, and s
is its gradient, the shift is (I − AᵀA)⁻¹ s.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..support.arrays import Floats, Ints
from ..support.progress import checkpoint

ALONE = 1 - 1e-6  # a group with this share of the information in some direction is all that determines it
CLEAR = 1 - 1e-3  # shares up to this, one of what another leaves, cannot come to that
ROUNDING = 1e-12  # of a share
RIDGE = 1e-10


class RowShares(NamedTuple):
    """Each row's part in a fit, in the coordinates of some columns. A stack of fits has its axis first."""

    design: Floats  # by row, equation and column: its cross-products are the row's part in the Hessian
    gradients: Floats  # by row and column


def row_shares(residuals: Floats, curvatures: Floats, columns: Floats) -> RowShares:
    """For a likelihood that is a sum over the rows. `columns` is by row, equation and column."""
    roots = _square_roots(np.moveaxis(curvatures, (0, 1), (-2, -1)))
    gradients = np.einsum("i...,...ij->...j", residuals, columns)
    return RowShares(roots * columns if len(residuals) == 1 else roots @ columns, gradients)


class LeftOut(NamedTuple):
    shifts: Floats  # by group, in the batches' order: how much less the coefficients are without it
    alone: Floats  # a row for each direction that one group determines


def left_out(batches: Sequence[Ints], shares: RowShares, slopes: Floats) -> LeftOut:
    """A batch has a row of positions for each group of one size."""
    shifts: list[Floats] = []
    alone: list[Floats] = [np.zeros((0, len(slopes)))]
    for A, s in _by_group(batches, shares):
        shifts.append(_by_solving(A, s, ALONE))
        for g in np.flatnonzero(np.isnan(shifts[-1][:, 0])):
            shifts[-1][g], directions = _by_direction(A[g], s[g], slopes)
            alone.append(directions)
    return LeftOut(np.concatenate(shifts), np.concatenate(alone))


def clear_shifts(batches: Sequence[Ints], shares: RowShares) -> Floats:
    """For a stack of fits. NaN for a group that comes near to being alone."""
    return np.concatenate([_by_solving(A, s, CLEAR) for A, s in _by_group(batches, shares)], axis=1)


def deviations(shifts: Floats, are_of_groups: bool) -> Floats:
    """Their cross-products are the covariance."""
    if not are_of_groups:
        return shifts
    return (shifts - shifts.mean(-2, keepdims=True)) * np.sqrt(1 - 1 / shifts.shape[-2])


def squared_shares(batches: Sequence[Ints], design: Floats) -> Floats:
    """For a stack of designs, the sum over the groups of (AᵀA)². With G equal groups it is I / G."""
    count, size = len(design), design.shape[-1]
    total = np.zeros((count, size, size))
    for batch in batches:
        A = _of_groups(design, batch)
        shares = _smaller_products(A)
        if shares.shape[-1] == size:
            total += shares.reshape(count, -1, size).mT @ shares.reshape(count, -1, size)
        else:
            total += A.reshape(count, -1, size).mT @ (shares @ A).reshape(count, -1, size)
    # Cox's shares do not quite add up to the whole.
    return total / (np.einsum("tijk,tijk->t", design, design)[:, None, None] / size).clip(ROUNDING) ** 2


def solved(shares: Floats, s: Floats, most: float) -> Floats:
    """(I − shares)⁻¹ s, for a stack. NaN where the share in some direction is over `most`."""
    if shares.shape[-1] == 1:
        return s / np.where(shares[..., 0] <= most, 1 - shares[..., 0], np.nan)
    is_over = ~(_bound_on_eigenvalues(shares) <= most)
    is_over[is_over] = np.linalg.eigvalsh(np.nan_to_num(shares[is_over], nan=1))[:, -1] > most
    left = np.eye(shares.shape[-1]) - np.where(is_over[..., None, None], 0, shares)
    return np.where(is_over[..., None], np.nan, np.linalg.solve(left, s[..., None])[..., 0])


def inflated(A: Floats, B: Floats) -> Floats:
    """(I − AᵀA)⁻¹ B by group, if `is_clear` and B has no part in any direction that is one group's alone."""
    shares = _smaller_products(A)
    inverse = np.linalg.inv((1 + RIDGE) * np.eye(shares.shape[-1]) - shares)
    return inverse @ B if shares.shape[-1] == A.shape[-1] else B + A.mT @ (inverse @ (A @ B))


def is_clear(A: Floats) -> bool:
    """Whether in every direction each group is far from being alone, or else exactly alone."""
    shares = _smaller_products(A)
    largest = np.linalg.eigvalsh(shares[_bound_on_eigenvalues(shares) > CLEAR])
    return bool(((largest < CLEAR) | (np.abs(1 - largest) < ROUNDING)).all())


def _by_group(batches: Sequence[Ints], shares: RowShares) -> Iterator[tuple[Floats, Floats]]:
    """Each batch's A and s."""
    for batch in batches:
        checkpoint()
        yield _of_groups(shares.design, batch), shares.gradients.take(batch, axis=-2).sum(-2)


def _of_groups(design: Floats, batch: Ints) -> Floats:
    return design.take(batch, axis=-3).reshape(*design.shape[:-3], len(batch), -1, design.shape[-1])


def _square_roots(curvatures: Floats) -> Floats:
    """For each, R with RᵀR equal to it. Among classes the diagonal dominates, but for rounding."""
    if curvatures.shape[-1] == 1:
        return np.sqrt(curvatures)
    diagonal = np.eye(curvatures.shape[-1], dtype=bool)
    others = np.abs(curvatures).sum(-1, keepdims=True, where=~diagonal)
    dominant = np.maximum(curvatures, others) * (1 + ROUNDING) + np.finfo(float).tiny
    return np.linalg.cholesky(np.where(diagonal, dominant, curvatures), upper=True)


def _smaller_products(A: Floats) -> Floats:
    """AᵀA or AAᵀ. They have the same eigenvalues but for zeros, and Woodbury's identity lets either serve."""
    if 1 in A.shape[-2:]:  # a stack of tiny products is slow
        return np.einsum("...ij,...ij->...", A, A)[..., None, None]
    return A.mT @ A if A.shape[-2] >= A.shape[-1] else A @ A.mT


def _bound_on_eigenvalues(matrices: Floats) -> Floats:
    return np.sqrt(np.einsum("...ij,...ij->...", matrices, matrices))


def _by_solving(A: Floats, s: Floats, most: float) -> Floats:
    shares = _smaller_products(A)
    if shares.shape[-1] == A.shape[-1]:
        return solved(shares, s, most)
    return s + np.vecmat(solved(shares, np.matvec(A, s), most), A)


def _by_direction(A: Floats, s: Floats, slopes: Floats) -> tuple[Floats, Floats]:
    """What only this group determines is taken as zero without it, so it can never look significant.

    That follows Hansen (2022), "Jackknife standard errors for clustered regression". Returns the shift,
    and those directions.
    """
    _, lengths, directions = np.linalg.svd(A, full_matrices=False)
    alone, along = lengths**2 > ALONE, directions @ s
    moves = np.where(alone, directions @ slopes, along / np.where(alone, 1, 1 - lengths**2))
    return s + (moves - along) @ directions, directions[alone]
