"""Rows in order of time. The groups are stretches of it, and a test set is the latest rows."""

import numpy as np

from ..rows import FoldAssignment, Rows
from ..support.arrays import Floats, Ints
from .at_random import AtRandom
from .by_group import ByGroup
from .splitter import checked_share

STRETCHES = 10


class ByTime(ByGroup):
    is_random = False

    def __init__(self, what: str) -> None:
        super().__init__(AtRandom(), what)

    def assign(self, rows: Rows, count: int, seed: int) -> FoldAssignment:
        """With fewer folds than stretches, neighbours go together."""
        rank = np.cumsum(rows.group_sizes > 0) - 1
        return FoldAssignment.of_groups(rank.clip(0) * count // rows.n_groups, rows.group_sizes)

    def _cuts_allowed(self, folds: int) -> int:
        """The user's own stretches, such as years, need not end where ours do."""
        return folds - 1

    def test_set(self, units: np.ndarray, share: float, seed: int) -> Ints:
        last_in_training = np.quantile(units, 1 - checked_share(share), method="lower")
        is_latest = units == units.max()
        return np.flatnonzero((units > last_in_training) | is_latest)


def stretches(times: Floats) -> Ints:
    """Each row's, from 0, with about as many rows in each. Rows of one moment are never parted."""
    earlier = np.searchsorted(np.sort(times), times)
    return np.unique(earlier * STRETCHES // len(times), return_inverse=True)[1]
