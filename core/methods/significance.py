"""The one-shot significance filter: keep what is significant in the full model."""

from math import inf

import numpy as np

from ..fitting import Batch
from ..fitting.robust import Tests
from ..fitting.tails import p_value
from ..models.fit_notices import untestable_notices
from ..path import Run
from ..support.arrays import Floats, Mask
from ..support.caching import cached_property
from ..support.errors import Notice
from .exploration import Choices, single_move
from .search import SearchPath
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

    @property
    def needs_only_deviances(self) -> bool:
        return False

    def choices(self, origins: Batch, models: Batch) -> Choices:
        candidates, log_p = models.droppable(), self._full_tests.log_p[0]
        weakest = np.where(candidates, log_p, -inf).argmax(1)
        p = p_value(log_p[weakest])
        return single_move(np.where(candidates.any(1), -p, inf), weakest, p)

    def tests(self, model: Batch) -> Tests:
        return self._full_tests

    def thresholds(self, model: Batch, terms: Mask) -> Floats:
        return p_value(self._full_tests.log_p[0])

    def _notices_at(self, knob: float) -> list[Notice]:
        return untestable_notices(self.fitter, ~self._kept_at(knob))

    @cached_property
    def _full_tests(self) -> Tests:
        """Whole-term Wald tests; but a term that separates has none, so it gets the likelihood ratio."""
        if not self.rows.are_exchangeable:
            return super().tests(self._batch(self._origin))
        statistic, df, log_p = self.fitter.wald_tests(self._origin, np.arange(len(self._origin)))
        wald = Tests(statistic[None], df[None], log_p[None])
        separating = self.fitter.separating(self._origin)[None]
        if not separating.any():
            return wald
        estimable = self.rows.encoding.by_term(self.fitter.fit(self._origin).estimable)
        ratio = self._batch(estimable).tests(separating, best_only=False)
        return Tests(*(np.where(separating, a, b) for a, b in zip(ratio, wald)))
