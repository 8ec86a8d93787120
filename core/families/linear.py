"""A quantity with normal errors, fitted by least squares. Its deviance is the residual sum of squares."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ..fitting import Batch, Fit, Fitter, LeastSquares
from ..fitting.losses import Loss, SquaredLoss
from ..fitting.stacked_squares import StackedSquares
from ..fitting.tails import critical_t, log_p_t
from ..reading.codes import is_number
from ..rows import Rows, RowSets
from ..rows.row_sets import moments_at_once
from ..support.arrays import Floats, Ints, Mask
from ..support.errors import Notice, Remedy, VarsiftError, listing, quote
from .family import Family
from .outcome import Outcome
from .scored import Scored

FEW_VALUES, ROWS_PER_VALUE = 10, 3  # so few whole numbers, each repeated, may be labels
PERFECT = 1e-12  # of the variance: smaller residuals are rounding errors
SAME_SIZE = 1e-9  # residuals whose sizes vary by less than this share have no spread to explain
LONG_SETS_AT_ONCE = 10


class Linear(Family):
    name = "linear"
    title = "A quantity (linear)"
    regression = "a linear regression"
    link = least_squares_link = "identity"
    r_call = "lm({}, d)"
    least_squares = gives_intervals = True
    quick_subsets = 30

    r2_name, loss_name, error_name, scatter_name = "R²", "MSE", "RMSE", "residual standard deviation"
    criteria: ClassVar = {
        **Family.criteria,
        "adj_r2": "adjusted R²",
        "cp": "Mallows' Cp",
        "loo": "leave-one-out R²",
    }
    unitless_criteria = ("adj_r2", "loo")
    measure_names: ClassVar = {"rmse": "RMSE", "mae": "MAE", "r2": "R²", "correlation": "correlation"}
    fit_charts = ("residuals", "normal_quantiles")

    @classmethod
    def of(cls, outcome: Outcome, numeric: bool) -> Family:
        """Two labels, or an event against the rest, are fitted as 0 and 1."""
        if numeric and outcome.event is None:
            return cls(Outcome(outcome.name))
        outcome.require_levels(numeric)
        if len(outcome.levels) > 2 and outcome.event is None:
            raise VarsiftError(
                f"The outcome {quote(outcome.name)} holds labels ({listing(outcome.levels, 3)}), which the "
                "linear family cannot fit. Use the multinomial family, or name one label as the event."
            )
        return cls(outcome.with_event())

    @property
    def may_be_logged(self) -> bool:
        return not (self.outcome.levels or self.outcome.logged)

    def fitter(self, rows: Rows, term_of: Ints | None = None) -> Fitter:
        return LeastSquares(rows, term_of)

    def sets_at_once(self, rows: Rows) -> int:
        """Long sets are stacked by their moments: only a few at a time, so that results keep coming."""
        return max(super().sets_at_once(rows), min(moments_at_once(rows), LONG_SETS_AT_ONCE))

    def stacked_models(self, sets: RowSets, rows: Rows, kept: Mask) -> Batch | None:
        correlations = sets.correlations(rows)
        return StackedSquares.start(correlations, rows, kept) if correlations else None

    def penalised_loss(self, sets: Sequence[Rows]) -> Loss:
        return SquaredLoss(sets)

    def null_deviance(self, rows: Rows) -> float:
        return rows.moments.total_sum_of_squares

    def unpenalised_fit(self, rows: Rows) -> None:
        return None

    def wald_log_p(self, z: Floats, df_residual: int) -> Floats:
        return log_p_t(z, df_residual)

    def critical_value(self, df_residual: int) -> float:
        return critical_t(df_residual)

    def effect_unit(self, rows: Rows) -> float:
        return float(rows.moments.sd[-1])

    def inverse_link(self, scores: Floats) -> Floats:
        return scores

    def errors(self, means: Floats, rows: Rows) -> Floats:
        return np.average((means[:, 0] - rows.y) ** 2, -1, rows.weights)

    def textbook_margins(self, stats: Mapping[str, float], root: Floats, centred: Floats) -> Floats:
        of_mean = root[0, 0] + centred @ root[1:, 0]
        variance = stats["sigma"] ** 2 / stats.get("mean_weight", 1) + np.vecdot(of_mean, of_mean)
        return self.critical_value(int(stats["df_residual"])) * np.sqrt(variance)

    def shown_error(self, error: Any) -> Any:
        return np.sqrt(np.maximum(error, 0))

    def scatter(self, fitter: Fitter, fit: Fit) -> float:
        return fitter.dispersion(fit) ** 0.5

    def statistics(self, deviance: float, null_deviance: float, n: int) -> dict[str, float]:
        own = {"rss": deviance, "rmse": float(self.shown_error(deviance / n))}
        return super().statistics(deviance, null_deviance, n) | own

    def measures(self, parts: Sequence[Scored]) -> dict[str, float]:
        pooled = Scored.pooled(parts)
        error, variance = pooled.error, pooled.covariance(pooled.actual, pooled.actual)
        own = {
            "error": error,
            "rmse": self.shown_error(error),
            "mae": pooled.average(np.abs(pooled.actual - pooled.predicted)),
            "r2": 1 - error / variance if variance else np.nan,
        }
        return own | super().measures(parts)

    def doubts(self, distinct: pd.Series, n: int) -> Iterator[Notice]:
        few = len(distinct) <= min(FEW_VALUES, n / ROWS_PER_VALUE)
        if few and is_number(distinct) and not (distinct % 1).any():
            message = (
                f"The outcome {quote(self.outcome.name)} takes only {len(distinct)} whole values and is "
                "fitted as a quantity. If they are labels, choose the multinomial family."
            )
            yield Notice(
                "few_values",
                message,
                (self.outcome.name,),
                remedy=Remedy("Treat it as classes", {"family": "multinomial"}, done="{} now holds classes."),
            )

    def residual_checks(self, scored: Scored) -> dict[str, float]:
        """Jarque and Bera's test of normality, and Breusch and Pagan's of the spread on the fitted values."""
        from statsmodels.stats.diagnostic import het_breuschpagan
        from statsmodels.stats.stattools import jarque_bera

        if scored.error < PERFECT * scored.actual.var():
            return {}
        fitted = scored.means[0]
        residuals = (scored.actual - fitted) / (scored.actual - fitted).std()
        checks = {"normality": float(jarque_bera(residuals)[1])}
        if np.ptp(fitted) and np.abs(residuals).std() > SAME_SIZE:
            design = np.column_stack([np.ones(len(fitted)), (fitted - fitted.mean()) / fitted.std()])
            checks["constant spread"] = float(het_breuschpagan(residuals, design)[1])
        return checks

    def textbook_summary(self, fitter: Fitter, X: Floats, start: Floats, names: list[str]) -> str:
        from statsmodels.api import OLS

        name = self.outcome.name
        return str(
            OLS(fitter.rows.y, X)
            .fit()
            .summary(yname=f"log({name})" if self.outcome.logged else name, xname=names)
        )
