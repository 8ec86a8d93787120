"""What every kind of fitted rule offers."""

from abc import ABC, abstractmethod
from typing import ClassVar, Self

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..data.encoding import Encoding
from ..data.rows import Rows

CLIP = 1e-5  # as in glmnet: one confident mistake must not make an average infinite
CHUNK = 2_000_000  # predictions held at once


class Predictor(ABC):
    """A stack of fitted rules, such as a path's at several knob values, which are scored together."""

    kept: Mask  # a row per rule, a column per term
    measure: ClassVar[str]  # what its effects are

    @property
    def probabilistic(self) -> bool:
        """Whether the scores of classes are probabilities."""
        return True

    @property
    def separates(self) -> bool:
        """Whether some rule separates the classes, so that its coefficients have no finite value."""
        return False

    @abstractmethod
    def predict(self, rows: Rows) -> Floats:
        """By rule, class and row: each class's score, or in the place of classes the predicted mean."""

    @abstractmethod
    def effects(self, rows: Rows) -> Floats:
        """By rule and term: how much the term matters on these rows, signed where it has a direction."""

    @abstractmethod
    def first(self) -> Self:
        """The first rule alone."""

    @abstractmethod
    def only(self, encoding: Encoding, terms: Mask) -> Self:
        """The first rule, for `encoding.only(terms)`."""

    def classify(self, scores: Floats) -> Ints:
        """Each row's class from one rule's scores, or -1 to abstain."""
        return scores.argmax(0)

    def errors(self, rows: Rows) -> Floats:
        """Each rule's mean squared error on the rows, or for classes its deviance per row."""
        size = max(CHUNK // len(self.kept), 1)
        if rows.n <= size:
            return losses(self.predict(rows), rows).mean(-1)
        chunks = (rows.take(i, rows.encoding) for i in np.split(np.arange(rows.n), range(size, rows.n, size)))
        return np.sum([self.errors(chunk) * chunk.n for chunk in chunks], axis=0) / rows.n


def losses(predicted: Floats, rows: Rows) -> Floats:
    """By rule and row: the squared error, or the deviance."""
    if not rows.outcome.classes:
        return (predicted[:, 0] - rows.y) ** 2
    return -2 * np.log(predicted[:, rows.y.astype(int), np.arange(rows.n)].clip(CLIP, 1 - CLIP))
