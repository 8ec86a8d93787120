"""The compiled loops of `stacked_sweep`. A table is symmetric, and only its lower triangle is kept."""

import numpy as np

from ..support.arrays import Floats, Ints, Mask
from ..support.compiling import compiled

NO_SHARE = 1e-9  # of a column in an aliased one: less is rounding


@compiled(nogil=True)
def moved(tables: Floats, inside: Mask, some: Ints, wanted: Mask, least: float) -> tuple[Floats, Mask]:
    """Copies of some of the tables, each with its row of `wanted` swept in; and what did go in."""
    size = tables.shape[1]
    after, inside, column = np.empty((len(some), size, size)), inside[some], np.empty(size)
    for k in range(len(some)):
        for i in range(size):
            for j in range(i + 1):
                after[k, i, j] = tables[some[k], i, j]
        _move(after[k], inside[k], wanted[k], least, column)
    return after, inside


@compiled(nogil=True, error_model="numpy")
def changes(
    tables: Floats, inside: Mask, wanted: Mask, bounds: Ints, candidates: Mask, least: float
) -> tuple[Floats, Ints]:
    """By table and term: how its last cell and its rank would change if the term moved."""
    rises, ranks = np.zeros(candidates.shape), np.zeros(candidates.shape, dtype=np.int64)
    for k in range(len(tables)):
        table, aliased = tables[k], np.flatnonzero(wanted[k] & ~inside[k])
        for term in np.flatnonzero(candidates[k]):
            start, end = bounds[term], bounds[term + 1]
            if end - start > 1 or len(aliased):
                rises[k, term], ranks[k, term] = _trial(
                    table, inside[k], wanted[k], aliased, start, end, least
                )
            elif inside[k, start] or table[start, start] > least:
                rises[k, term] = -(table[-1, start] ** 2) / table[start, start]
                ranks[k, term] = -1 if inside[k, start] else 1
    return rises, ranks


@compiled()
def _trial(
    table: Floats, inside: Mask, wanted: Mask, aliased: Ints, start: int, end: int, least: float
) -> tuple[float, int]:
    """The move is made on a copy of all that it involves: the term, its stand-ins, and the target."""
    index = list(range(start, end))
    for other in aliased:
        for own in range(start, end):
            if not start <= other < end and inside[own] and abs(_cell(table, own, other)) > NO_SHARE:
                index.append(other)
                break
    index.append(len(inside))
    size = len(index)
    part = np.empty((size, size))
    part_inside, part_wanted = np.empty(size - 1, dtype=np.bool_), np.empty(size - 1, dtype=np.bool_)
    for i in range(size):
        for j in range(i + 1):
            part[i, j] = _cell(table, index[i], index[j])
    part[-1, -1] = 0.0
    is_entering = not wanted[start:end].any()
    for i in range(size - 1):
        part_inside[i], part_wanted[i] = inside[index[i]], is_entering or i >= end - start
    rank = _move(part, part_inside, part_wanted, least, np.empty(size))
    return part[-1, -1] if rank else 0.0, rank


@compiled(inline="always")
def _cell(table: Floats, i: int, j: int) -> float:
    return float(table[max(i, j), min(i, j)])


@compiled()
def _move(table: Floats, inside: Mask, wanted: Mask, least: float, column: Floats) -> int:
    """In place. Returns the change in rank. The largest pivot goes first, so the aliased are left to last."""
    rank = 0
    for j in range(len(inside)):
        if inside[j] and not wanted[j]:
            _pivot(table, j, column)
            inside[j], rank = False, rank - 1
    while True:
        best, largest = -1, least
        for j in range(len(inside)):
            if wanted[j] and not inside[j] and table[j, j] > largest:
                best, largest = j, table[j, j]
        if best < 0:
            return rank
        _pivot(table, best, column)
        inside[best], rank = True, rank + 1


@compiled(fastmath=True, error_model="numpy")
def _pivot(table: Floats, k: int, column: Floats) -> None:
    """It is its own inverse. `column` is scratch."""
    pivot = table[k, k]
    for i in range(len(table)):
        column[i] = _cell(table, i, k)
    for i in range(len(table)):
        weight = column[i] / pivot
        for j in range(i + 1):
            table[i, j] -= weight * column[j]
    for i in range(len(table)):
        table[max(i, k), min(i, k)] = column[i] / abs(pivot)
    table[k, k] = -1 / pivot
