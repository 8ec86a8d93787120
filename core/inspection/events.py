"""Predicted counts and risks, beside what happened."""

from typing import NamedTuple

import pandas as pd

from ..families import Scored
from ..families.calibration import groups_by, mean_by_tenths
from ..families.survival import kaplan_meier

RISK_LABELS = {1: ["all rows"], 2: ["low", "high"], 3: ["low", "middle", "high"]}


class RiskGroup(NamedTuple):
    curve: pd.Series  # Kaplan and Meier's
    rows: int
    events: int


def counts_by_expected(scored: Scored) -> pd.DataFrame:
    """For each tenth of the rows by expected count: their number, and the mean counts."""
    return mean_by_tenths(scored.predicted.astype(float), scored.actual, scored.row_weights)


def survival_by_risk_group(scored: Scored) -> dict[str, RiskGroup]:
    """For each third of the rows by predicted risk, as far as the risks differ."""
    assert scored.exposure is not None
    groups, result = groups_by(scored.predicted, len(RISK_LABELS)), {}
    for group, label in enumerate(RISK_LABELS[groups.max() + 1]):
        own = groups == group
        weights = None if scored.weights is None else scored.weights[own]
        curve = kaplan_meier(scored.exposure[own], scored.actual[own], weights)
        result[label] = RiskGroup(curve, int(own.sum()), int(scored.actual[own].sum()))
    return result
