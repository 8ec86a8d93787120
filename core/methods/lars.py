"""Least angle regression (Efron, Hastie, Johnstone and Tibshirani, 2004)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..data.outcome import Outcome
from ..errors import Notice, VarsiftError, quote
from ..path import Knob, Option, Path, Run
from ..predictors import Equations, Predictor
from .shrinkage import Partialled, interpolated


class Lars(Path):
    name = "lars"
    title = "LARS"
    summary = "Grow the coefficients that correlate most with the residual, until another catches up."
    knob = Knob(
        "step", "Each step ends when another variable catches up. Fractions lie in between.", -1, "smooth"
    )
    tuning = "1se"

    @classmethod
    def offers(cls, outcome: Outcome) -> Sequence[Option]:
        about = "Drop a variable when its coefficient reaches zero. The path is then exactly the lasso's."
        return [Option("lasso", "Lasso modification", about, False)]

    @classmethod
    def fits(cls, outcome: Outcome) -> bool:
        return not outcome.classes

    def __init__(self, run: Run, lasso: bool) -> None:
        from .solvers.homotopy import homotopy

        super().__init__(run)
        rows = self.rows
        outcome = rows.outcome
        if len(outcome.classes) > 2:
            raise VarsiftError(
                f"LARS fits one least-squares equation, and {quote(outcome.name)} has {len(outcome.classes)} "
                "classes. Use the lasso, or set one class against the rest."
            )
        if outcome.classes:
            message = (
                f"LARS is a least-squares method, so it fits the 0/1 indicator of {quote(outcome.event)}, "
                "and reads the fit as a probability. The lasso has a logistic path."
            )
            self.notices.append(Notice("indicator", message))
        self._basis = basis = Partialled(rows)
        _, self._columns, self._path = homotopy(basis.vectors, basis.y, basis.rank, bool(lasso))

    @property
    def knobs(self) -> Floats:
        return np.arange(len(self._path), dtype=float)

    def reached(self, knob: float) -> float:
        return min(knob, float(self.knobs[-1]))

    def prepare(self) -> None:
        """The homotopy is the whole path."""

    def predictor(self, knobs: Floats) -> Predictor:
        coefficients = self._basis.coefficients(interpolated(self.knobs, self._path, knobs), self._columns)
        return Equations.of(self.rows, coefficients, link="indicator" if self.rows.outcome.classes else None)

    def correlations(self, knobs: Floats) -> pd.DataFrame:
        """Each design column's absolute correlation with the residual, by step."""
        basis = self._basis
        residuals = basis.y - interpolated(self.knobs, self._path, knobs) @ basis.vectors[self._columns]
        lengths = np.maximum(np.linalg.norm(residuals, axis=1, keepdims=True), 1e-6)  # wide data fits exactly
        correlations = np.abs(residuals @ basis.vectors.T) / lengths
        return pd.DataFrame(correlations, pd.Index(knobs, name="step"), self.rows.encoding.columns[1:])
