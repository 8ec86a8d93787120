"""The rows of a table on Dask, which are known only by their folds' moments."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import add
from typing import Any, NamedTuple, NoReturn

import numpy as np
import pandas as pd

from ..reading.partitions import total
from ..rows import FoldAssignment, LoadedRows, Moments, Raw, Rows
from ..rows.duplicates import first_equal_in_both
from ..rows.refilling import converted, refilled
from ..splitting.by_group import groups_in_turn
from ..splitting.splitter import FOLDS
from ..support.arrays import Floats, Ints, Mask
from ..support.errors import VarsiftError
from ..terms import Encoding


def needs_rows(what: str = "That") -> NoReturn:
    raise VarsiftError(
        f"{what} needs the rows themselves, and a partitioned table offers only their cross-products. Those "
        "serve the linear family's methods and their cross-validation. For anything else, load a sample of "
        "the rows."
    )


class _Summary(NamedTuple):
    """Of some partitions' rows."""

    fold_moments: list[Moments | None]
    ranges: Floats
    first_equal: Ints

    @classmethod
    def of(
        cls, read: Callable[..., Rows], folds: FoldAssignment, frame: pd.DataFrame, start: int
    ) -> _Summary:
        rows = read(frame)
        return cls(rows.moments_from(folds, start), rows.ranges, rows.first_equal)

    def merged(self, other: _Summary) -> _Summary:
        pairs = zip(self.fold_moments, other.fold_moments)
        low = np.minimum(self.ranges[:, 0], other.ranges[:, 0])
        high = np.maximum(self.ranges[:, 1], other.ranges[:, 1])
        return _Summary(
            [Moments.merge([a, b]) if a and b else a or b for a, b in pairs],
            np.column_stack([low, high]),
            first_equal_in_both(self.first_equal, other.first_equal),
        )


class EncodedPartitions:
    """The partitions as encoded rows. Each question that they have not yet answered costs one pass."""

    def __init__(
        self, frames: Sequence[Any], sizes: Sequence[int], read: Callable[..., Rows], encoding: Encoding
    ) -> None:
        self.encoding, self.n = encoding, sum(sizes)
        self._frames, self._read = frames, read
        self._starts = np.cumsum([0, *sizes])
        self._summaries: dict[FoldAssignment, _Summary] = {}

    def summary(self, folds: FoldAssignment) -> _Summary:
        if folds not in self._summaries:
            places = zip(self._frames, self._starts.tolist(), np.diff(self._starts))
            tasks = [(frame, start) for frame, start, size in places if size]
            self._summaries[folds] = total(partial(_Summary.of, self._read, folds), tasks, _Summary.merged)
        return self._summaries[folds]

    def gather(self, index: Ints) -> Raw:
        """Some rows, by their ascending positions."""
        by_partition = np.split(index, index.searchsorted(self._starts[1:-1]))
        places = zip(self._frames, self._starts, by_partition)
        tasks = [(frame, wanted - start) for frame, start, wanted in places if len(wanted)]
        by_field = zip(*total(partial(_gather, self._read), tasks, add))
        return Raw._make(None if parts[0] is None else np.concatenate(parts) for parts in by_field)


class PartitionedRows(Rows):
    """They are summarised by the usual folds from the start, so that those need no pass of their own."""

    in_memory = False

    def __init__(
        self, partitions: EncodedPartitions, variables: Mask, weighted: bool, group_sizes: Ints | None
    ) -> None:
        forced = np.zeros(variables.sum(), dtype=bool)
        super().__init__(
            partitions.encoding.only(variables), forced, partitions.n, weighted, group_sizes is not None
        )
        self._partitions, self._variables = partitions, variables
        if group_sizes is None:
            self._usual_folds = FoldAssignment(self.n, min(FOLDS, self.n))
        else:
            self.group_sizes, groups = group_sizes, np.arange(len(group_sizes))
            self._usual_folds = groups_in_turn(group_sizes, [groups], min(FOLDS, len(groups)), seed=0)
        self._summary = partitions.summary(self._usual_folds)
        self.ranges = self._summary.ranges[variables]
        self._as_read = self.encoding
        self.encoding = refilled(self._as_read, Moments.merge(self.fold_moments(self._usual_folds)))
        self.moments = Moments.merge(self.fold_moments(self._usual_folds))

    @property
    def raw(self) -> NoReturn:
        needs_rows()

    @property
    def first_equal(self) -> Ints:
        return self._summary.first_equal

    def fold_moments(self, assignment: FoldAssignment) -> list[Moments]:
        columns = np.r_[self._variables[self._partitions.encoding.term_of], True]
        by_fold = self._partitions.summary(assignment).fold_moments
        own = (replace(fold, mean=fold.mean[columns], root=fold.root[:, columns]) for fold in by_fold if fold)
        return [converted(moments, self._as_read, self.encoding) for moments in own]

    def sample(self, index: Ints) -> LoadedRows:
        raw = self._partitions.gather(index)
        return LoadedRows(
            self.encoding, *raw._replace(values=raw.values[:, self._variables]), forced=self.forced
        )

    def only(self, variables: Mask) -> Rows:
        return PartitionedRows(
            self._partitions, variables, self.weighted, self.group_sizes if self.grouped else None
        )


def _gather(read: Callable[..., Rows], frame: pd.DataFrame, index: Ints) -> list[Raw]:
    return [read(frame).raw.take(index)]
