"""The sweep operator (Goodnight, 1979) on a stack of cross-product matrices.

On small tables the cost of a search is Python's calls, not arithmetic, so each call here serves all the
matrices. Cross-products keep half as many digits as `sweep` does, so they need well-conditioned columns.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..support.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class StackedSweep:
    """Each table is of a quadratic's coefficients and, last, its target. Only its lower triangle is valid.

    Once a coefficient is swept in, the last row holds its optimum. Masks are by table and coefficient.
    """

    tables: Floats
    bounds: Ints  # where each term's coefficients begin, and where the last one's end
    least: float  # a coefficient with no larger pivot is aliased, and stays outside
    wanted: Mask
    inside: Mask

    @classmethod
    def of(cls, matrices: Floats, bounds: Ints, least: float = 0.0) -> StackedSweep:
        none = np.zeros((len(matrices), matrices.shape[1] - 1), dtype=bool)
        return cls(matrices, bounds, least, none, none)

    @property
    def diagonal(self) -> Floats:
        return self.tables.diagonal(axis1=1, axis2=2)

    @property
    def optimum(self) -> Floats:
        """The coefficients that are swept in, and zeros for the rest."""
        return np.where(self.inside, self.tables[:, -1, :-1], 0.0)

    def moved(self, some: Ints, wanted: Mask) -> StackedSweep:
        """Those tables, each with its row of `wanted` swept in and all else swept out."""
        from . import pivots

        size, wanted = self.tables.shape[1], np.ascontiguousarray(wanted)
        tables, inside = np.empty((len(some), size, size)), self.inside[some]
        pivots.move_copies(self.tables, some.copy(), tables, inside, wanted, self.least, np.empty(size))
        return replace(self, tables=tables, wanted=wanted, inside=inside)

    @property
    def has_aliased(self) -> Mask:
        return (self.wanted != self.inside).any(1)

    def changes(self, candidates: Mask) -> tuple[Floats, Ints]:
        """By table and term: how the quadratic's minimum and the rank change, if a candidate moves."""
        from . import pivots

        tables, terms = candidates.nonzero()
        moves, found = (
            np.array([tables, self.bounds[terms], self.bounds[terms + 1]]),
            np.zeros((2, len(terms))),
        )
        scratch, changes = pivots.Scratch.of(self.tables.shape[1]), np.zeros((2, *candidates.shape))
        pivots.try_moves(
            self.tables, self.inside, self.wanted, self.has_aliased, moves, self.least, scratch, found
        )
        changes[:, tables, terms] = found
        return changes[0], changes[1].astype(int)

    def shares(self, table: int) -> Floats:
        """A row for each of its aliased coefficients: that column's coefficients on those inside."""
        aliased, inside = np.ix_(self.wanted[table] & ~self.inside[table], self.inside[table])
        return self.tables[table, np.maximum(aliased, inside), np.minimum(aliased, inside)]
