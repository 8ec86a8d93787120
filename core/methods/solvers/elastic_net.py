"""Penalised fits at given lambdas by proximal Newton steps, for any family and any mix of penalties."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.linalg import helmert

from ...arrays import Floats, Mask
from ...data.rows import Rows
from ...families import newton
from ...families.logistic import standardised
from .descent import descend, penalty

TOLERANCE = 1e-8  # on the optimality conditions, for standardised columns
MAX_STEPS = 200


class ElasticNet(ABC):
    """`Z` has a row per standardised column, the intercept's first; coefficients have a row for each."""

    def __init__(self, rows: Rows, Z: Floats, start: Floats, l1_ratio: float, y_scale: float = 1.0) -> None:
        self.rows, self.l1_ratio, self.y_scale, self.converged = rows, l1_ratio, y_scale, True
        self.penalised: Mask = np.r_[False, ~rows.forced[rows.encoding.owner]]
        self._rotation: Floats | None = None
        if l1_ratio == 0 and self.penalised.sum() > Z.shape[1]:
            # Ridge does not mind a rotation, and this one leaves no more columns than rows.
            free = np.flatnonzero(~self.penalised)
            self._rotation = np.zeros((len(Z), len(free) + Z.shape[1]))
            self._rotation[free, np.arange(len(free))] = 1
            self._rotation[self.penalised, len(free) :] = np.linalg.qr(Z[self.penalised])[0]
            Z, start = self._rotation.T @ Z, self._rotation.T @ start
            self.penalised = np.arange(len(Z)) >= len(free)
        self.Z = Z
        self._solutions: dict[float, Floats] = {}
        self._working, self._H = np.zeros(len(Z), dtype=bool), np.zeros((0, 0))
        self._start = self._minimise(start, 1e30, 0.0)  # the unpenalised terms alone

    @abstractmethod
    def evaluate(self, beta: Floats) -> tuple[float, Floats]:
        """The loss per row, and its gradient."""

    @abstractmethod
    def hessian(self, working: Mask) -> Floats:
        """For some of the rows of Z, at the point last evaluated."""

    @abstractmethod
    def in_stored_basis(self, beta: Floats) -> Floats: ...

    def largest_lambda(self) -> float:
        """The lasso's: from here up, every penalised coefficient is zero."""
        gradient = self.evaluate(self._start)[1]
        if self._rotation is not None:
            gradient = self._rotation[:, self.penalised] @ gradient[self.penalised]
        return float(np.linalg.norm(gradient, axis=1).max()) * self.y_scale

    def solve(self, lam: float) -> Floats:
        """The coefficients, in the stored basis. Descending lambdas are quickest: each starts from the last two."""
        if lam not in self._solutions:
            near = sorted(other for other in self._solutions if other > lam)[:2]
            start = self._solutions[near[0]] if near else self._start
            if len(near) == 2 and lam > 0:
                reach = min((near[0] - lam) / (near[1] - near[0]), 2.0)
                guess = start + reach * (start - self._solutions[near[1]])
                start = guess * ((np.vecdot(guess, start) > 0) | ~self.penalised)[:, None]
            scaled = lam / self.y_scale
            self._solutions[lam] = self._minimise(start, scaled * self.l1_ratio, scaled * (1 - self.l1_ratio))
        beta = self._solutions[lam]
        return self.in_stored_basis(beta if self._rotation is None else self._rotation @ beta)

    def _minimise(self, beta: Floats, l1: float, l2: float) -> Floats:
        penalised, previous = self.penalised, np.inf
        loss, gradient = self.evaluate(beta)
        for _ in range(MAX_STEPS):
            sizes, pull = np.sqrt(np.vecdot(beta, beta)), np.sqrt(np.vecdot(gradient, gradient))
            inside = (sizes > 0) | ~penalised
            unmet = (
                gradient + beta * (penalised * (l1 / np.maximum(sizes, 1e-100) * (sizes > 0) + l2))[:, None]
            )
            violation = np.where(inside, np.sqrt(np.vecdot(unmet, unmet)), pull - l1)
            if (worst := violation.max()) < TOLERANCE:
                return beta
            # The Hessian is the costly part: keep it while it covers what moves and converges fast.
            if worst > 0.1 * previous or ((inside | (violation > TOLERANCE)) > self._working).any():
                close = np.argsort(-np.where(inside, np.inf, pull))[: 2 * inside.sum() + 30]
                self._working = np.isin(np.arange(len(beta)), close)
                self._H = self.hessian(self._working)
            working, previous, step = self._working, worst, np.zeros_like(beta)
            accuracy = max(1e-4 * worst, 0.01 * TOLERANCE)
            proposal = descend(
                self._H, gradient[working], beta[working], penalised[working], l1, l2, accuracy
            )
            step[working] = proposal - beta[working]
            objective = loss + penalty(beta.ravel(), penalised, l1, l2)
            for halvings in range(30):
                trial = beta + step / 2**halvings
                loss, gradient = self.evaluate(trial)
                if loss + penalty(trial.ravel(), penalised, l1, l2) <= objective + 1e-13:
                    break
            beta = trial
        self.converged = False
        return beta


class LinearNet(ElasticNet):
    """On the moments. As in glmnet, the outcome is standardised too."""

    def __init__(self, rows: Rows, l1_ratio: float) -> None:
        unit = rows.moments.unit
        self.y = unit[-1][:, None]
        Z = np.vstack([np.zeros(unit.shape[1]), unit[:-1]])
        super().__init__(rows, Z, np.zeros((len(Z), 1)), l1_ratio, float(rows.moments.sd[-1]))

    def evaluate(self, beta: Floats) -> tuple[float, Floats]:
        excess = self.Z.T @ beta - self.y
        return float(np.vdot(excess, excess)) / 2, self.Z @ excess

    def hessian(self, working: Mask) -> Floats:
        return (rows := self.Z[working]) @ rows.T

    def in_stored_basis(self, beta: Floats) -> Floats:
        moments = self.rows.moments
        return np.vstack([moments.mean[-1:], beta[1:] * self.y_scale / moments.sd[:-1, None]])


class LogisticNet(ElasticNet):
    """With over two classes a column's coefficients are one group, as in glmnet's grouped multinomial."""

    def __init__(self, rows: Rows, l1_ratio: float) -> None:
        Z, self.Y = standardised(rows), rows.indicators[1:]
        # Orthonormal contrasts make the penalty the same whichever class is the baseline.
        contrasts = helmert(len(self.Y) + 1) if len(self.Y) > 1 else np.array([[0.0, 1.0]])
        self.to_baseline = contrasts[:, 1:] - contrasts[:, :1]
        super().__init__(
            rows, Z, newton.null_coefficients(Z, self.Y) @ np.linalg.inv(self.to_baseline), l1_ratio
        )

    def evaluate(self, beta: Floats) -> tuple[float, Floats]:
        _, deviance, self._probabilities = newton.evaluate(self.Z, self.Y, beta @ self.to_baseline)
        gradient = self.Z @ (self._probabilities - self.Y).T @ self.to_baseline.T
        return deviance / (2 * self.rows.n), gradient / self.rows.n

    def hessian(self, working: Mask) -> Floats:
        change = np.kron(np.eye(working.sum()), self.to_baseline)
        return change @ newton.hessian(self.Z[working], self._probabilities) @ change.T / self.rows.n

    def in_stored_basis(self, beta: Floats) -> Floats:
        return beta @ self.to_baseline / np.r_[1.0, self.rows.moments.sd[:-1]][:, None]
