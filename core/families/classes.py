"""What the logistic and the multinomial family share. A row's outcome is its class's position."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import special

from ..fitting import Fitter
from ..reading.codes import Level
from ..rows import Outcomes, Rows
from ..splitting import WithinClasses
from ..support.arrays import Floats, Ints, Mask, exponentials
from ..support.errors import Notice, counted, quote
from ..support.r_code import r_factor
from .family import Family
from .likelihood_family import LikelihoodFamily
from .logit import Logit, LogitFitter, softmax
from .scored import Scored, averaged_within

CLIP = 1e-5  # as in glmnet: one confident mistake must not make an average infinite
RARE_CLASS, VERY_RARE_CLASS = 10, 5  # rows
UNEVEN = 0.5  # of an equal share of the rows: a class with less is rare enough to make accuracy mislead


class Classes(LikelihoodFamily):
    link = "logit"
    regression = "a logistic regression"
    splitter = WithinClasses()
    classifiers = ("membership", "pairwise")
    tree_criterion, impurity_name = "gini", "Gini impurity"
    estimator_type = "classifier"

    loss_name = error_name = scatter_name = "log loss"
    criteria: ClassVar = {**Family.criteria, "loo": "leave-one-out accuracy"}
    unitless_criteria = ("adj_r2", "aic", "loo")
    measure_names: ClassVar = {
        "log_loss": "log loss",
        "auc": "AUC",
        "brier": "Brier score",
        "accuracy": "accuracy",
        "balanced_accuracy": "balanced accuracy",
        "abstained": "abstained",
    }
    fit_charts, prediction_chart = (), "roc"

    @classmethod
    def label_columns(cls, target: str) -> list[str]:
        return [target]

    def class_sizes(self, rows: Rows) -> dict[Level, int]:
        counts = np.bincount(rows.y.astype(int), minlength=len(self.classes))
        return dict(zip(self.classes, counts.tolist()))

    def tally(self, rows: Rows) -> str:
        sizes = ", ".join(
            f"{quote(label)} ({counted(size, 'row')})" for label, size in self.class_sizes(rows).items()
        )
        cuts = " and ".join(f"{point:.6g}" for point in self.outcome.cuts)
        return f"Classes, cut at {cuts}: {sizes}." if cuts else f"Classes: {sizes}."

    def likelihood(self, rows: Rows | Outcomes) -> Logit:
        return Logit(rows.y, len(self.classes) - 1, rows.weights)

    def fitter(self, rows: Rows, term_of: Ints | None = None) -> Fitter:
        return LogitFitter(rows, self.likelihood(rows), term_of)

    def responses(self, rows: Rows) -> Floats:
        return (rows.y == np.arange(len(self.classes))[:, None]).astype(float)

    def linearised(self, rows: Rows) -> list[Rows]:
        return [rows] if len(self.classes) == 2 else list(map(rows.with_outcome, self.responses(rows)))

    def inverse_link(self, scores: Floats) -> Floats:
        others, log_total = softmax(scores.swapaxes(0, 1))
        return np.concatenate([np.exp(-log_total)[None], others]).swapaxes(0, 1)

    def errors(self, means: Floats, rows: Rows) -> Floats:
        of_own_class = means[:, rows.y.astype(int), np.arange(rows.n)]
        return -2 * np.average(np.log(of_own_class.clip(CLIP, 1 - CLIP)), -1, rows.weights)

    def decide(self, means: Floats, exposure: Floats | None) -> Ints:
        return means.argmax(0)

    def prediction_table(self, means: Floats, predicted: Floats | Ints, prefix: str = "p") -> pd.DataFrame:
        of_one_type = len(set(map(type, self.classes))) == 1
        labels = pd.array(self.classes, dtype=None if of_one_type else object)
        columns = {f"{prefix}_{label}": mean for label, mean in zip(self.classes, means)}
        return pd.DataFrame({"prediction": labels.take(predicted, allow_fill=True), **columns})

    def r_setup(self, identifier: str) -> list[str]:
        return [r_factor(identifier, self.classes)]

    def loss(self, error: Any) -> Any:
        return error / 2

    def statistics(self, deviance: float, null_deviance: float, n: int) -> dict[str, float]:
        own = {"null_deviance": null_deviance, "log_loss": self.loss(deviance / n)}
        return super().statistics(deviance, null_deviance, n) | own

    def measures(self, parts: Sequence[Scored]) -> dict[str, float]:
        pooled = Scored.pooled(parts)
        return {
            "error": pooled.error,
            "log_loss": self.loss(pooled.error),
            "accuracy": pooled.average(pooled.predicted == pooled.actual),
            "balanced_accuracy": float(np.nanmean(shares_found(pooled))),
            "brier": np.nan if np.isnan(pooled.error) else _brier(pooled),
            "auc": averaged_within(parts, _mean_auc),
            "abstained": pooled.average(pooled.predicted < 0),
        }

    def shown_measures(self, rows: Rows) -> Mapping[str, str]:
        """With a rare class, always guessing the others would be accurate."""
        misleading = "accuracy" if has_rare_class(rows.y) else "balanced_accuracy"
        return {key: name for key, name in self.measure_names.items() if key != misleading}

    def scores_of(self, means: Floats) -> Floats:
        return special.logit(means.clip(CLIP, 1 - CLIP))

    @property
    def estimate_name(self) -> str:
        return "odds ratio"

    def as_estimate(self, coefficients: Floats) -> Floats:
        return exponentials(coefficients)

    def events(self, rows: Rows) -> Floats:
        return self.responses(rows)[1:]

    @property
    def equation_names(self) -> list[Any]:
        return list(self.classes[1:])

    def prediction_text(self, prediction: Any) -> str:
        return quote(self.outcome.class_name(prediction))

    def node_text(self, means: Sequence[float], impurity: float) -> tuple[str, str]:
        commonest = int(np.argmax(means))
        return f"{self.classes[commonest]!s:.20} ({means[commonest]:.0%})", f"Gini {impurity:.2f}"

    def effective_rows(self, rows: Rows) -> tuple[int, str]:
        return min(self.class_sizes(rows).values()), "rows in the smallest class"

    def leaks(self, rows: Rows, log_odds_against_luck: float) -> tuple[Mask, str]:
        """A number whose classes' ranges do not overlap, or a category with one class to each level."""
        by_class = (rows.values[rows.y == label] for label in np.unique(rows.y))
        lows, highs = zip(*((values.min(0), values.max(0)) for values in by_class))
        found = np.asarray((np.sort(highs, axis=0)[:-1] < np.sort(lows, axis=0)[1:]).all(0))
        for j in rows.encoding.levels:
            codes = rows.values[:, j]
            cells = codes * len(self.classes) + rows.y
            found[j] = len(np.unique(cells)) == len(np.unique(codes))
        found &= self.null_deviance(rows) / 2 > log_odds_against_luck
        return found, f"separates the classes of {quote(self.outcome.name)} without error"

    def notices(self, rows: Rows) -> Iterator[Notice]:
        half_of_equal_share = UNEVEN * rows.n / len(self.classes)
        for label, count in self.class_sizes(rows).items():
            if count < min(RARE_CLASS, half_of_equal_share):
                message = (
                    f"The class {quote(label)} of {quote(self.outcome.name)} is rare, with "
                    f"{counted(count, 'row')}, so its fit and any measure of accuracy are shaky. Add rows, "
                    "or merge classes."
                )
                yield Notice("rare_class", message, (self.outcome.name,), serious=count < VERY_RARE_CLASS)


def areas_under_roc(scored: Scored) -> dict[int, float]:
    """Of the event, or of each class against the rest, from ranks (Hanley and McNeil, 1982).

    A class that these rows lack, or consist of, has none.
    """
    areas, weights = {}, scored.row_weights
    for position in [1] if len(scored.means) == 2 else range(len(scored.means)):
        member, means = scored.actual == position, scored.means[position]
        if member.any() and not member.all():
            order = np.argsort(means[~member])
            others, share_below = means[~member][order], np.r_[0, weights[~member][order].cumsum()]
            share_below /= share_below[-1]
            below, up_to = (
                share_below[others.searchsorted(means[member], side)] for side in ("left", "right")
            )
            areas[position] = float(
                np.average((below + up_to) / 2, weights=weights[member])
            )  # a tie counts half
    return areas


def _mean_auc(scored: Scored) -> float:
    areas = list(areas_under_roc(scored).values())
    return float(np.mean(areas)) if areas else np.nan


def has_rare_class(y: Floats) -> bool:
    counts = np.bincount(y.astype(int))
    return bool(counts.min() < UNEVEN * counts.mean())


def shares_found(scored: Scored) -> Floats:
    """By class: of its rows, those that are predicted as it. NaN if it has none."""
    actual, weights, count = scored.actual.astype(int), scored.row_weights, len(scored.means)
    totals = np.bincount(actual, weights, count)
    return np.bincount(actual, weights * (scored.predicted == actual), count) / np.where(
        totals > 0, totals, np.nan
    )


def _brier(scored: Scored) -> float:
    """Brier (1950), halved so that for two classes it is the usual mean squared error of the probability."""
    members = scored.actual == np.arange(len(scored.means))[:, None]
    return scored.average(((members - scored.means) ** 2).sum(0)) / 2
