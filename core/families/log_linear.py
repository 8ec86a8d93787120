"""A positive quantity whose logarithm is linear. Predictions go back to its own units."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from ..support.arrays import Floats, exponentials
from ..support.formatting import number
from .linear import Linear
from .scored import Scored


class LogLinear(Linear):
    regression = "a linear regression of the outcome's logarithm"
    r2_name, loss_name, error_name = "R² of the log", "MSE of the log", "RMSE of the log"
    residual_titles = "fitted value of the log", "residual of the log"
    measure_names: ClassVar = {
        "rmse": "RMSE of the log",
        "mae": "MAE in own units",
        "r2": "R² of the log",
        "correlation": "correlation",
    }

    @property
    def brief_error_name(self) -> str:
        return Linear.error_name

    def in_own_units(self, values: Floats) -> Floats:
        return exponentials(values)

    @property
    def estimate_name(self) -> str:
        return "percentage change"

    def as_estimate(self, coefficients: Floats) -> Floats:
        return 100 * (exponentials(coefficients) - 1)

    @property
    def calibration_title(self) -> str:
        return f"log of {self.outcome.name}"

    def smearing(self, training: Scored) -> float:
        """Duan (1983), "Smearing estimate": the mean of the exponentiated residuals."""
        return training.average(np.exp(training.actual - training.predicted))

    def measures(self, parts: Sequence[Scored]) -> dict[str, float]:
        misses = [
            part.average(np.abs(np.exp(part.actual) - part.smearing * np.exp(part.predicted)))
            for part in parts
        ]
        return super().measures(parts) | {
            "mae": float(np.average(misses, weights=[part.size for part in parts]))
        }

    def node_text(self, means: Sequence[float], impurity: float) -> tuple[str, str]:
        return f"geometric mean {number(np.exp(means[0]))}", f"SD of the log {number(impurity**0.5)}"

    def r_formula(self, outcome: Sequence[str], terms: str) -> str:
        return f"log({outcome[0]}) ~ {terms}"

    def r_ending(self) -> list[str]:
        return [
            "# The mean in the outcome's own units is exp(predict(fit)) times Duan's smearing factor.",
            "w <- if (is.null(weights(fit))) rep(1, nrow(d)) else weights(fit)",
            "print(smearing <- weighted.mean(exp(residuals(fit)), w))",
        ]
