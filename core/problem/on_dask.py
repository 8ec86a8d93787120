"""A table on Dask. Workers read its partitions, and send back small summaries.

Each of these is one pass over the files: the types of any text columns; the census; a second census if rows
have gaps; and the folds' moments. Prediction intervals later fetch a sample of the rows themselves.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import add
from typing import Any

import numpy as np
import pandas as pd

from ..families import Family
from ..reading import Table
from ..reading.partitions import TextColumns, repetitions, total
from ..rows import Rows
from ..support.arrays import Mask
from ..support.errors import VarsiftError, quote
from ..terms import Encoding
from .census import Census
from .dependence import Dependence, named_dependence
from .detection import LEAST_REPEATS, LEAST_UNITS, unit_names
from .partition import Partition
from .partitioned_rows import EncodedPartitions, PartitionedRows, needs_rows
from .source import Source, Split, check_size
from .spec import AUTO, Spec


@dataclass(frozen=True)
class _Reader:
    """How a worker makes a Partition of one of Dask's frames."""

    text: TextColumns
    target: str
    names: Sequence[str]
    weights: str | None
    group: str | None
    complete_in: Sequence[str] | None = None  # if given, only the rows with these, the outcome and a weight
    group_labels: pd.Index | None = None  # in the order of their numbers

    def partition(self, frame: pd.DataFrame) -> Partition:
        return self._with_groups(frame)[0]

    def groups(self, frame: pd.DataFrame) -> pd.Series:
        """How many of its rows each group has, and how many have none."""
        return self._with_groups(frame)[1].astype(object).value_counts(dropna=False)

    def _with_groups(self, frame: pd.DataFrame) -> tuple[Partition, pd.Series]:
        others = [self.target, *filter(None, (self.weights, self.group))]
        frame = self.text.typed(frame[[*self.names, *others]])
        weights = frame[self.weights] if self.weights else None
        whole, groups = Partition(frame.drop(columns=others), frame[self.target], weights), frame[others[-1]]
        if self.complete_in is None:
            return whole, groups
        complete = whole.complete_in(self.complete_in)
        return whole.where(complete, self.names), groups[complete]

    def census(self, categorical: Sequence[str], frame: pd.DataFrame) -> Census:
        return Census.of(self.partition(frame), categorical)

    def rows(self, encoding: Encoding, family: Family, frame: pd.DataFrame) -> Rows:
        partition, labels = self._with_groups(frame)
        rows = partition.rows(encoding, family)
        if self.group_labels is None:
            return rows
        return rows.with_groups(self.group_labels.get_indexer(labels.astype(object)))


@dataclass(frozen=True, eq=False)
class OnDask(Source):
    table: Table
    spec: Spec
    frames: Sequence[Any]  # delayed
    reader: _Reader
    whole: Any  # the Dask DataFrame, with every column
    dependence: Dependence | None

    @classmethod
    def of(cls, frame: Any, table: Table, spec: Spec) -> OnDask:
        """`table` has the frame's columns under our names. Options that need the rows are refused at once."""
        asked = {
            "Filling gaps without marking them": spec.missing == "fill",
            "Merging rare levels": bool(spec.merge_rare),
            "Leaving out single rows": bool(spec.skip_rows),
            "A test set": spec.test is not None,
            "A power, interaction or spline": bool(spec.derived),
            "Splitting by time": "time" in spec.row_roles,
            "An exposure or a status": spec.partner is not None,
            "Cutting the outcome": spec.cut is not None,
        }
        for what, is_asked in asked.items():
            if is_asked:
                needs_rows(what)
        frame = frame.rename(columns=dict(zip(frame.columns, table.frame.columns)))
        roles = spec.row_roles
        others = [spec.target, *roles.values()]
        names = [name for name in frame.columns if name not in (*others, *spec.exclude)]
        needed = frame[[*names, *others]]
        reader = _Reader(
            TextColumns.of(needed, spec.labelled), spec.target, names, spec.weights, roles.get("group")
        )
        return cls(table, spec, needed.to_delayed(), reader, frame, named_dependence(spec))

    @cached_property
    def census(self) -> Census:
        work = partial(self.reader.census, list(self.spec.categorical))
        return total(work, [(frame,) for frame in self.frames], add)

    def split(self, names: Sequence[str], complete_in: Sequence[str]) -> Split:
        if not complete_in and not self.census.no_outcome and not self.spec.weights:
            return Split(self)  # so its census stands, and a pass is spared
        return Split(replace(self, reader=replace(self.reader, names=names, complete_in=complete_in)))

    def rows(self, encoding: Encoding, family: Family, fills_gaps: bool) -> Rows:
        if not family.least_squares:
            needs_rows(f"The {family.name} family")
        check_size(encoding, 0)
        if fills_gaps:  # any value that occurs will do, until the moments give the means
            seen = dict(zip(self.census.numbers.names, self.census.numbers.low.tolist()))
            fills = (0.0 if v.levels else seen.get(v.name, 0.0) for v in encoding.variables)
            encoding = replace(encoding, fills=tuple(fills))
        sizes = self._group_sizes(self.dependence) if self.dependence else None
        reader = replace(
            self.reader, names=encoding.variable_names, group_labels=None if sizes is None else sizes.index
        )
        read = partial(reader.rows, encoding, family)
        partitions = EncodedPartitions(self.frames, self.census.sizes, read, encoding)
        variables = np.ones(len(encoding.variables), dtype=bool)
        return PartitionedRows(
            partitions, variables, bool(self.spec.weights), None if sizes is None else sizes.to_numpy(int)
        )

    def with_found_dependence(
        self, rows: Rows, family: Family, left_out: Mapping[str, str], used: Mask | None
    ) -> None:
        """Telling whether a unit matters needs the rows, so the user must say. Nothing else is sought."""
        names = unit_names(self.whole.dtypes, left_out, self.spec) if self.spec.group == AUTO else []
        for name, (values, repeats) in repetitions(self.whole, names).items():
            if values >= LEAST_UNITS and repeats >= LEAST_REPEATS:
                raise VarsiftError(
                    f"{quote(name)} looks like an identifier, and repeats, so the rows may not be "
                    "independent. Name it as the group (group=..., or --group), or declare the rows "
                    "independent (group=None, or --independent)."
                )

    def _group_sizes(self, dependence: Dependence) -> pd.Series:
        tasks = [(frame,) for frame in self.frames]
        sizes = total(self.reader.groups, tasks, partial(pd.Series.add, fill_value=0))
        dependence.refuse_gaps(int(sizes[sizes.index.isna()].sum()))
        dependence.require_enough(len(sizes))
        return sizes.sort_index()

    def outcome_cells(self) -> pd.Series:
        needs_rows()

    def status_cells(self) -> pd.Series:
        needs_rows()
