"""Principal components regression."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..data.encoding import Encoding
from ..data.outcome import Outcome
from ..data.rows import Rows
from ..errors import Notice
from ..families import fitter_for
from ..families.report import UNBOUNDED
from ..families.sweep import ALIASED
from ..path import Knob, Option, Path, Run
from ..predictors import Equations, Predictor
from ..progress import report
from .shrinkage import Partialled


class Pcr(Path):
    name = "pcr"
    title = "PCR"
    summary = "Regress on the first few principal components. Every variable stays in the model."
    knob = Knob(
        "components", "How many of the directions in which the variables vary most are used.", -1, "whole"
    )
    tuning = "min"

    @classmethod
    def offers(cls, outcome: Outcome) -> Sequence[Option]:
        about = "Give each variable the same variance first. Without this, the components depend on units."
        return [Option("scale", "Scale the variables", about, True)]

    def __init__(self, run: Run, scale: bool) -> None:
        super().__init__(run)
        rows = self.rows
        self._escapes: dict[int, Floats] = {}  # by number of components
        self._basis = basis = Partialled(rows)
        weights = np.ones(len(basis.vectors)) if scale else basis.lengths[:-1]
        loadings, spread, scores = np.linalg.svd(basis.vectors * weights[:, None], full_matrices=False)
        unit_spread = spread if scale else np.linalg.svd(basis.vectors, compute_uv=False)
        count = int(((unit_spread > ALIASED) & (spread > 1e-14 * spread[0])).sum())
        self._loadings, self._shares = loadings[:, :count], spread[:count] ** 2 / (spread @ spread or 1.0)
        # What each component, at unit length, is made of. A constant column gets exactly nothing.
        recipes = self._loadings.T * (weights * basis.vectors.any(1)) / spread[:count, None]
        if rows.outcome.classes:
            self._coefficients = self._logistic(recipes / basis.lengths[:-1])
        else:
            terms = np.vstack([np.zeros(len(weights)), recipes * (scores[:count] @ basis.y)[:, None]])
            self._coefficients = basis.coefficients(terms.cumsum(0))
        message = (
            "PCR keeps every variable: each component is a blend of them all. It shrinks, but does not "
            "select."
        )
        self.notices.append(Notice("keeps_all", message))

    @property
    def knobs(self) -> Floats:
        return np.arange(len(self._coefficients), dtype=float)

    def predictor(self, knobs: Floats) -> Predictor:
        counts = knobs.clip(max=self.knobs[-1]).astype(int)
        escapes = [self._escapes.get(count) for count in counts.tolist()]
        return Equations.of(self.rows, self._coefficients[counts], escapes=escapes)

    @property
    def explained(self) -> pd.DataFrame:
        """By number of components, the cumulative share of variation explained in X and in y."""
        shares = {"X": np.r_[0, self._shares.cumsum()][: len(self.knobs)], "y": self.scores(self.knobs)}
        return pd.DataFrame(shares).rename_axis("components")

    @property
    def loadings(self) -> pd.DataFrame:
        """A column for each component, signed so that its largest loading is positive."""
        loadings = self._loadings[:, : len(self.knobs) - 1]
        signs = np.sign(loadings[np.abs(loadings).argmax(0), np.arange(loadings.shape[1])])
        names = [f"PC{i + 1}" for i in range(len(signs))]
        return pd.DataFrame(loadings * signs, self.rows.encoding.columns[1:], names)

    def _notices_at(self, knob: float) -> list[Notice]:
        return [UNBOUNDED] if knob in self._escapes else []

    @cached_property
    def _columns_separate(self) -> bool:
        """If they do not, components only seem to, because a far value is mixed into them all."""
        everything = np.ones_like(self.rows.forced)
        return self.rows.wide or fitter_for(self.rows).fit(everything).escape is not None

    def _logistic(self, recipes: Floats) -> Floats:
        """Logistic fits on the always-kept columns and the first few components."""
        rows, forced = self.rows, np.flatnonzero(self._basis.forced)
        recipes = np.vstack([np.arange(recipes.shape[1]) == forced[:, None], recipes])
        encoding = Encoding(tuple(map(str, range(len(recipes)))))
        scores = (rows.X - rows.moments.mean[:-1]) @ recipes.T
        fitter = fitter_for(
            Rows.of(encoding, rows.outcome, np.zeros(len(recipes), dtype=bool), scores, rows.y)
        )

        def on_columns(coefficients: Floats) -> Floats:
            intercept, slopes = coefficients[0], coefficients[1:]
            return np.vstack([intercept - fitter.centre @ slopes, recipes.T @ slopes])

        models = []
        for size in range(len(forced), len(recipes) + 1):
            report(size / (len(recipes) + 1))
            fit = fitter.fit(np.arange(len(recipes)) < size)
            models.append(on_columns(fit.coefficients))
            if fit.escape is not None and self._columns_separate:
                self._escapes[size - len(forced)] = on_columns(fit.escape)
                if fit.deviance < 1e-3:  # completely, so more components can add nothing
                    break
        return np.array(models)
