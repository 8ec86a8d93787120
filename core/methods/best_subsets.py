"""Best subsets: for every number of terms, the model with the least deviance."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, combinations, islice
from math import comb
from time import thread_time

import numpy as np

from ..families import Family
from ..fitting import Batch, MaximumLikelihood, toggled
from ..fitting.stacked_likelihood import StackedLikelihood
from ..path import Knob, Option, Run, Selections, StackingPath
from ..problem import Problem
from ..rows import Rows, RowSets
from ..support.arrays import Floats, Ints, Mask
from ..support.errors import Notice, counted
from ..support.progress import ran_out_of_time, report, standing_at
from .criteria import named_criterion, short_name
from .leaders import Leaders
from .solvers import by_size

CRITERIA = "bic", "aic", "cp", "adj_r2"
MAX_WIDE_PARENTS = 5_000  # with more terms than rows: models of one size, to which each term is then added
GRACE = 0.5  # seconds beyond the limit, for giving every size some model
SHARE_IF_HOPELESS = 0.1  # of the limit, for each fold and resample of a search that has met it
MANY_TERMS = 20  # with more, a search may not finish
NODES_AT_ONCE = 20_000  # of the compiled search, between looks at the clock
MAX_STACKED_TERMS = 14  # so few that a stack of searches needs no time limit
MAX_COMPILED_COLUMNS = 200  # the compiled search holds a matrix for every depth
MAX_COMPILED_INFLATION = 1e6  # and it works on cross-products


class BestSubsets(StackingPath):
    name = "best_subsets"
    title = "Best subsets"
    summary = "For each size, the best of all possible models."
    knob = Knob("size", "The number of variables. A category counts as one.", -1, "whole")
    is_quick = False

    @classmethod
    def offers(cls, family: Family) -> Sequence[Option]:
        criteria = {name: short_name(family, name) for name in CRITERIA if name in family.criteria}
        choose = "Which size is the default. BIC charges most for each variable, and adjusted R² least."
        limit = "After this many seconds of work, the search stops with the best models that it has found."
        return [
            Option("criterion", "Choose the size by", choose, "bic", criteria, sets_point=True),
            Option("time_limit", "Time limit (s)", limit, 10.0, high=3600.0),
        ]

    @classmethod
    def suits(cls, problem: Problem) -> bool:
        return len(problem.terms) <= problem.outcome_family.quick_subsets and not problem.rows.wide

    @classmethod
    def needs_full_model(cls, rows: Rows) -> bool:
        return not rows.wide

    def __init__(self, run: Run, criterion: str, time_limit: float) -> None:
        super().__init__(run)
        rows = self.rows
        self.criterion = named_criterion(criterion, self.family, self.fitter)
        # By this thread's own clock, which stands still while it waits for its turn.
        self._deadline, self._time_limit = thread_time() + time_limit, time_limit
        self._leaders = Leaders(self.fitter)
        if rows.wide:
            self.proven = self._search_by_additions()
        else:
            self.proven = self._search_by_size() or self._search_by_deletions()
            self._leaders.extend_separated()
        if not self.proven:
            ran_out_of_time()
            settings = {**run.method.settings, "time_limit": time_limit * SHARE_IF_HOPELESS}
            self._run = run._replace(method=replace(run.method, settings=settings))
        if rows.grouped:  # the criteria take the rows as independent
            self.tuning = "1se"

    @cached_property
    def knobs(self) -> Floats:
        return np.flatnonzero(self._leaders.deviances < np.inf).astype(float)

    @cached_property
    def preferred(self) -> float:  # type: ignore[override]
        return float(self.knobs[(self.criterion.sign * self.scores(self.knobs)).argmax()])

    def subsets(self, knobs: Floats) -> list[Mask]:
        return list(self._leaders.models[self._sizes(knobs)])

    @property
    def score_name(self) -> str:
        return self.criterion.name

    def score(self, kept: Mask) -> float:
        return self.criterion.of(kept)

    def in_words(self, knob: float) -> str:
        return f"best subsets, as the model of {counted(int(knob), 'term')} with the least deviance"

    @property
    def default_rule(self) -> str:
        return super().default_rule or self.criterion.name

    @property
    def sets_at_once(self) -> int:
        """Only Newton's method gains: the compiled search is quicker by itself."""
        is_small = self.proven and len(self.rows.forced) <= MAX_STACKED_TERMS and not self.rows.wide
        gains = is_small and isinstance(self.fitter, MaximumLikelihood) and not self._leaders.have_separated
        return self.family.sets_at_once(self.rows) if gains else 1

    def _stacked(self, sets: RowSets) -> Batch | None:
        """Those that separate completely are better searched by size."""
        full = self.family.stacked_models(sets, self.rows, np.ones_like(self.rows.forced))
        if not isinstance(full, StackedLikelihood) or full.deviance.all():
            return full
        overlapping = np.flatnonzero(full.deviance)
        return full.with_terms(overlapping, full.kept[overlapping]) if len(overlapping) else None

    def _selections(self, origins: Batch, knobs: Floats | None) -> Selections:
        from .solvers.branch_and_bound import search_together

        assert isinstance(origins, StackedLikelihood)
        knobs = self.knobs if knobs is None else knobs
        winners = search_together(origins, self.fitter.precision)
        sizes = self._sizes(knobs)
        return Selections.joined([Selections.of_grid(self.knob, knobs, own[sizes]) for own in winners])

    def _alone_on(self, rows: Rows, knobs: Floats | None) -> Selections:
        knobs = self.knobs if knobs is None else knobs
        path = self._run.method(rows)
        assert isinstance(path, BestSubsets)
        return Selections.of_grid(self.knob, knobs, np.array(path.subsets(knobs)))

    def _sizes(self, knobs: Floats) -> Ints:
        return knobs.clip(self.knobs[0], self.knobs[-1]).astype(int)

    def _notices_at(self, knob: float) -> list[Notice]:
        notices = []
        if self.rows.wide:
            largest = counted(int(self.knobs[-1]), "term")
            message = f"With more terms than rows, only models of up to {largest} are searched."
            notices.append(Notice("max_terms", message))
        if not self.proven:
            message = (
                f"The search stopped at its limit of {self._time_limit:g} seconds, so these models are not "
                "proven best. Raise the time limit, or leave some variables out."
            )
            notices.append(Notice("not_proven", message, serious=True))
        return notices

    def _in_time(self) -> bool:
        left = self._deadline - thread_time()
        report(1 - left / self._time_limit if left > 0 else 1)
        return left > 0

    def _start_forward(self, steps: int) -> bool:
        """Forward selection gives every size a model, and the search its first bounds. False if cut short."""
        walk = islice(self._leaders.walk(self.rows.forced, adding=True), steps + 1)
        return all(thread_time() < self._deadline + GRACE for _ in walk)

    def _improve_greedily(self) -> None:
        """A search that cannot finish never gets to the small models, which matter most."""
        backward = self._leaders.walk(np.ones_like(self.rows.forced), adding=False)
        for _ in chain(backward, self._leaders.exchange()):
            if not self._in_time():
                return

    def _search_by_size(self) -> bool:
        """False if it does not suit these rows, or is cut short."""
        if not by_size.suits(self.fitter):
            return False
        assert isinstance(self.fitter, MaximumLikelihood)
        is_in_time = all(self._in_time() for _ in by_size.search(self.fitter, self._leaders))
        return is_in_time and self._leaders.have_separated

    def _search_by_deletions(self) -> bool:
        from .solvers import branch_and_bound as solver

        rows, everything = self.rows, np.ones_like(self.rows.forced)
        search = solver.Search.start(self._leaders.free, self._leaders.deviances, self._leaders.models)
        hierarchy, slack = rows.encoding.hierarchy, self.fitter.precision
        advance = partial(solver.advance_by_fitter, search, self.fitter, hierarchy, slack)
        inverse = (
            self.fitter.inverse_correlations() if rows.encoding.n_columns <= MAX_COMPILED_COLUMNS else None
        )
        started = thread_time()
        solver.load()
        self._deadline += thread_time() - started  # compiling is not searching
        if inverse is not None and inverse.max() < MAX_COMPILED_INFLATION:
            full = self.fitter.fit(everything)
            slopes = full.coefficients[1:, 0] * rows.moments.lengths[:-1]
            fits = solver.Inverse.start(inverse, slopes, rows.encoding.widths)
            search.deviance[0] = full.deviance
            advance = partial(solver.advance_on_inverse, search, fits, hierarchy, slack, NODES_AT_ONCE)
            if self._in_time():  # a small search is over sooner than forward selection would be
                advance()
        if not search.is_complete and not self._start_forward(len(everything)):
            return False
        if not search.is_complete and len(everything) > MANY_TERMS and self._in_time():
            self._improve_greedily()
        while not search.is_complete and self._in_time():
            with standing_at(1 - (self._deadline - thread_time()) / self._time_limit):
                advance()
        return search.is_complete

    def _search_by_additions(self) -> bool:
        """With more terms than rows the full model bounds nothing, so try every model of a few terms."""
        forced, free, largest = self.rows.forced, self._leaders.free, 1
        while (
            largest < min(len(free), self.rows.n_distinct // 2)
            and comb(len(free), largest) <= MAX_WIDE_PARENTS
        ):
            largest += 1
        if not self._start_forward(largest):
            return False
        for size in range(largest - 1):
            for places in combinations(range(len(free)), size):
                kept = forced.copy()
                kept[free[list(places)]] = True
                if not self._try_pairs(kept, free[max(places, default=-1) + 1 :]):
                    return False
        return True

    def _try_pairs(self, kept: Mask, terms: Ints) -> bool:
        """Each of the terms and then any other, unless a bound rules that out. False if cut short."""
        with standing_at(0):
            least, size = self.fitter.least_with_another(kept), kept.sum() + 2
        for term in terms:
            if least[term] > self._leaders.deviances[size]:
                continue
            if not self._in_time():
                return False
            parent = toggled(kept, term)
            if self.rows.encoding.is_hierarchical(parent):
                self._leaders.step(parent, adding=True)
        return True
