"""Counts: Poisson regression with a log link, an exposure and an estimated dispersion.

Its means are rates: events for one unit of exposure.
"""

import re
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import special

from ..fitting import Fitter, MaximumLikelihood, SelfConcordant
from ..fitting.likelihood import CERTAIN
from ..reading.codes import as_numbers, is_number
from ..rows import Outcomes, Rows
from ..support.arrays import Floats, Ints, Mask
from ..support.caching import cached_property
from ..support.errors import Notice, Remedy, VarsiftError, quote
from ..support.formatting import number
from ..terms import Encoding
from .events import Events, non_negative, non_negative_columns, refuse_rows
from .family import Family
from .outcome import Outcome
from .scored import Scored

MAX_SCORE = 150.0  # so that squares of rates are still numbers
ABSENT = 1e-3  # the events of rows that have none, so that their log rate is finite
LEAST_EXPECTED = 1e-12  # one event where none was ever seen must not make an average infinite
ROWS_PER_SCREENED = 5

COUNT_NAME = re.compile(
    r"count(?!r|y)|claims|claim.?n[bor]|cases|deaths|events|visits|accidents|incidents|defects|injuries"
    r"|^(?:n|no|nr|nb|num|number)[\W_]",
    re.IGNORECASE,
)
EXPOSURE_NAME = re.compile(
    r"expos|^expo$|holders|at.?risk|(?:person|patient|policy|p).?(?:years|yrs|time)|^pop(?:ulation)?$",
    re.IGNORECASE,
)
# Counts are skewed, and vary at least about as much as their mean. They reach down to near 0, or are small.
LEAST_SKEWNESS, LEAST_VARIANCE_PER_MEAN, NEAR_ZERO, SMALL_MEDIAN = 0.25, 0.7, 1, 20
TAIL_SHARE = 0.02  # of the rows, at most, have the largest count
# An exposure that is not named so must explain this share of the deviance, with about this elasticity.
CLEAR_SHARE, PROPORTIONAL = 0.5, (0.75, 1.25)
MAX_SEARCHED = 100  # columns


def unit_deviances(y: Floats, expected: Floats) -> Floats:
    return 2 * (special.xlogy(y, y / np.maximum(expected, LEAST_EXPECTED * y + (y == 0))) - y + expected)


def _exposure(rows: Rows | Outcomes | Scored) -> Floats:
    y = rows.actual if isinstance(rows, Scored) else rows.y
    return np.ones_like(y) if rows.exposure is None else rows.exposure


class PoissonLikelihood(SelfConcordant):
    """Its fitted values are the expected counts."""

    may_be_dispersed = True

    def __init__(self, rows: Rows | Outcomes) -> None:
        super().__init__(rows.y, rows.weights)
        self._exposure = _exposure(rows)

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

    def uncertain_rows(self, fitted: Floats) -> Mask:
        return self.weighted(self.y + fitted[0]) > CERTAIN

    def least_weight_ratio(self, fitted: Floats, earlier: Floats) -> float:
        return float((fitted / np.maximum(earlier, np.exp(-MAX_SCORE))).min())

    @cached_property
    def _log_rates(self) -> Floats:
        return np.log(np.where(self.y > 0, self.y / self._exposure, 1.0))


class PoissonFitter(MaximumLikelihood):
    def pearson(self) -> tuple[float, int]:
        """With no full model, by refitted cross-validation (Fan, Guo and Hao, 2012).

        Each half of the rows picks the columns nearest to the outcome, and the other half fits them.
        """
        if not self.rows.wide:
            return super().pearson()
        order = np.random.default_rng(0).permutation(self.n)
        halves, parts = [self.rows.sample(half) for half in np.array_split(order, 2)], []
        for picking, fitting in (halves, halves[::-1]):
            unit = picking.with_outcome(_null_residuals(picking)).moments.unit
            columns = np.argsort(-np.abs(unit[:-1] @ unit[-1]))[: fitting.n // ROWS_PER_SCREENED + 1]
            screened = fitting.with_values(Encoding.of_numbers(map(str, columns)), fitting.X[:, columns])
            parts.append(MaximumLikelihood(screened, PoissonLikelihood(screened)).pearson())
        statistics, df = zip(*parts)
        return sum(statistics), sum(df)


class Poisson(Events):
    name = "poisson"
    title = "Counts (Poisson)"
    regression = "a Poisson regression with a log link"
    r_call = "glm({}, poisson, d, control = list(epsilon = 1e-12, maxit = 100))"
    partner_role, ratio_name = "exposure", "rate ratio"
    tree_criterion, impurity_name = "poisson", "Poisson deviance"
    measure_names: ClassVar = {"error": "mean deviance", "mae": "MAE", "r2": "deviance R²"}
    prediction_chart = "observed_against_expected"
    residual_titles = "expected count", "Pearson residual"
    residual_advice = (
        "A band of even width around zero is good. One much wider than ±2 is overdispersion, which the tests "
        "allow for."
    )

    @classmethod
    def of(cls, outcome: Outcome, numeric: bool) -> Family:
        if not numeric or outcome.event is not None:
            raise VarsiftError(f"Counts are numbers, and {quote(outcome.name)} is read as labels.")
        return cls(Outcome(outcome.name, exposure=outcome.exposure))

    def read(self, cells: pd.Series, partner: pd.Series | None) -> tuple[Floats, Floats | None]:
        counts = non_negative(cells, "count")
        advice = "If it is a rate, give the count itself and its exposure; otherwise treat it as a quantity"
        refuse_rows(counts, counts % 1 > 0, f"The count, {quote(cells.name)}, is not a whole number", advice)
        return counts, None if partner is None else non_negative(partner, "exposure")

    @classmethod
    def likely_partner(cls, frame: pd.DataFrame, target: str) -> str | None:
        """A column that is named like an exposure, or to which the counts are clearly in proportion."""
        names = non_negative_columns(frame, frame.columns.drop(target)[:MAX_SEARCHED].tolist())
        counts = as_numbers(frame[target])
        shares = {name: _share_explained(counts, as_numbers(frame[name])) for name in names}
        clear = [
            name
            for name in sorted(shares, key=shares.__getitem__, reverse=True)
            if shares[name] > CLEAR_SHARE
        ]
        return next(iter([*filter(EXPOSURE_NAME.search, names), *clear]), None)

    @classmethod
    def suggestion(cls, frame: pd.DataFrame, target: str) -> Notice | None:
        if not (is_number(frame[target]) and _look_like_counts(frame[target].dropna())):
            return None
        exposure = cls.likely_partner(frame, target)
        message = f"The outcome {quote(target)} looks like counts"
        if exposure:
            message += f", with {quote(exposure)} as their exposure"
        message += ". A straight line can predict fewer than none, and misjudges what is significant."
        options = {"family": cls.name, "exposure": exposure}
        remedy = Remedy("Treat it as counts", options, done="{} now holds counts.")
        return Notice("counts", message, (target,), serious=exposure is not None, remedy=remedy)

    def tally(self, rows: Rows) -> str:
        events = f"{rows.y.sum():,.0f}"
        if rows.exposure is not None:
            events += f", over a total {quote(self.outcome.exposure)} of {number(rows.exposure.sum(), 4)}"
        return f"The counts add up to {events}."

    def likelihood(self, rows: Rows | Outcomes) -> PoissonLikelihood:
        return PoissonLikelihood(rows)

    def fitter(self, rows: Rows, term_of: Ints | None = None) -> Fitter:
        return PoissonFitter(rows, self.likelihood(rows), term_of)

    def null_deviance(self, rows: Rows) -> float:
        return super().null_deviance(rows) if rows.y.any() else 0.0

    def null_residuals(self, rows: Rows) -> Floats:
        return _null_residuals(rows)

    def responses(self, rows: Rows) -> Floats:
        return (rows.y / _exposure(rows))[None]

    def response_weights(self, rows: Rows) -> Floats:
        return self.likelihood(rows).weighted(_exposure(rows))

    def inverse_link(self, scores: Floats) -> Floats:
        return np.exp(np.minimum(scores, MAX_SCORE))

    def errors(self, means: Floats, rows: Rows) -> Floats:
        return np.average(unit_deviances(rows.y, means[:, 0] * _exposure(rows)), -1, rows.weights)

    def squared_misses(self, means: Floats, rows: Rows) -> Floats:
        return unit_deviances(rows.y, means[0] * _exposure(rows))

    def decide(self, means: Floats, exposure: Floats | None) -> Floats:
        return means[0] if exposure is None else means[0] * exposure

    def prediction_table(self, means: Floats, predicted: Floats | Ints, prefix: str = "p") -> pd.DataFrame:
        table = super().prediction_table(means, predicted)
        return table.assign(rate=means[0]) if self.outcome.exposure else table

    def observed(self, rows: Rows) -> Floats:
        return self.responses(rows)[0]

    def residuals(self, scored: Scored) -> Floats:
        return (scored.actual - scored.predicted) / np.sqrt(np.maximum(scored.predicted, LEAST_EXPECTED))

    def training_statistics(self, training: Scored) -> dict[str, float]:
        own = {"events": float(training.actual.sum())}
        if training.exposure is not None:
            own["median_exposure"] = float(np.quantile(training.exposure, 0.5, method="lower"))
        return own

    def measures(self, parts: Sequence[Scored]) -> dict[str, float]:
        pooled = Scored.pooled(parts)
        overall = _exposure(pooled) * pooled.average(pooled.actual) / pooled.average(_exposure(pooled))
        null_error = pooled.average(unit_deviances(pooled.actual, overall))
        return {
            "error": pooled.error,
            "mae": pooled.average(np.abs(pooled.actual - pooled.predicted)),
            "r2": self.r2(pooled.error, null_error) if null_error else np.nan,
        }

    @property
    def mean_title(self) -> str:
        return self.outcome.name + f" per {self.outcome.exposure}" * bool(self.outcome.exposure)

    def node_text(self, means: Sequence[float], impurity: float) -> tuple[str, str]:
        return f"{'rate' if self.outcome.exposure else 'mean'} {number(means[0])}", ""

    def r_outcome(self, rows: Rows) -> dict[str, Floats]:
        exposure = {} if rows.exposure is None else {str(self.outcome.exposure): rows.exposure}
        return super().r_outcome(rows) | exposure

    def r_formula(self, outcome: Sequence[str], terms: str) -> str:
        y, *exposure = outcome
        return " + ".join([f"{y} ~ {terms}", *(f"offset(log({name}))" for name in exposure)])

    def textbook_summary(self, fitter: Fitter, X: Floats, start: Floats, names: list[str]) -> str:
        from statsmodels.api import GLM, families

        rows, dispersion = fitter.rows, fitter.dispersion(fitter.fit(fitter.rows.forced))
        fit = GLM(rows.y, X, families.Poisson(), exposure=rows.exposure).fit(start[:, 0], scale=dispersion)
        return str(fit.summary(yname=self.outcome.name, xname=names))


def _null_residuals(rows: Rows) -> Floats:
    expected = _exposure(rows) * np.exp(PoissonLikelihood(rows).null_intercepts())
    return (rows.y - expected) / np.sqrt(expected)


def _look_like_counts(values: pd.Series) -> bool:
    if not values.min() >= 0 or (values % 1).any() or values.nunique() <= 2:
        return False
    is_spread = values.var() > LEAST_VARIANCE_PER_MEAN * values.mean() and values.skew() > LEAST_SKEWNESS
    is_small = values.min() <= NEAR_ZERO or values.median() <= SMALL_MEDIAN
    has_tail = (values == values.max()).sum() <= max(TAIL_SHARE * len(values), 2)  # a rating has a top
    return bool(COUNT_NAME.search(str(values.name)) or (is_spread and is_small and has_tail))


def _share_explained(counts: Floats, exposure: Floats) -> float:
    """Of the deviance, by that exposure alone; or 0 if the counts are not in proportion to it."""
    known = (counts >= 0) & (exposure > 0)
    if (counts[exposure == 0] > 0).any() or not counts[known].any():
        return 0.0
    counts, exposure = counts[known], exposure[known]
    expected, logs = exposure * counts.sum() / exposure.sum(), np.log(exposure)
    if not np.ptp(logs) or not np.ptp(counts):
        return 0.0
    logs -= np.average(logs, weights=expected)
    elasticity = 1 + (counts - expected) @ logs / (expected @ logs**2)  # by one Newton step
    if not PROPORTIONAL[0] < elasticity < PROPORTIONAL[1] or np.array_equal(counts, exposure):
        return 0.0
    return float(1 - unit_deviances(counts, expected).sum() / unit_deviances(counts, counts.mean()).sum())
