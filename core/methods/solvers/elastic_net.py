"""Penalised fits at given lambdas by proximal Newton steps, for any family and any mix of penalties."""

from abc import ABC, abstractmethod
from math import prod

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
        self._working: Mask = np.zeros(len(Z), dtype=bool)
        self._H: Floats = np.zeros((0, 0))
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
        gradient = self.evaluate(self._start[0])[1]
        if self._rotation is not None:
            gradient = self._rotation[:, self.penalised] @ gradient[self.penalised]
        return float(np.linalg.norm(gradient, axis=1).max()) * self.y_scale

    def solve(self, lam: float) -> Floats:
        """The coefficients, in the stored basis. Descending lambdas are quickest."""
        if lam not in self._solutions:
            l1, l2 = lam / self.y_scale * self.l1_ratio, lam / self.y_scale * (1 - self.l1_ratio)
            near = sorted(other for other in self._solutions if other > lam)[:3]
            start = self._solutions[near[0]][0] if near else self._start[0]
            if len(near) == 3 and near[0] - lam < 2 * (near[1] - near[0]) and self._working.any():
                # Extend the parabola through three solutions, and their gradients. A step from there
                # needs no pass over the data, and finds the coefficients that enter or leave.
                weights = [prod((lam - b) / (a - b) for b in near if b != a) for a in near]
                guess, gradient = np.tensordot(weights, [self._solutions[a] for a in near], 1)
                start = self._step(guess * self._working[:, None], gradient, l1, l2, TOLERANCE / 100)[0]
            self._solutions[lam] = self._minimise(start, l1, l2)
        beta = self._solutions[lam][0]
        return self.in_stored_basis(beta if self._rotation is None else self._rotation @ beta)

    def _minimise(self, beta: Floats, l1: float, l2: float) -> Floats:
        """The coefficients, stacked on the loss's gradient there."""
        penalised, previous = self.penalised, np.inf
        loss, gradient = self.evaluate(beta)
        for _ in range(MAX_STEPS):
            sizes, pull = np.sqrt(np.vecdot(beta, beta)), np.sqrt(np.vecdot(gradient, gradient))
            inside = (sizes > 0) | ~penalised
            unmet = gradient + beta * (penalised * (l1 / np.maximum(sizes, 1e-100) + l2) * inside)[:, None]
            violation = np.where(inside, np.sqrt(np.vecdot(unmet, unmet)), pull - l1)
            if (worst := violation.max()) < TOLERANCE:
                return np.array([beta, gradient])
            # The Hessian is the costly part: keep it while it covers what moves and converges fast.
            if worst > 0.1 * previous or ((inside | (violation > TOLERANCE)) > self._working).any():
                close = np.argsort(-np.where(inside, np.inf, pull))[: 2 * inside.sum() + 30]
                self._working = np.isin(np.arange(len(beta)), close)
                self._H = self.hessian(self._working)
            proposal = self._step(beta, gradient, l1, l2, max(1e-4 * worst, TOLERANCE / 100))
            if worst < 20 * TOLERANCE:  # a step gains about that factor, and checking it costs a pass
                return proposal
            previous, objective, trial = worst, loss + penalty(beta.ravel(), penalised, l1, l2), proposal[0]
            for _ in range(30):
                loss, gradient = self.evaluate(trial)
                if loss + penalty(trial.ravel(), penalised, l1, l2) <= objective + 1e-13:
                    break
                trial = (beta + trial) / 2
            beta = trial
        self.converged = False
        return np.array([beta, gradient])

    def _step(self, beta: Floats, gradient: Floats, l1: float, l2: float, accuracy: float) -> Floats:
        """To the minimum of the penalised quadratic: the coefficients, stacked on its gradient there."""
        working, result = self._working, np.array([beta, gradient])
        moved = descend(self._H, gradient[working], beta[working], self.penalised[working], l1, l2, accuracy)
        result[1, working] += (self._H @ (moved - beta[working]).ravel()).reshape(moved.shape)
        result[0, working] = moved
        return result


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
        Z, self.Y = standardised(rows, rows.moments.mean[:-1], rows.moments.sd[:-1]), rows.indicators[1:]
        self.scale = np.r_[1.0, rows.moments.sd[:-1]][:, None]
        # Orthonormal contrasts make the penalty the same whichever class is the baseline.
        contrasts = helmert(len(self.Y) + 1) if len(self.Y) > 1 else np.array([[0.0, 1.0]])
        self.to_baseline = contrasts[:, 1:] - contrasts[:, :1]
        super().__init__(
            rows, Z, newton.null_coefficients(Z, self.Y) @ np.linalg.inv(self.to_baseline), l1_ratio
        )

    def evaluate(self, beta: Floats) -> tuple[float, Floats]:
        _, deviance, self._probabilities = newton.evaluate(self.Z, self.Y, beta @ self.to_baseline)
        gradient = (self.to_baseline @ np.matvec(self.Z, self._probabilities - self.Y)).T
        return deviance / (2 * self.rows.n), gradient / self.rows.n

    def hessian(self, working: Mask) -> Floats:
        change = np.kron(np.eye(working.sum()), self.to_baseline)
        return change @ newton.hessian(self.Z[working], self._probabilities) @ change.T / self.rows.n

    def in_stored_basis(self, beta: Floats) -> Floats:
        return beta @ self.to_baseline / self.scale
