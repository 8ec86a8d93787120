"""Columns that repeat an earlier one."""

from collections.abc import Collection
from functools import lru_cache

import numpy as np

from ..support.arrays import Floats, Ints, Mask

GLANCE = 32  # rows: enough to tell nearly all columns apart
SAME_SHADOW = 1e-7  # as close as a column must be to others to be aliased


def first_equal(values: Floats, categories: Collection[int]) -> Ints:
    """For each column, the first that equals it in every row: usually itself."""
    spread = np.nan_to_num(values[:: max(len(values) // GLANCE, 1)][:GLANCE])
    # Equal columns have equal weighted sums, so only columns that share a sum need comparing.
    sums = (spread * np.sqrt(np.arange(2, len(spread) + 2))[:, None]).sum(0)
    _, group, sizes = np.unique(sums, return_inverse=True, return_counts=True)
    first: dict[tuple[bool, int], int] = {}
    result = np.arange(values.shape[1])
    for j in np.flatnonzero(sizes[group] > 1).tolist():
        content = hash((values[:, j] + 0.0).tobytes())  # adding zero makes −0 plain 0
        i = first.setdefault((j in categories, content), j)
        if i != j and np.array_equal(values[:, i], values[:, j], equal_nan=True):
            result[j] = i
    return result


def first_equal_in_both(some: Ints, others: Ints) -> Ints:
    """The same for two sets of rows together, from each set's own."""
    _, first, group = np.unique(np.c_[some, others], axis=0, return_index=True, return_inverse=True)
    return first[group]


def repeats_earlier(vectors: Floats, starts: Ints) -> Mask:
    """For each run of orthonormal rows: whether an earlier one spans the same, as a copy in other units does.

    Only then do random directions cast shadows of the same lengths on both.
    """
    shadows = np.sqrt(np.add.reduceat((vectors @ _directions(vectors.shape[1])) ** 2, starts))
    order = shadows[:, 0].argsort()
    differs = np.abs(shadows[order[1:]] - shadows[order[:-1]]).max(1) > SAME_SHADOW
    repeats = np.zeros(len(starts), dtype=bool)
    if not differs.all():
        repeats[:] = shadows.any(1)
        repeats[np.minimum.reduceat(order, np.flatnonzero(np.r_[True, differs]))] = False
    return repeats


@lru_cache(16)
def _directions(size: int) -> Floats:
    return np.random.default_rng(0).standard_normal((size, 2))
