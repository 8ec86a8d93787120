"""One test for each whole term of a model."""

import numpy as np

from ..support.arrays import Mask
from .batch import OneSet
from .fitter import Fitter
from .heavy_tails import far_log_p, may_have_heavy_tails, on_few_rows
from .inference import Tests
from .robust import Jackknifed


def term_tests(fitter: Fitter, kept: Mask, far_tails: bool = False) -> Tests:
    """With a row for the one model. A parent's test is that of dropping it, once its children have gone.

    Beside its interaction, a variable's own coefficient is only its effect at the other's baseline (Nelder,
    1977, on marginality). With `far_tails`, very small p-values hold too: see `heavy_tails`.
    """
    encoding, least = fitter.rows.encoding, np.full(len(kept), -np.inf)
    distrusted = fitter.separating(kept) | fitter.thin
    if far_tails := far_tails and may_have_heavy_tails(fitter):
        least = far_log_p(fitter, kept, kept)
        distrusted |= on_few_rows(fitter)
    tests = _of_coefficients(fitter, kept, by_ratio=(kept & distrusted)[None])
    children, parents = encoding.hierarchy.T
    for parent in np.unique(parents[kept[children] & kept[parents]]):
        own = np.arange(len(kept)) == parent
        without_children = own | (kept & ~encoding.with_children(own))
        dropping = OneSet(fitter, without_children[None], {}).tests(own[None], best_only=False)
        tests = _either(own, dropping, tests)
        if far_tails:
            least[parent] = far_log_p(fitter, without_children, own)[parent]
    return tests._replace(log_p=np.maximum(tests.log_p, least))


def _of_coefficients(fitter: Fitter, kept: Mask, by_ratio: Mask) -> Tests:
    """Wald's. Terms for which that cannot be trusted get the likelihood ratio."""
    if not fitter.rows.are_exchangeable:
        tests = np.zeros((3, 1, len(kept)))
        tests[:, 0, kept] = Jackknifed(fitter, kept).tests(np.flatnonzero(kept))
        return Tests.of(tests)
    statistic, df, log_p = fitter.wald_tests(kept, np.arange(len(kept)))
    wald = Tests(statistic[None], df[None], log_p[None])
    if not by_ratio.any():
        return wald
    estimable = fitter.rows.encoding.by_term(fitter.fit(kept).estimable)
    ratio = OneSet(fitter, estimable[None], {}).tests(by_ratio & estimable, best_only=False)
    return _either(by_ratio, ratio, wald)


def _either(terms: Mask, theirs: Tests, others: Tests) -> Tests:
    return Tests(*(np.where(terms, a, b) for a, b in zip(theirs, others)))
