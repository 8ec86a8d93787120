"""What a search asks of any family: many models at once, each of one row set, and their neighbours."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..rows import Rows
from ..support.arrays import Floats, Ints, Mask
from .fitter import Fitter
from .inference import Inference, Tests, nested
from .robust_moves import robust_tests
from .thin_terms import checked_tests

CLEARLY_LESS = 0.99


class Batch(ABC):
    """Every array has a row per model. Masks of `candidates`, and the answers, have a column per term."""

    rows: Rows  # any with the same terms
    sets: Ints  # which row set each model is of
    kept: Mask
    deviance: Floats  # in one column
    rank: Ints  # likewise
    inference: Inference  # for those columns

    @abstractmethod
    def trials(self, candidates: Mask, best_only: bool) -> tuple[Floats, Ints]:
        """As `Fitter.trials`. For a term that is no candidate, they are the model's own."""

    @abstractmethod
    def moved(self, models: Ints, terms: Ints) -> Self:
        """Those models, in each of which the term has entered or left."""

    @property
    @abstractmethod
    def strengths(self) -> Floats:
        """As `Fitter.strengths`."""

    def droppable(self) -> Mask:
        return self.rows.droppable(self.kept)

    def addable(self) -> Mask:
        return self.rows.addable(self.kept)

    def tests(self, candidates: Mask, best_only: bool) -> Tests:
        """For each term, in or out: its F or likelihood-ratio statistic, degrees of freedom and log p.

        With `best_only`, an addition that is surely not the most significant may get a p of 1.
        """
        deviance, rank = self.trials(candidates, best_only)
        gain, df, larger_model = nested(self.deviance, self.rank, deviance, rank)
        if best_only and (entering := rank > self.rank).any():
            gain[entering & _is_outdone(gain, df, entering)] = 0  # whose p-value is found at once
        statistic, log_p = self.inference.test(gain, df, *larger_model)
        return Tests(statistic, df, log_p)


class OneSet(Batch):
    """Models of one fitter, which copes with any rows. `known` holds the answers that it has given."""

    def __init__(self, fitter: Fitter, kept: Mask, known: dict[object, Any]) -> None:
        self.fitter, self.kept, self._known = fitter, kept, known
        self.rows, self.inference, self.sets = fitter.rows, fitter.inference, np.zeros(len(kept), dtype=int)

    @cached_property
    def deviance(self) -> Floats:  # type: ignore[override]
        return np.array([[self.fitter.fit(kept).deviance] for kept in self.kept])

    @cached_property
    def rank(self) -> Ints:  # type: ignore[override]
        return np.array([[self.fitter.fit(kept).rank] for kept in self.kept])

    @property
    def strengths(self) -> Floats:
        return np.broadcast_to(self.fitter.strengths, self.kept.shape)

    def trials(self, candidates: Mask, best_only: bool) -> tuple[Floats, Ints]:
        deviance, rank = np.empty(candidates.shape), np.empty(candidates.shape, dtype=int)
        for i, (kept, asked) in enumerate(zip(self.kept, candidates)):
            deviance[i], rank[i] = self.fitter.fit(kept)[:2]
            if asked.any():
                deviance[i, asked], rank[i, asked] = self._answer(Fitter.trials, kept, asked, best_only)
        return deviance, rank

    def tests(self, candidates: Mask, best_only: bool) -> Tests:
        """With weights or groups they are the jackknife's Wald tests. Otherwise see `thin_terms`.

        A term that the jackknife cannot test has a statistic of NaN, and ranks as if p were 1.
        """
        if not self.rows.are_exchangeable:
            return self._tests_by(robust_tests, candidates, best_only)
        if (candidates & self.fitter.thin).any():
            return self._tests_by(checked_tests, candidates, best_only)
        return super().tests(candidates, best_only)

    def addable(self) -> Mask:
        return np.array([self.fitter.addable(kept) for kept in self.kept])

    def moved(self, models: Ints, terms: Ints) -> Self:
        return type(self)(self.fitter, with_moves(self.kept, models, terms), self._known)

    def _tests_by(self, question: Any, candidates: Mask, *settings: bool) -> Tests:
        tests = np.zeros((3, *candidates.shape))
        for i, (kept, asked) in enumerate(zip(self.kept, candidates)):
            tests[:, i, asked] = self._answer(question, kept, asked, *settings)
        return Tests.of(tests)

    def _answer(self, question: Any, kept: Mask, asked: Mask, *settings: bool) -> Any:
        """A search that both adds and drops comes to one model by many routes."""
        key = question.__name__, kept.tobytes(), asked.tobytes(), settings
        if key not in self._known:
            self._known[key] = question(self.fitter, kept, asked.nonzero()[0], *settings)
        return self._known[key]


def _is_outdone(gain: Floats, df: Ints, entering: Mask) -> Mask:
    """By an addition that gains clearly more, with no more degrees of freedom."""
    fewest = df.min(1, keepdims=True, initial=df.max(), where=entering)
    return gain < CLEARLY_LESS * gain.max(1, keepdims=True, initial=0, where=entering & (df == fewest))


def with_moves(kept: Mask, models: Ints, terms: Ints) -> Mask:
    after = kept[models]
    after[np.arange(len(models)), terms] ^= True
    return after
