"""Penalised fits for any loss and penalty, by proximal Newton steps (Lee, Sun and Saunders, 2014).

Each step minimises the loss's quadratic approximation plus the penalty, over a working set of the columns.
The loss may be of a stack of row sets, such as all the folds, which then take their steps together.
"""

from collections.abc import Callable
from functools import cached_property
from math import prod
from threading import Lock
from typing import NamedTuple

import numpy as np

from ...fitting.losses import Loss
from ...penalties import ElasticNet, Groups, Penalty, optimality_gaps
from ...support.arrays import Floats, Ints, Mask
from ...support.progress import each
from .descent import descend, total_penalties

EXACT, ROUGH = 1e-8, 5e-7  # tolerances on the optimality gaps, for standardised columns
OF_LAMBDA = 5e-4  # a rough solution may be that of a penalty which is off by this share
MAX_STEPS, MAX_HALVINGS = 200, 30
FAST_CONVERGENCE = 0.1  # an old Hessian serves while each step cuts the gap to this share
LAST_STEP = 20  # times the tolerance: a step gains about that factor, and checking it would cost a pass
OF_GAP, OF_TOLERANCE = 1e-2, 0.2  # a step is solved to that share of the gap, or this share of the tolerance
SPARE_GROUPS, SPARE_SHARE = 30, 0.4  # in the working set: beyond those in the model, and as a share of them
ROUNDING = 1e-13  # of the objective
COARSE_GRID = np.geomspace(1, 1e-3, 50)[1:]  # shares of the largest lambda
PROHIBITIVE = ElasticNet(1e30, 0.0)


class Solution(NamedTuple):
    beta: Floats
    gradient: Floats  # of the loss there
    converged: bool = True

    def only(self, rows: Ints) -> tuple[Floats, Floats]:
        return self.beta.take(rows, axis=1), self.gradient.take(rows, axis=1)


class ProximalNewton:
    """Solutions are kept as later starts. Rough ones are good for predictions, but not for showing."""

    def __init__(
        self, loss: Loss, penalty_at: Callable[[float], Penalty], groups: Groups, is_rough: bool
    ) -> None:
        self._loss, self._penalty_at, self._is_rough = loss, penalty_at, is_rough
        self._Z, self._groups, start = loss.Z, groups, loss.start
        self._given_groups, self._tolerance = groups, ROUGH if is_rough else EXACT
        self._rotation: Floats | None = None
        is_ridge, weights = penalty_at(1.0) == ElasticNet(0, 1), groups.by_row(groups.weights[0])
        if is_ridge and np.count_nonzero(weights) > loss.Z.shape[2] and len(loss.Z) == 1:
            self._rotation, self._groups = _narrowing_rotation(loss.Z[0], weights)
            self._Z, start = self._rotation.T @ loss.Z, self._rotation.T @ start
        self._working: Mask = np.zeros(len(self._groups.sizes), dtype=bool)
        self._working_groups, self._working_rows = self._groups, np.zeros(0, dtype=int)
        self._hessian: Floats = np.zeros((0, 0))  # of the working set
        self._solutions: dict[float, Solution] = {}
        self._first_gap: Floats = np.zeros(len(start))  # at the last start, which the next need not beat
        self._lock = Lock()
        self._origin = start

    @cached_property
    def _empty(self) -> Solution:
        """Of the free columns alone."""
        return self._minimise(self._origin, PROHIBITIVE)

    def largest_lambda(self) -> float:
        with self._lock:
            derivatives = self._loss.evaluate(self._Z, self._empty.beta)[1]
        gradient, groups = self._loss.Z @ derivatives, self._given_groups
        pulls = groups.lengths(gradient) / np.where(groups.free, np.inf, groups.weights)
        return float(pulls.max()) * self._loss.outcome_scale

    def first_groups(self, count: int) -> Mask:
        """Of those that enter between two lambdas, the larger came first."""
        groups = self._groups
        first, going = np.zeros(groups.weights.shape, dtype=bool), np.ones(len(self._Z), dtype=bool)
        for lam in self.largest_lambda() * COARSE_GRID:
            with self._lock:
                lengths = groups.lengths(self._solve(lam).beta) * ~groups.free
            places = np.argsort(np.where(first & (lengths > 0), -np.inf, -lengths)).argsort()
            first[going] = ((lengths > 0) & (places < count))[going]
            going = first.sum(1) < min(count, (~groups.free).sum())
            if not going.any():
                break
        return first[:, 1:]

    def coefficients(self, lambdas: Floats) -> Floats:
        """By row set and lambda."""
        with self._lock:
            self._follow(np.unique(lambdas)[::-1].tolist())
        betas = (self._unrotated(self._solutions[lam].beta) for lam in lambdas.tolist())
        return np.stack([self._loss.coefficients(beta) for beta in betas], axis=1)

    def converged(self, lam: float) -> bool:
        with self._lock:
            return self._solve(lam).converged

    def _follow(self, descending: list[float]) -> None:
        each(self._solve, descending)  # each is a start for the next

    def _solve(self, lam: float) -> Solution:
        if lam not in self._solutions:
            penalty = self._penalty_at(lam / self._loss.outcome_scale)
            self._tolerance = self._tolerance_for(penalty)
            self._solutions[lam] = self._minimise(self._start(lam, penalty), penalty)
        return self._solutions[lam]

    def _tolerance_for(self, penalty: Penalty) -> float:
        return max(ROUGH, OF_LAMBDA * penalty.slope(0.0)) if self._is_rough else EXACT

    def _just_above(self, lam: float) -> list[float]:
        """The nearest three lambdas that have been solved."""
        return sorted(other for other in self._solutions if other > lam)[:3]

    def _start(self, lam: float, penalty: Penalty) -> Floats:
        above = self._just_above(lam)
        if not above:
            return self._empty.beta
        on_the_grid = len(above) == 3 and above[0] - lam < 2 * (above[1] - above[0])
        if not on_the_grid or not self._working.any():
            return self._solutions[above[0]].beta
        # Extend the parabola through three solutions, and their gradients. A step from there needs no
        # pass over the data, and finds the coefficients that enter or leave.
        lagrange = [prod((lam - b) / (a - b) for b in above if b != a) for a in above]
        nearby = np.array([self._solutions[a].only(self._working_rows) for a in above])
        beta, gradient = (nearby.T @ lagrange).T
        start = np.zeros_like(self._origin)
        start[:, self._working_rows] = self._descend(beta, gradient, penalty, self._first_gap)
        return start

    def _minimise(self, beta: Floats, penalty: Penalty) -> Solution:
        loss, derivatives, fitted = self._loss.evaluate(self._Z, beta)
        last_gap: Floats = np.full(len(beta), np.inf)
        tolerance = self._tolerance
        for steps in range(MAX_STEPS):
            gradient = self._gradient(derivatives)
            gaps = optimality_gaps(penalty, self._groups, beta, gradient)
            gap, by_group = gaps.max(1), gaps.max(0)
            self._first_gap = self._first_gap if steps else gap
            if gap.max() < tolerance:
                return Solution(beta, gradient)
            # The Hessian is the costly part: keep it while it covers what moves and converges fast.
            inside = self._groups.lengths(beta).any(0) | self._groups.free
            moving = inside | (by_group > tolerance)
            is_slow = gap > np.maximum(FAST_CONVERGENCE * last_gap, tolerance)
            if is_slow.any() or (moving & ~self._working).any():
                self._renew_working_set(inside, by_group, fitted)
            proposal = self._step(beta, gradient, penalty, gap)
            if gap.max() < LAST_STEP * tolerance:
                return proposal
            allowed = loss + total_penalties(penalty, self._groups, beta) + ROUNDING
            candidate = proposal.beta
            for _ in range(MAX_HALVINGS):
                loss, derivatives, fitted = self._loss.evaluate(self._Z, candidate)
                fell = loss + total_penalties(penalty, self._groups, candidate) <= allowed
                if fell.all():
                    break
                candidate = np.where(fell[:, None, None], candidate, (beta + candidate) / 2)
            beta, last_gap = candidate, gap
        return Solution(beta, self._gradient(derivatives), converged=False)

    def _gradient(self, derivatives: Floats) -> Floats:
        """The pass over all the columns."""
        return self._Z @ derivatives

    def _renew_working_set(self, inside: Mask, gaps: Floats, fitted: Floats) -> None:
        """The groups in any set's model, and those that are nearest to entering one."""
        size = int((1 + SPARE_SHARE) * inside.sum()) + SPARE_GROUPS
        nearest = np.argsort(-np.where(inside, np.inf, gaps))[:size]
        self._working = np.zeros_like(inside)
        self._working[nearest] = True
        self._working_groups = self._groups.only(self._working)
        self._working_rows = np.flatnonzero(self._groups.by_row(self._working))
        Z = self._Z if self._working.all() else self._Z[:, self._working_rows]
        self._hessian = self._loss.hessian(Z, fitted)

    def _step(self, beta: Floats, gradient: Floats, penalty: Penalty, gap: Floats) -> Solution:
        """To the minimum of the penalised quadratic, with the quadratic's gradient there."""
        rows, step = self._working_rows, Solution(beta.copy(), gradient.copy())
        start, slope = step.only(rows)
        step.beta[:, rows] = moved = self._descend(start, slope, penalty, gap)
        bend = np.matvec(self._hessian, (moved - start).reshape(len(beta), -1))
        step.gradient[:, rows] = slope + bend.reshape(slope.shape)
        return step

    def _descend(self, start: Floats, slope: Floats, penalty: Penalty, gap: Floats) -> Floats:
        """On the working set alone."""
        tolerances = np.maximum(OF_GAP * gap, OF_TOLERANCE * self._tolerance)
        return descend(self._hessian, slope, start, penalty, self._working_groups, tolerances)

    def _unrotated(self, beta: Floats) -> Floats:
        return beta if self._rotation is None else self._rotation @ beta


def _narrowing_rotation(Z: Floats, weights: Floats) -> tuple[Floats, Groups]:
    """Ridge does not mind a rotation, and this one leaves no more columns than rows, of equal weight."""
    free, n = np.flatnonzero(weights == 0), Z.shape[1]
    rotation = np.zeros((len(Z), len(free) + n))
    rotation[free, np.arange(len(free))] = 1
    scale = weights[weights > 0, None] ** -0.5
    rotation[weights > 0, len(free) :] = scale * np.linalg.qr(scale * Z[weights > 0])[0]
    return rotation, Groups(np.ones(len(free) + n, dtype=int), np.r_[np.zeros(len(free)), np.ones(n)][None])
