"""The compiled loops of `stacked_sweep`. A table is symmetric, and only its lower triangle is kept.

They make no arrays of their own, which would double the time that compiling them takes.
"""

from typing import NamedTuple

import numpy as np

from ..support.arrays import Floats, Ints, Mask
from ..support.compiling import compiled

NO_SHARE = 1e-9  # of a column in an aliased one: less is rounding


class Scratch(NamedTuple):
    """Room for any part of one table."""

    places: Ints
    table: Floats
    inside: Mask
    wanted: Mask
    column: Floats

    @classmethod
    def of(cls, size: int) -> Scratch:
        inside, wanted = np.empty((2, size), dtype=bool)
        return cls(np.empty(size, dtype=np.int64), np.empty((size, size)), inside, wanted, np.empty(size))


@compiled(nogil=True)
def move_copies(
    tables: Floats, some: Ints, copies: Floats, inside: Mask, wanted: Mask, least: float, column: Floats
) -> None:
    """Fills `copies` with those tables, moved to their rows of `wanted`, and updates `inside`."""
    for k in range(len(some)):
        for i in range(len(column)):
            for j in range(i + 1):
                copies[k, i, j] = tables[some[k], i, j]
        _move(copies[k], inside[k], wanted[k], least, column)


@compiled(nogil=True, error_model="numpy")
def try_moves(
    tables: Floats,
    inside: Mask,
    wanted: Mask,
    has_aliased: Mask,
    candidates: Mask,
    bounds: Ints,
    least: float,
    scratch: Scratch,
    rises: Floats,
    df: Ints,
) -> None:
    """Fills in, by table and candidate term, how its move would change the last cell and the rank."""
    for k in range(len(tables)):
        table, is_in = tables[k], inside[k]
        for term in range(len(bounds) - 1):
            start, end = bounds[term], bounds[term + 1]
            if not candidates[k, term]:
                continue
            if end - start > 1 or has_aliased[k]:
                rises[k, term], df[k, term] = _trial(table, is_in, wanted[k], start, end, least, scratch)
            elif is_in[start] or table[start, start] > least:
                rises[k, term] = -table[-1, start] * table[-1, start] / table[start, start]
                df[k, term] = -1 if is_in[start] else 1


@compiled()
def _trial(
    table: Floats, inside: Mask, wanted: Mask, start: int, end: int, least: float, part: Scratch
) -> tuple[float, int]:
    """The move is made on a copy of all that it involves: the term, its stand-ins, and the target."""
    is_leaving, size = False, 0
    for own in range(start, end):
        is_leaving |= wanted[own]
    for j in range(len(inside)):
        is_own = start <= j < end
        is_stand_in = False
        for own in range(start, end if wanted[j] and not inside[j] else start):
            is_stand_in |= inside[own] and abs(_cell(table, own, j)) > NO_SHARE
        if is_own or is_stand_in:
            part.places[size], part.inside[size], part.wanted[size] = (
                j,
                inside[j],
                not (is_own and is_leaving),
            )
            size += 1
    part.places[size] = len(inside)
    for i in range(size + 1):
        for j in range(i + 1):
            part.table[i, j] = table[part.places[i], part.places[j]]
    part.table[size, size] = 0.0
    rank = _move(part.table, part.inside[:size], part.wanted, least, part.column[: size + 1])
    return part.table[size, size] if rank else 0.0, rank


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
    """It is its own inverse. `column` is scratch, and as long as the table."""
    pivot = table[k, k]
    for i in range(len(column)):
        column[i] = _cell(table, i, k)
    for i in range(len(column)):
        weight = column[i] / pivot
        for j in range(i + 1):
            table[i, j] -= weight * column[j]
    for i in range(len(column)):
        table[max(i, k), min(i, k)] = column[i] / abs(pivot)
    table[k, k] = -1 / pivot
