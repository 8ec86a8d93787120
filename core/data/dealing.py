"""Which fold each row is in."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from numbers import Integral
from typing import TypeAlias

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..errors import VarsiftError, quote

FoldSpec: TypeAlias = int | Sequence[object] | np.ndarray | pd.Series
FOLDS = 10
DECK = 2**17  # rows that are shuffled together


@dataclass(frozen=True)
class Dealing:
    """Rows dealt out to folds. Unless the labels are given, any stretch of them follows from the seed
    alone, so that a partition of a huge table can work out its own."""

    n: int
    count: int
    seed: int = 0
    given: Ints | None = field(default=None, compare=False)

    @classmethod
    def of(
        cls, n: int, folds: FoldSpec | None = None, seed: int = 0, classes: Floats | None = None
    ) -> "Dealing":
        """`folds` is a count, or a label for each row. A count is stratified by the classes, if any."""
        folds = min(FOLDS, n) if folds is None else folds
        rng = seeded(seed)
        if isinstance(folds, int | Integral):
            if not 2 <= int(folds) <= n:
                raise VarsiftError(f"Use from 2 folds up to {n:,}, which leaves one row out, not {folds}.")
            if classes is None:
                return cls(n, int(folds), seed)
            order, labels = rng.permutation(n), np.empty(n, dtype=int)
            labels[order[np.argsort(classes[order], kind="stable")]] = np.arange(n) % int(folds)
        else:
            folds = np.asarray(folds)
            if folds.shape != (n,):
                what = f"{len(folds):,} labels" if folds.ndim else quote(folds)
                raise VarsiftError(
                    f"`folds` is a count, or a label for each of the {n:,} rows used, not {what}."
                )
            labels = pd.factorize(folds, sort=True)[0]
            if labels.max() < 1 or labels.min() < 0:
                raise VarsiftError("The fold labels need at least two different values, and no gaps.")
        return cls(n, int(labels.max()) + 1, -1, labels.astype(np.min_scalar_type(labels.max())))

    @property
    def sizes(self) -> Ints:
        if self.given is not None:
            return np.bincount(self.given)
        return (self.n + self.count - 1 - np.arange(self.count)) // self.count

    def labels(self, start: int, stop: int) -> Ints:
        if self.given is not None:
            return self.given[start:stop]
        decks = [_deck(self, first) for first in range(start - start % DECK, min(stop, self.n), DECK)]
        return np.concatenate(decks)[start % DECK :][: stop - start]


def seeded(seed: int) -> np.random.Generator:
    if not isinstance(seed, Integral) or seed < 0:
        raise VarsiftError(f"A seed is a whole number from 0 up, not {quote(seed)}.")
    return np.random.default_rng(seed)


@lru_cache(maxsize=4)
def _deck(dealing: Dealing, first: int) -> Ints:
    labels = np.arange(first, min(first + DECK, dealing.n)) % dealing.count
    return (
        np.random.default_rng([dealing.seed, first])
        .permutation(labels)
        .astype(np.min_scalar_type(dealing.count))
    )
