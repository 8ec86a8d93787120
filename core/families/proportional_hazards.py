"""The test that each term's hazard ratio is the same at all times (Grambsch and Therneau, 1994).

It is the score test for adding the term times a function of time, as in R's cox.zph. That function is the
Kaplan-Meier share of rows that have had their event.
"""

import numpy as np
import pandas as pd

from ..fitting import Fitter
from ..fitting.robust import too_many_df
from ..fitting.tails import log_p_chi2, p_value
from ..rows import Rows
from ..support.arrays import Floats, Mask
from .partial_likelihood import risk_sets_of, score_residuals
from .survival import kaplan_meier

NO_INFORMATION = 1e-9  # for each event, on standardised columns


def proportional_hazards(fitter: Fitter, kept: Mask) -> pd.DataFrame:
    """By term: the chi-squared statistic, its degrees of freedom and p. NaN where there can be no test."""
    rows, fit = fitter.rows, fitter.fit(kept)
    sets, term_of = risk_sets_of(rows), fitter.term_of[fit.estimable]
    centred = (rows.X - fitter.centre)[:, fit.estimable]
    scores, Z = centred @ fit.coefficients[1:, 0][fit.estimable], centred / centred.std(0)
    time, risks = _elapsed(rows)[sets.events], sets.risks(scores)
    plain, mixed, timed = (sets.information(risks, Z, sets.blocks.counts * time**power) for power in range(3))
    # What the ordinary coefficients could take up is no evidence of a change.
    taken_up = np.linalg.pinv(plain, hermitian=True) @ mixed
    by_row = score_residuals(sets, scores, Z, time)[0]
    by_row -= score_residuals(sets, scores, Z, np.ones(len(time)))[0] @ taken_up
    covariance = timed - mixed @ taken_up
    if not rows.are_exchangeable:
        by_group = pd.DataFrame(by_row).groupby(rows.groups).sum().to_numpy()
        covariance = by_group.T @ by_group

    terms, df = np.unique(term_of, return_counts=True)
    statistics = np.full(len(terms), np.nan)
    for i in np.flatnonzero(~fitter.separating(kept)[terms] & ~too_many_df(rows, df)):
        own = term_of == terms[i]
        block, gradient = covariance[np.ix_(own, own)], by_row[:, own].sum(0)
        if np.linalg.eigvalsh(block)[0] > NO_INFORMATION * len(time):
            statistics[i] = gradient @ np.linalg.solve(block, gradient)
    p = np.where(np.isnan(statistics), np.nan, p_value(log_p_chi2(np.nan_to_num(statistics), df)))
    names = pd.Index([rows.encoding.names[term] for term in terms], name="term")
    return pd.DataFrame({"statistic": statistics, "df": df, "p": p}, names)


def _elapsed(rows: Rows) -> Floats:
    """For each row, the share that had had their event before its time."""
    assert rows.exposure is not None
    curve = kaplan_meier(rows.exposure, rows.y)
    return 1 - np.r_[1.0, curve][curve.index.searchsorted(rows.exposure)]
