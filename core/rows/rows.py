"""A set of encoded rows: all that a problem uses, a training fold, or a resample."""

from abc import ABC, abstractmethod
from copy import copy
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from ..support.arrays import Floats, Ints, Mask
from ..support.errors import VarsiftError
from ..support.progress import checkpoint
from ..support.threads import one_thread
from ..terms import Encoding
from .assignment import FoldAssignment
from .duplicates import first_equal
from .moments import Moments

BLOCK_CELLS = 800_000  # enough to repay a block's factoring, and few enough to stay in the processor's cache
BLOCK_ROWS_PER_COLUMN = 8  # at least, or its moments would be hardly smaller than the block


class Rows(ABC):
    """Offers the rows themselves and their moments, each only when asked for.

    Least squares uses nothing but the moments, so after one pass its cost does not depend on n.
    """

    in_memory: ClassVar[bool] = True

    def __init__(self, encoding: Encoding, forced: Mask, n: int, copies: int = 0) -> None:
        self.encoding, self.n = encoding, n
        self.forced = forced  # the terms that are always kept
        self.copies = copies  # rows that a bootstrap drew again

    @property
    @abstractmethod
    def raw(self) -> tuple[Floats, Floats]:
        """The values, with any gaps still in them, and the outcome."""

    @cached_property
    def values(self) -> Floats:
        return self.encoding.filled(self.raw[0])

    @cached_property
    def X(self) -> Floats:
        return self.encoding.design(self.values)

    @property
    def y(self) -> Floats:
        return self.raw[1]

    @cached_property
    def ranges(self) -> Floats:
        """Each variable's least and greatest value, a row each."""
        return np.array([self.values.min(0), self.values.max(0)]).T

    @property
    def first_equal(self) -> Ints:
        """For each variable, the first that equals it in every row."""
        return first_equal(self.raw[0], self.encoding.levels)

    @property
    def n_distinct(self) -> int:
        return self.n - self.copies

    @cached_property
    def learns(self) -> bool:
        """Whether a part of these rows would encode them in its own way, by its fills or derived terms."""
        fills_gaps = self.encoding.fills is not None and np.isnan(self.raw[0]).any()
        return bool(fills_gaps or self.encoding.derived)

    @property
    def wide(self) -> bool:
        """Whether the full model would leave no residual degrees of freedom."""
        return self.encoding.n_columns >= self.n_distinct - 1

    def require_full_model(self, who: str) -> None:
        if self.wide:
            rows = f"{self.n_distinct:,} {'distinct rows' if self.copies else 'rows'}"
            raise VarsiftError(
                f"{who} needs more rows than coefficients, but there are {rows} for "
                f"{self.encoding.n_columns:,} slopes and an intercept. Forward selection, the lasso, LARS "
                "and PCR work with more terms than rows; or leave some columns out."
            )

    def movable(self, kept: Mask) -> Mask:
        """The terms that may leave this model or enter it, given `keep` and the hierarchy."""
        free = ~(self.forced & kept)
        if self.encoding.derived:
            child, parent = self.encoding.hierarchy.T
            free[parent[kept[child]]] = False
            free[child[~kept[parent]]] = False
        return free

    @cached_property
    def moments(self) -> Moments:
        """Of the design columns, with the outcome as the last column."""
        return self.fold_moments(FoldAssignment(self.n, 1))[0]

    def fold_moments(self, assignment: FoldAssignment) -> list[Moments]:
        return [moments for moments in self.moments_from(assignment, 0) if moments]

    @one_thread()
    def moments_from(self, assignment: FoldAssignment, offset: int) -> list[Moments | None]:
        """Each fold's moments, or None if it has none of these rows, in one pass.

        These rows are the assignment's from `offset` on: on Dask, `problem.on_dask` asks each partition.
        """
        columns = self.encoding.n_columns
        block_rows = max(BLOCK_CELLS // (columns + 1), BLOCK_ROWS_PER_COLUMN * columns) * assignment.count
        by_fold: list[list[Moments]] = [[] for _ in range(assignment.count)]
        for start in range(0, self.n, block_rows):
            checkpoint()
            block = slice(start, start + block_rows)
            X, y = self.encoding.design(self.values[block]), self.y[block]
            for parts, rows in zip(by_fold, _sorted_into_folds(X, y, assignment, offset + start)):
                if len(rows):
                    parts.append(Moments.of(rows))
        return [Moments.merge(parts) if parts else None for parts in by_fold]

    def gather(self, index: Ints) -> tuple[Floats, Floats]:
        """Like `raw`, for some of the rows."""
        values, y = self.raw
        by_column = values.flags.f_contiguous
        return values.T.take(index, axis=1).T if by_column else values[index], y[index]

    def take(self, index: Ints, encoding: Encoding | None = None, copies: int = 0) -> "LoadedRows":
        """Some of the rows. They learn their own fills and centres, unless given another's encoding."""
        values, y = self.gather(index)
        return LoadedRows(encoding or self.encoding.learn(values), values, y, self.forced, copies)

    def sample(self, index: Ints) -> "LoadedRows":
        """A few of the rows in this encoding. They are in memory, even if these are not."""
        return self.take(index, self.encoding)

    def only(self, variables: Mask) -> "Rows":
        """With some of the variables, before any term is derived from them or always kept."""
        values, y = self.raw
        return LoadedRows(self.encoding.only(variables), values.T[variables].T, y)

    def with_outcome(self, y: Floats) -> "LoadedRows":
        return LoadedRows(self.encoding, self.raw[0], y, self.forced)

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
        self, encoding: Encoding, values: Floats, y: Floats, forced: Mask | None = None, copies: int = 0
    ) -> None:
        if forced is None:
            forced = np.zeros(len(encoding.terms), dtype=bool)
        super().__init__(encoding, forced, len(y), copies)
        self._raw = values, y

    @property
    def raw(self) -> tuple[Floats, Floats]:
        return self._raw


def _sorted_into_folds(X: Floats, y: Floats, assignment: FoldAssignment, start: int) -> list[Floats]:
    """A copy of each fold's rows, with the outcome as the last column."""
    if assignment.count == 1:
        return [np.vstack([X.T, y]).T]
    labels = assignment.labels(start, start + len(y))
    order = np.argsort(labels, kind="stable")
    ordered = np.empty((X.shape[1] + 1, len(y)))
    for column, target in zip([*X.T, y], ordered):
        column.take(order, out=target, mode="clip")  # "clip" spares NumPy a buffer
    return np.split(ordered.T, np.cumsum(np.bincount(labels))[:-1])
