"""The best subset of every size, by branch and bound over deletions (Furnival and Wilson, 1974).

A node is a model and the terms that its descendants may still delete, dearest first. Child i deletes the
i-th and may go on to delete only later ones, so every subset occurs once, and the large subtrees have the
high bounds. The search is written once: Numba compiles it for least squares on an inverse matrix, and it
runs as plain Python on any `Fitter`.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from ...fitting import Fitter
from ...support.arrays import Floats, Ints, Mask
from ...support.compiling import compiled


class Search(NamedTuple):
    """Everything needed to go on later. Arrays run over depth, except the last four."""

    free: Ints  # the node's deletable terms
    choices: Ints  # how many there are
    cost: Floats  # a lower bound on each one's rise in deviance
    overlap: Floats  # deleting several costs at least their summed costs over this
    deviance: Floats
    child: Ints  # the next child to try, counting down
    depth: Ints  # a single cell; negative when the search is complete
    inside: Mask
    best: Floats  # by size
    winners: Mask

    @classmethod
    def start(cls, forced: Mask, best: Floats, winners: Mask) -> Search:
        terms, free = len(forced), np.flatnonzero(~forced)
        search = cls(
            free=np.zeros((terms + 1, terms), dtype=np.int64),
            choices=np.full(terms + 1, len(free)),
            cost=np.zeros((terms + 1, terms)),
            overlap=np.ones(terms + 1),
            deviance=np.zeros(terms + 1),
            child=np.full(terms + 1, UNOPENED),
            depth=np.zeros(1, dtype=np.int64),
            inside=np.ones(terms, dtype=bool),
            best=best,
            winners=winners,
        )
        search.free[0, : len(free)] = free
        return search


class Inverse(NamedTuple):
    """By depth, for the deletable columns: the inverse cross-product matrix, and the coefficients."""

    matrix: Floats
    slopes: Floats
    first: Ints  # where each term's columns begin in them
    widths: Ints
    scratch: Ints

    @classmethod
    def start(cls, matrix: Floats, slopes: Floats, widths: Ints) -> Inverse:
        """Level 0 holds the full model, a node's level is its depth plus one, and the last is scratch."""
        levels, p = len(widths) + 3, len(slopes)
        first = np.zeros((levels, len(widths)), dtype=np.int64)
        inverse = cls(
            np.zeros((levels, p, p)), np.zeros((levels, p)), first, widths, np.zeros(p, dtype=np.uint64)
        )
        inverse.matrix[0], inverse.slopes[0], first[0] = matrix, slopes, np.cumsum(widths) - widths
        return inverse


UNOPENED = -2


def advance(search: Search, fits: Any, hierarchy: Ints, slack: float, quota: int) -> None:
    """Open up to `quota` more nodes. An improvement of less than `slack` is not looked for."""
    free, choices, cost, overlap, deviance, child, _, inside, best, winners = search
    d, terms = search.depth[0], len(inside)
    while d >= 0 and quota > 0:
        m, size = choices[d], terms - d
        if child[d] == UNOPENED:
            quota -= 1
            _open(fits, search, d)
            whole = True
            for k in range(len(hierarchy)):
                whole = whole and (inside[hierarchy[k, 1]] or not inside[hierarchy[k, 0]])
            if whole and deviance[d] < best[size] - slack:
                best[size] = deviance[d]
                for t in range(terms):
                    winners[size, t] = inside[t]
            for i in range(1, m):  # the parent's order is nearly right, which suits an insertion sort
                while i and cost[d, i - 1] < cost[d, i]:
                    cost[d, i - 1], cost[d, i] = cost[d, i], cost[d, i - 1]
                    free[d, i - 1], free[d, i] = free[d, i], free[d, i - 1]
                    i -= 1
            child[d] = m
        child[d] -= 1
        i = child[d]
        if i < 0:
            d -= 1
            if d >= 0:
                inside[free[d, child[d]]] = True
            continue
        promising, total = False, cost[d, i]  # whether some size below this child might be improved
        for more in range(m - i):
            if deviance[d] + max(cost[d, i], total / overlap[d]) < best[size - 1 - more] - slack:
                promising = True
                break
            total += cost[d, m - 1 - more]
        for k in range(len(hierarchy) if promising else 0):
            if hierarchy[k, 1] == free[d, i] and inside[hierarchy[k, 0]]:
                promising = promising and hierarchy[k, 0] in free[d, i + 1 : m]  # or it would be an orphan
        if promising:
            inside[free[d, i]] = False
            for j in range(i + 1, m):
                free[d + 1, j - i - 1] = free[d, j]
            d += 1
            choices[d], child[d] = m - i - 1, UNOPENED
    search.depth[0] = d


advance_compiled = compiled(nogil=True)(advance)


def _open(fits: Fitter, search: Search, d: int) -> None:
    """Fill in the node's deviance, its deletions' costs and their overlap."""
    kept, m = search.inside.copy(), search.choices[d]
    search.deviance[d], search.overlap[d] = fits.fit(kept).deviance, np.inf
    if m:
        search.cost[d, :m] = fits.trials(kept, search.free[d, :m], best_only=True)[0] - search.deviance[d]


@overload(_open)
def _open_when_compiled(fits, search, d):  # type: ignore[no-untyped-def]
    return lambda fits, search, d: _open_inverse(fits, search, d)


@compiled(fastmath=True, error_model="numpy")
def _open_inverse(fits: Inverse, search: Search, d: int) -> None:
    """The root's deviance is given; any other follows from its parent's inverse."""
    matrix, slopes, first, widths, index = fits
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
    for i in range(m):
        start, width = first[d + 1, search.free[d, i]], widths[search.free[d, i]]
        for j in range(width):
            index[j] = start + j
        if width == 1:
            search.cost[d, i] = slopes[d + 1, start] ** 2 / matrix[d + 1, start, start]
        else:
            search.cost[d, i] = _delete(matrix, slopes, d + 1, len(matrix) - 1, index, width, 0)
    # The largest eigenvalue of the inverse's correlation form, bounded as Gershgorin does.
    overlap = 1.0 if left == m else 1e300  # the bound holds only if every term has one column
    scale = slopes[-1]  # scratch
    for i in range(left):
        scale[i] = 1 / np.sqrt(matrix[d + 1, i, i])
    for i in range(left):
        total = 0.0
        for j in range(left):
            total += abs(matrix[d + 1, i, j]) * scale[j]
        overlap = max(overlap, total * scale[i])
    search.overlap[d] = overlap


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
