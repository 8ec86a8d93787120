"""The best subset of every size, by branch and bound over deletions (Furnival and Wilson, 1974).

A node is a model and the terms that its descendants may still delete, dearest first. Child i deletes the
i-th and may go on to delete only later ones, so every subset occurs once, and the large subtrees have the
high bounds. The walk from node to node is written once. A node is opened, which finds its deviance and its
deletions' costs, in one of three ways: on an inverse matrix, by any `Fitter`, or in a stack of row sets.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ...fitting import Fitter
from ...fitting.bounds import Deletions, least_rise
from ...fitting.stacked_likelihood import StackedLikelihood
from ...support.arrays import Floats, Ints, Mask
from ...support.compiling import compiled
from ...support.progress import standing_at

_least_rise = compiled()(least_rise)


class Search(NamedTuple):
    """Everything needed to go on later. Arrays run over depth, except the last four."""

    free: Ints  # the node's deletable terms
    choices: Ints  # how many there are
    cost: Floats  # a lower bound on each one's rise in deviance
    share: Floats  # the Wald statistic for deleting several is at least the sum of these
    reach: Floats  # as in `bounds`, or 0 if the deviance is exactly quadratic
    deviance: Floats
    child: Ints  # the next child to try, counting down
    depth: Ints  # a single cell; negative when the search is complete
    inside: Mask
    best: Floats  # by size
    winners: Mask

    @classmethod
    def start(cls, free: Ints, best: Floats, winners: Mask) -> Search:
        """Of terms that cost the same, the last of the `free` ones is deleted first."""
        terms = winners.shape[1]
        search = cls(
            free=np.zeros((terms + 1, terms), dtype=np.int64),
            choices=np.full(terms + 1, len(free)),
            cost=np.zeros((terms + 1, terms)),
            share=np.zeros((terms + 1, terms)),
            reach=np.zeros(terms + 1),
            deviance=np.zeros(terms + 1),
            child=np.zeros(terms + 1, dtype=np.int64),
            depth=np.zeros(1, dtype=np.int64),
            inside=np.ones(terms, dtype=bool),
            best=best,
            winners=winners,
        )
        search.free[0, : len(free)] = free
        return search

    @property
    def is_complete(self) -> bool:
        return bool(self.depth[0] < 0)

    @property
    def deletable(self) -> Ints:
        """At the node that is to be opened."""
        return self.free[self.depth[0], : self.choices[self.depth[0]]]

    def advance(self, deviance: float, deletions: Deletions, hierarchy: Ints, slack: float) -> None:
        """Given that node's deviance, and what is known of those deletions."""
        d, m = self.depth[0], len(deletions.least_after)
        scratch, by_column = np.empty((2, len(deletions.slopes)))
        _share_out(deletions.covariance, deletions.slopes, scratch, by_column, len(by_column))
        self.deviance[d], self.reach[d] = deviance, deletions.reach
        self.cost[d, :m] = deletions.least_after - deviance
        self.share[d, :m] = np.bincount(deletions.places, by_column, m)
        _walk(self, hierarchy, slack)


class Inverse(NamedTuple):
    """By depth, for the deletable columns: the inverse cross-product matrix, and the coefficients."""

    matrix: Floats
    slopes: Floats
    first: Ints  # where each term's columns begin in them
    widths: Ints
    scratch: Ints

    @classmethod
    def start(cls, matrix: Floats, slopes: Floats, widths: Ints) -> Inverse:
        """Level 0 holds the full model, a node's is its depth plus one, and the last two are scratch."""
        levels, p = len(widths) + 4, len(slopes)
        first = np.zeros((levels, len(widths)), dtype=np.int64)
        inverse = cls(
            np.zeros((levels, p, p)), np.zeros((levels, p)), first, widths, np.zeros(p, dtype=np.uint64)
        )
        inverse.matrix[0], inverse.slopes[0], first[0] = matrix, slopes, np.cumsum(widths) - widths
        return inverse


@cache
def load() -> None:
    """Have the loops compiled, or read from disk, by a search of one term."""
    search = Search.start(np.arange(1), np.full(2, np.inf), np.zeros((2, 1), dtype=bool))
    inverse = Inverse.start(np.eye(1), np.ones(1), np.ones(1, dtype=int))
    hierarchy = np.zeros((0, 2), dtype=int)
    advance_on_inverse(search, inverse, hierarchy, 0.0, 1)
    search.advance(1.0, Deletions(np.zeros(0)), hierarchy, 0.0)


def advance_by_fitter(search: Search, fitter: Fitter, hierarchy: Ints, slack: float) -> None:
    """Open one node."""
    kept = search.inside.copy()
    deletions = fitter.deletions(kept, search.deletable)
    search.advance(fitter.fit(kept).deviance, deletions, hierarchy, slack)


@compiled(nogil=True)
def advance_on_inverse(search: Search, inverse: Inverse, hierarchy: Ints, slack: float, quota: int) -> None:
    """Open up to `quota` nodes."""
    while search.depth[0] >= 0 and quota > 0:
        _open(inverse, search, search.depth[0])
        _walk(search, hierarchy, slack)
        quota -= 1


def search_together(models: StackedLikelihood, slack: float) -> list[Mask]:
    """For each row set, its winners by size. From the full models, each round opens a node in every set."""
    forced, hierarchy = models.rows.forced, models.rows.encoding.hierarchy
    sizes = len(forced) + 1
    searches = going = [
        Search.start(
            np.flatnonzero(~forced), np.full(sizes, np.inf), np.zeros((sizes, len(forced)), dtype=bool)
        )
        for _ in models.sets
    ]
    while True:
        with standing_at(1 - len(going) / len(searches)):
            for search, (deviance,), least in zip(going, models.deviance, models.lower_bounds(models.kept)):
                search.advance(deviance, Deletions(least[search.deletable]), hierarchy, slack)
            places = [i for i, search in enumerate(going) if not search.is_complete]
            if not places:
                return [search.winners for search in searches]
            going = [going[i] for i in places]
            models = models.with_terms(np.array(places), np.array([search.inside for search in going]))


@compiled(nogil=True)
def _walk(search: Search, hierarchy: Ints, slack: float) -> None:
    """From the node just opened to the next worth opening. A gain of less than `slack` is not looked for."""
    free, choices, cost, share, reach, deviance, child, depth, inside, best, winners = search
    d, terms = depth[0], len(inside)
    whole = True
    for k in range(len(hierarchy)):
        whole = whole and (inside[hierarchy[k, 1]] or not inside[hierarchy[k, 0]])
    if whole and deviance[d] < best[terms - d] - slack:
        best[terms - d] = deviance[d]
        for t in range(terms):
            winners[terms - d, t] = inside[t]
    for i in range(1, choices[d]):  # the parent's order is nearly right, which suits an insertion sort
        while i and cost[d, i - 1] < cost[d, i]:
            cost[d, i - 1], cost[d, i] = cost[d, i], cost[d, i - 1]
            free[d, i - 1], free[d, i] = free[d, i], free[d, i - 1]
            share[d, i - 1], share[d, i] = share[d, i], share[d, i - 1]
            i -= 1
    child[d] = choices[d]
    while d >= 0:
        m, size = choices[d], terms - d
        child[d] -= 1
        i = child[d]
        if i < 0:
            d -= 1
            if d >= 0:
                inside[free[d, child[d]]] = True
            continue
        promising, total = False, share[d, i]  # whether some size below this child might be improved
        for more in range(m - i):
            together = _least_rise(np.sqrt(total), reach[d]) if reach[d] else total
            if deviance[d] + max(cost[d, i], together) < best[size - 1 - more] - slack:
                promising = True
                break
            total += share[d, m - 1 - more]
        for j in range(i + 1, m):  # for the next child: the later shares in order, whosever they are
            if share[d, j - 1] >= share[d, j]:
                break
            share[d, j - 1], share[d, j] = share[d, j], share[d, j - 1]
        for k in range(len(hierarchy) if promising else 0):
            if hierarchy[k, 1] == free[d, i] and inside[hierarchy[k, 0]]:
                promising = promising and hierarchy[k, 0] in free[d, i + 1 : m]  # or it would be an orphan
        if promising:
            inside[free[d, i]] = False
            for j in range(i + 1, m):
                free[d + 1, j - i - 1] = free[d, j]
            d += 1
            choices[d] = m - i - 1
            break
    depth[0] = d


@compiled(fastmath=True, error_model="numpy")
def _open(inverse: Inverse, search: Search, d: int) -> None:
    """The root's deviance is given; any other follows from its parent's inverse."""
    matrix, slopes, first, widths, index = inverse
    m, size = search.choices[d], 0
    for i in range(m + 1 if d else m):  # the terms that are still free, then the one just deleted
        term = search.free[d, i] if i < m else search.free[d - 1, search.child[d - 1]]
        first[d + 1, term] = size
        for j in range(widths[term]):
            index[size] = first[d, term] + j
            size += 1
    left = size - widths[term] if d else size
    rise = _delete(matrix, slopes, d, d + 1, index, size, left)
    if d:
        search.deviance[d] = search.deviance[d - 1] + rise
    by_column = slopes[-2]
    _share_out(matrix[d + 1], slopes[d + 1], slopes[-1], by_column, left)
    for i in range(m):
        start, width = first[d + 1, search.free[d, i]], widths[search.free[d, i]]
        search.share[d, i] = 0.0
        for j in range(width):
            index[j] = start + j
            search.share[d, i] += by_column[start + j]
        if width == 1:
            search.cost[d, i] = slopes[d + 1, start] ** 2 / matrix[d + 1, start, start]
        else:
            search.cost[d, i] = _delete(matrix, slopes, d + 1, len(matrix) - 1, index, width, 0)


@compiled(fastmath=True, error_model="numpy")
def _share_out(V: Floats, b: Floats, scratch: Floats, shares: Floats, columns: int) -> None:
    """A column's share is its own cost over the sum of its positive correlations in the inverse, V.

    Deleting a set costs bᵀV⁻¹b, which is at least 2uᵀb − uᵀVu for any u. With every column's sign turned to
    make b positive, take u positive too: then V's negative cells only help, and Gershgorin bounds the rest.
    """
    for j in range(columns):
        scratch[j] = np.copysign(1 / np.sqrt(V[j, j]), b[j])
    for j in range(columns):
        overlap = 0.0
        for k in range(columns):
            overlap += max(V[j, k] * scratch[j] * scratch[k], 0.0)
        shares[j] = (b[j] * scratch[j]) ** 2 / overlap


@compiled(fastmath=True, error_model="numpy", inline="always")
def _delete(
    matrix: Floats, slopes: Floats, source: int, target: int, index: Ints, size: int, left: int
) -> float:
    """Copy the indexed columns to another level and delete all but the first `left`. Returns the cost."""
    if size == left:
        for i in range(size):
            slopes[target, i] = slopes[source, index[i]]
            for j in range(size):
                matrix[target, i, j] = matrix[source, index[i], index[j]]
    rise = 0.0
    for k in range(size - 1, left - 1, -1):
        last = index[k]
        pivot = 1 / matrix[source, last, last]
        rise += slopes[source, last] ** 2 * pivot
        for i in range(k):
            row = index[i]
            weight = matrix[source, last, row] * pivot
            slopes[target, i] = slopes[source, row] - weight * slopes[source, last]
            for j in range(i + 1):
                value = matrix[source, row, index[j]] - weight * matrix[source, last, index[j]]
                matrix[target, i, j] = matrix[target, j, i] = value
        source = target  # any further column goes in place
        for i in range(k):
            index[i] = i
    return rise
