"""The tests of a search's candidate moves, when rows are weighted or come in groups."""

import numpy as np

from ..support.arrays import Floats, Ints, Mask
from .fitter import Fitter, toggled
from .inference import Tests
from .newton_fitter import NewtonFitter
from .robust import Jackknifed, discounted_tests, untestable
from .robust_screen import hopeful_log_p

WORTH_STACKING = WORTH_SCREENING = 4  # candidates
MAX_STACKED_WIDTH, MAX_STACKED_CELLS = 16, 2_000_000  # each row may hold the products of a term's columns
CLOSE = 1e-2  # of a log p, and far more than a stack's differs by


def robust_tests(fitter: Fitter, kept: Mask, terms: Ints, best_only: bool = False) -> Tests:
    """Each term's, in this model if it is kept, and otherwise in this model with it.

    With `best_only`, an addition that is clearly not the most significant may get a p of 1.
    """
    tests, is_kept = np.zeros((3, len(terms))), kept[terms]
    if is_kept.any():
        tests[:, is_kept] = Jackknifed(fitter, kept).tests(terms[is_kept], of_dropping=True)
    if not is_kept.all():
        are_costly = isinstance(fitter, NewtonFitter) and np.count_nonzero(~is_kept) >= WORTH_SCREENING
        of_additions = _tests_of_likely_additions if best_only and are_costly else _tests_of_additions
        tests[:, ~is_kept] = of_additions(fitter, kept, terms[~is_kept])
    return Tests(tests[0], tests[1].astype(int), tests[2])


def _tests_of_likely_additions(fitter: Fitter, kept: Mask, terms: Ints) -> Floats:
    tests, hoped = np.zeros((3, len(terms))), hopeful_log_p(fitter, kept, terms)
    likeliest = hoped == hoped.min()
    tests[:, likeliest] = _tests_of_additions(fitter, kept, terms[likeliest])
    if (rivals := ~likeliest & (hoped <= np.nan_to_num(tests[2]).min())).any():
        tests[:, rivals] = _tests_of_additions(fitter, kept, terms[rivals])
    return tests


def _tests_of_additions(fitter: Fitter, kept: Mask, terms: Ints) -> Floats:
    statistic, log_p = _tests_together(fitter, kept, terms)
    fit, df = fitter.fit(kept), fitter.rows.encoding.widths[terms] * fitter.equations
    tests, separates = np.array([statistic, df, log_p]), statistic == np.inf
    if separates.any():
        tests[:, separates] = discounted_tests(
            fitter, fit, np.full(separates.sum(), fit.deviance), df[separates]
        )
    # The strongest is tested again by itself, so that it enters at the very p at which it would leave.
    strongest = tests[2].min(initial=0.0, where=~np.isnan(statistic))
    is_weaker = np.isfinite(statistic) & (log_p > strongest + CLOSE * (1 - strongest))
    for i in np.flatnonzero(~(separates | is_weaker)):
        tests[:, [i]] = Jackknifed(fitter, toggled(kept, terms[i])).tests(terms[[i]], of_dropping=True)
    return tests


def _tests_together(fitter: Fitter, kept: Mask, terms: Ints) -> Floats:
    """As `Additions.tests`, for the terms of one width at a time."""
    encoding, tests = fitter.rows.encoding, np.full((2, len(terms)), np.nan)
    widths = encoding.widths[terms]
    widest = np.clip(np.sqrt(MAX_STACKED_CELLS / fitter.n), 1, MAX_STACKED_WIDTH)
    suits = ~untestable(fitter)[terms] & (widths <= widest)
    if fitter.fit(kept).deviance == 0:  # it separates already
        tests[:, suits] = np.inf
    elif suits.sum() >= WORTH_STACKING and (additions := fitter.additions(kept)):
        for width in np.unique(widths[suits]):
            alike = suits & (widths == width)
            tests[:, alike] = additions.tests(encoding.starts[terms[alike], None] + np.arange(width))
    return tests
