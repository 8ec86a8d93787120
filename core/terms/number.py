"""A numeric column, which is its own design column."""

from typing import Any

import numpy as np
import pandas as pd

from ..reading.codes import as_numbers
from ..support.arrays import Floats, Mask
from ..support.errors import quote
from .term import Values, Variable

FAR = 0.25  # outside the training range by more than this share of its width


class Number(Variable):
    kind = "number"
    width = 1

    def read(self, cells: pd.Series) -> Floats:
        return as_numbers(cells)

    def design(self, values: Values) -> list[Floats | Mask]:
        return [values[self.name]]

    def doubts(self, cells: pd.Series, values: Floats, low: float, high: float) -> tuple[Mask, Any]:
        return self.is_far(values, low, high), self.far_reason(low, high)

    def is_far(self, values: Floats, low: float, high: float) -> Mask:
        return np.abs(values - (low + high) / 2) > (0.5 + FAR) * (high - low)

    def far_reason(self, low: float, high: float) -> str:
        return f"{quote(self.name)} is far outside its training range, {low:g} to {high:g}"

    def typical(self, column_means: Floats) -> float:
        return float(self.off_scale(column_means[:1])[0])
