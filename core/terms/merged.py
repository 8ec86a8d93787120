"""A category whose rare levels share one dummy."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from ..reading.codes import Level
from ..support.arrays import Floats, Ints, Mask
from ..support.r_code import r_factor, r_strings
from .category import Category
from .term import Values

OTHER = "(other)"


@dataclass(frozen=True)
class Merged(Category):
    """Levels with under `least` training rows are pooled. If the pool has fewer too, it joins the commonest.

    A label that training lacked is as rare as can be, so it joins the pool too.
    """

    kind = "merged"

    least: int = field(default=0, compare=False)
    has_baseline: bool = field(default=False, compare=False)  # one that was chosen, and so is never pooled
    rare: tuple[int, ...] = field(default=(), compare=False)  # positions among the levels
    host: int | None = field(default=None, compare=False)  # the level that they join, if they join one

    def learn(self, values: Values) -> Self:
        counts = np.bincount(values[self.name].astype(int), minlength=len(self.levels))
        is_rare = counts < self.least
        is_rare[0] &= not self.has_baseline
        joins = 0 < is_rare.sum() < len(counts) and counts[is_rare].sum() < self.least
        host = int(np.where(is_rare, -1, counts).argmax()) if joins else None
        return replace(self, rare=tuple(np.flatnonzero(is_rare).tolist()), host=host)

    @property
    def groups(self) -> Ints:
        groups = np.cumsum(~np.isin(np.arange(len(self.levels)), self.rare)) - 1
        groups[list(self.rare)] = (
            len(self.levels) - len(self.rare) if self.host is None else groups[self.host]
        )
        return groups

    @property
    def labels(self) -> list[str]:
        common = {i: str(level) for i, level in enumerate(self.levels) if i not in self.rare}
        if self.host is not None:
            return list((common | {self.host: f"{common[self.host]} or {OTHER}"}).values())
        other = OTHER + "′" * (OTHER in common.values())
        return [*common.values(), *[other] * bool(self.rare)]

    @property
    def baseline(self) -> Level:
        return self.levels[self.level_of(0)]

    def level_of(self, group: int) -> int:
        common = [i for i in range(len(self.levels)) if i not in self.rare]
        return common[group] if group < len(common) else self.rare[0]

    def read(self, cells: pd.Series) -> Floats:
        codes = super().read(cells)
        return np.where(codes < 0, self.rare[0], codes) if self.rare else codes

    def doubts(self, cells: pd.Series, values: Floats, low: float, high: float) -> tuple[Mask, np.ndarray]:
        unseen, reasons = super().doubts(cells, super().read(cells), low, high)
        return unseen, reasons + ", and was taken as a rare one" * bool(self.rare)

    def r_setup(self, identifiers: Mapping[str, str]) -> list[str]:
        column, labels = identifiers[self.name], self.labels
        merging = r_factor(column, [labels[group] for group in self.groups])
        return [merging, f"d${column} <- factor(d${column}, {r_strings(labels)})"]
