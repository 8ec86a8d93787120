"""Paths of the methods that move one term at a time. `exploration` has the search itself."""

from abc import abstractmethod
from collections.abc import Collection, Sequence
from functools import cached_property, partial
from itertools import compress, pairwise
from math import inf, sqrt
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from ..fitting import Batch, OneSet, toggled
from ..fitting.inference import Tests
from ..fitting.tails import p_value
from ..path import Run, Selections, StackingPath, steps_frame
from ..problem import Problem
from ..rows import Rows, RowSets
from ..rows.row_sets import LEAST_STACK
from ..support.arrays import Floats, Ints, Mask
from ..support.errors import Notice, VarsiftError, listing
from .exploration import Choices, Exploration, explore

HEAVY_ROWS_PER_COLUMN = 50
SPARE_ROUTES = 3  # for each of its sets, which a full stack has the memory for


class Move(NamedTuple):
    knob: float  # from where on the search gets this far
    term: int
    score: float
    after: Mask


class SearchPath(StackingPath):
    _left_out_as = "out: too weak"
    may_circle: ClassVar[bool] = False  # whether a route can come back to a model

    def __init__(self, run: Run, max_terms: int | None = None) -> None:
        super().__init__(run)
        rows = self.rows
        if self.from_full:
            rows.require_full_model(self.title)
        self._origin = np.ones_like(rows.forced) if self.from_full else rows.forced
        self._max_terms = max_terms or (rows.n_distinct // 2 if rows.wide else len(rows.forced))
        self._answers: dict[object, Any] = {}  # of the fitter
        self._whole: Exploration | None = None

    @classmethod
    def suits(cls, problem: Problem) -> bool:
        return not (cls.from_full and problem.rows.wide)

    @classmethod
    def needs_full_model(cls, rows: Rows) -> bool:
        return cls.from_full

    @abstractmethod
    def choices(self, origins: Batch, models: Batch) -> Choices:
        """What the search does from each model. `origins` has the model that each row set started from."""

    @abstractmethod
    def thresholds(self, model: Batch, terms: Mask) -> Floats:
        """For a batch of one: the value of the knob at which each of the terms' moves is worth making."""

    @property
    @abstractmethod
    def needs_only_deviances(self) -> bool:
        """Whether its choices follow from deviances and ranks, which a stack of row sets can give."""

    def subsets(self, knobs: Floats) -> list[Mask]:
        found, stops = self._stops_at(knobs)
        return list(found.nodes.kept[stops])

    @property
    def is_heavy(self) -> bool:
        """With many columns, the bookkeeping of each set's own steps outweighs the passes over the rows."""
        is_long = self.rows.n >= HEAVY_ROWS_PER_COLUMN * self.rows.encoding.n_columns
        return super().is_heavy and (is_long or self._room_in_a_stack > 0)

    @property
    def routes(self) -> int:
        """A guess at how many models a row set has in play at once, all along the knob."""
        return 1

    @property
    def sets_at_once(self) -> int:
        return max(self._room_in_a_stack, 1)

    @property
    def _room_in_a_stack(self) -> int:
        """For row sets, each with its routes."""
        can_stack = self.needs_only_deviances and not self.rows.wide
        count = self.family.sets_at_once(self.rows) if can_stack else 1
        return min(count, SPARE_ROUTES * count // self.routes) if count > 1 else 0

    @cached_property
    def edges(self) -> Floats:
        found = self._explored()
        kept = found.nodes.kept[found.stops]
        starts = found.starts[np.r_[True, (kept[1:] != kept[:-1]).any(1)]]
        strictest = inf if self.knob.rises_to_simpler else -self.knob.low
        return np.sort(self.knob.sparser * np.r_[starts, strictest]) + 0.0  # no minus zero

    @cached_property
    def knobs(self) -> Floats:
        knobs = np.array([_round_number_between(low, high) for low, high in pairwise(self.edges.tolist())])
        knobs[(self.edges[:-1] < self.preferred) & (self.preferred < self.edges[1:])] = self.preferred
        return knobs

    @cached_property
    def steps(self) -> pd.DataFrame:
        found, moves = self._explored(), list[Move]()
        stops = list(zip(found.stops.tolist(), found.starts.tolist()))
        kept, earlier_route, earlier_start = self._origin, list[int](), -inf
        for stop, start in stops if self.from_full else reversed(stops):
            route, target = found.route(stop), found.nodes.kept[stop]
            if route[: len(earlier_route)] == earlier_route:
                moves += self._moves(found, route[len(earlier_route) :])
            else:  # the search took another way: list how its result differs
                scores = {move.term: move.score for move in self._moves(found, route)}
                edge = self.knob.sparser * (start if self.from_full else earlier_start)
                for term in sorted(np.flatnonzero(kept != target).tolist(), key=lambda t: kept[t]):
                    kept = toggled(kept, term)
                    moves.append(Move(edge, term, scores.get(term, np.nan), kept))
            kept, earlier_route, earlier_start = target, route, start
        return self._frame(moves)

    def trace(self, knob: float) -> pd.DataFrame:
        return self._frame(self._route_to(knob))

    def candidates(self, knob: float, step: int | None = None) -> pd.DataFrame:
        """Every term's test after some steps of the search at this knob (by default all), and its fate."""
        route = self._route_to(knob)
        if step is not None and not 0 <= step <= len(route):
            raise VarsiftError(f"The search makes {len(route)} steps here, so there is no step {step}.")
        step = len(route) if step is None else step
        kept = route[step - 1].after if step else self._origin
        terms, free = np.arange(len(kept)), self.rows.movable(kept)
        model = self._batch(kept)
        statistic, df, log_p = (row for (row,) in self.tests(model))
        threshold = self.thresholds(model, np.ones_like(kept))
        log_p = np.where(np.isnan(statistic), np.nan, log_p)
        earns = self.knob.sparser * threshold > self.knob.sparser * knob
        moving = terms == (route[step].term if step < len(route) else -1)
        goes_on = step < len(route)
        too_weak = (
            "stays for now: it could go, but not next" if goes_on else "stays: the search stopped first"
        )
        fates = {  # the first that holds
            "leaves next": moving & kept,
            "enters next": moving,
            "stays: always kept": kept & self.rows.forced,
            "stays: another term needs it": kept & ~free,
            "out: needs its parents first": ~free,
            "stays: earns its place": kept & earns,
            too_weak: kept,
            self._left_out_as: ~earns,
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

    def departures(self, terms: Collection[str]) -> list[str]:
        """A sentence on each way in which the tests at a model of those terms differ from the textbook's."""
        if not self.rows.are_exchangeable:
            return []
        encoding, sentences = self.rows.encoding, []
        if self.fitter.crowding(self.fitter.fit(encoding.named(terms))) > 1:
            sentences.append("With so many slopes for the rows, p-values are larger than the textbook's.")
        if thin := list(compress(encoding.names, self.fitter.thin)):
            sentences.append(
                f"For {listing(thin)}, the p-value allows for many small levels, so it may be larger than "
                "the textbook's."
            )
        return sentences

    def tests(self, model: Batch) -> Tests:
        """Of every term, in or out."""
        return model.tests(np.ones_like(model.kept), best_only=False)

    def addable(self, models: Batch) -> Mask:
        return models.addable() & (models.kept.sum(1, keepdims=True) < self._max_terms)

    def _notices_at(self, knob: float) -> list[Notice]:
        size = self._kept_at(knob).sum()
        if self._max_terms <= size < len(self._origin):
            message = (
                f"The search stopped at its limit of {self._max_terms} terms (max_terms), not for lack of "
                "candidates."
            )
            return [Notice("max_terms", message)]
        return []

    def _batch(self, kept: Mask) -> Batch:
        """Of one model, on these rows."""
        return OneSet(self.fitter, kept[None], self._answers)

    def _kept_at(self, knob: float) -> Mask:
        return self.subsets(np.array([knob]))[0]

    def _route_to(self, knob: float) -> list[Move]:
        found, (stop,) = self._stops_at(np.array([knob]))
        return self._moves(found, found.route(stop))

    def _moves_refused_at(self, knob: float) -> list[tuple[float, int, float]]:
        """The strictness, term and score of each move that the search could make from where it stops."""
        choices = self.choices(self._batch(self._origin), self._batch(self._kept_at(knob)))
        moves = zip(*(row.tolist() for (row,) in choices))
        ends = [*choices.starts[0, 1:], inf]
        return [move for move, end in zip(moves, ends) if move[1] >= 0 and move[0] < end]

    def _moves(self, found: Exploration, route: Sequence[int]) -> list[Move]:
        nodes, ends = found.nodes, (self.knob.low, self.knob.high)
        knobs = (self.knob.sparser * (nodes.low if self.from_full else nodes.high)[route]).clip(*ends) + 0.0
        return [
            Move(knob, int(nodes.term[node]), float(nodes.score[node]), nodes.kept[node])
            for knob, node in zip(knobs.tolist(), route)
        ]

    def _stops_at(self, knobs: Floats) -> tuple[Exploration, Ints]:
        found = self._whole or self._explore_here(knobs)
        places = found.starts.searchsorted(self.knob.sparser * knobs, "right") - 1
        return found, found.stops[places.clip(0)]

    def _explored(self) -> Exploration:
        if self._whole is None:
            self._whole = self._explore_here(None)
        return self._whole

    def _explore_here(self, knobs: Floats | None) -> Exploration:
        """With its stops in order."""
        found = self._explore(self._batch(self._origin), knobs)
        order = found.starts.argsort()
        return found._replace(stops=found.stops[order], starts=found.starts[order])

    def _explore(self, origins: Batch, knobs: Floats | None) -> Exploration:
        """For those values of the knob, or for all."""
        lowest = 0.0 if self.knob.rises_to_simpler else -self.knob.high
        wanted = None if knobs is None else np.sort(self.knob.sparser * knobs).clip(lowest)
        most_moves = min(self._max_terms, len(self._origin))
        return explore(origins, partial(self.choices, origins), lowest, wanted, most_moves, self.may_circle)

    def _is_worth_stacking(self, sets: RowSets) -> bool:
        return bool(self._room_in_a_stack) and len(sets) * self.routes >= LEAST_STACK

    def _stacked(self, sets: RowSets) -> Batch | None:
        return self.family.stacked_models(sets, self.rows, self._origin)

    def _selections(self, origins: Batch, knobs: Floats | None) -> Selections:
        nodes, stops, starts = self._explore(origins, knobs)
        sets = origins.sets.searchsorted(nodes.sets[stops])
        return Selections.of_intervals(self.knob, len(origins.sets), sets, starts, nodes.kept[stops])

    def _alone_on(self, rows: Rows, knobs: Floats | None) -> Selections:
        path = self._run.method(rows)
        assert isinstance(path, SearchPath)
        return path._selections(path._batch(path._origin), knobs)

    def _frame(self, moves: Sequence[Move]) -> pd.DataFrame:
        terms = self.rows.encoding.names
        return steps_frame(
            [
                (m.knob, "add" if m.after[m.term] else "drop", terms[m.term], m.after.sum(), m.score)
                for m in moves
            ]
        )


def _round_number_between(low: float, high: float) -> float:
    """A short decimal near the middle of an interval, on a logarithmic scale where there is one."""
    if low < 0:
        return -_round_number_between(-high, -low) if high <= 0 else _round_number_between(0.0, high)
    if high == inf:
        high = 4 * low or 1.0
    middle = sqrt(low) * sqrt(high) or high / 2
    shortened = (float(f"{middle:.{digits}g}") for digits in range(1, 17))
    return next((value for value in shortened if low < value < high), low or high / 2)
