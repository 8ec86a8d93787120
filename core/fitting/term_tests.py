"""One test for each whole term of a model."""

import numpy as np

from ..support.arrays import Mask
from .batch import OneSet
from .fitter import Fitter
from .robust import Tests


def term_tests(fitter: Fitter, kept: Mask) -> Tests:
    """Wald's, with a row for the one model. A term that separates has none, and gets the likelihood ratio."""
    if not fitter.rows.are_exchangeable:
        return OneSet(fitter, kept[None], {}).tests(kept[None], best_only=False)
    statistic, df, log_p = fitter.wald_tests(kept, np.arange(len(kept)))
    wald = Tests(statistic[None], df[None], log_p[None])
    separating = fitter.separating(kept)[None]
    if not separating.any():
        return wald
    estimable = fitter.rows.encoding.by_term(fitter.fit(kept).estimable)
    ratio = OneSet(fitter, estimable[None], {}).tests(separating, best_only=False)
    return Tests(*(np.where(separating, a, b) for a, b in zip(ratio, wald)))


def marginal_tests(fitter: Fitter) -> Tests:
    """Each term's in the full model; but a parent's is that of dropping it, once its children have gone.

    Beside its interaction, a variable's own coefficient is only its effect at the other's baseline (Nelder,
    1977, on marginality).
    """
    encoding, everything = fitter.rows.encoding, np.ones_like(fitter.rows.forced)
    tests = term_tests(fitter, everything)
    for parent in np.unique(encoding.hierarchy[:, 1]):
        own = np.arange(len(everything)) == parent
        without_children = own | ~encoding.with_children(own)
        dropping = OneSet(fitter, without_children[None], {}).tests(own[None], best_only=False)
        tests = Tests(*(np.where(own, a, b) for a, b in zip(dropping, tests)))
    return tests
