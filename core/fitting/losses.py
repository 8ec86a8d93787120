"""The smooth part of a penalised fit: half the deviance per row, on standardised columns as in glmnet."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.linalg import helmert

from ..rows import Rows
from ..support.arrays import Floats
from .likelihood import Likelihood
from .standardising import standardised


class Loss(ABC):
    """`Z` has a row per standardised column, the intercept's first. `beta` has a row for each row of `Z`.

    The methods take `Z`, because a solver may work on some of its rows, or on a rotation of them.
    """

    Z: Floats
    start: Floats  # beta with no variables
    outcome_scale = 1.0  # what the outcome was divided by, and so what lambda must be

    @abstractmethod
    def evaluate(self, Z: Floats, beta: Floats) -> tuple[float, Floats, Floats]:
        """The loss, its gradient, and the fitted values that `hessian` needs."""

    @abstractmethod
    def hessian(self, Z: Floats, fitted: Floats) -> Floats: ...

    @abstractmethod
    def coefficients(self, beta: Floats) -> Floats:
        """As a Fit has them: the intercept at the columns' means, and slopes on the design columns."""


class SquaredLoss(Loss):
    """On the moments. The outcome is standardised too, and its mean is the intercept."""

    def __init__(self, rows: Rows) -> None:
        self._moments = moments = rows.moments
        self._y = moments.unit[-1][:, None]
        self.Z = np.vstack([np.zeros(len(self._y)), moments.unit[:-1]])
        self.start = np.zeros((len(self.Z), 1))
        self.outcome_scale = float(moments.sd[-1])

    def evaluate(self, Z: Floats, beta: Floats) -> tuple[float, Floats, Floats]:
        fitted = Z.T @ beta
        excess = fitted - self._y
        return float(np.vdot(excess, excess)) / 2, Z @ excess, fitted

    def hessian(self, Z: Floats, fitted: Floats) -> Floats:
        return Z @ Z.T

    def coefficients(self, beta: Floats) -> Floats:
        slopes = beta[1:] * self.outcome_scale / self._moments.sd[:-1, None]
        return np.vstack([self._moments.mean[-1:], slopes])


class LikelihoodLoss(Loss):
    """Several equations, each against a baseline, are penalised as glmnet's grouped multinomial is."""

    def __init__(self, rows: Rows, likelihood: Likelihood) -> None:
        self._likelihood, self._n = likelihood, rows.n
        mean, sd = rows.moments.mean[:-1], rows.moments.sd[:-1]
        self._scale = np.r_[1.0, sd][:, None]
        # Orthonormal contrasts make the penalty the same whichever is the baseline.
        several = likelihood.equations > 1
        contrasts = helmert(likelihood.equations + 1) if several else np.array([[0.0, 1.0]])
        self._to_baseline = contrasts[:, 1:] - contrasts[:, :1]
        self.Z = standardised(rows, mean, sd)
        self.start = likelihood.null_coefficients(self.Z) @ np.linalg.inv(self._to_baseline)

    def evaluate(self, Z: Floats, beta: Floats) -> tuple[float, Floats, Floats]:
        deviance, fitted = self._likelihood.evaluate((beta @ self._to_baseline).T @ Z)
        ascent = self._to_baseline @ np.matvec(Z, self._likelihood.residuals(fitted))
        return deviance / (2 * self._n), -ascent.T / self._n, fitted

    def hessian(self, Z: Floats, fitted: Floats) -> Floats:
        change = np.kron(np.eye(len(Z)), self._to_baseline)
        return change @ self._likelihood.hessian(Z, fitted) @ change.T / self._n

    def coefficients(self, beta: Floats) -> Floats:
        return beta @ self._to_baseline / self._scale
