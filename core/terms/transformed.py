"""A numeric column that is logged, or whose gaps are marked by an indicator, or both."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..support.arrays import Floats, Mask
from ..support.errors import quote
from ..support.r_code import r_suffixed
from .number import Number
from .term import GAP, Values


@dataclass(frozen=True)
class Transformed(Number):
    """Its values, its range and its fill are in the column's own units."""

    kind = "transformed"

    logged: bool = False
    marked: bool = False

    @property
    def width(self) -> int:  # type: ignore[override]
        return 1 + self.marked

    @property
    def columns(self) -> list[str]:
        return [f"log({self.name})" if self.logged else self.name, f"{self.name}={GAP}"][: self.width]

    @property
    def expects_gaps(self) -> bool:
        return self.marked

    @property
    def is_logged(self) -> bool:
        return self.logged

    def design(self, values: Values) -> list[Floats | Mask]:
        return [values[self.name], values.gaps(self.name)] if self.marked else [values[self.name]]

    def unseen(self, values: Floats) -> Mask:
        return (values <= 0) & self.logged

    def doubts(self, cells: pd.Series, values: Floats, low: float, high: float) -> tuple[Mask, np.ndarray]:
        no_log = self.unseen(values)
        scaled, ends = self.on_scale(np.where(no_log, low, values)), self.on_scale(np.array([low, high]))
        doubtful = no_log | self.is_far(scaled, *ends)
        reasons = f"{quote(self.name)} is logged, so it must be above 0", self.far_reason(low, high)
        return doubtful, np.where(no_log[doubtful], *reasons).astype(object)

    def r_term(self, identifiers: Mapping[str, str]) -> str:
        return self.r_value(identifiers) + f" + {r_suffixed(identifiers[self.name], 'gap')}" * self.marked

    def r_setup(self, identifiers: Mapping[str, str]) -> list[str]:
        column, gap = f"d${identifiers[self.name]}", f"d${r_suffixed(identifiers[self.name], 'gap')}"
        mean = f"exp(mean(log({column}), na.rm = TRUE))" if self.logged else f"mean({column}, na.rm = TRUE)"
        return [f"{gap} <- is.na({column})", f"{column}[{gap}] <- {mean}"] * self.marked
