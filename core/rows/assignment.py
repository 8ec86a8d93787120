"""Which fold each row is in."""

from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import sha256

import numpy as np

from ..support.arrays import Ints

STRETCH = 2**17  # rows that are shuffled together


@dataclass(frozen=True)
class FoldAssignment:
    """Either listed row by row, or at random.

    A random one holds no labels. Any stretch of them follows from the seed alone, so a partition of a huge
    table can work out its own.
    """

    n: int
    count: int
    seed: int = 0
    listed: Ints | None = field(default=None, compare=False)
    digest: bytes = b""  # stands for the listed labels when assignments are compared

    @classmethod
    def of_labels(cls, labels: Ints) -> "FoldAssignment":
        last = int(labels.max())
        listed = labels.astype(np.min_scalar_type(last))
        return cls(len(labels), last + 1, listed=listed, digest=sha256(listed.tobytes()).digest())

    @property
    def sizes(self) -> Ints:
        if self.listed is not None:
            return np.bincount(self.listed)
        return (self.n + self.count - 1 - np.arange(self.count)) // self.count

    def labels(self, start: int, stop: int) -> Ints:
        if self.listed is not None:
            return self.listed[start:stop]
        offset = start % STRETCH
        stretches = [_stretch(self, first) for first in range(start - offset, min(stop, self.n), STRETCH)]
        return np.concatenate(stretches)[offset : offset + stop - start]


@lru_cache(maxsize=4)
def _stretch(assignment: FoldAssignment, first: int) -> Ints:
    in_turn = np.arange(first, min(first + STRETCH, assignment.n)) % assignment.count
    shuffled = np.random.default_rng([assignment.seed, first]).permutation(in_turn)
    return shuffled.astype(np.min_scalar_type(assignment.count))
