"""The jackknife's tests of many models at once, each of which adds one term to the same fit.

Only the added coefficients are wanted, in coordinates of their own. Whatever needs the care of `robust` comes
out as NaN: a nearly aliased column, a fit that separates in part, or a group that is nearly alone.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..rows import Rows
from ..support.arrays import Floats, Ints
from ..support.progress import checkpoint
from . import jackknife
from .effective_df import Limits, Reference
from .likelihood import SelfConcordant, scores_of
from .stacked_newton import CELLS_AT_ONCE, hessians, maximise_all

LEAST_LEFT = 1e-8  # of a sum of squares, by a regression
ROUNDING = 1e-18  # of the outcome's variance
MAX_ROOT = 30.0  # a standardised coefficient with so large a standard error is nearly aliased
MAX_SCORE_SE = 1e3  # and a row's score with so large a one is running away


@dataclass(frozen=True, eq=False)
class Additions(ABC):
    rows: Rows

    def tests(self, columns: Ints) -> Floats:
        """As `Reference.f_tests`, given a row of design columns for each term.

        The statistic is infinite for a model that separates completely.
        """
        at_once = max(CELLS_AT_ONCE // self._cells(columns.shape[1]), 1)
        parts = np.split(columns, range(at_once, len(columns), at_once))
        return np.concatenate([self._tests(some) for some in parts], axis=1)

    @abstractmethod
    def _cells(self, width: int) -> int:
        """In the largest array of one term."""

    @abstractmethod
    def _tests(self, columns: Ints) -> Floats: ...


@dataclass(frozen=True, eq=False)
class LinearAdditions(Additions):
    """No model is fitted: with the others taken out of them, the new columns are a regression of their own.

    If H is a group's block of the fit's hat matrix and U holds its rows of those columns, made orthonormal,
    then its share of their information is Uᵀ(I − H)⁻¹U.
    """

    whitened: Floats  # the fit's columns, by row and coordinate

    @cached_property
    def basis(self) -> Floats:
        """Orthonormal."""
        return self._weighted(self.whitened)

    @cached_property
    def is_clear(self) -> bool:
        return all(jackknife.is_clear(self.basis[batch]) for batch in self.rows.group_batches)

    def _cells(self, width: int) -> int:
        return self.rows.n * width**2 // 4 + 1  # a large stack repays inverting each group's block

    def _tests(self, columns: Ints) -> Floats:
        checkpoint()
        moments, n = self.rows.moments, self.rows.n
        unit = (self.rows.X[:, columns] - moments.mean[columns]) / (moments.sd[columns] * np.sqrt(n))
        left = self._residuals(unit.reshape(n, -1)).reshape(unit.shape).swapaxes(0, 1)
        U = (left @ _inverse_roots(left.mT @ left)).swapaxes(0, 1)
        residuals = self._outcome_residuals
        estimates, shifts = np.tensordot(residuals, U, 1), []
        for batch in self.rows.group_batches:
            own = U[batch]
            inflated = jackknife.inflated(self.basis[batch].mT, own.reshape(*batch.shape, -1))
            shares = np.einsum("gmti,gmtj->tgij", inflated.reshape(own.shape), own)
            before = np.einsum("gmti,gm->tgi", inflated.reshape(own.shape), residuals[batch])
            gradients = before - np.einsum("tgij,tj->tgi", shares, estimates)
            shifts.append(jackknife.solved(shares, gradients, jackknife.CLEAR))
        design, slopes = U.swapaxes(0, 1)[:, :, None], self.basis.shape[1] - 1 + columns.shape[1]
        tests = Reference(self.rows, slopes).f_tests(estimates, np.concatenate(shifts, axis=1), design)
        deviance = residuals @ residuals
        rounding = LEAST_LEFT * deviance + ROUNDING * moments.total_sum_of_squares
        return np.where(deviance - np.vecdot(estimates, estimates) > rounding, tests, np.nan)

    @cached_property
    def _outcome_residuals(self) -> Floats:
        return self._residuals(self.rows.y[:, None] - self.rows.moments.mean[-1])[:, 0]

    def _residuals(self, centred: Floats) -> Floats:
        weighted = self._weighted(centred)
        return weighted - self.basis @ (self.basis.T @ weighted)

    def _weighted(self, by_row: Floats) -> Floats:
        return by_row if self.rows.weights is None else by_row * np.sqrt(self.rows.weights)[:, None]


@dataclass(frozen=True, eq=False)
class NewtonAdditions(Additions):
    """The models are fitted as a stack."""

    limits: Limits
    likelihood: SelfConcordant
    Z: Floats
    used: Ints  # the fit's rows of it
    start: Floats  # and its coefficients

    def _cells(self, width: int) -> int:
        return self.rows.n * (len(self.used) + width) * self.likelihood.equations**2

    def _tests(self, columns: Ints) -> Floats:
        count, added = len(columns), columns.shape[1] * self.likelihood.equations
        Z = self.Z[np.c_[np.tile(self.used, (count, 1)), 1 + columns]]
        stacked = self.likelihood.as_stack().take(np.zeros(count, dtype=int))
        start = np.pad(self.start.ravel(), (0, added))
        everything = np.ones((count, len(start)), dtype=bool)
        deviances, coefficients = maximise_all(stacked, Z, everything, start, np.full(count, np.inf))
        fitted = stacked.evaluate(scores_of(coefficients, Z))[1]
        roots = np.linalg.inv(np.linalg.cholesky(hessians(stacked, Z, fitted, everything))).mT
        whitened = (Z.mT @ roots.reshape(*Z.shape[:2], -1)).reshape(count, self.rows.n, -1, len(start))
        shares = stacked.shares(whitened, fitted)
        shifts = jackknife.clear_shifts(self.rows.group_batches, shares)
        # The roots are triangular, so the last coordinates are those of the added coefficients.
        estimates = np.linalg.solve(roots[:, -added:, -added:], coefficients[:, -added:, None])[..., 0]
        reference = Reference(self.rows, Z.shape[1] - 1, self.limits)
        tests = reference.f_tests(estimates, shifts[..., -added:], shares.design[..., -added:])
        is_regular = (np.abs(roots).max((1, 2)) < MAX_ROOT) & (np.abs(whitened).max((1, 2, 3)) < MAX_SCORE_SE)
        return np.select([deviances == 0, is_regular], [np.inf, tests], np.nan)


def _inverse_roots(products: Floats) -> Floats:
    """NaN for any that are nearly singular."""
    values, vectors = np.linalg.eigh(products)
    return vectors / np.sqrt(np.where(values[:, :1] > LEAST_LEFT, values, np.nan))[:, None]
