"""Partial least squares (Wold, Sjöström and Eriksson, 2001).

Each component is the blend of the columns that covaries most with the residuals of the fit to the earlier
ones. Outside the linear family those are the likelihood's residuals, so the path ends at the full model.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from ..families import LikelihoodFamily
from ..fitting import LeastSquares, with_intercept
from ..fitting.newton import maximise
from ..fitting.separation import COMPLETE
from ..fitting.standardising import standardised
from ..fitting.sweep import ALIASED
from ..path import Knob
from ..problem import Problem
from ..support.arrays import Floats
from ..support.progress import checkpoint
from .components import ComponentPath, Components

EXHAUSTED = 1e-12  # of the first covariances: nothing is left that the columns could explain

# From the components so far: each unit-length column's covariance with the residuals, by equation.
Covariances = Callable[[Components], Floats]


class Pls(ComponentPath):
    name = "pls"
    title = "PLS"
    summary = "Regress on a few components that are chosen to go with the outcome. Every variable stays."
    knob = Knob("components", "How many blends of the variables are used.", -1, "whole")
    full_name, prefix = "partial least squares (Wold et al., 2001)", "LV"
    aim = "Components are chosen to go with the outcome, so they explain it sooner than PCR's do."

    @classmethod
    def suits(cls, problem: Problem) -> bool:
        """With rows to spare it soon is the full model."""
        return problem.rows.wide

    def importance_in_projection(self, components: float) -> pd.Series:
        """By design column: its weight in the components, each by what it explains. The mean square is 1."""
        count = int(self.reached(components))
        explained = -np.diff(self.predictor(self.knobs[: count + 1]).errors(self.rows)).clip(max=0)
        shares = explained @ self._components.loadings[:count] ** 2 / (explained.sum() or 1.0)
        importance = np.sqrt(shares * self._basis.vectors.any(1).sum())
        return pd.Series(importance, self.rows.encoding.columns[1:], name="VIP")

    def _find(self, vectors: Floats) -> Components:
        most, varies = self._basis.rank, np.asarray(self._basis.vectors.any(1))[:, None]
        scores, (recipes, weights) = np.zeros((most, vectors.shape[1])), np.zeros((2, most, len(vectors)))
        covariances_after = self._of_least_squares if self._are_additive else self._of_likelihood()
        least = None
        for count in range(most + 1):
            checkpoint()
            found = Components(scores[:count], recipes[:count], weights[:count])
            covariances = covariances_after(found) * varies
            least = least or EXHAUSTED * np.abs(covariances).max()
            if count == most or np.abs(covariances).max() <= least:
                break
            weights[count] = _main_direction(covariances * self._lengths[:, None])
            score, recipe = weights[count] @ vectors, weights[count].copy()
            for _ in range(2):  # once would leave rounding errors to pile up
                shared = found.scores @ score
                score -= shared @ found.scores
                recipe -= shared @ found.recipes
            length = np.linalg.norm(score)
            if length <= ALIASED * np.linalg.norm(recipe * self._lengths):
                break
            scores[count], recipes[count] = score / length, recipe / length
        return found

    def _of_least_squares(self, found: Components) -> Floats:
        y = self._basis.y
        return (self._basis.vectors @ (y - (found.scores @ y) @ found.scores))[:, None]

    def _of_likelihood(self) -> Covariances:
        """It is to be asked after each component in turn, and starts each fit from the last."""
        assert isinstance(self.family, LikelihoodFamily)
        rows, likelihood = self.rows, self.family.likelihood(self.rows)
        columns = standardised(rows, rows.moments.mean[:-1], rows.moments.sd[:-1])
        always = with_intercept(self._basis.forced & LeastSquares(rows).fit(rows.forced).estimable)
        Z = columns[always]
        start = likelihood.null_coefficients(Z)

        def covariances(found: Components) -> Floats:
            nonlocal Z, start
            if len(found.recipes):
                Z = np.vstack([Z, (found.recipes[-1] * self._lengths) @ columns[1:]])
                start = np.vstack([start, np.zeros(likelihood.equations)])
            start, deviance, *_ = maximise(likelihood, Z, start)
            residuals = likelihood.residuals(likelihood.evaluate(start.T @ Z)[1]) * (deviance > COMPLETE)
            if len(residuals) > 1:  # with the baseline's, so that it does not matter which that is
                residuals = np.vstack([residuals, -residuals.sum(0)])
            return columns[1:] @ residuals.T

        return covariances


def _main_direction(covariances: Floats) -> Floats:
    if covariances.shape[1] > 1:
        return np.linalg.svd(covariances, full_matrices=False)[0][:, 0]
    return covariances[:, 0] / np.linalg.norm(covariances)
