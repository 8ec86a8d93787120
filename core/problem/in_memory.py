"""A table in memory: one partition."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..families import Family
from ..reading import Table
from ..rows import Rows
from ..splitting import AtRandom
from ..support.arrays import Ints, Mask
from ..support.errors import VarsiftError, listing, quote
from ..terms import Encoding
from .census import Census
from .dependence import Dependence, not_candidates
from .detection import detect, row_numbers
from .holdout import held_out
from .partition import Partition, partner_cells
from .source import Source, Split
from .spec import MIN_ROWS, Spec


@dataclass(frozen=True, eq=False)
class InMemory(Source):
    table: Table
    spec: Spec
    frame: pd.DataFrame  # all the table's rows, with labels as the user wants them
    partition: Partition
    dependence: Dependence | None
    copies: Ints | None = None  # if the groups are sets of copies, each row's
    groups: Ints | None = None  # of the partition's rows, once those are the training rows

    @classmethod
    def of(cls, table: Table, spec: Spec, dependence: Dependence | None) -> InMemory:
        frame = table.with_labels(spec.labelled)
        candidates = frame.drop(columns=list({spec.target, *spec.exclude, *not_candidates(spec, dependence)}))
        weights = frame[spec.weights] if spec.weights else None
        partition = Partition(candidates, frame[spec.target], weights, partner_cells(frame, spec))
        return cls(table, spec, frame, partition, dependence)

    @cached_property
    def census(self) -> Census:
        return Census.of(self.partition, self.spec.categorical)

    @property
    def view(self) -> object:
        return self.partition.candidates

    def split(self, names: Sequence[str], complete_in: Sequence[str]) -> Split:
        complete, skipped = self.partition.complete_in(complete_in), self._skipped()
        units = self._units(complete & ~skipped)
        splitter = self.dependence.splitter(AtRandom()) if self.dependence else AtRandom()
        # The test rows are drawn from all, so that leaving a row out moves no other.
        held = (
            held_out(self.frame, complete, self.spec, splitter, complete if units is None else units)
            & ~skipped
        )
        usable = complete & ~skipped
        used = usable & ~held
        training = self if used.all() else replace(self, partition=self.partition.where(used, names))
        split = Split(training, used, self.frame[held] if held.any() else None, int((usable & held).sum()))
        if skipped.any():
            skipped &= self.partition.complete_in([])
            split = split._replace(
                n_skipped=int(skipped.sum()), n_skipped_with_gaps=int((skipped & ~complete).sum())
            )
        if self.dependence is None or units is None or used.sum() < MIN_ROWS:
            return split
        shared = (
            0 if self.dependence.kind == "time" else int(np.isin(units[usable & held], units[used]).sum())
        )
        return split._replace(
            training=replace(training, groups=self.dependence.groups(units[used])), test_groups=shared
        )

    def rows(self, encoding: Encoding, family: Family, fills_gaps: bool) -> Rows:
        rows: Rows = self.partition.rows(encoding, family)
        if fills_gaps or encoding.has_learning_terms:
            values = rows.raw.values
            rows = rows.with_values(replace(encoding, fills=() if fills_gaps else None).learn(values), values)
        return rows if self.groups is None else rows.with_groups(self.groups)

    def with_found_dependence(
        self, rows: Rows, family: Family, left_out: Mapping[str, str], used: Mask | None
    ) -> Source | None:
        assert used is not None
        found = detect(self.frame, used, rows, family, left_out, self.spec)
        if found is None:
            return None
        source = InMemory.of(self.table, self.spec, found)
        if found.kind != "copies":
            return source
        y = family.outcome.read(self.frame[self.spec.target])
        partner = [pd.factorize(self.frame[self.spec.partner])[0]] if self.spec.partner else []
        return replace(source, copies=row_numbers(rows.encoding.read(self.frame), y, *partner))

    def _skipped(self) -> Mask:
        index, labels = self.frame.index, list(self.spec.skip_rows)
        if not labels:
            return np.zeros(len(index), dtype=bool)
        if unknown := [label for label in labels if label not in index]:
            raise VarsiftError(
                f"`skip_rows` holds labels of the table's index, and there is no row {listing(unknown)}. The "
                f"labels run from {quote(index[0])} to {quote(index[-1])}."
            )
        return index.isin(labels)

    def _units(self, usable: Mask) -> np.ndarray | None:
        if self.dependence is None or self.dependence.column is None:
            return self.copies
        return self.dependence.units(self.frame[self.dependence.column], usable)

    def outcome_cells(self) -> pd.Series:
        return self.partition.outcome

    def status_cells(self) -> pd.Series:
        assert self.partition.partner is not None
        return self.partition.partner
