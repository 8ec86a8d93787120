"""Least angle regression (Efron, Hastie, Johnstone and Tibshirani, 2004)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..families import Family
from ..models import LINKS, LinearPredictor, Predictor
from ..path import Knob, Option, Path, Run
from ..rows.duplicates import repeats_earlier
from ..support.arrays import Floats
from ..support.errors import Notice, VarsiftError, quote
from ..support.formatting import number
from .shrinkage import Partialled, interpolated

EXACT_FIT = 1e-6  # a shorter residual, as wide data leaves, is rounding and correlates with nothing


class Lars(Path):
    name = "lars"
    title = "LARS"
    summary = "Grow the coefficients that correlate most with the residual, until another catches up."
    knob = Knob(
        "step", "Each step ends when another variable catches up. Fractions lie in between.", -1, "smooth"
    )
    tuning = "1se"

    @classmethod
    def offers(cls, family: Family) -> Sequence[Option]:
        about = "Drop a variable when its coefficient reaches zero. The path is then exactly the lasso's."
        return [Option("lasso", "Lasso modification", about, False)]

    @classmethod
    def fits(cls, family: Family) -> bool:
        return family.least_squares_link == family.link

    def __init__(self, run: Run, lasso: bool) -> None:
        from .solvers.homotopy import homotopy

        super().__init__(run)
        if self.family.least_squares_link is None:
            raise VarsiftError(
                f"LARS fits one least-squares equation, which cannot model {quote(self.family.outcome.name)} "
                f"in the {self.family.name} family. Use the lasso, which follows much the same path."
            )
        self._basis = basis = Partialled(self.rows)
        vectors = basis.vectors
        if (copies := repeats_earlier(vectors, np.arange(len(vectors)))).any():  # or rounding would choose
            vectors = vectors * ~copies[:, None]
        _, self._columns, self._path = homotopy(vectors, basis.y, basis.rank, bool(lasso))

    @property
    def knobs(self) -> Floats:
        return np.arange(len(self._path), dtype=float)

    def reached(self, knob: float) -> float:
        return min(knob, float(self.knobs[-1]))

    def in_words(self, knob: float) -> str:
        modified = ", with the lasso modification" * bool(self.options.get("lasso"))
        return f"least angle regression (Efron et al., 2004) at step {number(knob, 4)}{modified}"

    def prepare(self) -> None:
        """The homotopy is the whole path."""

    def predictor(self, knobs: Floats) -> Predictor:
        coefficients = self._basis.coefficients(interpolated(self.knobs, self._path, knobs), self._columns)
        kind = LINKS.get(str(self.family.least_squares_link), LinearPredictor)
        return kind.of(self.family, self.rows, coefficients)

    def _notices_at(self, knob: float) -> list[Notice]:
        if self.fits(self.family):
            return []
        message = (
            "LARS is a least-squares method, so it codes the class "
            f"{quote(self.family.outcome.event)} as one and the other as zero, and reads the fit as a "
            "probability. The lasso has a logistic path."
        )
        return [Notice("indicator", message)]

    def correlations(self, knobs: Floats) -> pd.DataFrame:
        """Each design column's absolute correlation with the residual, by step."""
        basis = self._basis
        residuals = basis.y - interpolated(self.knobs, self._path, knobs) @ basis.vectors[self._columns]
        lengths = np.maximum(np.linalg.norm(residuals, axis=1, keepdims=True), EXACT_FIT)
        correlations = np.abs(residuals @ basis.vectors.T) / lengths
        return pd.DataFrame(correlations, pd.Index(knobs, name="step"), self.rows.encoding.columns[1:])
