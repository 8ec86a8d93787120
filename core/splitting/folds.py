"""Folds of a set of rows, and how each training set gets its moments.

One pass over the rows finds the moments of every fold. A training set's moments are then those of its folds,
merged, so least squares never looks at its rows. That holds for the inner folds of nested cross-validation
too, which are the outer ones less one.

Where a training set learns its own encoding, or its moments would be no smaller than its rows, the rows are
copied out instead.
"""

from copy import copy
from functools import cached_property

import numpy as np

from ..rows import FoldAssignment, Moments, Raw, Rows
from ..rows.refilling import converted, refilled
from ..support.arrays import Floats, Ints
from .splitter import FoldSpec, Splitter

MAX_MERGED_CELLS = 1_000_000


class Folds:
    """The rows are assigned to folds only when that is first needed."""

    def __init__(self, rows: Rows, splitter: Splitter, folds: FoldSpec | None = None, seed: int = 0) -> None:
        self._rows, self.splitter, self._spec, self.seed = rows, splitter, folds, seed
        self._held_out: dict[int, Rows] = {}
        self._merged: dict[tuple[int, ...], Moments] = {}  # every method of a comparison needs the same ones

    @cached_property
    def assignment(self) -> FoldAssignment:
        return self.splitter.folds(self._rows, self._spec, self.seed)

    @cached_property
    def ids(self) -> list[int]:
        return list(range(self.assignment.count))

    @property
    def sizes(self) -> Floats:
        """Each fold's rows, or their total weight."""
        return self._sizes[self.ids]

    @cached_property
    def all_rows(self) -> Rows:
        """With their moments from the folds', so that the one pass serves the whole as well."""
        if self._fold_moments is None:
            return self._rows
        return self._rows.with_moments(Moments.merge(self._fold_moments))

    def split(self, fold: int) -> tuple[Rows, Rows]:
        """The training rows, and the fold itself as they would encode it.

        Inner fold j of outer fold i trains on the same rows as inner fold i of outer fold j.
        """
        train, held_out = self._split(fold)
        if len(self.ids) < self.assignment.count:
            train.twin_key = id(self.assignment), *self._other_than(fold)
        return train, held_out

    def _split(self, fold: int) -> tuple[Rows, Rows]:
        rows, assignment, others = self._rows, self.assignment, self._other_than(fold)
        if self._fold_moments is None:
            train = rows.take(_positions(rows, assignment, others))
            return train, rows.take(_positions(rows, assignment, [fold]), train.encoding)
        if rows.encoding.fills is not None and not rows.in_memory:
            return self._refilled(fold, self._fold_moments)
        if fold not in self._held_out:  # kept, because every method is scored on the same rows
            self._held_out[fold] = MergedFolds(rows, assignment, [fold], self._fold_moments)
        has_room = (assignment.count * rows.encoding.n_columns) ** 2 / 2 <= MAX_MERGED_CELLS
        merged = self._merged if has_room else None
        return MergedFolds(rows, assignment, others, self._fold_moments, merged), self._held_out[fold]

    def _refilled(self, fold: int, fold_moments: list[Moments]) -> tuple[Rows, Rows]:
        """Marked gaps are filled as the training rows alone would fill them."""
        others, whole = self._other_than(fold), copy(self._rows)
        whole.encoding = refilled(whole.encoding, Moments.merge([fold_moments[other] for other in others]))
        parts = [converted(moments, self._rows.encoding, whole.encoding) for moments in fold_moments]
        return MergedFolds(whole, self.assignment, others, parts), MergedFolds(
            whole, self.assignment, [fold], parts
        )

    def without(self, fold: int) -> Folds:
        """The folds of that fold's training rows."""
        inner = copy(self)
        inner.ids = self._other_than(fold)
        return inner

    def sampled(self, fold: int, train: Rows) -> Rows:
        """The fold's rows or, from a very long table, a random sample of them. They are in memory."""
        sample, labels = self._sample
        return sample.take(np.flatnonzero(labels == fold), train.encoding)

    @cached_property
    def _sizes(self) -> Floats:
        rows = self._rows
        if not rows.weighted:
            return self.assignment.sizes.astype(float)
        if self._fold_moments is None:
            return np.bincount(rows.fold_labels(self.assignment), rows.weights).astype(float)
        return np.array([moments.total_weight for moments in self._fold_moments])

    def _other_than(self, fold: int) -> list[int]:
        return [other for other in self.ids if other != fold]

    @cached_property
    def _fold_moments(self) -> list[Moments] | None:
        rows = self._rows
        smaller_than_rows = self.assignment.sizes.min() > rows.encoding.n_columns + 1
        if rows.in_memory and (rows.learns or not smaller_than_rows):
            return None
        return rows.fold_moments(self.assignment)

    @cached_property
    def _sample(self) -> tuple[Rows, Ints]:
        n, index = self._rows.n, self._rows.some()
        sample, assignment = self._rows.sample(index), self.assignment
        if assignment.by_group:
            return sample, sample.fold_labels(assignment)
        return sample, assignment.labels(0, n)[index]


class MergedFolds(Rows):
    """Some folds together. Their moments are merged, and their rows are looked up only if asked for."""

    def __init__(
        self,
        whole: Rows,
        assignment: FoldAssignment,
        ids: list[int],
        fold_moments: list[Moments],
        merged: dict[tuple[int, ...], Moments] | None = None,
    ) -> None:
        self._merged = {} if merged is None else merged
        self._whole, self._assignment, self._ids = whole, assignment, ids
        self._parts = [fold_moments[fold] for fold in ids]
        super().__init__(
            whole.encoding, whole.forced, sum(part.n for part in self._parts), whole.weighted, whole.grouped
        )

    @cached_property
    def moments(self) -> Moments:
        ids = tuple(self._ids)
        return self._merged.get(ids) or self._merged.setdefault(ids, Moments.merge(self._parts))

    @property
    def cells_held(self) -> int:
        return super().cells_held if "raw" in vars(self) else (self.encoding.n_columns + 1) ** 2

    @cached_property
    def raw(self) -> Raw:
        return self._whole.raw.take(_positions(self._whole, self._assignment, self._ids))


def _positions(rows: Rows, assignment: FoldAssignment, ids: list[int]) -> Ints:
    return np.flatnonzero(np.isin(rows.fold_labels(assignment), ids))


def mean_and_se(by_fold: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """Over folds (axis 0), weighted by their sizes, as glmnet does."""
    weights = sizes / sizes.sum()
    mean = weights @ by_fold
    return mean, np.sqrt(weights @ (by_fold - mean) ** 2 / (len(sizes) - 1))
