"""What Newton's method and the penalised fits need of a family.

`scores` are values of the linear predictor: a row per equation, and a column per row of data. `Z` has a row
per parameter of an equation, the intercept's ones first, and a column per row of data. Coefficients have a
row for each row of `Z`, and a column per equation.

A likelihood may be of a stack of row sets. Then `y`, the weights, the scores and the fitted values have an
axis for the sets just before that of the rows, and everything else has it first.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any, ClassVar, Self

import numpy as np
from scipy.linalg import khatri_rao

from ..support.arrays import Floats, Ints, Mask
from ..support.errors import VarsiftError
from ..support.progress import checkpoint
from .effective_df import Limits
from .inference import LikelihoodTheory
from .jackknife import RowShares, row_shares

CERTAIN = 1e-8  # a row with no larger residual is predicted with certainty
MAX_PARAMETERS = 5_000  # a Hessian of so many takes 200 MB, and a fit holds several
MAX_IN_HESSIAN = 10_000  # a penalised fit holds just one
ROWS_AT_ONCE = 2_000


class Likelihood(ABC):
    """Of one set of rows, all together: its deviance need not be a sum over them."""

    may_be_dispersed: ClassVar[bool] = False  # whether the variance may be some multiple of what it says
    least_robust_df: ClassVar[float] = 1.0  # see `Limits`
    scale = 1.0  # roughly, a row's part in the Hessian

    def __init__(self, y: Floats, weights: Floats | None = None) -> None:
        self.y, self.weights = y, weights

    def weighted(self, by_row: Floats) -> Floats:
        return by_row if self.weights is None else by_row * self.weights

    @abstractmethod
    def null_intercepts(self) -> Floats:
        """Of the model with no variables, one for each equation."""

    @abstractmethod
    def evaluate(self, scores: Floats) -> tuple[Any, Floats]:
        """The deviance, and fitted values from which the gradient and the Hessian follow."""

    @abstractmethod
    def residuals(self, fitted: Floats) -> Floats:
        """The gradient of the log likelihood with respect to the scores."""

    def curvatures(self, fitted: Floats) -> Floats:
        """Minus its second derivatives with respect to each row's scores: by equation, equation and row.

        A likelihood that is no sum over the rows has none, and gives its own `hessian` and `shares`.
        """
        raise NotImplementedError

    @abstractmethod
    def saturated(self) -> Any:
        """The log likelihood of a perfect fit, from which the deviance is measured."""

    @cached_property
    def equations(self) -> int:
        return self.null_intercepts().shape[-1]

    @cached_property
    def null_deviance(self) -> Any:
        scores = np.repeat(self.null_intercepts().T[..., None], self.y.shape[-1], axis=-1)
        return self.evaluate(scores)[0]

    @property
    def poor_deviance(self) -> float:
        """A start that fits worse than this is no help."""
        return self.null_deviance

    def theory(self, n: Any) -> LikelihoodTheory:
        return LikelihoodTheory(n, self.null_deviance, self.saturated(), self.equations, self.equations)

    def variances(self, fitted: Floats) -> Floats:
        """By row, for one equation: what theory expects of its squared residual, if its weight is 1."""
        raise NotImplementedError

    def dispersion(self, fitted: Floats, score_se: Floats, df: Any) -> Any:
        """If it `may_be_dispersed`: the variance over what theory says, from a fit with `df` left over."""
        raise NotImplementedError

    def shares(self, columns: Floats, fitted: Floats) -> RowShares:
        return row_shares(self.residuals(fitted), self.curvatures(fitted), columns)

    def gradients_by_row(self, Z: Floats, fitted: Floats) -> Iterator[Floats]:
        """Each row's part in the `gradient`, some rows at a time."""
        residuals = self.residuals(fitted)
        for start in range(0, Z.shape[1], ROWS_AT_ONCE):
            checkpoint()
            some = slice(start, start + ROWS_AT_ONCE)
            yield khatri_rao(Z[:, some], residuals[:, some]).T

    def df_limits(self, groups: Ints) -> Limits:
        return Limits(self.least_robust_df, self._groups_with_events(groups) - 1)

    def _groups_with_events(self, groups: Ints) -> Floats:
        """By equation."""
        return np.array([len(np.unique(groups[self.y > 0]))], dtype=float)

    def hessian(self, Z: Floats, fitted: Floats) -> Floats:
        """Of minus the log likelihood, for the flattened coefficients. This is for a sum over the rows."""
        *sets, size, _ = Z.shape
        check_parameters(size, self.equations, MAX_IN_HESSIAN)
        curvatures = self.curvatures(fitted)
        H = np.empty((*sets, size, self.equations, size, self.equations))
        for a, b in combinations_with_replacement(range(self.equations), 2):
            checkpoint()
            # Between two equations a curvature is negative. Its root lets BLAS use the product's symmetry.
            weighted = Z * np.sqrt(np.abs(curvatures[a, b]))[..., None, :]
            H[..., a, :, b] = H[..., b, :, a] = weighted @ weighted.mT * (1 if a == b else -1)
        return H.reshape(*sets, size * self.equations, size * self.equations)

    def expected_information(self, Z: Floats, fitted: Floats) -> Floats:
        """Like the Hessian, but with no row's part in it depending on that row's own outcome."""
        return self.hessian(Z, fitted)

    def null_coefficients(self, Z: Floats) -> Floats:
        coefficients = np.zeros((*Z.shape[:-1], self.equations))
        coefficients[..., 0, :] = self.null_intercepts()
        return coefficients

    def gradient(self, Z: Floats, fitted: Floats) -> Floats:
        """Of the log likelihood, with respect to the flattened coefficients."""
        by_equation = np.matvec(Z, self.residuals(fitted)).swapaxes(0, -2)
        return by_equation.mT.reshape(*Z.shape[:-2], Z.shape[-2] * self.equations)


class SelfConcordant(Likelihood):
    """One whose curvature changes by at most a factor exp(d) when no contrast of scores moves by over d.

    A search can then rule out most candidates without fitting them: see `bounds`.
    """

    reach_factor: ClassVar[float] = 1.0  # how far a contrast can move, if no row's scores move by over 1

    @abstractmethod
    def take(self, sets: Ints) -> Self:
        """Of some of a stack's sets."""

    @abstractmethod
    def as_stack(self) -> Self:
        """This one set, as a stack of one."""

    def uncertain_rows(self, fitted: Floats) -> Mask:
        """The others add nothing to the deviance or to its derivatives."""
        return np.abs(self.residuals(fitted)).max(0) > CERTAIN

    @abstractmethod
    def least_weight_ratio(self, fitted: Floats, earlier: Floats) -> float:
        """The least, over the rows, of a row's weight in the Hessian over its weight at an earlier fit."""

    @abstractmethod
    def is_short(self, fitted: Floats, moves: Floats, weight_ratio: float = 1.0) -> Any:
        """Whether a Newton step that makes those moves in the scores bounds what is left to gain.

        The means that it aims at solve the score equations. If none is negative they are possible means too,
        so by duality the fit can fall by at most twice the step's gain. After a longer move it may fall by
        any amount: one outlying row can hide what all the others have to gain, until its weight fades.

        A Hessian from elsewhere serves too, given the `least_weight_ratio`. One set may have many moves.
        """

    def separates(self, deviance: Floats) -> Mask:
        """Whether so small a deviance proves that larger coefficients would take it to zero."""
        return np.zeros(len(deviance), dtype=bool)


def check_parameters(columns: int, equations: int, most: int = MAX_PARAMETERS) -> None:
    if columns * equations > most:
        each = f", {columns:,} for each class but the first" * (equations > 1)
        raise VarsiftError(
            f"The model would have {columns * equations:,} coefficients{each}; the limit is "
            f"{most:,}. Merge rare levels or classes, or leave out some columns."
        )


def scores_of(coefficients: Floats, Z: Floats) -> Floats:
    """For a stack of sets. The coefficients may be flattened."""
    return (coefficients.reshape(*Z.shape[:2], -1).mT @ Z).swapaxes(0, 1)
