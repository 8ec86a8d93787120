"""Counts: Poisson regression with a log link, an exposure and an estimated dispersion.

Its means are rates: events for one unit of exposure.
"""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import pandas as pd

from ..fitting import Fitter
from ..reading.codes import is_number
from ..rows import Outcomes, Rows
from ..support.arrays import Floats, Ints
from ..support.errors import Notice, Remedy, VarsiftError, quote
from ..support.formatting import number
from .counts import likely_exposure, look_like_counts
from .events import Events, non_negative, refuse_rows
from .family import Family
from .outcome import Outcome
from .poisson_likelihood import (
    LEAST_EXPECTED,
    MAX_SCORE,
    PoissonFitter,
    PoissonLikelihood,
    exposure_of,
    pearson_of_null,
    unit_deviances,
)
from .scored import Scored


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
        return likely_exposure(frame, target)

    @classmethod
    def suggestion(cls, frame: pd.DataFrame, target: str) -> Notice | None:
        if not (is_number(frame[target]) and look_like_counts(frame[target].dropna())):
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
            total = number(float(rows.exposure.sum()), 4)
            events += f", over a total {quote(self.outcome.exposure)} of {total}"
        return f"The counts add up to {events}."

    def likelihood(self, rows: Rows | Outcomes) -> PoissonLikelihood:
        return PoissonLikelihood(rows)

    def fitter(self, rows: Rows, term_of: Ints | None = None) -> Fitter:
        return PoissonFitter(rows, self.likelihood(rows), term_of)

    def null_deviance(self, rows: Rows) -> float:
        return super().null_deviance(rows) if rows.y.any() else 0.0

    def null_residuals(self, rows: Rows) -> Floats:
        return pearson_of_null(rows)

    def responses(self, rows: Rows) -> Floats:
        return (rows.y / exposure_of(rows))[None]

    def response_weights(self, rows: Rows) -> Floats:
        return self.likelihood(rows).weighted(exposure_of(rows))

    def inverse_link(self, scores: Floats) -> Floats:
        return np.exp(np.minimum(scores, MAX_SCORE))

    def errors(self, means: Floats, rows: Rows) -> Floats:
        return np.average(unit_deviances(rows.y, means[:, 0] * exposure_of(rows)), -1, rows.weights)

    def squared_misses(self, means: Floats, rows: Rows) -> Floats:
        return unit_deviances(rows.y, means[0] * exposure_of(rows))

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
        median = np.quantile(exposure_of(training), 0.5, method="lower")
        return {"events": float(training.actual.sum()), "median_exposure": float(median)}

    def measures(self, parts: Sequence[Scored]) -> dict[str, float]:
        pooled = Scored.pooled(parts)
        overall = exposure_of(pooled) * pooled.average(pooled.actual) / pooled.average(exposure_of(pooled))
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
