"""Predictions beside the outcomes that they are of."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..support.arrays import Floats, Ints


class Scored(NamedTuple):
    """One model's predictions for one set of rows."""

    actual: Floats
    means: Floats  # a row of predicted means, or a row of probabilities for each class
    predicted: Floats | Ints  # the mean, or the class (-1 where it abstains)
    error: float  # the deviance per row; NaN for a classifier that gives no probabilities

    @classmethod
    def pooled(cls, parts: Sequence["Scored"]) -> "Scored":
        actual, means, predicted, errors = zip(*parts)
        error = float(np.average(errors, weights=[len(part) for part in actual]))
        return cls(np.concatenate(actual), np.concatenate(means, axis=1), np.concatenate(predicted), error)


def averaged_within(parts: Sequence[Scored], measure: Callable[[Scored], float]) -> float:
    """For a measure of ranking, which pooling folds would bias. A part in which it is NaN is passed over."""
    values = np.array([measure(part) for part in parts])
    sizes = np.array([len(part.actual) for part in parts])
    known = ~np.isnan(values)
    return float(np.average(values[known], weights=sizes[known])) if known.any() else np.nan
