"""Searches that move one term at a time, for every value of their threshold at once.

A method says what it would do from any one model, as a function of the threshold. Following each answer on
the interval where it holds splits the knob into exact intervals, each with its model and its moves.
Thresholds are held as *strictness*, the knob times `knob.sparser`, so that more is always simpler.
"""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from math import inf, sqrt
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..fitting import toggled
from ..fitting.robust import robust_tests
from ..fitting.tails import p_value
from ..path import Run, SubsetPath, steps_frame
from ..problem import Problem
from ..rows import Rows
from ..support.arrays import Floats, Ints, Mask
from ..support.caching import cached_property
from ..support.errors import Notice, VarsiftError
from ..support.progress import report, standing_at


class Choice(NamedTuple):
    """From this strictness up to the next choice's: move the term, or with none, stop."""

    start: float
    term: int | None = None
    score: float = np.nan


STOP = Choice(-inf)


class Move(NamedTuple):
    knob: float  # from where on the search gets this far
    term: int
    score: float
    after: Mask


class Stop(NamedTuple):
    start: float
    kept: Mask
    route: tuple[Move, ...]

    def continues(self, earlier: "Stop") -> bool:
        """Whether its route is the other's, and then some more."""
        shared = all(a is b for a, b in zip(earlier.route, self.route))
        return shared and len(self.route) >= len(earlier.route)


class _Branch(NamedTuple):
    """A model that the search reaches for an interval of strictness, and from which it has yet to go on."""

    low: float
    high: float
    kept: Mask
    route: tuple[Move, ...]
    visited: tuple[bytes, ...]  # the models on the way, this one last


class SearchPath(SubsetPath):
    def __init__(self, run: Run, max_terms: int | None = None) -> None:
        super().__init__(run)
        rows = self.rows
        if self.from_full:
            rows.require_full_model(self.title)
        self._origin = np.ones_like(rows.forced) if self.from_full else rows.forced
        self._max_terms = max_terms or (rows.n_distinct // 2 if rows.wide else len(rows.forced))
        self._choices: dict[bytes, Sequence[Choice]] = {}
        self._all_stops: list[Stop] | None = None

    @classmethod
    def suits(cls, problem: Problem) -> bool:
        return not (cls.from_full and problem.rows.wide)

    @classmethod
    def needs_full_model(cls, rows: Rows) -> bool:
        return cls.from_full

    @abstractmethod
    def choices(self, kept: Mask) -> Sequence[Choice]:
        """What the search does from this model, by ascending strictness, beginning at minus infinity."""

    @abstractmethod
    def thresholds(self, kept: Mask, terms: Ints) -> Floats:
        """For each term, the value of the knob at which its own move becomes worth making."""

    def subsets(self, knobs: Floats) -> list[Mask]:
        return [stop.kept for stop in self._stops_at(knobs)]

    @cached_property
    def edges(self) -> Floats:
        stops = self._stops()
        starts = [b.start for a, b in pairwise(stops) if (a.kept != b.kept).any()]
        return np.array([self.knob.low, *sorted(self.knob.sparser * s for s in starts), self.knob.high])

    @cached_property
    def knobs(self) -> Floats:
        knobs = np.array([_round_number_between(low, high) for low, high in pairwise(self.edges.tolist())])
        knobs[(self.edges[:-1] < self.preferred) & (self.preferred < self.edges[1:])] = self.preferred
        return knobs

    @cached_property
    def steps(self) -> pd.DataFrame:
        moves: list[Move] = []
        before = Stop(-inf, self._origin, ())
        for stop in self._stops() if self.from_full else reversed(self._stops()):
            if stop.continues(before):
                moves += stop.route[len(before.route) :]
            else:  # the search took another way: list how its result differs
                kept, scores = before.kept, {move.term: move.score for move in stop.route}
                edge = self.knob.sparser * (stop.start if self.from_full else before.start)
                for term in sorted(np.flatnonzero(kept != stop.kept).tolist(), key=lambda t: kept[t]):
                    kept = toggled(kept, term)
                    moves.append(Move(edge, term, scores.get(term, np.nan), kept))
            before = stop
        return self._frame(moves)

    def trace(self, knob: float) -> pd.DataFrame:
        return self._frame(self._stop_at(knob).route)

    def candidates(self, knob: float, step: int | None = None) -> pd.DataFrame:
        """Every term's test after some steps of the search at this knob (by default all), and its fate."""
        route = self._stop_at(knob).route
        if step is not None and not 0 <= step <= len(route):
            raise VarsiftError(f"The search makes {len(route)} steps here, so there is no step {step}.")
        step = len(route) if step is None else step
        kept = route[step - 1].after if step else self._origin
        terms, free = np.arange(len(kept)), self.rows.movable(kept)
        statistic, df, log_p = self.tests(kept, terms)
        threshold = self.thresholds(kept, terms)
        log_p = np.where(np.isnan(statistic), np.nan, log_p)
        earns = self.knob.sparser * threshold > self.knob.sparser * knob
        moving = terms == (route[step].term if step < len(route) else -1)
        goes_on = step < len(route)
        too_weak = "stays for now: too weak, but not next" if goes_on else "stays: the search stopped first"
        fates = {  # the first that holds
            "leaves next": moving & kept,
            "enters next": moving,
            "stays: always kept": kept & self.rows.forced,
            "stays: another term needs it": kept & ~free,
            "out: needs its parents first": ~free,
            "stays: earns its place": kept & earns,
            too_weak: kept,
            "out: too weak": ~earns,
            "out: this search never adds": np.full(len(kept), self.from_full),
        }
        otherwise = "out for now: another is stronger" if goes_on else "out: the search stopped first"
        columns = {
            "kept": kept,
            "df": df,
            "statistic": statistic,
            "p": p_value(log_p),
            "log10_p": log_p / np.log(10),
            "threshold": threshold,
            "fate": np.select(list(fates.values()), list(fates), otherwise),
        }
        return pd.DataFrame(columns, pd.Index(self.rows.encoding.names, name="term"))

    def tests(self, kept: Mask, terms: Ints, best_only: bool = False) -> tuple[Floats, Ints, Floats]:
        """For each term, in or out: its F or likelihood-ratio statistic, degrees of freedom and log p.

        With weights or groups they are the jackknife's Wald tests. A term that those cannot test has a
        statistic of NaN, and ranks as if p were 1.
        """
        if not self.rows.are_exchangeable:
            statistic, df, log_p = robust_tests(self.fitter, kept, terms)
            return statistic, df, np.nan_to_num(log_p)
        fit = self.fitter.fit(kept)
        deviance, rank = self.fitter.trials(kept, terms, best_only)
        gain, df = np.abs(deviance - fit.deviance), np.abs(rank - fit.rank)
        larger_model = np.minimum(deviance, fit.deviance), np.maximum(rank, fit.rank)
        statistic, log_p = self.fitter.test(gain, df, *larger_model)
        return statistic, df, log_p

    def droppable(self, kept: Mask) -> Ints:
        return (self.rows.movable(kept) & kept).nonzero()[0]

    def addable(self, kept: Mask) -> Ints:
        return self.fitter.addable(kept) if kept.sum() < self._max_terms else np.zeros(0, dtype=int)

    def _notices_at(self, knob: float) -> list[Notice]:
        size = self._stop_at(knob).kept.sum()
        if self._max_terms <= size < len(self._origin):
            message = (
                f"The search stopped at its limit of {self._max_terms} terms (max_terms), not for lack of "
                "candidates."
            )
            return [Notice("max_terms", message)]
        return []

    def _stop_at(self, knob: float) -> Stop:
        return self._stops_at(np.array([knob]))[0]

    def _stops_at(self, knobs: Floats) -> list[Stop]:
        strictness = self.knob.sparser * knobs
        stops = self._all_stops or self._explore(np.sort(strictness))
        return [stops[i] for i in np.searchsorted([stop.start for stop in stops], strictness, "right") - 1]

    def _stops(self) -> list[Stop]:
        if self._all_stops is None:
            self._all_stops = self._explore(None)
        return self._all_stops

    def _explore(self, wanted: Floats | None) -> list[Stop]:
        """The stops of the search: all, or those whose interval holds a wanted strictness."""
        lowest = self.knob.low if self.knob.rises_to_simpler else -self.knob.high
        pending = [_Branch(lowest, inf, self._origin, (), (self._origin.tobytes(),))]
        stops, furthest = [], 0
        while pending:
            branch = pending.pop()
            furthest = max(furthest, len(branch.route))
            choices = self._choices_from(branch, done=furthest / min(self._max_terms, len(branch.kept)))
            ends = [*(later.start for later in choices[1:]), inf]
            for choice, end in zip(choices, ends):
                start, end = max(choice.start, branch.low), min(end, branch.high)
                if start >= end or not _holds_any(start, end, wanted):
                    continue
                onward = self._followed(branch, choice, start, end)
                if onward:
                    pending.append(onward)
                else:
                    stops.append(Stop(start, branch.kept, branch.route))
        report(1)
        return sorted(stops, key=lambda stop: stop.start)

    def _choices_from(self, branch: _Branch, done: float) -> Sequence[Choice]:
        key = branch.visited[-1]
        if key not in self._choices:
            with standing_at(min(done, 1)):
                self._choices[key] = self.choices(branch.kept)
        return self._choices[key]

    def _followed(self, branch: _Branch, choice: Choice, start: float, end: float) -> _Branch | None:
        """Where the choice leads on that interval; or None if it stops, or would go round in a circle."""
        if choice.term is None:
            return None
        after = toggled(branch.kept, choice.term)
        key = after.tobytes()
        if key in branch.visited:
            return None
        knob = self.knob.sparser * (start if self.from_full else end)
        move = Move(min(max(knob, self.knob.low), self.knob.high), choice.term, choice.score, after)
        return _Branch(start, end, after, (*branch.route, move), (*branch.visited, key))

    def _frame(self, moves: Sequence[Move]) -> pd.DataFrame:
        terms = self.rows.encoding.names
        return steps_frame(
            [
                (m.knob, "add" if m.after[m.term] else "drop", terms[m.term], m.after.sum(), m.score)
                for m in moves
            ]
        )


def _holds_any(start: float, end: float, wanted: Floats | None) -> bool:
    return wanted is None or bool(wanted.searchsorted(start) < wanted.searchsorted(end))


def _round_number_between(low: float, high: float) -> float:
    """A short decimal near the middle of an interval, on a logarithmic scale where there is one."""
    if high == inf:
        high = 4 * low or 1.0
    middle = sqrt(low) * sqrt(high) or high / 2
    shortened = (float(f"{middle:.{digits}g}") for digits in range(1, 17))
    return next((value for value in shortened if low < value < high), low)
