"""Predicted counts and risks, beside what happened."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..families import Scored
from ..families.survival import kaplan_meier
from ..support.arrays import Floats, Ints

COUNT_GROUPS = 10
RISK_LABELS = {1: ["all rows"], 2: ["low", "high"], 3: ["low", "middle", "high"]}


class RiskGroup(NamedTuple):
    curve: pd.Series  # Kaplan and Meier's
    rows: int
    events: int


def counts_by_expected(scored: Scored) -> pd.DataFrame:
    """For each tenth of the rows by expected count: their number, and the mean counts."""
    groups = _groups(scored.predicted, COUNT_GROUPS)
    weights = np.ones(len(groups)) if scored.weights is None else scored.weights
    counts = {"expected": scored.predicted, "observed": scored.actual}
    means = {
        name: np.bincount(groups, weights * y) / np.bincount(groups, weights) for name, y in counts.items()
    }
    return pd.DataFrame({"rows": np.bincount(groups), **means})


def survival_by_risk_group(scored: Scored) -> dict[str, RiskGroup]:
    """For each third of the rows by predicted risk, as far as the risks differ."""
    assert scored.exposure is not None
    groups, result = _groups(scored.predicted, len(RISK_LABELS)), {}
    for group, label in enumerate(RISK_LABELS[groups.max() + 1]):
        own = groups == group
        weights = None if scored.weights is None else scored.weights[own]
        curve = kaplan_meier(scored.exposure[own], scored.actual[own], weights)
        result[label] = RiskGroup(curve, int(own.sum()), int(scored.actual[own].sum()))
    return result


def _groups(predicted: Floats | Ints, most: int) -> Ints:
    """Of about equal size, numbered upward from 0. Equal predictions are never parted."""
    values, place, sizes = np.unique(predicted.astype(np.float32), return_inverse=True, return_counts=True)
    if len(values) <= most:
        return place
    middles = (sizes.cumsum() - sizes / 2) / len(place)
    return np.unique((middles * most).astype(int), return_inverse=True)[1][place]
