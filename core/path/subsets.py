"""Paths whose models are plain maximum-likelihood fits of subsets of the terms."""

from abc import abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from ..fitting import Fitter
from ..models import LinearModel, LinearPredictor, Model, Predictor
from ..rows import Rows
from ..support.arrays import Floats, Mask
from .path import Path


class SubsetPath(Path):
    @cached_property
    def fitter(self) -> Fitter:
        return self.family.fitter(self.rows)

    @abstractmethod
    def subsets(self, knobs: Floats) -> list[Mask]:
        """The terms that are kept at each value of the knob."""

    def predictor(self, knobs: Floats) -> Predictor:
        return LinearPredictor.of_fits(self.family, self.fitter, self.subsets(knobs))

    def refitted(self, rows: Rows, knob: float, kept: Mask) -> Predictor:
        return LinearPredictor.of_fits(self.family, self.family.fitter(rows), [kept])

    @property
    def score_name(self) -> str:
        return self.family.criteria["adj_r2"]

    def score(self, kept: Mask) -> float:
        fit = self.fitter.fit(kept)
        return float(self.fitter.inference.adj_r2(np.array(fit.deviance), np.array(fit.rank)))

    def scores(self, knobs: Floats) -> Floats:
        return np.array([self.score(kept) for kept in self.subsets(knobs)])

    @property
    def full_score(self) -> float | None:
        return None if self.rows.wide else self.score(np.ones_like(self.rows.forced))

    def _model(self, knob: float, **fields: Any) -> Model:
        return LinearModel.of_fit(self.family, self.fitter, self.subsets(np.array([knob]))[0], **fields)
