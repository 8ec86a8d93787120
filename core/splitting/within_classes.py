"""Independent rows, split so that every part has the classes in the same proportions."""

import numpy as np

from ..rows import FoldAssignment, Rows
from ..support.arrays import Ints
from .splitter import Splitter, seeded


class WithinClasses(Splitter):
    def strata(self, rows: Rows) -> list[Ints]:
        return [np.flatnonzero(rows.y == label) for label in np.unique(rows.y)]

    def assign(self, rows: Rows, count: int, seed: int) -> FoldAssignment:
        """The folds take turns, through one shuffled class after another."""
        shuffled = seeded(seed).permutation(rows.n)
        by_class = shuffled[np.argsort(rows.y[shuffled], kind="stable")]
        labels = np.empty(rows.n, dtype=int)
        labels[by_class] = np.arange(rows.n) % count
        return FoldAssignment.of_labels(labels)
