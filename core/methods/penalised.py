"""Penalised fits of one row set or of several: what is penalised together, how much, and by which solver."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from ..families import Family
from ..penalties import ElasticNet, Groups, Penalty
from ..rows import Rows
from ..rows.duplicates import repeats_earlier
from ..rows.row_sets import have_same_columns, in_batches, moments_at_once
from ..support.arrays import Floats, Ints, Mask
from .whitening import Whitened, terms_to_whiten

ROWS_PER_COLUMN = 2  # with fewer, the ordinary fit is too wild to give the adaptive lasso its weights
LEAST_START = 1e-8  # a standardised coefficient
COPY_WEIGHT = 2  # keeps a later copy out. Any split between the two would be optimal, and left to rounding


class Solver(Protocol):
    def largest_lambda(self) -> float:
        """The lasso's: from here up, every penalised coefficient is zero."""

    def coefficients(self, lambdas: Floats) -> Floats:
        """By row set and lambda."""

    def first_groups(self, count: int) -> Mask:
        """By row set and group: those that the lasso has, just before it takes more than so many."""

    def converged(self, lam: float) -> bool: ...


def lasso_penalty(lam: float) -> Penalty:
    return ElasticNet(lam, 0.0)


def is_piecewise_linear(family: Family, rows: Rows, penalty: Penalty, whole_terms: bool) -> bool:
    has_groups = whole_terms and rows.encoding.n_columns > len(rows.encoding.terms)
    return family.least_squares and penalty == lasso_penalty(1.0) and not has_groups


def stack_size(family: Family, rows: Rows, penalty: Penalty, whole_terms: bool) -> int:
    """How many sets like these rows are best solved together.

    The exact path takes one, and wide sets would share few of their columns. For least squares a set's own
    deviation is the unit of any ridge part, so only the pure lasso's can share a penalty.
    """
    if rows.wide or is_piecewise_linear(family, rows, penalty, whole_terms):
        return 1
    if not family.least_squares:
        return family.sets_at_once(rows)
    return moments_at_once(rows) if penalty == lasso_penalty(1.0) else 1


def stacks(sets: Sequence[Rows], most: int) -> list[list[int]]:
    """Their places, so many together; or singly, if they have learned different columns."""
    return in_batches(range(len(sets)), most if have_same_columns(sets) else 1)


class Penalised:
    """The sets have the same columns. With `whole_terms` each term is a group, and otherwise each column."""

    def __init__(
        self,
        family: Family,
        sets: Sequence[Rows],
        penalty_at: Callable[[float], Penalty] = lasso_penalty,
        whole_terms: bool = True,
        adaptive: bool = False,
        is_rough: bool = False,
    ) -> None:
        from .solvers.homotopy import LassoHomotopy
        from .solvers.proximal_newton import ProximalNewton
        from .solvers.screened_newton import LEAST_GROUPS, ScreenedNewton

        encoding, forced = sets[0].encoding, sets[0].forced
        if whole_terms and terms_to_whiten(encoding).any():
            sets = list(map(Whitened, sets))
        self._sets = sets
        sizes = encoding.widths if whole_terms else np.ones(encoding.n_columns, dtype=int)
        is_penalised = ~forced if whole_terms else ~forced[encoding.term_of]
        weights = np.array([_weights(family, rows, sizes, adaptive) for rows in sets]) * is_penalised
        if penalty_at(1.0) == lasso_penalty(1.0):  # a ridge part would share a coefficient evenly
            starts = sizes.cumsum() - sizes
            copies = np.array([repeats_earlier(rows.moments.unit[:-1], starts) for rows in sets])
            weights[copies] *= COPY_WEIGHT
        if len(sets) == 1 and is_piecewise_linear(family, sets[0], penalty_at(1.0), whole_terms):
            self.solver: Solver = LassoHomotopy(sets[0], weights[0])
        else:
            groups = Groups(np.r_[1, sizes], np.insert(weights, 0, 0.0, axis=1))  # the intercept is free
            is_sparse = len(sets) == 1 and len(sizes) >= LEAST_GROUPS and penalty_at(1.0).slope(0.0) > 0
            newton = ScreenedNewton if is_sparse else ProximalNewton
            self.solver = newton(family.penalised_loss(sets), penalty_at, groups, is_rough)

    def coefficients(self, lambdas: Floats) -> list[Floats]:
        """For each row set: by lambda, as a Fit has them."""
        by_set = zip(self._sets, self.solver.coefficients(lambdas))
        return [rows.on_design(own) if isinstance(rows, Whitened) else own for rows, own in by_set]


def _weights(family: Family, rows: Rows, sizes: Ints, adaptive: bool) -> Floats:
    """The root of each group's rank (Yuan and Lin, 2006); if adaptive, over its typical coefficient."""
    starts = sizes.cumsum() - sizes
    ranks = np.add.reduceat(rows.moments.lengths[:-1] > 0, starts, dtype=int).clip(1)
    if not adaptive:
        return np.sqrt(ranks)
    slopes = _first_fit(family, rows)[1:] * rows.moments.sd[:-1, None] / family.effect_unit(rows)
    squares = np.vecdot(slopes, slopes)
    if family.equations > 1:  # about their mean with the baseline's, so that it does not matter which that is
        squares -= slopes.sum(1) ** 2 / (family.equations + 1)
    return ranks / np.sqrt(np.add.reduceat(squares, starts)).clip(LEAST_START)


def _first_fit(family: Family, rows: Rows) -> Floats:
    """The ordinary fit, if that is well determined, and otherwise a ridge fit (Zou, 2006).

    Its penalty would be the best one if the columns together explained half of the outcome.
    """
    columns = rows.encoding.n_columns
    if rows.n_distinct >= ROWS_PER_COLUMN * (columns + 1):
        fit = family.fitter(rows).fit(np.ones_like(rows.forced))
        if not fit.separation and fit.estimable.sum() == np.count_nonzero(rows.moments.lengths[:-1]):
            return fit.coefficients
    ridge = Penalised(family, [rows], lambda lam: ElasticNet(0.0, lam), whole_terms=False)
    return ridge.solver.coefficients(np.array([columns / rows.n * family.effect_unit(rows)]))[0, 0]
