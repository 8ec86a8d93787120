"""Which fold each row is in."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from hashlib import sha256

import numpy as np

from ..support.arrays import Ints

STRETCH = 2**17  # rows that are shuffled together


@dataclass(frozen=True)
class FoldAssignment:
    """Listed row by row, or group by group, or at random.

    A random one holds no labels. Any stretch of them follows from the seed alone, so a partition of a huge
    table can work out its own.
    """

    n: int
    count: int
    seed: int = 0
    listed: Ints | None = field(default=None, compare=False)
    digest: bytes = b""  # stands for the listed labels when assignments are compared
    group_sizes: Ints | None = field(default=None, compare=False)  # if it is listed by group

    @classmethod
    def of_labels(cls, labels: Ints) -> FoldAssignment:
        last = int(labels.max())
        listed = labels.astype(np.min_scalar_type(last))
        return cls(len(labels), last + 1, listed=listed, digest=sha256(listed.tobytes()).digest())

    @classmethod
    def of_groups(cls, labels: Ints, group_sizes: Ints) -> FoldAssignment:
        return replace(cls.of_labels(labels), n=int(group_sizes.sum()), group_sizes=group_sizes)

    @property
    def by_group(self) -> bool:
        return self.group_sizes is not None

    @property
    def sizes(self) -> Ints:
        if self.listed is not None:
            return np.bincount(self.listed, self.group_sizes).astype(int)
        return (self.n + self.count - 1 - np.arange(self.count)) // self.count

    def labels(self, start: int, stop: int, groups: Ints | None = None) -> Ints:
        """Of some adjacent rows. If it is by group, it needs their groups instead."""
        if self.listed is not None:
            return self.listed[groups] if self.by_group else self.listed[start:stop]
        offset = start % STRETCH
        stretches = [_stretch(self, first) for first in range(start - offset, min(stop, self.n), STRETCH)]
        return np.concatenate(stretches)[offset : offset + stop - start]


@lru_cache(maxsize=4)
def _stretch(assignment: FoldAssignment, first: int) -> Ints:
    in_turn = np.arange(first, min(first + STRETCH, assignment.n)) % assignment.count
    shuffled = np.random.default_rng([assignment.seed, first]).permutation(in_turn)
    return shuffled.astype(np.min_scalar_type(assignment.count))
