"""Folds of a set of rows."""

from copy import copy
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from .dealing import Dealing, FoldSpec
from .moments import Moments
from .rows import Rows

MAX_SAMPLED = 50_000  # rows: enough to place a 95% quantile within 0.2% of coverage


class Folds:
    """Rows split into folds when first needed. Nested cross-validation leaves one out and uses the rest."""

    def __init__(self, rows: Rows, folds: FoldSpec | None = None, seed: int = 0) -> None:
        self._all, self._spec, self._seed = rows, folds, seed
        self._held: dict[int, Rows] = {}

    @cached_property
    def dealing(self) -> Dealing:
        rows = self._all
        return Dealing.of(rows.n, self._spec, self._seed, rows.y if rows.outcome.classes else None)

    @cached_property
    def ids(self) -> list[int]:
        return list(range(self.dealing.count))

    @property
    def sizes(self) -> Ints:
        return self._sizes[self.ids]

    def summarise(self) -> None:
        """Take the folds' moments now, so that one pass serves the whole, too."""
        if self._moments:
            self._all.adopt(self._moments)

    def split(self, fold: int) -> tuple[Rows, Rows]:
        """The training rows, and the fold itself as they would encode it."""
        train = self._part([other for other in self.ids if other != fold])
        if not self._moments:
            return train, self._part([fold], train)
        return train, self._held.setdefault(fold, self._part([fold]))  # every method scores the same rows

    def sampled(self, fold: int, train: Rows) -> Rows:
        """The fold's rows or, from a very long table, a random sample of them. They are in memory."""
        sample, labels = self._sample
        return sample.take(np.flatnonzero(labels == fold), train.encoding)

    def without(self, fold: int) -> "Folds":
        inner = copy(self)
        inner.ids = [other for other in self.ids if other != fold]
        return inner

    @cached_property
    def _sizes(self) -> Ints:
        return self.dealing.sizes

    @cached_property
    def _moments(self) -> list[Moments] | None:
        """Merging the folds' moments pays when they are smaller than their rows, and all in one encoding."""
        rows = self._all
        smaller = self._sizes.min() > len(rows.encoding.owner) + 1
        if rows.in_memory and (rows.learns or not smaller):
            return None
        return rows.fold_moments(self.dealing)

    @cached_property
    def _sample(self) -> tuple[Rows, Ints]:
        n = self._all.n
        index = np.sort(np.random.default_rng(0).choice(n, min(n, MAX_SAMPLED), replace=False))
        return self._all.sample(index), self.dealing.labels(0, n)[index]

    def _part(self, ids: list[int], train: Rows | None = None) -> Rows:
        def index() -> Ints:
            return np.flatnonzero(np.isin(self.dealing.labels(0, self._all.n), ids))

        if not (moments := self._moments):
            return self._all.take(index(), train.encoding if train else None)
        return self._all.part(
            int(self._sizes[ids].sum()), index, lambda: Moments.merge([moments[i] for i in ids])
        )


def mean_and_se(by_fold: Floats, sizes: Ints) -> tuple[Floats, Floats]:
    """Over folds (axis 0), weighted by their sizes, as glmnet does."""
    weights = sizes / sizes.sum()
    mean = weights @ by_fold
    return mean, np.sqrt(weights @ (by_fold - mean) ** 2 / (len(sizes) - 1))
