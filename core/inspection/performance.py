"""How one model does on rows that its method did not see."""

from collections.abc import Sequence

import numpy as np

from ..families import Family, Scored
from ..families.calibration import Calibration
from ..families.classes import has_rare_class
from ..path import Path
from ..support.errors import VarsiftError

OF_DECISIONS = "accuracy", "balanced_accuracy", "abstained"  # measures that depend on a threshold


class Performance:
    """From the folds of a path, at one point of it. The selection is made afresh in each."""

    def __init__(self, path: Path, at: float) -> None:
        self.family: Family = path.family
        parts = path.out_of_fold(at)
        self.folds, self.scored = len(parts), Scored.pooled(parts)
        measures, names = self.family.measures(parts), self.family.shown_measures(path.rows)
        self.measures = {key: (name, measures[key]) for key, name in names.items() if key not in OF_DECISIONS}
        has_variables = path.predictor(np.array([path.reached(at)])).kept.any()
        self.calibrations: Sequence[Calibration] = self.family.calibrations(parts) if has_variables else []

    @property
    def has_threshold(self) -> bool:
        return len(self.scored.means) > 1

    def usual_threshold(self, position: int) -> float:
        """A half; but for a rare class its share of the rows, since few would ever reach a half."""
        members = 1.0 * (self.scored.actual == position)
        return (
            float(np.clip(round(self.scored.average(members), 2), 0.01, 0.99))
            if has_rare_class(members)
            else 0.5
        )

    def at_threshold(self, position: int, threshold: float) -> dict[str, tuple[float, int, int]]:
        """If rows from that probability up are called that class: each share, and its rows of how many."""
        if not self.has_threshold:
            raise VarsiftError("A threshold is for classes. Cut the outcome into some first.")
        actual, called = self.scored.actual == position, self.scored.means[position] >= threshold
        among = {
            "sensitivity": actual,
            "specificity": ~actual,
            "positive predictive value": called,
            "negative predictive value": ~called,
        }
        right, weights = actual == called, self.scored.row_weights
        return {
            name: (
                np.average(right[own], weights=weights[own]) if own.any() else np.nan,
                right[own].sum(),
                own.sum(),
            )
            for name, own in among.items()
        }
