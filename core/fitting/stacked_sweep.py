"""The sweep operator (Goodnight, 1979) on a stack of cross-product matrices.

On small tables the cost of a search is Python's calls, not arithmetic, so each call here serves all the
matrices. Cross-products keep half as many digits as `sweep` does, so they need well-conditioned columns.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..support.arrays import Floats, Ints, Mask

CELLS_AT_ONCE = 30_000  # which stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Blocks:
    """Each term's adjacent rows of a matrix."""

    starts: Ints
    widths: Ints

    @cached_property
    def by_width(self) -> list[tuple[Ints, Ints]]:
        """For each width over 1: those terms, and a row of positions for each."""
        terms = [np.flatnonzero(self.widths == width) for width in np.unique(self.widths[self.widths > 1])]
        return [(some, self.starts[some, None] + np.arange(self.widths[some[0]])) for some in terms]


class StackedSweep:
    """Each matrix is of a quadratic's coefficients and, last, its target. The stack runs along the last axis.

    Once a coefficient is swept in, its diagonal entry is negative and the last column holds its optimum. A
    coefficient that is not in use has a row of the identity, on which sweeping has no effect.
    """

    def __init__(self, table: Floats, blocks: Blocks) -> None:
        self.table, self.blocks = table, blocks

    @classmethod
    def of(cls, matrices: Floats, in_use: Mask, blocks: Blocks) -> StackedSweep:
        """From matrices along the first axis, which have zeros for the coefficients that are not in use."""
        table = np.ascontiguousarray(np.moveaxis(matrices, 0, -1))
        matrix, position = np.nonzero(~in_use)
        table[position, position, matrix] = 1.0
        return cls(table, blocks)

    @property
    def diagonal(self) -> Floats:
        """By matrix."""
        return self.table.diagonal()

    @property
    def optimum(self) -> Floats:
        """By matrix: the coefficients that are swept in, and zeros for the rest."""
        return np.where(self.diagonal[:, :-1] < 0, self.table[-1, :-1].T, 0.0)

    def take(self, matrices: Ints) -> StackedSweep:
        is_all = np.array_equal(matrices, np.arange(self.table.shape[-1]))  # a copy is much quicker
        return StackedSweep(self.table.copy() if is_all else self.table.take(matrices, axis=-1), self.blocks)

    def sweep(self, coefficients: Mask) -> None:
        """In or out: those that are set in each matrix's row of the mask."""
        for position in np.flatnonzero(coefficients.any(0)):
            self._pivot(np.full(len(coefficients), position), coefficients[:, position])

    def move(self, terms: Ints) -> None:
        """Sweep one term of each matrix, in or out."""
        starts, widths = self.blocks.starts[terms], self.blocks.widths[terms]
        for offset in range(widths.max(initial=0)):
            self._pivot(starts + np.minimum(offset, widths - 1), offset < widths)

    def changes(self) -> Floats:
        """By matrix and term: how far the quadratic's minimum rises, or falls, if the term moves."""
        starts, target = self.blocks.starts, self.table[-1].T
        changes = -(target[:, starts] ** 2) / self.diagonal[:, starts]
        for terms, positions in self.blocks.by_width:
            blocks = np.moveaxis(self.table[positions[:, :, None], positions[:, None]], -1, 0)
            parts = target[:, positions]
            changes[:, terms] = -np.vecdot(parts, np.linalg.solve(blocks, parts[..., None])[..., 0])
        return changes

    def _pivot(self, positions: Ints, wanted: Mask) -> None:
        table, matrices = self.table, np.arange(len(positions))
        column = np.ascontiguousarray(table[positions, :, matrices].T)
        pivot = column[positions, matrices]
        scaled = column * (wanted / pivot)
        at_once = max(CELLS_AT_ONCE // column.size, 1)
        for first in range(0, len(table), at_once):
            update = column[first : first + at_once, None].repeat(len(table), axis=1)
            update *= scaled
            table[first : first + at_once] -= update
        column /= np.where(wanted, np.abs(pivot), 1.0)
        column[positions, matrices] = np.where(wanted, -1 / pivot, pivot)
        table[positions, :, matrices] = column.T
        table[:, positions, matrices] = column
