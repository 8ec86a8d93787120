"""Least squares on a stack of row sets, from their correlations."""

from typing import NamedTuple, Self

import numpy as np

from ..rows import Correlations, Rows
from ..support.arrays import Floats, Ints, Mask
from .batch import Batch, with_moves
from .inference import Inference, NormalTheory
from .stacked_sweep import Blocks, StackedSweep

# Of a column's variance, the least that the other columns may leave unexplained. With less, cross-products
# would not tell close candidates apart.
LEAST_TOLERANCE = 1e-6


class RegularSets(NamedTuple):
    """The sets of a stack in whose full model no column is nearly aliased, and the outcome is not either."""

    sets: Ints
    lengths: Floats  # by such set: of the centred design columns, then of the outcome
    empty: StackedSweep
    full: StackedSweep

    @classmethod
    def of(cls, correlations: Correlations, rows: Rows) -> RegularSets:
        matrices, lengths, _, wide = correlations
        blocks = Blocks(rows.encoding.starts, rows.encoding.widths)
        empty = StackedSweep.of(matrices, lengths[:, :-1] > 0, blocks)
        full = StackedSweep(empty.table.copy(), blocks)
        with np.errstate(all="ignore"):  # an aliased column leaves its own matrix meaningless
            full.sweep(np.ones_like(lengths[:, :-1], dtype=bool))
            tolerances = np.c_[-1 / full.diagonal[:, :-1], full.diagonal[:, -1]]
        if rows.exposure is not None:  # then `y` is only a part of the outcome, and may be constant
            tolerances = tolerances[:, :-1]
        sets = np.flatnonzero((tolerances > LEAST_TOLERANCE).all(1) & ~wide)
        return cls(sets, lengths[sets], empty.take(sets), full.take(sets))

    def term_df(self, rows: Rows) -> Ints:
        """By set and term. A level that a set lacks has no coefficient."""
        return np.add.reduceat((self.lengths[:, :-1] > 0).astype(int), rows.encoding.starts, axis=1)


class StackedSquares(Batch):
    def __init__(
        self, rows: Rows, sets: Ints, kept: Mask, term_df: Ints, inference: Inference, sweep: StackedSweep
    ) -> None:
        self.rows, self.sets, self.kept, self.inference = rows, sets, kept, inference
        self._term_df, self._sweep = term_df, sweep
        self.rank = (term_df * kept).sum(1, keepdims=True)
        self.deviance = sweep.diagonal[:, -1:] * inference.null_deviance

    @classmethod
    def start(cls, correlations: Correlations, rows: Rows, kept: Mask) -> Self:
        """That model, on each of the regular sets. `rows` are any with the same terms."""
        regular = RegularSets.of(correlations, rows)
        inference = NormalTheory(correlations.n[regular.sets, None], regular.lengths[:, -1:] ** 2)
        models = np.tile(kept, (len(regular.sets), 1))
        sweep = regular.full if kept.all() else regular.empty
        if not kept.all():
            sweep.sweep(models[:, rows.encoding.term_of])
        return cls(rows, regular.sets, models, regular.term_df(rows), inference, sweep)

    def trials(self, candidates: Mask, best_only: bool) -> tuple[Floats, Ints]:
        null_deviance = self.inference.null_deviance
        deviance = self.deviance + candidates * self._sweep.changes() * null_deviance
        rank = self.rank + candidates * np.where(self.kept, -self._term_df, self._term_df)
        return np.where(rank == 0, null_deviance, deviance), rank

    def moved(self, models: Ints, terms: Ints) -> Self:
        sweep, kept = self._sweep.take(models), with_moves(self.kept, models, terms)
        sweep.move(terms)
        inference = self.inference.take(models)
        return type(self)(self.rows, self.sets[models], kept, self._term_df[models], inference, sweep)
