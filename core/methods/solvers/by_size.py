"""The best subsets of classes that separate completely, by trying every model from the smallest up.

Most large models then separate too, so they bound nothing and branch and bound would fit them in vain. The
small ones are cheap to fit together, and the first that separates ends the search.
"""

from collections.abc import Iterator
from itertools import batched, combinations
from math import comb

import numpy as np

from ...fitting import Fitter, MaximumLikelihood, SelfConcordant
from ...fitting.rivals import rival_deviances
from ...fitting.stacked_newton import positions
from ...fitting.standardising import standardised
from ..leaders import Leaders

MAX_OF_ONE_SIZE = 5_000  # models
ROWS_AT_ONCE = 20_000  # of all the models that are fitted between looks at the clock


def suits(fitter: Fitter) -> bool:
    if not (isinstance(fitter, MaximumLikelihood) and isinstance(fitter.likelihood, SelfConcordant)):
        return False
    full = fitter.fit(np.ones_like(fitter.rows.forced))
    return bool(fitter.likelihood.separates(np.array([full.deviance]))[0]) and not fitter.has_far_values


def search(fitter: MaximumLikelihood, leaders: Leaders) -> Iterator[None]:
    """Yields after each batch of models. It ends at one that separates, or at a size that has too many."""
    rows, likelihood, free = fitter.rows, fitter.likelihood, leaders.free
    assert isinstance(likelihood, SelfConcordant)
    Z = standardised(rows, rows.moments.mean[:-1], rows.moments.sd[:-1])
    start = likelihood.null_intercepts()[None]
    for count in range(len(free) + 1):
        if comb(len(free), count) > MAX_OF_ONE_SIZE:
            return
        for some in batched(combinations(free, count), ROWS_AT_ONCE // rows.n + 1, strict=False):
            models = np.tile(rows.forced, (len(some), 1))
            np.put_along_axis(models, np.array(some, dtype=int), True, axis=1)
            models = models[rows.encoding.is_hierarchical(models)]
            if len(models):
                used = positions(np.insert(models[:, fitter.term_of], 0, True, axis=1))
                deviances = rival_deviances(likelihood, Z, used, start, leaders.deviances[models[0].sum()])
                leaders.record(models[deviances.argmin()], float(deviances.min()))
            if leaders.have_separated:
                return
            yield
