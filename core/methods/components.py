"""What PCR and PLS share: the family's regression on the first few of some blends of all the columns."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from ..families import Family
from ..fitting import Separation
from ..fitting.separation import COMPLETE
from ..models import LinearPredictor, Predictor
from ..models.fit_notices import UNBOUNDED
from ..path import Option, Path, Run
from ..support.arrays import Floats
from ..support.errors import Notice, counted
from ..support.progress import report
from ..terms import Encoding
from .shrinkage import Partialled


class Components(NamedTuple):
    """A row for each, in order."""

    scores: Floats  # orthonormal, in the space of the vectors
    recipes: Floats  # by vector: how much of it makes that score
    loadings: Floats  # by vector, at unit length: what it is shown as


class ComponentPath(Path):
    tuning = "min"
    full_name: ClassVar[str]
    prefix: ClassVar[str]  # of a component's name
    aim: ClassVar[str]  # how the components are chosen, and what follows

    @classmethod
    def offers(cls, family: Family) -> Sequence[Option]:
        about = "Give each variable the same variance first. Without this, the components depend on units."
        return [Option("scale", "Scale the variables", about, True)]

    def __init__(self, run: Run, scale: bool) -> None:
        super().__init__(run)
        self._separations: dict[int, Separation] = {}  # by number of components
        self._basis = basis = Partialled(self.rows)
        self._lengths = np.ones(len(basis.vectors)) if scale else basis.lengths[:-1]
        self._are_additive = self.family.least_squares  # orthogonal components each add their own part
        self._components = self._find(basis.vectors * self._lengths[:, None])
        recipes = self._components.recipes * (self._lengths * basis.vectors.any(1))  # a constant gets nothing
        if self._are_additive:
            parts = recipes * (self._components.scores @ basis.y)[:, None]
            self._coefficients = basis.coefficients(
                np.vstack([np.zeros(len(self._lengths)), parts]).cumsum(0)
            )
        else:
            self._coefficients = self._refits(recipes / basis.lengths[:-1])

    @abstractmethod
    def _find(self, vectors: Floats) -> Components:
        """`vectors` has a row for each design column."""

    @property
    def knobs(self) -> Floats:
        return np.arange(len(self._coefficients), dtype=float)

    def in_words(self, knob: float) -> str:
        scaled = "standardised" if self.options.get("scale", True) else "unscaled"
        return f"{self.full_name} on {counted(int(knob), 'component')} of the {scaled} variables"

    def predictor(self, knobs: Floats) -> Predictor:
        counts = knobs.clip(max=self.knobs[-1]).astype(int)
        separations = [self._separations.get(count) for count in counts.tolist()]
        return LinearPredictor.of(self.family, self.rows, self._coefficients[counts], separations)

    @property
    def explained(self) -> pd.DataFrame:
        """By number of components, the cumulative share of variation explained in X and in y."""
        vectors = self._basis.vectors * self._lengths[:, None]
        of_x = ((vectors @ self._components.scores.T) ** 2).sum(0) / (np.vdot(vectors, vectors) or 1.0)
        shares = {"X": np.r_[0, of_x.cumsum()][: len(self.knobs)], "y": self.scores(self.knobs)}
        return pd.DataFrame(shares).rename_axis("components")

    @property
    def loadings(self) -> pd.DataFrame:
        """A column for each component, signed so that its largest loading is positive."""
        loadings = self._components.loadings[: len(self.knobs) - 1].T
        signs = np.sign(loadings[np.abs(loadings).argmax(0), np.arange(loadings.shape[1])])
        names = [f"{self.prefix}{i + 1}" for i in range(len(signs))]
        return pd.DataFrame(loadings * signs, self.rows.encoding.columns[1:], names)

    def _notices_at(self, knob: float) -> list[Notice]:
        message = (
            f"{self.title} keeps every variable: each component is a blend of them all. It shrinks, but does "
            "not select."
        )
        keeps_all = Notice("keeps_all", message)
        return [UNBOUNDED, keeps_all] if knob in self._separations else [keeps_all]

    @cached_property
    def _columns_separate(self) -> bool:
        """If they do not, components only seem to, because a far value is mixed into them all."""
        everything = np.ones_like(self.rows.forced)
        return self.rows.wide or bool(self.family.fitter(self.rows).fit(everything).separation)

    def _refits(self, recipes: Floats) -> Floats:
        """Maximum-likelihood fits on the always-kept columns and the first few components."""
        rows, forced = self.rows, np.flatnonzero(self._basis.forced)
        recipes = np.vstack([np.arange(recipes.shape[1]) == forced[:, None], recipes])
        encoding = Encoding.of_numbers(map(str, range(len(recipes))))
        scores = (rows.X - rows.moments.mean[:-1]) @ recipes.T
        fitter = self.family.fitter(rows.with_values(encoding, scores))

        def on_columns(coefficients: Floats) -> Floats:
            intercept, slopes = coefficients[0], coefficients[1:]
            return np.vstack([intercept - fitter.centre @ slopes, recipes.T @ slopes])

        models = []
        for size in range(len(forced), len(recipes) + 1):
            report(size / (len(recipes) + 1))
            fit = fitter.fit(np.arange(len(recipes)) < size)
            models.append(on_columns(fit.coefficients))
            if fit.separation and self._columns_separate:
                direction = on_columns(fit.separation.direction)
                self._separations[size - len(forced)] = fit.separation._replace(direction=direction)
                if fit.deviance < COMPLETE:  # so more components can add nothing
                    break
        return np.array(models)
