"""The likelihood of counts, and its fits."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import special

from ..fitting import MaximumLikelihood, SelfConcordant
from ..fitting.likelihood import CERTAIN
from ..rows import Outcomes, Rows
from ..support.arrays import Floats, Ints, Mask
from ..terms import Encoding
from .scored import Scored

MAX_SCORE = 150.0  # so that squares of rates are still numbers
ABSENT = 1e-3  # the events of rows that have none, so that their log rate is finite
LEAST_EXPECTED = 1e-12  # one event where none was ever seen must not make an average infinite
ROWS_PER_SCREENED = 5
CLEARLY_MORE = 1.1  # than Pearson's dispersion; a test at 5% passes 6% if it is that much too small


def unit_deviances(y: Floats, expected: Floats) -> Floats:
    return 2 * (special.xlogy(y, y / np.maximum(expected, LEAST_EXPECTED * y + (y == 0))) - y + expected)


def exposure_of(rows: Rows | Outcomes | Scored) -> Floats:
    y = rows.actual if isinstance(rows, Scored) else rows.y
    return np.ones_like(y) if rows.exposure is None else rows.exposure


class PoissonLikelihood(SelfConcordant):
    """Its fitted values are the expected counts."""

    may_be_dispersed = True

    def __init__(self, rows: Rows | Outcomes) -> None:
        super().__init__(rows.y, rows.weights)
        self._exposure = exposure_of(rows)

    def take(self, sets: Ints) -> Self:
        return type(self)(Outcomes(self.y, self.weights, self._exposure).take(sets))

    def as_stack(self) -> Self:
        weights = None if self.weights is None else self.weights[None]
        return type(self)(Outcomes(self.y[None], weights, np.broadcast_to(self._exposure, (1, len(self.y)))))

    @cached_property
    def scale(self) -> float:  # type: ignore[override]
        return max(float(self.y.mean()), ABSENT)

    def null_intercepts(self) -> Floats:
        events, exposure = (self.weighted(each).sum(-1, keepdims=True) for each in (self.y, self._exposure))
        return np.log(np.where(events > 0, events, ABSENT) / exposure)

    def saturated(self) -> Any:
        return self.weighted(special.xlogy(self.y, self.y) - self.y - special.gammaln(self.y + 1)).sum(-1)

    def evaluate(self, scores: Floats) -> tuple[Any, Floats]:
        scores = np.minimum(scores, MAX_SCORE)
        expected = self._exposure * np.exp(scores)
        # Row by row, or large counts would take the deviance's digits with them.
        halves = self.y * (self._log_rates - scores[0]) + (expected[0] - self.y)
        return 2 * self.weighted(halves).sum(-1), expected

    def residuals(self, fitted: Floats) -> Floats:
        return self.weighted(self.y - fitted)

    def curvatures(self, fitted: Floats) -> Floats:
        return self.weighted(fitted)[None]

    def variances(self, fitted: Floats) -> Floats:
        """At least a row's miss over n: one event where none was expected must not swamp all the others."""
        n = self.weighted(np.ones_like(self.y)).sum(-1, keepdims=True)
        return np.maximum(fitted[0], np.abs(self.y - fitted[0]) / n).clip(np.finfo(float).tiny)

    def dispersion(self, fitted: Floats, score_se: Floats, df: Any) -> Any:
        """Pearson's, unless the rows with large counts vary clearly more than the others.

        A row's say in a slope is in proportion to its expected count, so then the rows are weighed by that.
        """
        expected, misses = fitted[0], self.y - fitted[0]
        pearson = self.weighted(misses**2 / self.variances(fitted)).sum(-1) / df
        leverages = (self.weighted(expected) * score_se**2).clip(max=1)
        unspent = self.weighted(expected * (1 - leverages)).sum(-1)
        weighed = self.weighted(misses**2).sum(-1) / unspent.clip(ABSENT)
        return np.where(weighed > CLEARLY_MORE * pearson, weighed, pearson)

    def uncertain_rows(self, fitted: Floats) -> Mask:
        return self.weighted(self.y + fitted[0]) > CERTAIN

    def least_weight_ratio(self, fitted: Floats, earlier: Floats) -> float:
        return float((fitted / np.maximum(earlier, np.exp(-MAX_SCORE))).min())

    def is_short(self, fitted: Floats, moves: Floats, weight_ratio: float = 1.0) -> Any:
        return (moves[0] * self.uncertain_rows(fitted)).min(-1) > -weight_ratio

    @cached_property
    def _log_rates(self) -> Floats:
        return np.log(np.where(self.y > 0, self.y / self._exposure, 1.0))


class PoissonFitter(MaximumLikelihood):
    def estimated_dispersion(self) -> tuple[float, int]:
        """With no full model, by refitted cross-validation (Fan, Guo and Hao, 2012).

        Each half of the rows picks the columns nearest to the outcome, and the other half fits them.
        """
        if not self.rows.wide:
            return super().estimated_dispersion()
        order = np.random.default_rng(0).permutation(self.n)
        halves, parts = [self.rows.sample(half) for half in np.array_split(order, 2)], []
        for picking, fitting in (halves, halves[::-1]):
            unit = picking.with_outcome(pearson_of_null(picking)).moments.unit
            columns = np.argsort(-np.abs(unit[:-1] @ unit[-1]))[: fitting.n // ROWS_PER_SCREENED + 1]
            screened = fitting.with_values(Encoding.of_numbers(map(str, columns)), fitting.X[:, columns])
            parts.append(MaximumLikelihood(screened, PoissonLikelihood(screened)).estimated_dispersion())
        dispersions, df = zip(*parts)
        return float(np.average(dispersions, weights=df)), sum(df)


def pearson_of_null(rows: Rows) -> Floats:
    expected = exposure_of(rows) * np.exp(PoissonLikelihood(rows).null_intercepts())
    return (rows.y - expected) / np.sqrt(expected)
