"""Sums over the rows that are still at risk at each event, with Efron's (1977) handling of tied times.

The rows are taken from the latest time to the earliest, so that each risk set is the last one plus some more.
A *block* is the rows that join at one time of events: first the censored ones, then the tied events. Of d
tied events, the k-th (from 0) sees the share 1 − k / d of each one's risk.

A risk is the exponential of a score less its block's *shift*, which rises with the scores so that nothing
overflows, however far they run.
"""

from typing import NamedTuple

import numpy as np

from ..support.arrays import Floats, Ints, Mask
from ..support.compiling import compiled

HEADROOM = 200.0  # by which a score may pass the shift
TIED_DECIMALS = 10  # scores that agree to so many are tied, for the concordance


class Blocks(NamedTuple):
    order: Ints  # of the rows
    weights: Floats  # in that order
    first_events: Ints  # by block: where in that order its events begin
    ends: Ints
    left: Floats  # by event: the share of the tied events' risk that it sees
    counts: Floats  # by event: the mean weight of those that it is tied with


class Risks(NamedTuple):
    log_likelihood: float
    risks: Floats  # in the blocks' order, and weighted
    shifts: Floats  # by block
    totals: Floats  # by event: of its risk set


class RiskSets:
    """Of one set of rows. A row with no weight is absent. `events` are the positions of the rows with one."""

    def __init__(self, times: Floats, status: Floats, weights: Floats | None = None) -> None:
        weights = np.ones(len(times)) if weights is None else weights
        is_event = (status > 0) & (weights > 0)
        order = np.lexsort((is_event, -times))
        places = np.flatnonzero(is_event[order])
        self.events, self.event_weights = order[places], weights * is_event
        firsts = np.flatnonzero(np.diff(times[self.events], prepend=np.inf))
        self._firsts, self._ties = firsts, np.diff(firsts, append=len(places))
        tied = self._ties.repeat(self._ties)
        left = 1 - (np.arange(len(places)) - firsts.repeat(self._ties)) / tied
        counts = self.averaged_over_ties(weights[self.events])
        self.blocks = Blocks(order, weights[order], places[firsts], places[firsts] + self._ties, left, counts)
        # The most that the log likelihood can be: each time's events have all of its risk.
        self.saturated = -float(counts @ np.log(left * counts * tied))

    def averaged_over_ties(self, by_event: Floats) -> Floats:
        means = np.add.reduceat(by_event, self._firsts).T / self._ties
        return means.T.repeat(self._ties, axis=0)

    def risks(self, scores: Floats) -> Risks:
        return Risks(*_risks(self.blocks, np.ascontiguousarray(scores)))

    def deviance(self, risks: Risks) -> float:
        return 2 * (self.saturated - risks.log_likelihood)

    def shared_out(self, risks: Risks, by_event: Floats) -> Floats:
        """By row: its part of each event's value, in proportion to its risk then, summed over the events."""
        return _shared_out(self.blocks, *risks[1:], np.ascontiguousarray(by_event))

    def each_shared_out(self, risks: Risks, by_event: Floats) -> Floats:
        """The same for each row of values."""
        return _each_shared_out(self.blocks, *risks[1:], np.ascontiguousarray(by_event))

    def expected(self, risks: Risks) -> Floats:
        """Each row's number of events."""
        return self.shared_out(risks, self.blocks.counts)

    def means(self, risks: Risks, columns: Floats) -> Floats:
        """By event: the means of the columns in its risk set, weighted by risk. `columns` is by row."""
        return _means(self.blocks, *risks[1:], np.ascontiguousarray(columns))

    def information(self, risks: Risks, columns: Floats, counts: Floats) -> Floats:
        """The columns' covariance in each event's risk set, summed with each event counted so many times."""
        columns = np.ascontiguousarray(columns)
        means = self.means(risks, columns)
        means *= np.sqrt(counts)[:, None]
        weighted = columns * np.sqrt(self.shared_out(risks, counts))[:, None]
        return weighted.T @ weighted - means.T @ means

    def deepest_falls(self, risks: Risks, columns: Floats, rows: Mask) -> Floats:
        """By column: the most by which any of those rows lies under the mean of a risk set that it is in."""
        in_order = np.where(rows[:, None], columns, np.inf)[self.blocks.order]
        least = np.minimum.accumulate(in_order)[(self.blocks.ends - 1).repeat(self._ties)]
        return (self.means(risks, columns) - least).max(0, initial=0.0)

    def log_hazards(self, risks: Risks) -> Floats:
        """By event: its step in the cumulative hazard of a score of 0."""
        return np.log(self.blocks.counts / risks.totals) - risks.shifts.repeat(self._ties)

    def concordance(self, scores: Floats) -> float:
        """Harrell's C: of the pairs in which one row had its event first, the share that the scores rank so.

        Tied scores count half. NaN if there is no such pair.
        """
        scores = scores.round(TIED_DECIMALS)
        concordant, pairs = _concordance(self.blocks, scores, np.argsort(scores))
        return concordant / pairs if pairs else np.nan


@compiled(nogil=True, error_model="numpy")
def _risks(blocks: Blocks, scores: Floats) -> tuple[float, Floats, Floats, Floats]:
    order, weights, first_events, ends, left, counts = blocks
    risks, shifts, totals = np.zeros(len(order)), np.empty(len(ends)), np.empty(len(left))
    log_likelihood, total, shift, start, event = 0.0, 0.0, -np.inf, 0, 0
    for b in range(len(ends)):
        for i in range(start, ends[b]):
            if scores[order[i]] > shift + HEADROOM and weights[i] > 0:
                total *= np.exp(shift - scores[order[i]])
                shift = scores[order[i]]
        tied = 0.0
        for i in range(start, ends[b]):
            excess = min(scores[order[i]] - shift, HEADROOM)  # an absent row's may be more
            risks[i] = weights[i] * np.exp(excess)
            if i < first_events[b]:
                total += risks[i]
            else:
                tied += risks[i]
                log_likelihood += weights[i] * excess
        for _ in range(first_events[b], ends[b]):
            totals[event] = total + left[event] * tied
            log_likelihood -= counts[event] * np.log(totals[event])
            event += 1
        total, shifts[b], start = total + tied, shift, ends[b]
    return log_likelihood, risks, shifts, totals


@compiled(nogil=True, error_model="numpy")
def _shared_out(blocks: Blocks, risks: Floats, shifts: Floats, totals: Floats, values: Floats) -> Floats:
    order, _, first_events, ends, left, _ = blocks
    by_row, earlier, event = np.zeros(len(order)), 0.0, len(left)
    for b in range(len(ends) - 1, -1, -1):
        of_tied = earlier
        for _ in range(first_events[b], ends[b]):
            event -= 1
            per_risk = values[event] / totals[event]
            earlier += per_risk
            of_tied += per_risk * left[event]
        for i in range(ends[b - 1] if b else 0, ends[b]):
            by_row[order[i]] = risks[i] * (earlier if i < first_events[b] else of_tied)
        if b and shifts[b - 1] != shifts[b]:
            earlier *= np.exp(shifts[b - 1] - shifts[b])
    return by_row


@compiled(nogil=True)
def _each_shared_out(blocks: Blocks, risks: Floats, shifts: Floats, totals: Floats, values: Floats) -> Floats:
    by_row = np.empty((len(values), len(risks)))
    for j in range(len(values)):
        by_row[j] = _shared_out(blocks, risks, shifts, totals, values[j])
    return by_row


@compiled(nogil=True, error_model="numpy", fastmath={"arcp", "contract"})
def _means(blocks: Blocks, risks: Floats, shifts: Floats, totals: Floats, columns: Floats) -> Floats:
    order, _, first_events, ends, left, _ = blocks
    width = columns.shape[1]
    means, total, tied = np.empty((len(left), width)), np.zeros(width), np.zeros(width)
    start, event = 0, 0
    for b in range(len(ends)):
        if b and shifts[b - 1] != shifts[b]:
            total *= np.exp(shifts[b - 1] - shifts[b])
        for i in range(start, ends[b]):
            sums, row, risk = total if i < first_events[b] else tied, order[i], risks[i]
            for j in range(width):
                sums[j] += risk * columns[row, j]
        for _ in range(first_events[b], ends[b]):
            share, whole = left[event], totals[event]
            for j in range(width):
                means[event, j] = (total[j] + share * tied[j]) / whole
            event += 1
        for j in range(width):
            total[j] += tied[j]
            tied[j] = 0.0
        start = ends[b]
    return means


@compiled(nogil=True)
def _concordance(blocks: Blocks, scores: Floats, ascending: Ints) -> tuple[float, float]:
    """The weights of the rows that outlast each event are held by rank of score, in a Fenwick tree."""
    order, weights, first_events, ends, _, _ = blocks
    ranks = np.ones(len(scores), dtype=np.int64)
    for i in range(1, len(scores)):
        row, below = ascending[i], ascending[i - 1]
        ranks[row] = ranks[below] + (scores[row] > scores[below])
    tree, outlasting, concordant, pairs, start = np.zeros(len(scores) + 1), 0.0, 0.0, 0.0, 0
    for b in range(len(ends)):
        for i in range(start, first_events[b]):
            _add(tree, ranks[order[i]], weights[i])
            outlasting += weights[i]
        for i in range(first_events[b], ends[b]):
            rank = ranks[order[i]]
            concordant += weights[i] * (_sum_up_to(tree, rank - 1) + _sum_up_to(tree, rank)) / 2
            pairs += weights[i] * outlasting
        start = first_events[b]
    return concordant, pairs


@compiled()
def _add(tree: Floats, rank: int, weight: float) -> None:
    while rank < len(tree):
        tree[rank] += weight
        rank += rank & -rank


@compiled()
def _sum_up_to(tree: Floats, rank: int) -> float:
    total = 0.0
    while rank:
        total += tree[rank]
        rank -= rank & -rank
    return total
