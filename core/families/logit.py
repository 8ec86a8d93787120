"""The multinomial logit likelihood, of which two classes are the simplest case.

Each class but the baseline has an equation, for its log odds against the baseline. The fitted values are
those classes' probabilities.
"""

from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import chain, combinations
from typing import Any, Self

import numpy as np

from ..fitting import Fit, MaximumLikelihood, SelfConcordant, toggled, with_intercept
from ..fitting.bounds import Quadratic
from ..fitting.inference import LikelihoodTheory, inflation
from ..fitting.newton import maximise
from ..support.arrays import Floats, Ints, Mask
from ..support.progress import checkpoint

OVERFLOW = 300  # log odds beyond which exp needs care
ABSENT = 1e-3  # the count of a class that these rows lack, so that its log odds are finite
TINY = 1e-150  # its square is still a number


@dataclass(frozen=True)
class LogitTheory(LikelihoodTheory):
    def crowding(self, deviance: Any, rank: Any) -> Any:
        """A row that is predicted with certainty says nothing about a slope, and has no deviance."""
        return inflation(rank, deviance)


class Logit(SelfConcordant):
    def __init__(self, y: Floats, equations: int, weights: Floats | None = None) -> None:
        super().__init__(y, weights)
        self.equations = equations
        self._Y = np.equal.outer(np.arange(1, equations + 1), y).astype(float)

    def null_intercepts(self) -> Floats:
        counts = np.maximum(self._counts, ABSENT)
        return np.log(counts[..., 1:] / counts[..., :1])

    def saturated(self) -> float:
        return 0.0

    def theory(self, n: Any) -> LikelihoodTheory:
        return LogitTheory(n, self.null_deviance, self.saturated(), self.equations, self.equations)

    @cached_property
    def null_deviance(self) -> Any:
        shares = np.maximum(self._counts, TINY) / self._counts.sum(-1, keepdims=True)
        return -2 * np.vecdot(self._counts, np.log(shares))

    @property
    def poor_deviance(self) -> float:
        """That of guessing."""
        return 2 * len(self.y) * np.log(self.equations + 1)

    def evaluate(self, scores: Floats) -> tuple[Any, Floats]:
        probabilities, log_total = softmax(scores)
        # Row by row, or a far row's huge score would take the others' digits with it.
        log_losses = log_total - np.einsum("i...,i...->...", self._Y, scores)
        return 2 * self.weighted(log_losses).sum(-1), probabilities

    def residuals(self, fitted: Floats) -> Floats:
        return self.weighted(self._Y - fitted)

    def curvatures(self, fitted: Floats) -> Floats:
        identity = np.eye(self.equations).reshape(self.equations, self.equations, *[1] * self.y.ndim)
        return self.weighted(fitted[:, None] * (identity - fitted))

    def take(self, sets: Ints) -> Self:
        return type(self)(self.y[sets], self.equations, None if self.weights is None else self.weights[sets])

    def as_stack(self) -> Self:
        return type(self)(self.y[None], self.equations, None if self.weights is None else self.weights[None])

    def least_weight_ratio(self, fitted: Floats, earlier: Floats) -> float:
        """A row's weight between two classes is the product of their probabilities."""
        ratios = _with_baseline(fitted) / _with_baseline(earlier).clip(TINY)
        return float(min((a * b).min() for a, b in combinations(ratios, 2)))

    def is_short(self, fitted: Floats, moves: Floats, weight_ratio: float = 1.0) -> Any:
        falls = (fitted * moves).sum(0) - moves.min(0, initial=0.0)  # as a share of a probability
        return (falls * self.uncertain_rows(fitted)).max(-1) < weight_ratio

    def separates(self, deviance: Floats) -> Mask:
        """Then every row's own class has a probability of over a half."""
        least_weight = (
            1 if self.weights is None else self.weights.min(-1, initial=np.inf, where=self.weights > 0)
        )
        return deviance < 2 * np.log(2) * least_weight

    def _groups_with_events(self, groups: Ints) -> Floats:
        """Of its own class or of the baseline, whichever are fewer. A class that is absent sets no limit."""
        counts = np.array([len(np.unique(groups[self.y == k])) or np.inf for k in range(self.equations + 1)])
        return np.minimum(counts[1:], counts[0])

    @cached_property
    def _counts(self) -> Floats:
        return self.weighted(np.concatenate([self.y[None] == 0, self._Y])).sum(-1).T


class LogitFitter(MaximumLikelihood):
    """Adds exact leave-one-out accuracy. Only rows whose class might change without them are refitted."""

    has_unbounded_errors = False

    def _leave_one_out(self, kept: Mask, terms: Ints | None) -> Floats:
        models = [kept] if terms is None else [toggled(kept, term) for term in terms]
        accuracy = self._accuracy if self.rows.are_exchangeable else self._accuracy_by_group
        return np.array([accuracy(self.fit(model)) for model in models])

    def _accuracy_by_group(self, fit: Fit) -> float:
        near, rows = self._quadratic(fit, with_intercept(fit.estimable)), self.rows
        start = None if fit.separation else near.coefficients
        right = np.zeros(self.n, dtype=bool)
        for own in chain.from_iterable(rows.group_batches):
            weights = None if rows.weights is None else np.delete(rows.weights, own)
            others = Logit(np.delete(rows.y, own), self.equations, weights)
            refit = maximise(others, np.delete(near.Z, own, axis=1), start)
            scores = np.vstack([np.zeros(len(own)), refit.coefficients.T @ near.Z[:, own]])
            right[own] = scores.argmax(0) == rows.y[own]
        return float(np.average(right, weights=rows.weights))

    def _accuracy(self, fit: Fit) -> float:
        near, y = self._quadratic(fit, with_intercept(fit.estimable)), self.rows.y
        scores = np.vstack([np.zeros(self.n), near.coefficients.T @ near.Z])
        right = scores.argmax(0) == y
        runner_up, winner = np.sort(scores, axis=0)[-2:]
        if fit.separation:
            doubtful, start, hessian = np.ones(self.n, dtype=bool), None, None
        else:
            least, most = _shifts_without_own_row(near)
            doubtful = winner - runner_up <= most
            if self.equations == 1:
                right &= winner - runner_up >= least
            start, hessian = near.coefficients, near.hessian
        if self.equations == 1:
            doubtful &= right  # leaving a row out can only move the fit away from it
        for i in np.flatnonzero(doubtful):
            checkpoint()
            others = Logit(np.delete(y, i), self.equations)
            refit = maximise(others, np.delete(near.Z, i, axis=1), start, hessian)
            right[i] = np.argmax([0.0, *near.Z[:, i] @ refit.coefficients]) == y[i]
        return float(right.mean())


def softmax(scores: Floats) -> tuple[Floats, Floats]:
    """Probabilities of the classes along axis 0, beside a baseline that scores 0; and the log normaliser."""
    top = scores.max(0, initial=0.0) if scores.max(initial=0.0) > OVERFLOW else 0.0
    odds = np.exp(scores - top)
    total = reduce(np.add, odds, np.exp(-top))
    return np.divide(odds, total, out=odds), top + np.log(total)


def _with_baseline(fitted: Floats) -> Floats:
    return np.vstack([1 - fitted.sum(0), fitted])


def _shifts_without_own_row(near: Quadratic) -> tuple[Floats, Floats]:
    """The least and the most that a row's log odds can move when the fit leaves that row out.

    Without the row, the gradient is its residual times its design, and the Hessian is at least 1 − leverage
    times what it was. `pull` bounds the reach times the Newton step from there, and by self-concordance (see
    `bounds`) the true step is at most −log(1 − pull) / pull times as long. The least holds for two classes,
    where the leverage is exact, and the shift is at least 1 − pull times the most.
    """
    se, probabilities = near.score_se, _with_baseline(near.fitted)
    own = probabilities[near.likelihood.y.astype(int), np.arange(len(se))]
    most_leverage = se**2 * (1 - (probabilities**2).sum(0)) / 2
    pull = (1 - own) * se * se.max() / np.maximum(1 - most_leverage, TINY)
    most = -np.log(np.maximum(1 - pull, TINY)) * se / se.max()
    return most * (1 - pull).clip(0), np.where(pull < 1, most, np.inf)
