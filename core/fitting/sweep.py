"""The sweep operator in square-root form: a least-squares fit that columns enter and leave cheaply.

Goodnight (1979), "A tutorial on the SWEEP operator", describes the usual form, on cross-products.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import blas, lapack

from ..support.arrays import Floats, Ints, Mask
from ..support.progress import checkpoint

ALIASED = 1e-7  # a unit column with a shorter residual than this adds nothing to the others, as in R
ROUNDING = 1e-8  # in the correlation of two residuals that are only just longer than that
PAIRS_AT_ONCE = 100_000  # which stay in the processor's cache
REFRESH = 1000  # moves after which rounding errors are cleared by starting afresh
FEW_MOVES, OF_COLUMNS = 8, 0.3  # beyond both, as a count and as a share of those wanted, it is quicker too


class Sweep:
    """Regresses the last of some unit vectors on a changing set of the others.

    Row j of `table` is the residual of vector j if it is outside the fit, and its dual vector (its row of
    the pseudo-inverse) if it is inside. Either way, moving it changes the residual sum of squares by the
    outcome's squared projection on that row. Working on vectors, not on their cross-products, keeps twice
    the digits, and forms no p × p matrix for wide data.
    """

    def __init__(self, vectors: Floats) -> None:
        self.vectors = vectors
        self.live = vectors[:-1].any(1)  # a constant column never enters
        self.wanted = np.zeros(len(vectors) - 1, dtype=bool)
        self._start(np.flatnonzero(self.wanted))

    def move_to(self, wanted: Mask) -> None:
        """Fit these columns. Of those that depend on one another, the latest are aliased and stay outside."""
        wanted = wanted & self.live
        changes = (wanted != self.wanted).nonzero()[0]
        self.wanted = wanted
        if len(changes) > max(FEW_MOVES, OF_COLUMNS * wanted.sum()) or self._moves > REFRESH:
            self._start(np.flatnonzero(wanted))
            return
        leaving = changes[self.inside[changes]]
        for j in leaving:
            self._toggle(j)
        if self._replaceable[leaving].any():
            self._admit(self._wanted_outside())
        elif len(leaving) < len(changes):
            self._admit(changes[wanted[changes]])

    def changes(self, columns: Ints, adding: Mask) -> tuple[Floats, Ints]:
        """How far the residual sum of squares and the rank change when each column moves by itself."""
        # With most columns in play, a product with the whole table is quicker than gathering its rows.
        most = 4 * len(columns) > len(self.table)
        rows = self.table if most else self.table[columns]
        pick = columns if most else slice(None)
        squares = np.vecdot(rows, rows)[pick]
        moving = (self.inside & ~self._replaceable)[columns]
        projection = (rows @ (self.table if adding.any() else self.vectors)[-1])[pick]
        if adding.any():
            moving = np.where(adding, squares > ALIASED**2, moving)
            projection[~adding] = self.table[columns[~adding]] @ self.vectors[-1]
        return projection**2 / np.where(moving, squares, np.inf), moving.astype(int)

    def falls_together(self, starts: Ints, ends: Ints) -> tuple[Floats, Ints]:
        """The same for each run of adjacent columns, when they all enter."""
        entering = np.flatnonzero(self.live & ~self.wanted)
        falls, ranks = np.zeros(len(starts)), np.zeros(len(starts), dtype=int)
        for i, _, factor, products in self._factored(entering, starts, ends, self.table[-1]):
            if len(factor) == len(products) and np.abs(factor.diagonal()).min() > ALIASED:
                gained = blas.dtrsv(factor, products, trans=1)
            else:
                _, lengths, directions = np.linalg.svd(np.triu(factor), full_matrices=False)
                gained = directions[lengths > ALIASED] @ products / lengths[lengths > ALIASED]
            falls[i], ranks[i] = gained @ gained, len(gained)
        return falls, ranks

    def rises_together(self, starts: Ints, ends: Ints) -> tuple[Floats, Ints]:
        """And when they all leave."""
        inside, replaceable = np.flatnonzero(self.inside), np.flatnonzero(self._replaceable)
        has_replaceable = replaceable.searchsorted(starts) < replaceable.searchsorted(ends)
        rises, ranks = np.zeros(len(starts)), np.zeros(len(starts), dtype=int)
        for i, columns, factor, products in self._factored(inside, starts, ends, self.vectors[-1]):
            lost = blas.dtrsv(factor, products, trans=1)
            if has_replaceable[i] and len(stand_ins := self._stand_ins(starts[i], ends[i])):
                regained = blas.dtrsm(1.0, factor, self.table[columns] @ stand_ins.T, trans_a=1)
                lost = _across(regained) @ lost
            rises[i], ranks[i] = lost @ lost, len(lost)
        return rises, ranks

    def greatest_falls_in_pairs(self) -> Floats:
        """For each column outside, an upper bound on how far it and any other lower the sum of squares."""
        lengths = np.linalg.norm(self.table[:-1], axis=1)
        unit = self.table[:-1] / np.where(self.inside[:-1] | (lengths <= ALIASED), np.inf, lengths)[:, None]
        alone, falls = unit @ self.table[-1], []
        for some in np.array_split(np.arange(len(unit)), len(unit) ** 2 // PAIRS_AT_ONCE + 1):
            checkpoint()
            overlap = unit[some] @ unit.T
            along = np.abs(alone - overlap * alone[some, None]) + ROUNDING
            more = along**2 / np.maximum(1 - overlap**2 - ROUNDING, ROUNDING**2)
            more[np.arange(len(some)), some] = 0
            falls.append(alone[some] ** 2 + more.max(1))
        return np.concatenate(falls)

    def lost_directions(self, start: int, end: int) -> Floats:
        """Orthonormal rows that span what the fit loses when a run of adjacent columns leaves."""
        freed = np.linalg.qr(self.table[start:end][self.inside[start:end]].T)[0].T
        if self._replaceable[start:end].any() and len(stand_ins := self._stand_ins(start, end)):
            return _across(freed @ stand_ins.T) @ freed
        return freed

    def _factored(
        self, columns: Ints, starts: Ints, ends: Ints, outcome: Floats
    ) -> Iterator[tuple[int, Ints, Floats, Floats]]:
        """For each run that has any of the columns: its place, those, their rows' R, and their products.

        R is the upper triangle of a QR factorisation. Solving with it turns products with the rows into
        coordinates along an orthonormal basis of them.
        """
        rows = self.table[columns]
        products = rows @ outcome
        for i, (first, last) in enumerate(columns.searchsorted([starts, ends]).T.tolist()):
            if first < last:
                factor = lapack.dgeqrf(rows[first:last].T, overwrite_a=True)[0][: last - first]
                yield i, columns[first:last], factor, products[first:last]

    def _stand_ins(self, start: int, end: int) -> Floats:
        """The aliased vectors that stay when a run of adjacent columns leaves."""
        return self.vectors[self.aliased[(self.aliased < start) | (self.aliased >= end)]]

    def _start(self, columns: Ints) -> None:
        self.inside = np.zeros(len(self.vectors), dtype=bool)
        self.table, self._moves = self.vectors.copy(), 0
        if 0 < len(columns) <= self.vectors.shape[1]:
            Q, R = np.linalg.qr(self.vectors[columns].T)
            if not (is_clear := np.abs(R.diagonal()) > ALIASED).all():  # the others are admitted one by one
                columns = columns[is_clear]
                Q, R = np.linalg.qr(self.vectors[columns].T)
            if len(columns):
                self.table -= (self.vectors @ Q) @ Q.T
                self.table[columns] = lapack.dtrtri(R)[0] @ Q.T
                self.inside[columns] = True
        self._admit(self._wanted_outside())

    def _admit(self, columns: Ints) -> None:
        """Bring them in, in order. One that adds nothing displaces any later one that it depends on."""
        for j in columns:
            if self.table[j] @ self.table[j] <= ALIASED**2:
                later = j + np.flatnonzero(self.inside[j:])
                duals = self.table[later]
                involved = later[(duals @ self.vectors[j]) ** 2 > ALIASED**2 * np.vecdot(duals, duals)]
                if not len(involved):
                    continue
                self._toggle(int(involved[-1]))
            self._toggle(int(j))
        self.aliased = self._wanted_outside()
        # The columns in the fit that an aliased one depends on, and would step in for.
        self._replaceable = np.zeros_like(self.inside)
        if len(self.aliased):
            overlap = self.table @ self.vectors[self.aliased].T
            is_needed = (overlap**2).max(1) > ALIASED**2 * np.vecdot(self.table, self.table)
            self._replaceable = self.inside & is_needed

    def _wanted_outside(self) -> Ints:
        return (self.wanted & ~self.inside[:-1]).nonzero()[0]

    def _toggle(self, j: int) -> None:
        row = self.table[j]
        weights = self.table @ row
        dual = row / weights[j]
        if self.inside[j]:
            np.negative(self.vectors @ row, out=weights, where=~self.inside)
        else:
            weights[self.inside] = self.table[self.inside] @ self.vectors[j]
        blas.dger(-1.0, dual, weights, a=self.table.T, overwrite_a=True)
        self.table[j] = dual
        self.inside[j] = not self.inside[j]
        self._moves += 1


def _across(vectors: Floats) -> Floats:
    """Orthonormal rows that span all that is at right angles to these columns."""
    directions, lengths, _, _ = lapack.dgesvd(vectors)
    return directions.T[(lengths > ALIASED).sum() :]
