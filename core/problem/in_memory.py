"""A table in memory: one partition."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from ..families import Family
from ..reading import Table
from ..rows import Rows
from ..terms import Encoding
from .census import Census
from .holdout import held_out
from .partition import Partition
from .source import Source, Split
from .spec import Spec


@dataclass(frozen=True, eq=False)
class InMemory(Source):
    table: Table
    spec: Spec
    frame: pd.DataFrame  # all the table's rows, with labels as the user wants them
    partition: Partition

    @classmethod
    def of(cls, table: Table, spec: Spec) -> "InMemory":
        frame = table.with_labels(spec.labelled)
        not_candidates = {spec.target, *spec.exclude}
        if spec.marker:
            not_candidates.add(spec.marker[0])
        return cls(
            table, spec, frame, Partition(frame.drop(columns=list(not_candidates)), frame[spec.target])
        )

    @cached_property
    def census(self) -> Census:
        return Census.of(self.partition, self.spec.categorical)

    @property
    def view(self) -> object:
        return self.partition.candidates

    def split(self, names: Sequence[str], complete_in: Sequence[str]) -> Split:
        usable = self.partition.complete_in(complete_in)
        held = held_out(self.frame, usable, self.spec)
        used = usable & ~held
        training = self if used.all() else replace(self, partition=self.partition.where(used, names))
        return Split(training, used, self.frame[held] if held.any() else None, int((usable & held).sum()))

    def rows(self, encoding: Encoding, family: Family) -> Rows:
        return self.partition.rows(encoding, family.outcome)

    def outcome_cells(self) -> pd.Series:
        return self.partition.outcome
