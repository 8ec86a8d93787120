"""The one search: it moves a term at a time, on a batch of row sets and for every threshold at once.

A method says what it would do from any model, as a function of the threshold. Following each answer on the
interval where it holds splits the knob into exact intervals, each with its model and its moves. One path is a
batch of one row set. Thresholds are held as *strictness*, the knob times `knob.sparser`, so that more is
always simpler.
"""

from collections.abc import Callable
from math import inf
from typing import Any, NamedTuple

import numpy as np

from ..fitting import Batch
from ..fitting.batch import with_moves
from ..support.arrays import Floats, Ints, Mask
from ..support.progress import report, standing_at

STOP = -1  # in place of a term


class Choices(NamedTuple):
    """A row for each model. From a column's strictness up to the next one's: move that term, or stop.

    Before the first column's, the search stops.
    """

    starts: Floats
    terms: Ints
    scores: Floats


class Nodes(NamedTuple):
    """The models that the search reached, each by one move from its parent. The origins come first."""

    sets: Ints
    kept: Mask
    low: Floats  # the strictness for which the search gets here
    high: Floats
    parent: Ints
    term: Ints
    score: Floats


class Exploration(NamedTuple):
    nodes: Nodes
    stops: Ints  # the nodes at which it ends,
    starts: Floats  # each from this strictness up to the next stop of its row set

    def route(self, node: int) -> list[int]:
        """The nodes that lead to one, without the origin."""
        route = []
        while self.nodes.parent[node] >= 0:
            route.append(node)
            node = int(self.nodes.parent[node])
        return route[::-1]


def explore(
    origins: Batch,
    choices_from: Callable[[Batch], Choices],
    lowest: float,
    wanted: Floats | None,
    most_moves: int,
    may_circle: bool,
) -> Exploration:
    """From `lowest` up; or only on the intervals that hold a `wanted` strictness, which are sorted.

    `most_moves` is a guess at the longest route, for progress.
    """
    count = len(origins.sets)
    low, high, none = np.full(count, lowest), np.full(count, inf), np.full(count, -1)
    levels = [Nodes(origins.sets, origins.kept, low, high, none, none, np.full(count, np.nan))]
    models, first, stops, stop_starts = origins, 0, [], []
    model_of: Ints = np.arange(count)  # by node of the last level
    visited = origins.kept[:, None]  # by node: the models on its route, if it may come back to one
    while len(low):
        with standing_at(min((len(levels) - 1) / most_moves, 1)):
            level, choices = levels[-1], choices_from(models)
            bounds = np.concatenate([low[:, None], choices.starts[model_of], high[:, None]], axis=1)
            bounds = np.minimum(np.maximum(bounds, low[:, None]), high[:, None])
            reached = bounds if wanted is None else wanted.searchsorted(bounds)
            node, column = np.nonzero(reached[:, :-1] < reached[:, 1:])
            terms = np.where(column > 0, choices.terms[model_of[node], column - 1], STOP)
            if may_circle:
                after = with_moves(level.kept, node, terms)[:, None]
                terms[(visited[node] == after).all(2).any(1)] = STOP
                visited = np.concatenate([visited[node], after], axis=1)[terms != STOP]
            ends = terms == STOP
            stops.append(first + node[ends])
            stop_starts.append(bounds[node[ends], column[ends]])
            node, column, terms = node[~ends], column[~ends], terms[~ends]
            parents, first = first + node, first + len(low)
            low, high = bounds[node, column], bounds[node, column + 1]
            if len(node):
                scores = choices.scores[model_of[node], column - 1]
                models, model_of = _moved(models, model_of[node], terms, may_meet=len(node) > count)
                levels.append(
                    Nodes(models.sets[model_of], models.kept[model_of], low, high, parents, terms, scores)
                )
    report(1)
    nodes = Nodes(*map(np.concatenate, zip(*levels)))
    return Exploration(nodes, np.concatenate(stops), np.concatenate(stop_starts))


def _moved(models: Batch, sources: Ints, terms: Ints, may_meet: bool) -> tuple[Batch, Ints]:
    """The models that those moves lead to, and each move's place among them. Routes that meet share one."""
    if not may_meet:
        return models.moved(sources, terms), np.arange(len(sources))
    keys = np.c_[models.sets[sources], np.packbits(with_moves(models.kept, sources, terms), axis=1)]
    _, firsts, places = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    return models.moved(sources[firsts], terms[firsts]), places


def single_move(start: Floats, terms: Ints, scores: Floats) -> Choices:
    """Each model has one move, which it makes from some strictness on. A start of infinity means never."""
    return Choices(start[:, None], terms[:, None], scores[:, None])


def at_terms(by_term: Floats | Ints, terms: Ints) -> Any:
    """Each model's value for its own term."""
    return by_term[np.arange(len(terms)), terms]
