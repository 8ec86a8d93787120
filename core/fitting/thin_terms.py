"""Tests of a *thin* term: one with many levels that each expect only a few events.

The likelihood ratio of such a term is larger than its chi-squared reference says, because every level fits
its own few rows. So it is checked against Rao's score test, which is made in the model without the term and
is referred to the spread of its own rows' parts. The term gets the larger p-value of the two.

One extreme level can swamp that spread and hide a plain effect. So the check discounts the likelihood ratio
by no more than a fixed factor.
"""

import numpy as np

from ..support.arrays import Floats, Ints, Mask
from .fitter import Fitter, toggled
from .inference import Tests, nested

MOST_DISCOUNT = 2.0  # levels of one row each raise a logistic likelihood ratio by 2 log 2, or 1.39


def checked_tests(fitter: Fitter, kept: Mask, terms: Ints, best_only: bool) -> Tests:
    """Each term's, in or out. With `best_only`, only the weakest in and the strongest out need be exact."""
    deviances, ranks = fitter.trials(kept, terms, best_only)
    is_kept, is_thin = kept[terms], fitter.thin[terms]
    statistic, df, log_p, discounted = _ratio_tests(fitter, kept, terms, deviances, ranks)
    log_p = np.where(is_kept & is_thin, discounted, log_p)  # as extreme as each can turn out
    waiting = (df > 0) & (is_thin | best_only)
    for rivals, sign in ((is_kept, -1), (~is_kept, 1)):
        while (rivals & waiting).any():
            i = np.where(rivals & waiting, sign * log_p, np.inf).argmin()
            if best_only and (sign * log_p[rivals & ~waiting] < sign * log_p[i]).any():
                break
            statistic[i], log_p[i] = _checked_test(fitter, kept, terms[i])
            waiting[i] = False
    return Tests(statistic, df, log_p)


def _checked_test(fitter: Fitter, kept: Mask, term: int) -> tuple[float, float]:
    moved = fitter.fit(toggled(kept, term))
    tests = _ratio_tests(fitter, kept, np.array([term]), np.array([moved.deviance]), np.array([moved.rank]))
    (statistic,), _, (log_p,), (discounted,) = tests
    if fitter.thin[term] and log_p < discounted:
        without = toggled(kept, term) if kept[term] else kept
        log_p = np.clip(fitter.score_log_p(without, term), log_p, discounted)
    return statistic, log_p


def _ratio_tests(
    fitter: Fitter, kept: Mask, terms: Ints, deviances: Floats, ranks: Ints
) -> tuple[Floats, Ints, Floats, Floats]:
    """As `Tests`, of a model against its neighbours; and then their log p at the most discount."""
    fit = fitter.fit(kept)
    gain, df, (deviance, rank) = nested(fit.deviance, fit.rank, deviances, ranks)
    rank = rank - df * fitter.thin[terms]  # the check allows for its own slopes, so they are no crowd
    statistic, log_p = fitter.inference.test(gain, df, deviance, rank)
    return statistic, df, log_p, fitter.inference.test(gain / MOST_DISCOUNT, df, deviance, rank)[1]
