"""Penalised paths of very wide tables, followed on the few columns that are near to entering.

A pass over all the columns is bound by memory, so one matrix product checks a whole run of lambdas for
little more than the cost of checking one. A solution is kept only once it has passed that check.
"""

from collections.abc import Iterator

import numpy as np

from ...support.arrays import Floats, Ints, Mask
from ...support.progress import standing_at
from .proximal_newton import ProximalNewton, Solution

LEAST_GROUPS = 1_000  # with fewer, a pass over all of them is cheap
RUN = 20  # lambdas between checks
SHARE, PER_MEMBER = 0.06, 3  # the screen holds this share of the groups, and so many for each in the model
MOST_SHARE = 0.5  # a larger screen saves nothing


class ScreenedNewton(ProximalNewton):
    """For one row set, and a penalty that holds coefficients at zero."""

    def _follow(self, descending: list[float]) -> None:
        with standing_at(0):
            last, overlooked = self._solve(descending[0]), np.zeros(len(self._groups.sizes), dtype=bool)
        while waiting := [lam for lam in descending if lam not in self._solutions]:
            screen = self._nearest(last) | overlooked
            if len(waiting) == 1 or screen.mean() > MOST_SHARE:
                break
            with standing_at(1 - len(waiting) / len(descending)):
                solutions = self._solve_within(screen, waiting[:RUN])
            for lam, solution in zip(waiting, solutions):
                if (entering := self._would_enter(lam, solution) & ~screen).any():
                    overlooked |= entering
                    break
                self._solutions[lam] = last = solution
        super()._follow(descending)  # any that are left

    def _nearest(self, solution: Solution) -> Mask:
        """The groups in its model, and those that the loss pulls on hardest."""
        groups = self._groups
        inside = (groups.lengths(solution.beta)[0] > 0) | groups.free
        pulls = groups.lengths(solution.gradient)[0] / np.where(inside, 1, groups.weights[0])
        size = int(SHARE * len(inside)) + PER_MEMBER * inside.sum()
        inside[np.argsort(-pulls)[:size]] = True
        return inside

    def _solve_within(self, screen: Mask, lambdas: list[float]) -> list[Solution]:
        """With the other groups held at zero."""
        rows = np.flatnonzero(self._groups.by_row(screen))
        narrow = _Narrow(self._loss.only(rows), self._penalty_at, self._groups.only(screen), self._is_rough)
        earlier = {lam: Solution(*self._solutions[lam].only(rows)) for lam in self._just_above(lambdas[0])}
        solutions, derivatives = zip(*narrow.continued(earlier, lambdas))
        gradients = np.split(self._gradient(np.concatenate(derivatives, axis=2)), len(lambdas), axis=2)
        return [_widened(solution, rows, gradient) for solution, gradient in zip(solutions, gradients)]

    def _would_enter(self, lam: float, solution: Solution) -> Mask:
        """Of the groups that are at zero."""
        penalty = self._penalty_at(lam / self._loss.outcome_scale)
        holds = self._groups.weights[0] * penalty.slope(0.0)
        return self._groups.lengths(solution.gradient)[0] > holds + self._tolerance_for(penalty)


class _Narrow(ProximalNewton):
    def continued(
        self, earlier: dict[float, Solution], lambdas: list[float]
    ) -> Iterator[tuple[Solution, Floats]]:
        """Each solution, and the loss's derivatives where its own columns were last checked."""
        self._solutions |= earlier
        for lam in lambdas:
            yield self._solve(lam), self._derivatives

    def _gradient(self, derivatives: Floats) -> Floats:
        self._derivatives = derivatives
        return super()._gradient(derivatives)


def _widened(narrow: Solution, rows: Ints, gradient: Floats) -> Solution:
    beta = np.zeros(gradient.shape)
    beta[:, rows], gradient[:, rows] = narrow.beta, narrow.gradient
    return narrow._replace(beta=beta, gradient=gradient)
