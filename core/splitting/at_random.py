"""Independent rows, any of which may go anywhere."""

import numpy as np

from ..rows import FoldAssignment, Rows
from ..support.arrays import Ints
from .splitter import Splitter


class AtRandom(Splitter):
    def strata(self, rows: Rows) -> list[Ints]:
        return [np.arange(rows.n)]

    def assign(self, rows: Rows, count: int, seed: int) -> FoldAssignment:
        return FoldAssignment(rows.n, count, seed)
