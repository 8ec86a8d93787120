"""One test for each whole term of a model."""

import numpy as np

from ..support.arrays import Mask
from .batch import OneSet
from .fitter import Fitter
from .inference import Tests
from .robust import Jackknifed


def term_tests(fitter: Fitter, kept: Mask) -> Tests:
    """With a row for the one model. A parent's test is that of dropping it, once its children have gone.

    Beside its interaction, a variable's own coefficient is only its effect at the other's baseline (Nelder,
    1977, on marginality).
    """
    encoding, tests = fitter.rows.encoding, _of_coefficients(fitter, kept)
    children, parents = encoding.hierarchy.T
    for parent in np.unique(parents[kept[children] & kept[parents]]):
        own = np.arange(len(kept)) == parent
        without_children = own | (kept & ~encoding.with_children(own))
        dropping = OneSet(fitter, without_children[None], {}).tests(own[None], best_only=False)
        tests = _either(own, dropping, tests)
    return tests


def _of_coefficients(fitter: Fitter, kept: Mask) -> Tests:
    """Wald's. A term that separates or is thin has none to trust, and gets the likelihood ratio."""
    if not fitter.rows.are_exchangeable:
        tests = np.zeros((3, 1, len(kept)))
        tests[:, 0, kept] = Jackknifed(fitter, kept).tests(np.flatnonzero(kept))
        return Tests.of(tests)
    statistic, df, log_p = fitter.wald_tests(kept, np.arange(len(kept)))
    wald = Tests(statistic[None], df[None], log_p[None])
    by_ratio = (fitter.separating(kept) | kept & fitter.thin)[None]
    if not by_ratio.any():
        return wald
    estimable = fitter.rows.encoding.by_term(fitter.fit(kept).estimable)
    ratio = OneSet(fitter, estimable[None], {}).tests(by_ratio & estimable, best_only=False)
    return _either(by_ratio, ratio, wald)


def _either(terms: Mask, theirs: Tests, others: Tests) -> Tests:
    return Tests(*(np.where(terms, a, b) for a, b in zip(theirs, others)))
