"""Predictions beside the outcomes that they are of."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..support.arrays import Floats, Ints
from .survival import Baseline


class Scored(NamedTuple):
    """One model's predictions for one set of rows."""

    actual: Floats
    means: Floats  # a row of predicted means, or a row of probabilities for each class
    predicted: Floats | Ints  # the mean, or the class (-1 where it abstains)
    error: float  # the deviance per row; NaN for a classifier that gives no probabilities
    weights: Floats | None = None
    exposure: Floats | None = None
    smearing: float = 1.0  # of a logged outcome: from the exponential of a prediction to the mean
    baseline: Baseline | None = None  # of the training rows, if survival is to be calibrated

    @property
    def size(self) -> float:
        """Its rows, or their total weight."""
        return len(self.actual) if self.weights is None else float(self.weights.sum())

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self.actual)) if self.weights is None else self.weights

    def average(self, by_row: Any) -> float:
        return float(np.average(by_row, weights=self.weights))

    def covariance(self, a: Any, b: Any) -> float:
        return self.average((a - self.average(a)) * (b - self.average(b)))

    @classmethod
    def pooled(cls, parts: Sequence[Scored]) -> Scored:
        def joined(field: str) -> Any:
            arrays = [getattr(part, field) for part in parts]
            return None if arrays[0] is None else np.concatenate(arrays, axis=-1)

        error = np.average([part.error for part in parts], weights=[part.size for part in parts])
        by_row = {field: joined(field) for field in ("actual", "means", "predicted", "weights", "exposure")}
        return cls(error=float(error), **by_row)


def averaged_within(parts: Sequence[Scored], measure: Callable[[Scored], float]) -> float:
    """For a measure of ranking, which pooling folds would bias. A part in which it is NaN is passed over."""
    values = np.array([measure(part) for part in parts])
    sizes = np.array([part.size for part in parts])
    known = ~np.isnan(values)
    return float(np.average(values[known], weights=sizes[known])) if known.any() else np.nan
