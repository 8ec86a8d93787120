"""Cox's (1972) partial likelihood.

It does not depend on the intercept, which every fitter has. So the Hessian is given some curvature there, and
the intercept stays at 0. The fitted values are each row's expected events, and then its score.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..fitting import SelfConcordant
from ..fitting.inference import LikelihoodTheory, inflation
from ..fitting.jackknife import RowShares
from ..fitting.likelihood import CERTAIN, MAX_IN_HESSIAN, check_parameters
from ..rows import Outcomes, Rows
from ..support.arrays import Floats, Ints, Mask
from .scored import Scored

if TYPE_CHECKING:
    from ..fitting.risk_sets import RiskSets


def risk_sets_of(rows: Rows | Outcomes | Scored) -> RiskSets:
    from ..fitting.risk_sets import RiskSets  # it loads Numba

    assert rows.exposure is not None
    return RiskSets(rows.exposure, rows.actual if isinstance(rows, Scored) else rows.y, rows.weights)


@dataclass(frozen=True)
class PartialTheory(LikelihoodTheory):
    """Its n is the number of events, as in R's BIC."""

    rows: Any = field(kw_only=True)
    adj_r2_key = "likelihood_ratio_less_slopes"

    def crowding(self, deviance: Any, rank: Any) -> Any:
        """A censored row says less than one with an event, but not nothing."""
        return inflation(rank, np.sqrt(self.n * self.rows))

    def adj_r2(self, deviance: Floats, rank: Ints) -> Floats:
        """The deviance grows with the risk sets whatever the fit, so a share of it would mean nothing."""
        return self.null_deviance - deviance - rank


class PartialLikelihood(SelfConcordant):
    reach_factor = 2.0  # its contrasts are between rows
    least_robust_df = 0.0  # through the risk sets, others seem to share in what one group alone determines

    def __init__(self, y: Floats, weights: Floats | None, sets: Sequence[RiskSets]) -> None:
        super().__init__(y, weights)
        self.sets = sets
        self._events = self.weighted(y)

    @classmethod
    def of(cls, rows: Rows | Outcomes) -> Self:
        stack = Outcomes(rows.y, rows.weights, rows.exposure)
        sets = [stack] if rows.y.ndim == 1 else list(map(stack.take, range(len(rows.y))))
        return cls(rows.y, rows.weights, list(map(risk_sets_of, sets)))

    def take(self, sets: Ints) -> Self:
        weights = None if self.weights is None else self.weights[sets]
        return type(self)(self.y[sets], weights, [self.sets[i] for i in sets])

    def as_stack(self) -> Self:
        return type(self)(self.y[None], None if self.weights is None else self.weights[None], self.sets)

    def null_intercepts(self) -> Floats:
        return np.zeros((*self.y.shape[:-1], 1))

    def saturated(self) -> Any:
        return self._by_set([own.saturated for own in self.sets])

    def theory(self, n: Any) -> LikelihoodTheory:
        events = self._by_set([len(own.events) for own in self.sets])
        return PartialTheory(events, self.null_deviance, self.saturated(), equations=1, intercepts=0, rows=n)

    def evaluate(self, scores: Floats) -> tuple[Any, Floats]:
        fitted, deviances = np.concatenate([scores, scores]), []
        for own, expected, own_scores in self._each(fitted):
            risks = own.risks(own_scores)
            expected[:] = own.expected(risks)
            deviances.append(own.deviance(risks))
        return self._by_set(deviances), fitted

    def residuals(self, fitted: Floats) -> Floats:
        return self._events - fitted[:1]

    def hessian(self, Z: Floats, fitted: Floats) -> Floats:
        check_parameters(Z.shape[-2], 1, MAX_IN_HESSIAN)
        hessians = []
        for (own, _, scores), columns in zip(self._each(fitted), Z.reshape(-1, *Z.shape[-2:])):
            H = own.information(own.risks(scores), columns.T, own.blocks.counts)
            H[0], H[:, 0], H[0, 0] = 0.0, 0.0, len(own.events)
            hessians.append(H)
        return self._by_set(hessians)

    def expected_information(self, Z: Floats, fitted: Floats) -> Floats:
        return (Z * self.variances(fitted)) @ Z.T

    def variances(self, fitted: Floats) -> Floats:
        """As if every row were as likely to have its event."""
        return np.full(self.y.shape, self._events.mean())

    def shares(self, columns: Floats, fitted: Floats) -> RowShares:
        by_set, shares = columns.reshape(len(self.sets), self.y.shape[-1], -1), []
        for (own, expected, scores), Z in zip(self._each(fitted), by_set):
            gradients, centred = score_residuals(own, scores, Z, np.ones(len(own.events)))
            shares.append(((np.sqrt(expected)[:, None] * centred)[:, None], gradients))
        return RowShares(*map(self._by_set, zip(*shares)))

    def gradients_by_row(self, Z: Floats, fitted: Floats) -> Iterator[Floats]:
        yield self.shares(Z.T, fitted).gradients

    def uncertain_rows(self, fitted: Floats) -> Mask:
        return self._events + fitted[0] > CERTAIN

    def least_weight_ratio(self, fitted: Floats, earlier: Floats) -> float:
        """A row's weight in a risk set is its share of the risk."""
        return float(np.exp(-np.ptp(fitted[1] - earlier[1])))

    def is_short(self, fitted: Floats, moves: Floats, weight_ratio: float = 1.0) -> Any:
        """Another Hessian has other shares of the risk and other means, so the ratio counts twice."""
        by_set = moves.reshape(len(self.sets), -1, moves.shape[-1])
        uncertain = self.uncertain_rows(fitted).reshape(len(self.sets), -1)
        falls = [
            own.deepest_falls(own.risks(scores), some.T, rows)
            for (own, _, scores), some, rows in zip(self._each(fitted), by_set, uncertain)
        ]
        return np.reshape(falls, moves.shape[1:-1]) < weight_ratio**2

    def _each(self, fitted: Floats) -> Iterator[tuple[RiskSets, Floats, Floats]]:
        return zip(self.sets, *fitted.reshape(2, len(self.sets), -1))

    def _by_set(self, values: Sequence[Any]) -> Any:
        return values[0] if self.y.ndim == 1 else np.array(values)


def score_residuals(
    sets: RiskSets, scores: Floats, columns: Floats, by_event: Floats
) -> tuple[Floats, Floats]:
    """Each row's part in the gradient, with each event counted so many times (Lin and Wei, 1989).

    And the row's columns, less their means in the risk sets that it was in.
    """
    risks, counts = sets.risks(scores), sets.blocks.counts * by_event
    means, expected = sets.means(risks, columns), sets.shared_out(risks, counts)[:, None]
    faced = sets.each_shared_out(risks, means.T * counts).T
    centred = columns - faced / np.where(expected > 0, expected, 1.0)
    residuals = -expected * centred
    at_events = columns[sets.events] - sets.averaged_over_ties(means)
    residuals[sets.events] += (sets.event_weights[sets.events] * by_event)[:, None] * at_events
    return residuals, centred
