"""Least squares on a stack of row sets, from their correlations."""

from typing import NamedTuple, Self

import numpy as np

from ..rows import Correlations, Rows
from ..support.arrays import Floats, Ints, Mask
from .batch import Batch, with_moves
from .inference import Inference, NormalTheory
from .stacked_sweep import StackedSweep
from .ties import per_column

# A column's *tolerance* is the share of its variance that the others leave unexplained. Cross-products can
# tell close candidates apart only if it is above the first of these. Below the last it is just rounding.
LEAST_TOLERANCE, ALIASED_TOLERANCE, NO_TOLERANCE = 1e-6, 1e-9, 1e-13


class RegularSets(NamedTuple):
    """Those of a stack in which each column is far from aliased, or exactly so, and no fit is perfect."""

    sets: Ints
    full: StackedSweep  # of all the stack's sets

    @classmethod
    def of(cls, correlations: Correlations, rows: Rows, may_alias: bool) -> RegularSets:
        matrices, lengths, _, wide = correlations
        full = _empty(correlations, rows).moved(np.arange(len(matrices)), lengths[:, :-1] > 0)
        pivots, unexplained = full.diagonal[:, :-1], full.diagonal[:, -1]
        is_clear = np.where(full.inside, -pivots * LEAST_TOLERANCE < 1, np.abs(pivots) < NO_TOLERANCE)
        is_regular = is_clear.all(1) & ~wide
        if rows.exposure is None:  # or `y` is only a part of the outcome, and may be constant
            is_regular &= unexplained > LEAST_TOLERANCE
        for i in np.flatnonzero(is_regular & full.has_aliased).tolist():
            is_regular[i] = may_alias and _has_clear_stand_ins(full, i)
        return cls(np.flatnonzero(is_regular), full)


class StackedSquares(Batch):
    def __init__(
        self, rows: Rows, sets: Ints, kept: Mask, inference: Inference, sweep: StackedSweep, strengths: Floats
    ) -> None:
        self.rows, self.sets, self.kept, self.inference = rows, sets, kept, inference
        self._sweep, self._strengths = sweep, strengths
        self.rank = sweep.inside.sum(1, keepdims=True)
        self.deviance = sweep.diagonal[:, -1:] * inference.null_deviance

    @classmethod
    def start(cls, correlations: Correlations, rows: Rows, kept: Mask) -> Self:
        """That model, on each of the regular sets. `rows` are any with the same terms."""
        sets, full = RegularSets.of(correlations, rows, may_alias=True)
        inference = NormalTheory(correlations.n[sets, None], correlations.lengths[sets, -1:] ** 2)
        models, empty = np.tile(kept, (len(sets), 1)), _empty(correlations, rows)
        sweep = (full if kept.all() else empty).moved(sets, models[:, rows.encoding.term_of])
        explained = -empty.changes(np.ones((len(correlations.n), len(kept)), dtype=bool))[0]
        return cls(rows, sets, models, inference, sweep, per_column(explained, rows.encoding.widths))

    @property
    def strengths(self) -> Floats:
        return self._strengths[self.sets]

    def trials(self, candidates: Mask, best_only: bool) -> tuple[Floats, Ints]:
        rises, df = self._sweep.changes(candidates)
        rank, null_deviance = self.rank + df, self.inference.null_deviance
        return np.where(rank == 0, null_deviance, self.deviance + rises * null_deviance), rank

    def moved(self, models: Ints, terms: Ints) -> Self:
        kept = with_moves(self.kept, models, terms)
        sweep = self._sweep.moved(models, kept[:, self.rows.encoding.term_of])
        after = type(self)(
            self.rows, self.sets[models], kept, self.inference.take(models), sweep, self._strengths
        )
        # A redundant term changes nothing, not even by rounding.
        after.deviance = np.where(after.rank == self.rank[models], self.deviance[models], after.deviance)
        return after


def _empty(correlations: Correlations, rows: Rows) -> StackedSweep:
    return StackedSweep.of(correlations.matrices, rows.encoding.bounds, ALIASED_TOLERANCE)


def _has_clear_stand_ins(full: StackedSweep, table: int) -> bool:
    """Whether, when any column leaves, each aliased one stays so or is far from it."""
    tolerances = full.shares(table) ** 2 / -full.diagonal[table, :-1][full.inside[table]]
    return not ((tolerances > NO_TOLERANCE) & (tolerances < LEAST_TOLERANCE)).any()
