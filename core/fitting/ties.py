"""Which move a search takes when several fit equally well.

That happens when they all separate the outcome completely, and among a total and its parts. Were the columns'
order to decide, it would decide alike in every resample, and the same arbitrary terms would look stable. So
the terms that are strongest by themselves are preferred.
"""

import numpy as np

from ..rows.row_sets import in_batches
from ..support.arrays import Floats, Ints, Mask
from ..support.progress import checkpoint
from .likelihood import Likelihood
from .newton import FAR
from .stacked_newton import CELLS_AT_ONCE

LEAST_EIGENVALUE = 1e-10  # of a term's cross-products, as a share of the largest
DECIMALS = 7


def solo_strengths(likelihood: Likelihood, Z: Floats, widths: Ints) -> Floats:
    """For each term by itself, Pillai's trace per column. The likelihood may be of a stack.

    That is the sum of its squared canonical correlations with the empty model's residuals, which does not
    depend on the baseline of a category or of the classes.
    """
    scores = np.moveaxis(likelihood.null_coefficients(Z).mT @ Z, -2, 0)
    residuals = likelihood.residuals(likelihood.evaluate(scores)[1])
    basis = np.linalg.qr(np.moveaxis(residuals, 0, -1)).Q
    traces, starts = np.zeros((*Z.shape[:-2], len(widths))), 1 + widths.cumsum() - widths
    for width in np.unique(widths):
        at_once = CELLS_AT_ONCE // (width * Z[..., 0, :].size) + 1
        for terms in in_batches(np.flatnonzero(widths == width), at_once):
            checkpoint()
            with_intercept = np.insert(starts[terms, None] + np.arange(width), 0, 0, axis=1)
            traces[..., terms] = _explained(Z[..., with_intercept, :].clip(-FAR, FAR), basis)
    return per_column(traces, widths)


def per_column(explained: Floats, widths: Ints) -> Floats:
    """Strengths, from the share that each term explains. Rounded, so that a copy in other units ties."""
    return (explained / widths).round(DECIMALS)


def _explained(columns: Floats, basis: Floats) -> Floats:
    """By term: the sum of squares of the basis that its columns account for."""
    products = columns @ basis[..., None, :, :]
    slopes = np.linalg.pinv(columns @ columns.mT, hermitian=True, rtol=LEAST_EIGENVALUE) @ products
    return (products * slopes).sum((-2, -1))


def fitting_order(bounds: Floats, may_separate: Mask, leaving: Mask, strengths: Floats) -> Floats:
    """Moves are fitted from the lowest of these up, and the first to separate completely wins.

    Those that may do so come first: the weakest term's deletion, or the strongest's addition.
    """
    preference = np.where(leaving, strengths, -strengths)
    return np.where(may_separate, preference - strengths.max() - 1, bounds)
