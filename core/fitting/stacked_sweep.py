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

    @property
    def has_aliased(self) -> Mask:
        return (self.wanted != self.inside).any(1)

    def moved(self, some: Ints, wanted: Mask) -> StackedSweep:
        """Those tables, each with its row of `wanted` swept in and all else swept out."""
        from .pivots import move_copies

        # Any other layout would be compiled afresh.
        some, wanted = np.ascontiguousarray(some), np.ascontiguousarray(wanted)
        size = self.tables.shape[1]
        tables, inside = np.empty((len(some), size, size)), self.inside[some]
        move_copies(self.tables, some, tables, inside, wanted, self.least, np.empty(size))
        return replace(self, tables=tables, wanted=wanted, inside=inside)

    def changes(self, candidates: Mask) -> tuple[Floats, Ints]:
        """By table and term: how the quadratic's minimum and the rank change, if a candidate moves."""
        from .pivots import Scratch, try_moves

        rises, df = np.zeros(candidates.shape), np.zeros(candidates.shape, dtype=int)
        masks = self.inside, self.wanted, self.has_aliased, np.ascontiguousarray(candidates)
        try_moves(self.tables, *masks, self.bounds, self.least, Scratch.of(self.tables.shape[1]), rises, df)
        return rises, df

    def shares(self, table: int) -> Floats:
        """A row for each of its aliased coefficients: that column's coefficients on those inside."""
        aliased, inside = np.ix_(self.wanted[table] & ~self.inside[table], self.inside[table])
        return self.tables[table, np.maximum(aliased, inside), np.minimum(aliased, inside)]
