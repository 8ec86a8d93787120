"""A set of encoded rows: all that a problem uses, a training fold, or a resample."""

from abc import ABC, abstractmethod
from copy import copy
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, NamedTuple, Self

import numpy as np

from ..support.arrays import Floats, Ints, Mask
from ..support.errors import VarsiftError
from ..support.progress import checkpoint
from ..support.threads import one_thread
from ..terms import Encoding
from .assignment import FoldAssignment
from .duplicates import first_equal
from .moments import Moments

MAX_SAMPLED = 50_000  # rows: enough to place a 95% quantile within 0.2% of coverage
BLOCK_CELLS = 400_000  # enough to repay a block's factoring, and few enough to stay in the processor's cache
BLOCK_ROWS_PER_COLUMN = 8  # at least, or its moments would be hardly smaller than the block


class Raw(NamedTuple):
    """Rows as they were read: the values still have any gaps."""

    values: Floats
    y: Floats
    weights: Floats | None = None
    groups: Ints | None = None  # numbered from 0
    exposure: Floats | None = None  # if `y` counts events: how long, or how many, were at risk of them

    def take(self, index: Ints | slice) -> Raw:
        by_column = self.values.flags.f_contiguous and not isinstance(index, slice)
        values = self.values.T.take(index, axis=1).T if by_column else self.values[index]  # type: ignore[arg-type]
        return Raw._make([values, *(None if by_row is None else by_row[index] for by_row in self[1:])])


class Rows(ABC):
    """Offers the rows themselves and their moments, each only when asked for.

    Least squares uses nothing but the moments, so after one pass its cost does not depend on n.
    """

    in_memory: ClassVar[bool] = True
    twin_key: object = None  # shared with one other set of the same rows, so that a method runs on just one

    def __init__(
        self, encoding: Encoding, forced: Mask, n: int, weighted: bool, grouped: bool, copies: int = 0
    ) -> None:
        self.encoding, self.n, self.weighted, self.grouped = encoding, n, weighted, grouped
        self.forced = forced  # the terms that are always kept
        self.copies = copies  # rows that a bootstrap drew again

    @property
    @abstractmethod
    def raw(self) -> Raw: ...

    @cached_property
    def values(self) -> Floats:
        return self.encoding.filled(self.raw.values)

    @cached_property
    def X(self) -> Floats:
        return self.values if self.encoding.is_plain else self.encoding.design(self.raw.values)

    @property
    def y(self) -> Floats:
        return self.raw.y

    @property
    def exposure(self) -> Floats | None:
        return self.raw.exposure

    @cached_property
    def weights(self) -> Floats | None:
        """Scaled to a mean of 1, as the moments' are."""
        weights = self.raw.weights
        return None if weights is None else weights / weights.mean()

    @property
    def are_exchangeable(self) -> bool:
        """Whether they are independent and count alike, as the textbook's standard errors assume."""
        return not (self.weighted or self.grouped)

    @property
    def groups(self) -> Ints:
        """Without any, each row is its own."""
        return np.arange(self.n) if self.raw.groups is None else self.raw.groups

    @cached_property
    def group_sizes(self) -> Ints:
        """By number. In a fold or a resample, some are 0."""
        return np.bincount(self.groups)

    @cached_property
    def n_groups(self) -> int:
        return int(np.count_nonzero(self.group_sizes))

    @cached_property
    def group_batches(self) -> list[Ints]:
        """For each size of group, a matrix with a row of positions for each group of that size."""
        sizes = self.group_sizes[self.groups]
        order = np.lexsort((self.groups, sizes))
        distinct, starts = np.unique(sizes[order], return_index=True)
        return [part.reshape(-1, size) for size, part in zip(distinct, np.split(order, starts[1:]))]

    @cached_property
    def greatest_design_effect(self) -> float:
        """How many times a mean's variance would grow, if each group's rows were copies (Kish, 1965)."""
        totals = np.bincount(self.groups, self.weights)
        return float(totals @ totals / self.n)

    @cached_property
    def ranges(self) -> Floats:
        """Each variable's least and greatest value, a row each."""
        return np.array([self.values.min(0), self.values.max(0)]).T

    @property
    def first_equal(self) -> Ints:
        """For each variable, the first that equals it in every row."""
        return first_equal(self.raw.values, self.encoding.levels)

    @property
    def cells_held(self) -> int:
        """About how many numbers it keeps in memory."""
        return self.n * self.encoding.n_columns

    @property
    def n_distinct(self) -> int:
        return self.n - self.copies

    @cached_property
    def learns(self) -> bool:
        """Whether a part of these rows would encode them in its own way, by its fills or its terms."""
        fills_gaps = self.encoding.fills is not None and np.isnan(self.raw.values).any()
        return bool(fills_gaps or self.encoding.has_learning_terms)

    @property
    def wide(self) -> bool:
        """Whether the full model would leave no residual degrees of freedom."""
        return self.encoding.n_columns >= self.n_distinct - 1

    def require_full_model(self, who: str) -> None:
        if self.wide:
            rows = f"{self.n_distinct:,} {'distinct rows' if self.copies else 'rows'}"
            raise VarsiftError(
                f"{who} needs more rows than coefficients, but there are {rows} for "
                f"{self.encoding.n_columns:,} slopes and an intercept. Forward selection, the lasso, LARS, "
                "PCR and PLS work with more terms than rows; or leave some columns out."
            )

    def movable(self, kept: Mask) -> Mask:
        """The terms that may leave this model or enter it, given `keep` and the hierarchy.

        `kept` may have a row for each of several models.
        """
        free = ~(self.forced & kept)
        if self.encoding.derived:
            child, parent = self.encoding.hierarchy.T
            *models, pairs = np.nonzero(kept[..., child])
            free[*models, parent[pairs]] = False
            *models, pairs = np.nonzero(~kept[..., parent])
            free[*models, child[pairs]] = False
        return free

    def droppable(self, kept: Mask) -> Mask:
        return self.movable(kept) & kept

    def addable(self, kept: Mask) -> Mask:
        return self.movable(kept) & ~kept

    @cached_property
    def moments(self) -> Moments:
        """Of the design columns, with the outcome as the last column."""
        return self.fold_moments(FoldAssignment(self.n, 1))[0]

    def fold_moments(self, assignment: FoldAssignment) -> list[Moments]:
        return [moments for moments in self.moments_from(assignment, 0) if moments]

    @one_thread()
    def moments_from(self, assignment: FoldAssignment, offset: int) -> list[Moments | None]:
        """Each fold's moments, or None if it has none of these rows, in one pass.

        These rows are the assignment's from `offset` on: on Dask, each partition is asked by itself.
        """
        columns = self.encoding.n_columns
        block_rows = max(BLOCK_CELLS // (columns + 1), BLOCK_ROWS_PER_COLUMN * columns) * assignment.count
        by_fold: list[list[Moments]] = [[] for _ in range(assignment.count)]
        for start in range(0, self.n, block_rows):
            checkpoint()
            raw = self.raw.take(slice(start, start + block_rows))
            designed = raw._replace(values=self.encoding.design(raw.values))
            for parts, own in zip(by_fold, _sorted_into_folds(designed, assignment, offset + start)):
                if len(own.y):
                    parts.append(Moments.of(own.values, own.y, own.weights))
        return [Moments.merge(parts) if parts else None for parts in by_fold]

    def fold_labels(self, assignment: FoldAssignment) -> Ints:
        return assignment.labels(0, self.n, self.raw.groups)

    def take(self, index: Ints, encoding: Encoding | None = None, copies: int = 0) -> LoadedRows:
        """Some of the rows. They learn their own fills and centres, unless given another's encoding."""
        raw = self.raw.take(index)
        return LoadedRows(
            encoding or self.encoding.learn(raw.values), *raw, forced=self.forced, copies=copies
        )

    def some(self, most: int = MAX_SAMPLED) -> Ints:
        """Ascending positions: all, or the same random ones each time."""
        return np.sort(np.random.default_rng(0).choice(self.n, min(self.n, most), replace=False))

    def sample(self, index: Ints) -> LoadedRows:
        """A few of the rows in this encoding. They are in memory, even if these are not."""
        return self.take(index, self.encoding)

    def only(self, variables: Mask) -> Rows:
        """With some of the variables, before any term is derived from them or always kept."""
        return self.with_values(self.encoding.only(variables), self.raw.values.T[variables].T)

    def with_values(self, encoding: Encoding, values: Floats) -> LoadedRows:
        """The same outcomes, weights and groups, with other terms."""
        return LoadedRows(encoding, *self.raw._replace(values=values))

    def with_outcome(self, y: Floats) -> LoadedRows:
        return LoadedRows(self.encoding, *self.raw._replace(y=y, exposure=None), forced=self.forced)

    def with_outcomes_from(self, index: Ints) -> LoadedRows:
        """Each row gets another's outcome, together with its exposure."""
        exposure = None if self.exposure is None else self.exposure[index]
        raw = self.raw._replace(y=self.y[index], exposure=exposure)
        return LoadedRows(self.encoding, *raw, forced=self.forced)

    def with_groups(self, groups: Ints) -> LoadedRows:
        return LoadedRows(self.encoding, *self.raw._replace(groups=groups), forced=self.forced)

    def with_forced(self, forced: Mask) -> Self:
        rows = copy(self)
        rows.forced = forced
        return rows

    def with_moments(self, moments: Moments) -> Self:
        """The same rows, spared the pass that finds their moments."""
        rows = copy(self)
        rows.moments = moments
        return rows


class LoadedRows(Rows):
    def __init__(
        self,
        encoding: Encoding,
        values: Floats,
        y: Floats,
        weights: Floats | None = None,
        groups: Ints | None = None,
        exposure: Floats | None = None,
        *,
        forced: Mask | None = None,
        copies: int = 0,
    ) -> None:
        if forced is None:
            forced = np.zeros(len(encoding.terms), dtype=bool)
        super().__init__(encoding, forced, len(y), weights is not None, groups is not None, copies)
        self._raw = Raw(values, y, weights, groups, exposure)

    @property
    def raw(self) -> Raw:
        return self._raw


def _sorted_into_folds(raw: Raw, assignment: FoldAssignment, start: int) -> list[Raw]:
    if assignment.count == 1:
        return [raw]
    labels = assignment.labels(start, start + len(raw.y), raw.groups)
    order, ends = np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))
    values = np.empty(raw.values.shape, order="F")
    for column, target in zip(raw.values.T, values.T):
        column.take(order, out=target, mode="clip")  # "clip" spares NumPy a buffer
    ordered = Raw(values, raw.y[order], None if raw.weights is None else raw.weights[order])
    return [ordered.take(slice(*bounds)) for bounds in pairwise([0, *ends])]
