"""The smooth part of a penalised fit: half the deviance per row, on standardised columns as in glmnet."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np
from scipy.linalg import helmert

from ..rows import Rows
from ..rows.row_sets import padded
from ..support.arrays import Floats, Ints
from .likelihood import Likelihood, scores_of
from .standardising import standardised

FEW_USED = 0.2  # of the columns: so few are quicker to copy than the rest are to multiply by zero


class Loss(ABC):
    """Of a stack of row sets, which run along every array's first axis.

    A set's `Z` has a row per standardised column, the intercept's first. Its `beta` has the same rows.
    The methods take `Z`, because a solver may work on some of its rows, or on a rotation of them.
    """

    Z: Floats
    start: Floats  # beta with no variables
    outcome_scale = 1.0  # what the gradient was divided by, and so what lambda must be

    def only(self, rows: Ints) -> Self:
        """To minimise over some rows of `beta`, with the rest at zero."""
        narrow = copy(self)
        narrow.Z, narrow.start = self.Z.take(rows, axis=1), self.start.take(rows, axis=1)
        return narrow

    @abstractmethod
    def evaluate(self, Z: Floats, beta: Floats) -> tuple[Floats, Floats, Floats]:
        """The loss; its derivatives by data row and equation; and the fitted values that `hessian` needs.

        The gradient is `Z` times those derivatives.
        """

    @abstractmethod
    def hessian(self, Z: Floats, fitted: Floats) -> Floats: ...

    @abstractmethod
    def coefficients(self, beta: Floats) -> Floats:
        """As a Fit has them: the intercept at the columns' means, and slopes on the design columns."""


class SquaredLoss(Loss):
    """On the sets' moments. The outcome is scaled as in the first set, and its mean is the intercept."""

    def __init__(self, sets: Sequence[Rows]) -> None:
        moments = [rows.moments for rows in sets]
        self._means, self._sd = np.array([m.mean[-1] for m in moments]), np.array([m.sd for m in moments])
        self.outcome_scale = float(self._sd[0, -1])
        unit = padded([m.unit for m in moments])
        self._y = (unit[:, -1] * (self._sd[:, -1:] / self.outcome_scale))[..., None]
        self.Z = np.insert(unit[:, :-1], 0, 0.0, axis=1)
        self.start = np.zeros((*self.Z.shape[:2], 1))

    def evaluate(self, Z: Floats, beta: Floats) -> tuple[Floats, Floats, Floats]:
        fitted = Z.mT @ beta
        excess = fitted - self._y
        return (excess**2).sum((1, 2)) / 2, excess, fitted

    def hessian(self, Z: Floats, fitted: Floats) -> Floats:
        return Z @ Z.mT

    def coefficients(self, beta: Floats) -> Floats:
        slopes = beta[:, 1:] * (self.outcome_scale / self._sd[:, :-1, None])
        return np.concatenate([self._means[:, None, None], slopes], axis=1)


class LikelihoodLoss(Loss):
    """Several equations, each against a baseline, are penalised as glmnet's grouped multinomial is."""

    def __init__(self, sets: Sequence[Rows], likelihood: Likelihood) -> None:
        self._likelihood, self.outcome_scale = likelihood, likelihood.scale
        self._n = np.array([rows.n for rows in sets]) * likelihood.scale  # so that tolerances suit any counts
        self._scale = np.array([np.r_[1.0, rows.moments.sd[:-1]] for rows in sets])[..., None]
        # Orthonormal contrasts make the penalty the same whichever is the baseline.
        several = likelihood.equations > 1
        contrasts = helmert(likelihood.equations + 1) if several else np.array([[0.0, 1.0]])
        self._to_baseline = contrasts[:, 1:] - contrasts[:, :1]
        self.Z = padded([standardised(rows, rows.moments.mean[:-1], rows.moments.sd[:-1]) for rows in sets])
        self.start = likelihood.null_coefficients(self.Z) @ np.linalg.inv(self._to_baseline)

    def evaluate(self, Z: Floats, beta: Floats) -> tuple[Floats, Floats, Floats]:
        used = np.flatnonzero(beta.any((0, 2)))
        own = used if 0 < len(used) < FEW_USED * Z.shape[1] else slice(None)
        deviance, fitted = self._likelihood.evaluate(scores_of(beta[:, own] @ self._to_baseline, Z[:, own]))
        residuals = self._likelihood.residuals(fitted).swapaxes(0, 1)
        derivatives = _times(self._to_baseline / -self._n[:, None, None], residuals)
        return deviance / (2 * self._n), derivatives.mT, fitted

    def hessian(self, Z: Floats, fitted: Floats) -> Floats:
        H = self._likelihood.hessian(Z, fitted) / self._n[:, None, None]
        if self._likelihood.equations == 1:
            return H
        by_column = (len(H), Z.shape[1], self._likelihood.equations, -1)
        H = (self._to_baseline @ H.reshape(by_column)).reshape(H.shape)  # from the left, then from the right
        return (H.reshape(-1, self._likelihood.equations) @ self._to_baseline.T).reshape(H.shape)

    def coefficients(self, beta: Floats) -> Floats:
        return _times(beta, self._to_baseline) / self._scale


def _times(left: Floats, right: Floats) -> Floats:
    """Their matrix product. With one equation it has no sums, and then broadcasting is much quicker."""
    return left * right if left.shape[-1] == 1 else left @ right
