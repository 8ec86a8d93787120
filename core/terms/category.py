"""A column of labels, with a dummy for each level but the first."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from ..reading.codes import as_codes
from ..support.arrays import Floats, Mask
from ..support.errors import quote
from ..support.r_code import r_factor
from .term import Values, Variable


class Category(Variable):
    """Its values are positions among the levels, and -1 for a label that is not a level."""

    kind = "category"

    def read(self, cells: pd.Series) -> Floats:
        return as_codes(cells, self.levels)

    @property
    def columns(self) -> list[str]:
        """With a single level it still has a column, of zeros."""
        return [f"{self.name}={level}" for level in self.levels[1:]] or [self.name]

    @property
    def width(self) -> int:
        return max(len(self.levels) - 1, 1)

    def design(self, values: Values) -> Iterator[Mask]:
        return (values[self.name] == position for position in range(1, self.width + 1))

    def unseen(self, values: Floats) -> Mask:
        return values < 0

    def doubts(self, cells: pd.Series, values: Floats, low: float, high: float) -> tuple[Mask, np.ndarray]:
        unseen = self.unseen(values)
        reasons = [f"{quote(self.name)} has the unseen level {quote(label)}" for label in cells[unseen]]
        return unseen, np.array(reasons, dtype=object)

    def typical(self, column_means: Floats) -> float:
        """The commonest level."""
        return float(np.argmax([1 - column_means.sum(), *column_means]))

    def r_setup(self, identifiers: Mapping[str, str]) -> list[str]:
        return [r_factor(identifiers[self.name], self.levels)]
