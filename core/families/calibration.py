"""Whether predictions can be taken at their word: what happened to rows with like predictions."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..support.arrays import Floats, Ints

MOST_GROUPS, ROWS_PER_GROUP = 10, 12


class Calibration(NamedTuple):
    title: str  # what is predicted
    groups: (
        pd.DataFrame
    )  # for each: its rows, the mean predicted and observed, and the latter's standard error
    slope: float


def groups_by(predicted: Floats | Ints, most: int) -> Ints:
    """Of about equal size, numbered upward from 0. Equal predictions are never parted."""
    values, place, sizes = np.unique(predicted.astype(np.float32), return_inverse=True, return_counts=True)
    if len(values) <= most:
        return place
    middles = (sizes.cumsum() - sizes / 2) / len(place)
    return np.unique((middles * most).astype(int), return_inverse=True)[1][place]


def tenths(predicted: Floats) -> Ints:
    """Or fewer groups, if the rows are few."""
    return groups_by(predicted, int(np.clip(len(predicted) // ROWS_PER_GROUP, 2, MOST_GROUPS)))


def mean_by_tenths(predicted: Floats, observed: Floats, weights: Floats) -> pd.DataFrame:
    groups = tenths(predicted)
    shares = weights / np.bincount(groups, weights)[groups]
    means = np.bincount(groups, shares * observed)
    variances = np.bincount(groups, (shares * (observed - means[groups])) ** 2)
    columns = {"rows": np.bincount(groups), "predicted": np.bincount(groups, shares * predicted)}
    return pd.DataFrame({**columns, "observed": means, "se": np.sqrt(variances)})
