"""Least squares on classes: linear predictors with links of their own."""

from abc import abstractmethod
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ..families import Family, Scored
from ..fitting import LeastSquares
from ..rows import Rows
from ..support.arrays import Floats, Ints, Mask
from ..support.errors import VarsiftError, listing, quote
from .linear_predictor import LinearPredictor


class Indicator(LinearPredictor):
    """A fit of the event's 0/1 indicator, read as a probability."""

    link = "indicator"
    regression = "a least-squares fit of the class's 0/1 indicator"
    estimate_name = "change in probability"

    def predict(self, rows: Rows) -> Floats:
        probability = self.scores(rows).clip(0, 1)
        return np.concatenate([1 - probability, probability], axis=1)


@dataclass(frozen=True, eq=False)
class Classifier(LinearPredictor):
    """It gives each class a merit that is not a probability, so it has no deviance."""

    abstain: bool = False  # unless a class wins outright
    regression = "a set of least-squares fits of the classes"

    @classmethod
    @abstractmethod
    def regressions(cls, rows: Rows, members: Floats, kept: Mask) -> list[Floats]:
        """Each equation's coefficients. `members` has a row of zeros and ones for each class."""

    @abstractmethod
    def wins_outright(self, merits: Floats) -> Mask: ...

    def abstains(self, means: Floats) -> Mask:
        return self.abstain & ~self.wins_outright(means)

    def decide(self, means: Floats, exposure: Floats | None = None) -> Ints:
        return np.where(self.abstains(means), -1, means.argmax(0))

    def scored(self, rows: Rows, training: Rows | None = None) -> Scored:
        return super().scored(rows, training)._replace(error=np.nan)

    def stored(self) -> dict[str, Any]:
        return super().stored() | {"abstain": self.abstain}

    def _comparable(self, slopes: Floats) -> Floats:
        return slopes  # there is no baseline


class Membership(Classifier):
    """One regression for each class, on 1 for its rows and 0 for the others."""

    link = "membership"

    @classmethod
    def regressions(cls, rows: Rows, members: Floats, kept: Mask) -> list[Floats]:
        return [_regress(rows.with_outcome(member), kept, rows) for member in members]

    @property
    def equation_names(self) -> list[Any]:
        return list(self.family.classes)

    def predict(self, rows: Rows) -> Floats:
        return self.scores(rows)

    def wins_outright(self, merits: Floats) -> Mask:
        return merits.max(0) > 0.5

    def prediction_table(self, means: Floats, exposure: Floats | None) -> pd.DataFrame:
        return self.family.prediction_table(means, self.decide(means), "membership")


class Pairwise(Classifier):
    """One regression for each pair of classes, on their rows alone: +1 for the first, −1 for the second."""

    link = "pairwise"

    @classmethod
    def regressions(cls, rows: Rows, members: Floats, kept: Mask) -> list[Floats]:
        equations = []
        for first, second in combinations(members, 2):
            pair, index = rows.with_outcome(first - second), np.flatnonzero(first + second)
            if len(index):  # a fold may lack both classes
                pair = pair.sample(index)
            equations.append(_regress(pair, kept, rows))
        return equations

    @property
    def equation_names(self) -> list[Any]:
        return [f"{a} vs {b}" for a, b in combinations(self.family.classes, 2)]

    def predict(self, rows: Rows) -> Floats:
        """Votes, plus less than a third of a vote for the summed margins, which breaks ties."""
        scores, identity = self.scores(rows), np.eye(len(self.family.classes))
        first, second = (identity[:, side] for side in np.triu_indices(len(identity), 1))
        votes = first @ (scores >= 0) + second @ (scores < 0)
        margins = (first - second) @ scores
        return votes + margins / (3 * (np.abs(margins) + 1))

    def wins_outright(self, merits: Floats) -> Mask:
        return merits.max(0).round() == len(merits) - 1

    def prediction_table(self, means: Floats, exposure: Floats | None) -> pd.DataFrame:
        return self.family.prediction_table(means.round(), self.decide(means), "votes")


CLASSIFIERS: dict[str, type[Classifier]] = {"membership": Membership, "pairwise": Pairwise}
# By name, the links that are not a family's own.
LINKS: dict[str, type[LinearPredictor]] = {"indicator": Indicator, **CLASSIFIERS}


def least_squares_classifier(family: Family, rows: Rows, kept: Mask, kind: str, abstain: bool) -> Classifier:
    if kind not in CLASSIFIERS:
        raise VarsiftError(f"There is no classifier {quote(kind)}. Choose from {listing(CLASSIFIERS)}.")
    if kind not in family.classifiers:
        raise VarsiftError(
            f"A classifier needs classes. Cut {quote(family.outcome.name)} into classes first."
        )
    classifier = CLASSIFIERS[kind]
    coefficients = np.column_stack(classifier.regressions(rows, family.responses(rows), kept))
    return classifier(family, rows.moments.mean[:-1], coefficients[None], kept[None], abstain=bool(abstain))


def _regress(part: Rows, kept: Mask, whole: Rows) -> Floats:
    """Fitted on a part of the rows, with the intercept moved to the means of them all."""
    coefficients = LeastSquares(part).fit(kept).coefficients[:, 0]
    coefficients[0] += (whole.moments.mean - part.moments.mean)[:-1] @ coefficients[1:]
    return coefficients
