"""The one-shot significance filter: keep what is significant in the full model."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import compress
from math import inf
from typing import Any

import numpy as np

from ..families import Family
from ..fitting import Batch
from ..fitting.inference import Tests
from ..fitting.tails import p_value
from ..fitting.term_tests import term_tests
from ..models.fit_notices import untestable_notices
from ..path import Option, Promise, Run
from ..path.promise import few_false
from ..support.arrays import Floats, Mask
from ..support.errors import Notice, listing
from ..support.formatting import number
from .exploration import Choices, single_move
from .search import SearchPath
from .stepwise import ALPHA

NOTICEABLE_RISE = 0.01  # in a log p
ADJUSTMENTS = {"none": "none", "holm": "Holm", "fdr": "false discovery rate"}


class Significance(SearchPath):
    name = "significance"
    title = "Significance filter"
    summary = "Fit the full model once, and keep each variable whose p-value is below alpha."
    knob = ALPHA
    from_full = True
    preferred = 0.05

    @classmethod
    def offers(cls, family: Family) -> Sequence[Option]:
        about = (
            "Among many tests, some pass by chance. With Holm's adjustment, alpha is the chance that any "
            "variable kept is false. With the false discovery rate, it is the share that you expect to be."
        )
        return [Option("adjust", "Adjust for many tests", about, "none", ADJUSTMENTS)]

    def __init__(self, run: Run, adjust: str) -> None:
        super().__init__(run)
        self.adjust = adjust

    @classmethod
    def label_for(cls, options: Mapping[str, Any]) -> str:
        return cls.title + {"holm": " (Holm)", "fdr": " (FDR)"}.get(options.get("adjust", ""), "")

    @property
    def move_score_name(self) -> str:
        return "p-value" if self.adjust == "none" else "adjusted p-value"

    def in_words(self, knob: float) -> str:
        level = {
            "none": "a significance level of {}",
            "holm": "a family-wise error rate of {} (Holm, 1979)",
            "fdr": "a false discovery rate of {} (Benjamini and Hochberg, 1995)",
        }[self.adjust]
        return f"their tests in the full model, at {level.format(number(knob))}"

    def promise(self, knob: float) -> Promise:
        forced = self.rows.forced
        picks, tested = int((self._kept_at(knob) & ~forced).sum()), int((~forced).sum())
        if picks and self._may_separate_by_luck:
            return Promise(
                "The rows are too few for so many terms, so more may be false than alpha suggests."
            )
        if not picks or self.adjust == "fdr" or (self.adjust, picks) == ("holm", 1):
            return Promise(few_false(picks), per_knob=picks)
        if self.adjust == "holm":
            return Promise(f"The chance that any of these {picks:,} is false is at most {{}}.", per_knob=1)
        return Promise(
            f"If all {tested:,} were useless, about {{}} would still pass by chance.", per_knob=tested
        )

    @property
    def needs_only_deviances(self) -> bool:
        return False

    def choices(self, origins: Batch, models: Batch) -> Choices:
        candidates, log_p = models.droppable(), self._full_tests.log_p[0]
        weakest = np.where(candidates, log_p, -inf).argmax(1)
        p = self._adjusted_p[weakest]
        return single_move(np.where(candidates.any(1), -p, inf), weakest, p)

    def tests(self, model: Batch) -> Tests:
        return self._full_tests

    def departures(self, terms: Collection[str]) -> list[str]:
        """Its tests are always the full model's."""
        names, sentences = self.rows.encoding.names, super().departures(self.rows.encoding.names)
        if self.adjust == "none":
            return sentences
        rises = self._full_tests.log_p[0] - term_tests(self.fitter, self._origin).log_p[0]
        if raised := list(compress(names, rises > NOTICEABLE_RISE)):
            sentences.append(
                f"For {listing(raised)}, the p-value allows for a large error falling on a few rows by "
                "chance, so it is larger than the textbook's."
            )
        return sentences

    def thresholds(self, model: Batch, terms: Mask) -> Floats:
        return self._adjusted_p

    def _notices_at(self, knob: float) -> list[Notice]:
        return untestable_notices(self.fitter, ~self._kept_at(knob))

    @property
    def _may_separate_by_luck(self) -> bool:
        """A term of noise that completes the separation gains all the deviance that was left."""
        full = self.fitter.fit(self._origin)
        return full.deviance == 0 and self.fitter.crowding(full) > 1

    @cached_property
    def _adjusted_p(self) -> Floats:
        """A term that is always kept is not among the tests."""
        p, tested = p_value(self._full_tests.log_p[0]), ~self.rows.forced
        p[tested] = adjusted(p[tested], self.adjust)
        return p

    @cached_property
    def _full_tests(self) -> Tests:
        return term_tests(self.fitter, self._origin, far_tails=self.adjust != "none")


def adjusted(p: Floats, way: str) -> Floats:
    """By Holm (1979), or by Benjamini and Hochberg (1995)."""
    order, count = np.argsort(p), len(p)
    ascending, places = p[order], np.arange(1, count + 1)
    if way == "holm":
        ascending = np.maximum.accumulate(ascending * places[::-1])
    elif way == "fdr":
        ascending = np.minimum.accumulate((ascending * count / places)[::-1])[::-1]
    return np.minimum(ascending, 1.0)[order.argsort()]
