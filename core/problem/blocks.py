"""Units that show in a table's layout, whatever their column is called.

Repeated measures are usually saved one unit after another, with the unit's own traits on each of its rows.
"""

from collections.abc import Iterator

import numpy as np

from ..rows import Rows
from ..support.arrays import Floats, Mask

GLANCE, LEAST_UNCHANGED = 30, 1 / 3  # the first rows; and the share of them that repeat the row above
LEAST_TRAITS = 2
MAX_SPACING = 100  # on average: numbers that lie further apart, such as incomes, are measurements


def block_names(rows: Rows, least_blocks: int) -> Iterator[str]:
    """Variables of whole numbers or labels whose values each fill one block, in which others are fixed."""
    values = rows.raw.values
    repeats_often = (values[1:GLANCE] == values[: min(GLANCE, rows.n) - 1]).mean(0) >= LEAST_UNCHANGED
    suspects = np.flatnonzero(repeats_often)
    own = values[:, suspects]
    blocks = 1 + (own[1:] != own[:-1]).sum(0)
    span = np.ptp(own, axis=0) + 1
    could_be_codes = (span >= blocks) & (span <= MAX_SPACING * blocks)
    for j in suspects[could_be_codes & (blocks >= least_blocks)]:
        starts = np.r_[True, values[1:, j] != values[:-1, j]]
        labels = values[starts, j]
        are_names = not (labels % 1).any() and len(np.unique(labels)) == len(labels)
        if are_names and _traits(values, starts, labels).sum() >= LEAST_TRAITS:
            yield rows.encoding.variable_names[j]


def _traits(values: Floats, starts: Mask, labels: Floats) -> Mask:
    """Columns that are fixed within each block, and that do not just rise or fall with its label."""
    is_fixed = (values[1:] == values[:-1])[~starts[1:]].all(0)
    steps = np.diff(values[starts][labels.argsort()], axis=0)
    return is_fixed & (steps > 0).any(0) & (steps < 0).any(0)
