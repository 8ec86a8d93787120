"""Rao's score test, referred to the spread of the rows' own parts in it; and the terms that need it."""

import numpy as np

from ..support.arrays import Floats, Ints, Mask
from .bounds import Quadratic
from .newton import inverse_root
from .tails import log_p_chi2

MANY_COLUMNS, FEW_EVENTS = 5, 10
NO_INFORMATION = 1e-6  # on a standardised column, to which a usual row adds a tenth or more
ROUNDING, TINY = 1e-9, 1e-150


def carrying_rows(Z: Floats) -> Floats:
    """For each centred column, a row of `Z`: about how many rows it rests on. For a dummy, its level's."""
    squares = Z**2
    return squares.sum(1) ** 2 / np.vecdot(squares, squares).clip(TINY)


def thin_terms(Z: Floats, term_of: Ints, events_per_row: float) -> Mask:
    """Those with many columns that each rest on rows with few events. `Z` has a row for each column."""
    is_thin = np.bincount(term_of) >= MANY_COLUMNS
    for term in np.flatnonzero(is_thin):
        carrying = carrying_rows(Z[term_of == term])
        is_thin[term] = (
            np.count_nonzero((carrying > 0) & (carrying * events_per_row < FEW_EVENTS)) >= MANY_COLUMNS
        )
    return is_thin


def score_log_p(near: Quadratic, inside: Mask, unspent: float) -> float:
    """Of adding the other coefficients to those `inside`, whose fit `near` is.

    The statistic is the squared length of the sum of the rows' gradients. It is referred to the scaled
    chi-squared distribution (Satterthwaite, 1946) with the mean and variance that it would have if a coin
    chose each gradient's sign. `unspent` is the share of a residual's variance that fitting has left.
    """
    directions = _directions(near.likelihood.expected_information(near.Z, near.fitted), inside)
    size = directions.shape[1]
    total, products, own = np.zeros(size), np.zeros((size, size)), 0.0
    for gradients in near.likelihood.gradients_by_row(near.Z, near.fitted):
        along = gradients @ directions
        total += along.sum(0)
        products += along.T @ along
        own += np.square(np.vecdot(along, along)).sum()
    mean, half_variance = np.trace(products), np.square(products).sum() - own
    if half_variance <= ROUNDING * own:  # no two rows bear on the same direction
        return 0.0
    df = np.array([mean**2 / half_variance])
    return float(log_p_chi2(total @ total * unspent / mean * df, df)[0])


def _directions(H: Floats, inside: Mask) -> Floats:
    """In which the other coefficients add to the fit: orthonormal in H, and orthogonal to the fit's own."""
    root = inverse_root(H[np.ix_(inside, inside)])
    shared = root.T @ H[np.ix_(inside, ~inside)]
    information, vectors = np.linalg.eigh(H[np.ix_(~inside, ~inside)] - shared.T @ shared)
    informed = information > NO_INFORMATION
    directions = np.zeros((len(H), informed.sum()))
    directions[~inside] = vectors[:, informed] / np.sqrt(information[informed])
    directions[inside] = -root @ (shared @ directions[~inside])
    return directions
