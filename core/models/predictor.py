"""What every kind of fitted rule offers."""

from abc import ABC, abstractmethod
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

    def errors(self, rows: Rows) -> Floats:
        """Each rule's deviance per row."""
        size = max(MAX_HELD // rows.n, LEAST_AT_ONCE)
        errors = []
        for start in range(0, len(self.kept), size):
            checkpoint()
            errors.append(self.family.errors(self[start : start + size].predict(rows), rows.y, rows.weights))
        return np.concatenate(errors)

    def scored(self, rows: Rows) -> Scored:
        """The first rule's predictions, beside the outcomes."""
        means = self.predict(rows)
        error = float(self.family.errors(means, rows.y, rows.weights)[0])
        return Scored(rows.y, means[0], self.decide(means[0]), error, rows.raw.weights)

    def smearing(self, training: Rows) -> float:
        """The first rule's, if the outcome is logged. A partitioned table gives a sample of its rows."""
        if not self.family.outcome.logged:
            return 1.0
        return self.family.smearing(
            self.scored(training if training.in_memory else training.sample(training.some()))
        )

    def decide(self, means: Floats) -> Floats | Ints:
        """Each row's prediction, from one rule's means."""
        return self.family.decide(means)

    def abstains(self, means: Floats) -> Mask:
        return np.zeros(means.shape[-1], dtype=bool)

    def prediction_table(self, means: Floats) -> pd.DataFrame:
        return self.family.prediction_table(means, self.decide(means))
