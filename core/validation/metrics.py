"""Measures of accuracy on rows that a model has not seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..data.outcome import Outcome
from ..data.rows import Rows
from ..model import Model
from ..predictors import Predictor, losses


class Scored(NamedTuple):
    """One model's predictions for one set of rows."""

    actual: Floats
    scores: Floats  # a row per class, or one of predicted means
    predicted: Floats | Ints  # the mean, or the class (-1 where it abstains)
    error: float  # NaN for a classifier that gives no probabilities

    @classmethod
    def in_sample(cls, model: Model) -> "Scored":
        return cls.of(model.predictor, model.own_rows())

    @classmethod
    def of(cls, predictor: Predictor, rows: Rows) -> "Scored":
        scores = predictor.predict(rows)
        predicted = predictor.classify(scores[0]) if rows.outcome.classes else scores[0, 0]
        return cls(
            rows.y, scores[0], predicted, losses(scores, rows).mean() if predictor.probabilistic else np.nan
        )


def pooled(parts: Sequence[Scored]) -> Scored:
    actual, scores, predicted = (np.concatenate([part[i] for part in parts], axis=-1) for i in range(3))
    return Scored(
        actual, scores, predicted, sum(part.error * len(part.actual) for part in parts) / len(actual)
    )


def accuracy_measures(parts: Sequence[Scored], outcome: Outcome) -> dict[str, float]:
    """Correlation and AUC are averaged within the parts, because pooling folds biases them."""
    actual, _, predicted, error = pooled(parts)
    within = np.array([(_auc if outcome.classes else _correlation)(part) for part in parts])
    known = ~np.isnan(within)
    ranking = (
        np.average(within[known], weights=[len(p.actual) for p, k in zip(parts, known) if k])
        if known.any()
        else np.nan
    )
    if outcome.classes:
        right, abstained = np.mean(predicted == actual), np.mean(predicted < 0)
        return {
            "error": error,
            "log_loss": error / 2,
            "accuracy": right,
            "auc": ranking,
            "abstained": abstained,
        }
    r2 = 1 - error / variance if (variance := actual.var()) else np.nan
    return {
        "error": error,
        "rmse": error**0.5,
        "mae": np.abs(actual - predicted).mean(),
        "r2": r2,
        "correlation": ranking,
    }


def confusion(scored: Scored, outcome: Outcome) -> pd.DataFrame:
    """Counts of actual classes (rows) by predicted ones."""
    labels = [str(label) for label in outcome.classes]
    counts = np.zeros((len(labels), len(labels) + 1), dtype=int)
    np.add.at(counts, (scored.actual.astype(int), scored.predicted.astype(int)), 1)
    table = pd.DataFrame(
        counts, pd.Index(labels, name="actual"), pd.Index([*labels, "(abstains)"], name="predicted")
    )
    return table if counts[:, -1].any() else table.iloc[:, :-1]


def roc_curves(scored: Scored) -> dict[int, tuple[Floats, Floats, float]]:
    """For the event, or for each class against the rest: false and true positive rates, and the area."""
    from sklearn.metrics import auc, roc_curve

    curves = {}
    for position in _ranked_classes(scored):
        false, true, _ = roc_curve(scored.actual == position, scored.scores[position])
        curves[position] = false, true, float(auc(false, true))
    return curves


def _auc(part: Scored) -> float:
    """From ranks, as Mann and Whitney's statistic: a comparison needs hundreds, and the curves are slow."""
    areas = []
    for position in _ranked_classes(part):
        member, scores = part.actual == position, part.scores[position]
        others = np.sort(scores[~member])
        beaten = others.searchsorted(scores[member], "left") + others.searchsorted(scores[member], "right")
        areas.append(beaten.mean() / (2 * len(others)))
    return float(np.mean(areas)) if areas else np.nan


def _ranked_classes(part: Scored) -> list[int]:
    """The event, or every class; but none that these rows lack or consist of."""
    positions = range(int(len(part.scores) == 2), len(part.scores))
    return [position for position in positions if 0 < np.mean(part.actual == position) < 1]


def _correlation(part: Scored) -> float:
    """A constant prediction has none."""
    if len(part.actual) < 3 or not np.ptp(part.actual):
        return np.nan
    return float(np.corrcoef(part.actual, part.predicted)[0, 1]) if np.ptp(part.predicted) else 0.0
