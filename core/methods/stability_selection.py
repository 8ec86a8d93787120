"""Stability selection (Meinshausen and Bühlmann, 2010), on complementary pairs of half-samples."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from math import ceil

import numpy as np
import pandas as pd

from ..families import Family
from ..path import Knob, Option, Promise, Run, Selections, SubsetPath
from ..path.promise import few_false
from ..problem import Problem
from ..rows import DrawnSets, Rows
from ..rows.row_sets import in_batches
from ..splitting import seeded
from ..support.arrays import Floats, Ints, Mask
from ..support.errors import Notice, VarsiftError, counted
from ..support.progress import each
from .false_picks import PAIRS, false_picks
from .penalised import Penalised, is_piecewise_linear, lasso_penalty, stack_size, stacks

HALVES = 2 * PAIRS
LOWEST = 0.3  # threshold. Below a half there is hardly a bound, but the near misses show
LEAST_ROWS = 8
ROWS_PER_PICK = 6  # with fewer, the lasso's last picks on a half-sample are all noise


class StabilitySelection(SubsetPath):
    name = "stability_selection"
    title = "Stability selection"
    summary = "Keep the variables that the lasso picks first in most half-samples of the rows."
    knob = Knob(
        "threshold", "The share of the half-samples that must pick a variable.", 1, "smooth", LOWEST, 1.0
    )
    from_full, is_quick = True, False

    @classmethod
    def offers(cls, family: Family) -> Sequence[Option]:
        about = (
            "How many variables the lasso picks on each half-sample. It should be more than there are real "
            "ones, but more picks need a higher threshold. Empty means a number that suits the table."
        )
        return [Option("q", "Picks each time", about, None, low=1)]

    @classmethod
    def suits(cls, problem: Problem) -> bool:
        """It is not meant to predict best, and runs the lasso a hundred times in each fold."""
        return False

    def __init__(self, run: Run, q: int | None) -> None:
        super().__init__(run)
        rows = self.rows
        if rows.n < LEAST_ROWS or (rows.grouped and rows.n_groups < 2):
            raise VarsiftError(
                f"Stability selection halves the rows, and needs at least {LEAST_ROWS}, in 2 groups or more. "
                "Add rows, or use the lasso."
            )
        self._candidates = candidates = int((~rows.forced).sum())
        usual = min((2 * candidates) ** 0.5, candidates / 2, rows.n / ROWS_PER_PICK)
        self.q = min(int(q or max(usual, 1)), candidates)
        low_enough = (threshold for threshold in self.knobs if self.false_picks(threshold) <= 1)
        self.preferred = float(next((t for t in low_enough if t > 0.5), 1.0))

    @property
    def knobs(self) -> Floats:
        return np.arange(round(LOWEST * HALVES), HALVES + 1) / HALVES

    def reached(self, knob: float) -> float:
        """Shares are whole numbers of half-samples."""
        return ceil(round(knob * HALVES, 6)) / HALVES

    @cached_property
    def shares(self) -> pd.Series:
        """By term: of the half-samples that pick it."""
        return pd.Series(self._picks.sum(0) / HALVES, self.rows.encoding.names, name="share")

    def false_picks(self, threshold: float) -> float:
        """The most that are to be expected."""
        return false_picks(self.reached(threshold), self.q, self._candidates)

    def subsets(self, knobs: Floats) -> list[Mask]:
        shares = self.shares.to_numpy()
        return [self.rows.encoding.with_parents(shares >= self.reached(knob)) for knob in knobs]

    def promise(self, knob: float) -> Promise:
        picks = int(((self.shares >= self.reached(knob)) & ~self.rows.forced).sum())
        bound = self.false_picks(knob)
        if 0 < picks <= bound:
            return Promise("The bound on false picks, {}, is no less than the number kept.", bound)
        return Promise(few_false(picks), bound)

    @property
    def own_selections(self) -> Selections:
        return Selections.of_intervals(self.knob, HALVES, np.arange(HALVES), np.zeros(HALVES), self._picks)

    @property
    def full_score(self) -> None:
        return None

    @property
    def default_rule(self) -> str:
        return "the rule that at most one false pick is to be expected"

    def in_words(self, knob: float) -> str:
        return (
            "stability selection (Meinshausen and Bühlmann, 2010; Shah and Samworth, 2013), which kept those "
            f"that were among the lasso's first {self.q:,} in at least {knob:.0%} of {HALVES} half-samples"
        )

    def _notices_at(self, knob: float) -> list[Notice]:
        picks = int(((self.shares >= self.preferred) & ~self.rows.forced).sum())
        if picks < self.q or self.q == self._candidates:
            return []
        message = (
            f"Each half-sample may pick only {counted(self.q, 'variable')}, and that many are stable, so "
            "more may be real. Raise the picks, or use the significance filter if there are rows to spare."
        )
        return [Notice("picks_used_up", message)]

    @cached_property
    def _picks(self) -> Mask:
        """By half-sample and term."""
        from .solvers import screening

        rows, halves = self.rows, self._halves()
        is_exact = is_piecewise_linear(self.family, rows, lasso_penalty(1.0), whole_terms=True)
        if is_exact and screening.suits(rows, self.q):
            return screening.first_columns(rows, halves, self.q)
        at_once = stack_size(self.family, rows, lasso_penalty(1.0), whole_terms=True)
        batches = [DrawnSets(rows, some) for some in in_batches(halves, at_once)]
        return np.vstack(each(lambda sets: self._first_terms(list(sets)), batches)) | rows.forced

    def _halves(self) -> list[Ints]:
        rows, folds = self.rows, self._run.folds
        firsts = islice(folds.splitter.half_samples(rows, seeded(folds.seed), False), PAIRS)
        return [half for first in firsts for half in (first, np.delete(np.arange(rows.n), first))]

    def _first_terms(self, halves: list[Rows]) -> Mask:
        """A half in which the outcome is constant picks nothing."""
        picks = np.zeros((len(halves), len(self.rows.forced)), dtype=bool)
        usable = np.flatnonzero([rows.n > 1 and self.family.null_deviance(rows) > 0 for rows in halves])
        for stack in stacks([halves[i] for i in usable], len(halves)) if self.q else ():
            fits = Penalised(self.family, [halves[i] for i in usable[stack]], is_rough=True)
            picks[usable[stack]] = fits.solver.first_groups(self.q)
        return picks
