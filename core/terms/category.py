"""A column of labels, with a dummy for each level but the first."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from ..reading.codes import as_codes
from ..support.arrays import Floats, Ints, Mask
from ..support.errors import quote
from ..support.r_code import r_factor
from .term import GAP, Values, Variable


class Category(Variable):
    """Its values are positions among the levels, and -1 for a label that is not a level."""

    kind = "category"

    def read(self, cells: pd.Series) -> Floats:
        codes = as_codes(cells, self.levels)
        return np.nan_to_num(codes, nan=self.levels.index(GAP)) if GAP in self.levels else codes

    @property
    def labels(self) -> list[str]:
        """Of the groups of levels that have a dummy, after the baseline's. Here each level is a group."""
        return list(map(str, self.levels))

    @property
    def groups(self) -> Ints:
        """Each level's."""
        return np.arange(len(self.levels))

    def level_of(self, group: int) -> int:
        """The position of the level that stands for it."""
        return group

    @property
    def columns(self) -> list[str]:
        """With a single level it still has a column, of zeros."""
        return [f"{self.name}={label}" for label in self.labels[1:]] or [self.name]

    def design(self, values: Values) -> Iterator[Mask]:
        groups = self.groups[values[self.name].astype(int)]
        return (groups == group for group in range(1, self.width + 1))

    def unseen(self, values: Floats) -> Mask:
        return values < 0

    def doubts(self, cells: pd.Series, values: Floats, low: float, high: float) -> tuple[Mask, np.ndarray]:
        unseen = self.unseen(values)
        reasons = [f"{quote(self.name)} has the unseen level {quote(label)}" for label in cells[unseen]]
        return unseen, np.array(reasons, dtype=object)

    def typical(self, column_means: Floats) -> float:
        """The commonest level."""
        return float(self.level_of(int(np.argmax([1 - column_means.sum(), *column_means]))))

    def r_setup(self, identifiers: Mapping[str, str]) -> list[str]:
        return [r_factor(identifiers[self.name], self.levels)]
