"""A root of some columns' cross-products: by Cholesky where that keeps enough digits, and by QR elsewhere."""

import numpy as np
from scipy.linalg import lapack

from ..support.arrays import Floats, Ints

# Cross-products lose digits as the square of the condition number. Columns that take it above this are
# factored from the rows instead.
WELL_CONDITIONED = 2e3
MOSTLY = 0.75  # if a smaller share of the columns is well conditioned, QR of them all is quicker
QR_BLOCK = 16  # columns that LAPACK takes at a time


def square_root(block: Floats) -> Floats:
    """Of the block's cross-products. Its first column is zero below the first row.

    The block may be overwritten.
    """
    p, gram = block.shape[1], block.T @ block
    lengths = np.sqrt(gram.diagonal())
    scale = np.where(lengths > 0, lengths, 1.0)
    gram /= scale * scale[:, None]
    gram.flat[:: p + 1] = 1.0
    factor, failed = lapack.dpotrf(gram)
    if not failed and np.linalg.norm(lapack.dtrtri(factor)[0]) < WELL_CONDITIONED:
        return factor * lengths
    sound, factor, inverse = _well_conditioned_part(gram)
    if len(sound) < MOSTLY * p:
        return _by_qr(block)
    to_basis, root = np.zeros((p, len(sound))), np.zeros((p, p))
    to_basis[sound] = inverse / scale[sound, None]
    root[: len(sound), sound] = factor * lengths[sound]
    others = np.setdiff1d(np.arange(p), sound)
    root[:, others] = _coordinates(block, to_basis, block[:, others])
    return root


def _well_conditioned_part(gram: Floats) -> tuple[Ints, Floats, Floats]:
    """As many columns as pivoting finds, their Cholesky factor, and its inverse."""
    factor, pivots, rank, _ = lapack.dpstrf(gram)
    factor = np.triu(factor[:rank, :rank])
    inverse = lapack.dtrtri(factor)[0]
    count = np.cumsum(np.square(inverse).sum(0)).searchsorted(WELL_CONDITIONED**2)
    return pivots[:count] - 1, factor[:count, :count], inverse[:count, :count]


def _coordinates(block: Floats, to_basis: Floats, columns: Floats) -> Floats:
    """Of some columns: along the orthonormal `block @ to_basis`, and then in what that leaves of them.

    They come from the rows themselves, by Gram-Schmidt. Its second pass restores the digits that the first
    loses.
    """
    along = np.zeros((to_basis.shape[1], columns.shape[1]))
    for _ in range(2):
        overlap = to_basis.T @ (block.T @ columns)
        columns = columns - block @ (to_basis @ overlap)
        along += overlap
    return np.vstack([along, _by_qr(columns)])


def _by_qr(block: Floats) -> Floats:
    p = block.shape[1]
    return lapack.dtpqrt(0, min(p, QR_BLOCK), np.zeros((p, p), order="F"), block, overwrite_b=True)[0]
