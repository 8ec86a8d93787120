"""The far tail of a term's test, when few rows carry the term and the errors are not normal.

The usual test is then about right at 5%, but its very small p-values come far too often: one large error need
only fall on a rare level. Adjustments for many tests depend on just those. So what the term explains is also
referred to what it would explain if the errors were drawn at random from among the residuals. That
distribution is taken to be a shifted gamma with the right first three cumulants.
"""

import numpy as np

from ..support.arrays import Floats, Mask
from ..support.progress import checkpoint
from .fitter import PERFECT, Fitter, with_intercept
from .newton import inverse_root
from .score_test import carrying_rows
from .standardising import standardised
from .tails import log_p_chi2

NOTICEABLE = 1.05  # a sum of squares must vary so many times as much as with normal errors
FEW_ROWS, FEW_OF_ALL = 20, 6  # a column of normal values rests on a third of the rows


def may_have_heavy_tails(fitter: Fitter) -> bool:
    """And the residuals to tell by. With groups or weights, the jackknife allows for them."""
    return fitter.has_unbounded_errors and fitter.rows.in_memory and fitter.rows.are_exchangeable


def on_few_rows(fitter: Fitter) -> Mask:
    """The terms that have such a column."""
    rows = fitter.rows
    carrying = carrying_rows(standardised(rows, fitter.centre, rows.moments.sd[:-1])[1:])
    return rows.encoding.by_term(carrying < min(FEW_ROWS, rows.n / FEW_OF_ALL))


def far_log_p(fitter: Fitter, kept: Mask, terms: Mask) -> Floats:
    """By term. Minus infinity where the usual test needs no check, or none was asked for."""
    rows, fit, log_p = fitter.rows, fitter.fit(kept), np.full(len(kept), -np.inf)
    if fit.deviance <= PERFECT * fitter.null_deviance:
        return log_p
    used, units = with_intercept(fit.estimable), np.r_[1.0, rows.moments.sd[:-1]]
    Z = standardised(rows, fitter.centre, units[1:])[used].T
    scores = Z @ (fit.coefficients[:, 0] * units)[used]
    # Near its optimum, any fit is a least-squares regression with these weights.
    root_weights, residuals = fitter.working_errors(scores)
    Z *= root_weights[:, None]
    root, fitted = inverse_root(Z.T @ Z), root_weights * (scores - fit.coefficients[0, 0])
    # A column's dual is what the other columns leave of it, so a term's duals span what only it explains.
    term_of = np.r_[-1, fitter.term_of][used]
    checked = np.isin(term_of, np.flatnonzero(terms & ~fitter.separating(kept)))
    duals, term_of = root[checked] @ root.T @ Z.T, term_of[checked]
    for term in np.unique(term_of):
        checkpoint()
        basis = np.linalg.qr(duals[term_of == term].T).Q
        without = residuals + basis @ (fitted @ basis)
        log_p[term] = _log_p(basis, without, rows.n - 1 - fit.rank + basis.shape[1])
    return log_p


def _log_p(basis: Floats, residuals: Floats, residual_df: int) -> float:
    """Of the squared length of the residuals along an orthonormal basis, in units of their variance."""
    df, leverages = basis.shape[1], np.vecdot(basis, basis)
    errors = residuals / np.sqrt(np.mean(residuals**2))
    squares = errors**2
    m3, m4, m6 = np.mean(squares * errors), np.mean(squares**2), np.mean(squares * squares**2)
    k4, k6 = m4 - 3, m6 - 15 * m4 - 10 * m3**2 + 30
    excess = k4 * (leverages @ leverages)
    variance = 2 * df + excess
    if variance < NOTICEABLE * 2 * df:
        return -np.inf
    # The part from skewness is exact for one column, and for a category that is unrelated to the others.
    from_skewness = 10 * m3**2 * np.square(leverages @ basis).sum()
    third = 8 * df + 12 * excess + from_skewness + k6 * np.sum(leverages**3)
    scale = max(third / variance / 4, variance / df / 2)
    statistic = np.square(errors @ basis).sum() * residual_df / len(errors)
    gamma_df = np.array([variance / scale**2 / 2])
    return float(log_p_chi2(gamma_df + (statistic - df) / scale, gamma_df)[0])
