"""What every kind of fitted rule offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from ..families import Family, Scored
from ..rows import Rows
from ..support.arrays import Floats, Ints, Mask
from ..support.progress import checkpoint
from ..terms import Encoding

MAX_HELD = 2_000_000  # predictions at once
LEAST_AT_ONCE = 10  # rules, which share the work of reading the rows


class Predictor(ABC):
    """A stack of *rules*: bare fitted models, such as a path's at several knob values, used together."""

    family: Family
    kept: Mask  # a row per rule, a column per term
    measure: ClassVar[str]  # what its effects are

    @property
    def has_signs(self) -> bool:
        """Whether the effect of a term with one column has a direction."""
        return False

    @abstractmethod
    def predict(self, rows: Rows) -> Floats:
        """The means, in the family's sense, of each rule."""

    @abstractmethod
    def effects(self, rows: Rows) -> Floats:
        """By rule and term: how much the term matters on these rows, signed where it has a direction."""

    @abstractmethod
    def __getitem__(self, rules: slice) -> Self: ...

    @abstractmethod
    def only(self, encoding: Encoding, terms: Mask) -> Self:
        """The first rule, for `encoding.only(terms)`."""

    @abstractmethod
    def stored(self) -> dict[str, Any]:
        """The first rule, for the model file."""

    def errors(self, rows: Rows, training: Rows | None = None) -> Floats:
        """Each rule's deviance per row. Give the `training` rows if these are others."""
        parts = self._parts(max(rows.n, training.n if training else 0))
        return np.concatenate([self._errors(part.predict, rows, training) for part in parts])

    def concordances(self, rows: Rows) -> Floats:
        parts = self._parts(rows.n)
        return np.concatenate([self.family.concordances(part.predict(rows), rows) for part in parts])

    def scored(self, rows: Rows, training: Rows | None = None) -> Scored:
        """The first rule's predictions, beside the outcomes."""
        predict = cache(self.predict)
        means, error = predict(rows)[0], float(self._errors(predict, rows, training)[0])
        predicted = self.decide(means, rows.exposure)
        smearing = self.smearing(training) if training else 1.0
        return Scored(rows.y, means, predicted, error, rows.raw.weights, rows.exposure, smearing)

    def smearing(self, training: Rows) -> float:
        """The first rule's, if the outcome is logged. A partitioned table gives a sample of its rows."""
        if not self.family.outcome.logged:
            return 1.0
        return self.family.smearing(
            self.scored(training if training.in_memory else training.sample(training.some()))
        )

    def decide(self, means: Floats, exposure: Floats | None = None) -> Floats | Ints:
        """Each row's prediction, from one rule's means."""
        return self.family.decide(means, exposure)

    def abstains(self, means: Floats) -> Mask:
        return np.zeros(means.shape[-1], dtype=bool)

    def prediction_table(self, means: Floats, exposure: Floats | None) -> pd.DataFrame:
        return self.family.prediction_table(means, self.decide(means, exposure))

    def _errors(self, predict: Callable[[Rows], Floats], rows: Rows, training: Rows | None) -> Floats:
        if training is None:
            return self.family.errors(predict(rows), rows)
        return self.family.new_errors(predict, rows, training)

    def _parts(self, rows: int) -> Iterator[Self]:
        """A few rules at a time, whose predictions for so many rows can be held."""
        size = max(MAX_HELD // rows, LEAST_AT_ONCE)
        for start in range(0, len(self.kept), size):
            checkpoint()
            yield self[start : start + size]
