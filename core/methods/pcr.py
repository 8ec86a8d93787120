"""Principal components regression."""

import numpy as np

from ..fitting.sweep import ALIASED
from ..path import Knob
from ..support.arrays import Floats
from .components import ComponentPath, Components

ROUNDING = 1e-14  # of the first singular value


class Pcr(ComponentPath):
    name = "pcr"
    title = "PCR"
    summary = "Regress on the first few principal components. Every variable stays in the model."
    knob = Knob(
        "components", "How many of the directions in which the variables vary most are used.", -1, "whole"
    )
    full_name, prefix = "principal components regression", "PC"
    aim = (
        "Components are chosen to explain the variables. They explain the outcome only if it lies along them."
    )

    def _find(self, vectors: Floats) -> Components:
        loadings, spread, scores = np.linalg.svd(vectors, full_matrices=False)
        is_scaled = (self._lengths == 1).all()
        unit_spread = spread if is_scaled else np.linalg.svd(self._basis.vectors, compute_uv=False)
        count = int(((unit_spread > ALIASED) & (spread > ROUNDING * spread[0])).sum())
        return Components(scores[:count], loadings.T[:count] / spread[:count, None], loadings.T[:count])
