"""Which additions are too weak to be worth a fit and a jackknife each.

One pass gives every candidate's score test, with its variance from the groups. For a weak effect to which
many groups contribute, that is close to the jackknife's test. So even with a wide margin it rules out most.
The margin is from simulation: it is no bound.
"""

import numpy as np
from scipy import special

from ..support.arrays import Floats, Ints, Mask
from ..support.progress import checkpoint
from .fitter import Fitter
from .robust import Jackknifed
from .score_test import carrying_rows
from .tails import log_p_chi2

MARGIN = 3.0  # on a statistic
GROUPS_PER_COEFFICIENT, LEAST_CARRYING_GROUPS = 2, 4
# The score test understates a larger effect: by its share of the groups or of the deviance, or by its p.
WEAK, WEAK_P = 0.1, 0.01
LEAST_LEFT = 1e-6  # of a column's information, by the fit's own columns
CELLS_AT_ONCE = 2_000_000


def hopeful_log_p(fitter: Fitter, kept: Mask, terms: Ints) -> Floats:
    """For adding each term, the least log p to hope for from the jackknife, or minus infinity."""
    rows, fit, log_p = fitter.rows, fitter.fit(kept), np.full(len(terms), -np.inf)
    encoding, room = rows.encoding, rows.n_groups / GROUPS_PER_COEFFICIENT - fit.rank
    if fit.separation or fitter.has_far_values:
        return log_p
    widths, model = encoding.widths[terms], Jackknifed(fitter, kept)
    for width in np.unique(widths[widths * fitter.equations <= room]):
        alike, df = np.flatnonzero(widths == width), width * fitter.equations
        at_once = max(CELLS_AT_ONCE // (rows.n * df * fitter.equations), fit.rank // df + 1)
        for some in np.split(alike, range(at_once, len(alike), at_once)):
            checkpoint()
            columns = encoding.starts[terms[some], None] + np.arange(width)
            statistics = _score_statistics(fitter, model, columns, fit.deviance)
            is_weak = statistics < min(WEAK * rows.n_groups, special.chdtri(df, WEAK_P))
            log_p[some[is_weak]] = log_p_chi2(MARGIN * statistics[is_weak], df)
    return log_p


def _score_statistics(fitter: Fitter, model: Jackknifed, columns: Ints, deviance: float) -> Floats:
    """Given a row of design columns for each term. Infinite for one whose score test says little."""
    gradients, information = _beyond_the_model(fitter, model, columns.ravel())
    by_group = np.concatenate([gradients[batch].sum(1) for batch in fitter.rows.group_batches])
    by_term = by_group.reshape(len(by_group), len(columns), -1).swapaxes(0, 1)
    totals, spread = by_term.sum(1), by_term.mT @ by_term
    statistics = np.vecdot(totals, np.matvec(np.linalg.pinv(spread, hermitian=True), totals))
    is_carried = carrying_rows(by_group.T) >= LEAST_CARRYING_GROUPS
    gains_little = totals.ravel() ** 2 < WEAK * deviance * information
    return np.where((is_carried & gains_little).reshape(totals.shape).all(1), statistics, np.inf)


def _beyond_the_model(fitter: Fitter, model: Jackknifed, columns: Ints) -> tuple[Floats, Floats]:
    """Of what the model's own columns leave of those: each row's gradients, and the information.

    Both run over the columns' coefficients. A column that is nearly aliased has no information.
    """
    rows, own = fitter.rows, model.whitened.shape[-1]
    added = (rows.X[:, columns] - fitter.centre[columns]) / rows.moments.sd[columns]
    by_equation = np.kron(added[:, None], np.eye(fitter.equations))
    design, gradients = fitter.shares(np.dstack([model.whitened, by_equation]), model.scores)
    design = design.reshape(-1, design.shape[-1])
    overlaps = design[:, :own].T @ design[:, own:]
    alone = np.square(design[:, own:]).sum(0)
    left = alone - np.square(overlaps).sum(0)
    return gradients[:, own:] - gradients[:, :own] @ overlaps, left * (left > LEAST_LEFT * alone)
