"""The one-shot significance filter: keep what is significant in the full model."""

from collections.abc import Sequence

import numpy as np

from ..fitting.tails import p_value
from ..models.fit_notices import untestable_notices
from ..path import Run
from ..support.arrays import Floats, Ints, Mask
from ..support.caching import cached_property
from ..support.errors import Notice
from .search import STOP, Choice, SearchPath
from .stepwise import ALPHA


class Significance(SearchPath):
    name = "significance"
    title = "Significance filter"
    summary = "Fit the full model once, and keep each variable whose p-value is below alpha."
    knob = ALPHA
    from_full = True
    preferred = 0.05
    move_score_name = "p-value"

    def __init__(self, run: Run) -> None:
        """It takes no options, not even the other searches' `max_terms`."""
        super().__init__(run)

    def choices(self, kept: Mask) -> Sequence[Choice]:
        terms = self.droppable(kept)
        if not len(terms):
            return [STOP]
        log_p = self._full_tests[2][terms]
        p = float(p_value(log_p.max()))
        return [STOP, Choice(-p, int(terms[log_p.argmax()]), p)]

    def tests(self, kept: Mask, terms: Ints, best_only: bool = False) -> tuple[Floats, Ints, Floats]:
        statistic, df, log_p = self._full_tests
        return statistic[terms], df[terms], log_p[terms]

    def thresholds(self, kept: Mask, terms: Ints) -> Floats:
        return p_value(self._full_tests[2][terms])

    def _notices_at(self, knob: float) -> list[Notice]:
        return untestable_notices(self.fitter, ~self._stop_at(knob).kept)

    @cached_property
    def _full_tests(self) -> tuple[Floats, Ints, Floats]:
        """Whole-term Wald tests; but a term that separates has none, so it gets the likelihood ratio."""
        fitter, fit = self.fitter, self.fitter.fit(self._origin)
        if not self.rows.are_exchangeable:
            return super().tests(self._origin, np.arange(len(self._origin)))
        wald, df = fitter.wald(self._origin, np.arange(len(self._origin)))
        statistic, log_p = fitter.test(
            wald * fitter.dispersion(fit), df, np.array(fit.deviance), np.array(fit.rank)
        )
        terms = np.flatnonzero(fitter.separating(self._origin))
        if len(terms):
            estimable = self.rows.encoding.by_term(fit.estimable)
            statistic[terms], df[terms], log_p[terms] = super().tests(estimable, terms)
        return statistic, df, log_p
