"""A table on Dask. Workers read its partitions, and send back small summaries.

Each of these is one pass over the files: the types of any text columns; the census; a second census if rows
have gaps; and the folds' moments. Prediction intervals later fetch a sample of the rows themselves.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import add
from typing import Any, NamedTuple, NoReturn

import numpy as np
import pandas as pd

from ..families import Family, Outcome
from ..reading import Table
from ..reading.partitions import TextColumns, total
from ..rows import FoldAssignment, LoadedRows, Moments, Rows
from ..rows.duplicates import first_equal_in_both
from ..splitting.splitter import FOLDS
from ..support.arrays import Floats, Ints, Mask
from ..support.errors import VarsiftError
from ..terms import Encoding
from .census import Census
from .partition import Partition
from .source import Source, Split, check_size
from .spec import Spec


def needs_rows(what: str = "That") -> NoReturn:
    raise VarsiftError(
        f"{what} needs the rows themselves, and a partitioned table offers only their cross-products. Those "
        "serve the linear family's methods and their cross-validation. For anything else, load a sample of "
        "the rows."
    )


@dataclass(frozen=True)
class _Reader:
    """How a worker makes a Partition of one of Dask's frames."""

    text: TextColumns
    target: str
    names: Sequence[str]
    complete_in: Sequence[str] | None = None  # if given, only the rows with these and the outcome

    def partition(self, frame: pd.DataFrame) -> Partition:
        frame = self.text.typed(frame[[*self.names, self.target]])
        whole = Partition(frame.drop(columns=self.target), frame[self.target])
        if self.complete_in is None:
            return whole
        return whole.where(whole.complete_in(self.complete_in), self.names)

    def census(self, categorical: Sequence[str], frame: pd.DataFrame) -> Census:
        return Census.of(self.partition(frame), categorical)

    def rows(self, encoding: Encoding, outcome: Outcome, frame: pd.DataFrame) -> Rows:
        return self.partition(frame).rows(encoding, outcome)


@dataclass(frozen=True, eq=False)
class OnDask(Source):
    table: Table
    spec: Spec
    frames: Sequence[Any]  # delayed
    reader: _Reader

    @classmethod
    def of(cls, frame: Any, table: Table, spec: Spec) -> "OnDask":
        """`table` has the frame's columns under our names. Options that need the rows are refused at once."""
        asked = {
            "Filling gaps": spec.fills,
            "A test set": spec.test is not None,
            "A power or interaction": bool(spec.derived),
            "Cutting the outcome": spec.cut is not None,
        }
        for what, is_asked in asked.items():
            if is_asked:
                needs_rows(what)
        frame = frame.rename(columns=dict(zip(frame.columns, table.frame.columns)))
        names = [name for name in frame.columns if name not in (spec.target, *spec.exclude)]
        frame = frame[[*names, spec.target]]
        text = TextColumns.of(frame, spec.labelled)
        return cls(table, spec, frame.to_delayed(), _Reader(text, spec.target, names))

    @cached_property
    def census(self) -> Census:
        work = partial(self.reader.census, list(self.spec.categorical))
        return total(work, [(frame,) for frame in self.frames], add)

    def split(self, names: Sequence[str], complete_in: Sequence[str]) -> Split:
        if not complete_in and not self.census.no_outcome:
            return Split(self)  # so its census stands, and a pass is spared
        return Split(replace(self, reader=replace(self.reader, names=names, complete_in=complete_in)))

    def rows(self, encoding: Encoding, family: Family) -> Rows:
        if not family.least_squares:
            needs_rows(f"The {family.name} family")
        check_size(encoding, 0)
        read = partial(replace(self.reader, names=encoding.variable_names).rows, encoding, family.outcome)
        partitions = _EncodedPartitions(self.frames, self.census.sizes, read, encoding)
        return PartitionedRows(partitions, np.ones(len(encoding.variables), dtype=bool))

    def outcome_cells(self) -> pd.Series:
        needs_rows()


class _Summary(NamedTuple):
    """Of some partitions' rows."""

    fold_moments: list[Moments | None]
    ranges: Floats
    first_equal: Ints

    @classmethod
    def of(
        cls, read: Callable[..., Rows], folds: FoldAssignment, frame: pd.DataFrame, start: int
    ) -> "_Summary":
        rows = read(frame)
        return cls(rows.moments_from(folds, start), rows.ranges, rows.first_equal)

    def merged(self, other: "_Summary") -> "_Summary":
        pairs = zip(self.fold_moments, other.fold_moments)
        low = np.minimum(self.ranges[:, 0], other.ranges[:, 0])
        high = np.maximum(self.ranges[:, 1], other.ranges[:, 1])
        return _Summary(
            [Moments.merge([a, b]) if a and b else a or b for a, b in pairs],
            np.column_stack([low, high]),
            first_equal_in_both(self.first_equal, other.first_equal),
        )


class _EncodedPartitions:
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

    def gather(self, index: Ints) -> tuple[Floats, Floats]:
        """The values and outcomes of some rows, by their ascending positions."""
        by_partition = np.split(index, index.searchsorted(self._starts[1:-1]))
        places = zip(self._frames, self._starts, by_partition)
        tasks = [(frame, wanted - start) for frame, start, wanted in places if len(wanted)]
        values, y = zip(*total(partial(_gather, self._read), tasks, add))
        return np.concatenate(values), np.concatenate(y)


class PartitionedRows(Rows):
    """They are summarised by the usual folds from the start, so that those need no pass of their own."""

    in_memory = False

    def __init__(self, partitions: _EncodedPartitions, variables: Mask) -> None:
        super().__init__(
            partitions.encoding.only(variables), np.zeros(variables.sum(), dtype=bool), partitions.n
        )
        self._partitions, self._variables = partitions, variables
        self._usual_folds = FoldAssignment(self.n, min(FOLDS, self.n))
        self._summary = partitions.summary(self._usual_folds)
        self.ranges = self._summary.ranges[variables]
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
        return [Moments(fold.n, fold.mean[columns], fold.root[:, columns]) for fold in by_fold if fold]

    def sample(self, index: Ints) -> LoadedRows:
        values, y = self._partitions.gather(index)
        return LoadedRows(self.encoding, values[:, self._variables], y, self.forced)

    def only(self, variables: Mask) -> Rows:
        return PartitionedRows(self._partitions, variables)


def _gather(read: Callable[..., Rows], frame: pd.DataFrame, index: Ints) -> list[tuple[Floats, Floats]]:
    return [read(frame).gather(index)]
