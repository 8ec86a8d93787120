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
