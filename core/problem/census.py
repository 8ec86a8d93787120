"""What a table's columns hold. It is taken in each partition, and those add up to the table's."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..families.outcome import MAX_CLASSES
from ..rows.moments import ROUNDING
from ..support.arrays import Floats, Mask
from ..support.errors import VarsiftError, listing
from .partition import Partition

CONSTANT = "it is constant"
HEAD = 32  # most suspicions are cleared by this many rows, which spares a pass over the data
OUTCOME_HEAD = 200  # and this many show most outcomes to be measurements
MAX_DESIGN_COLUMNS = 20_000
MAX_DISTINCT = MAX_DESIGN_COLUMNS + 2  # labels that are remembered across partitions: too many for a design
ENTITIES = (  # which are numbered, not counted
    "row|case|record|serial|customer|cust|client|patient|subject|participant|respondent|response|student|pupil"
    "|employee|emp|member|user|account|order|invoice|person|passenger|household|sample|product|item|loan|policy"
    "|transaction|session|store|school|animal|ticket|movie"
)
ID_NAME = re.compile(
    r"(?:^|[\W_])(?i:id|nr\.?)$|^(?i:id)[\W_]|[a-z](?:Id|ID)$"
    r"|^(?i:[pu]id|index|key|nr|no\.?|#|obs|row|serial|unnamed: 0)$"
    r"|^(?i:(?:row|case|record|serial)[ _.]?names?)$"
    rf"|(?i:(?:^|[\W_])(?:{ENTITIES})[ _.-]?(?:id|no\.?|num|number|#))$"
)


@dataclass(frozen=True, eq=False)
class Numbers:
    """Arrays run over the numeric columns."""

    names: list[str]
    low: Floats  # the least and greatest value of enough rows to tell whether it is constant
    high: Floats
    counts_from: Floats  # its first value, if each is one more than the last; otherwise NaN
    like_identifier: Mask  # it has such a name, and only whole numbers

    @classmethod
    def of(cls, names: list[str], values: Floats) -> Numbers:
        head = values[:HEAD]
        low, high = _range(head)
        flat = _is_constant(low, high)
        low[flat], high[flat] = _range(values[:, flat])
        counts_from, like_identifier = np.full(len(names), np.nan), np.zeros(len(names), dtype=bool)
        whole = np.flatnonzero(_is_whole(head)) if len(values) else np.zeros(0, dtype=int)
        for j, counts in zip(whole.tolist(), _counts(head[:, whole])):
            if counts and _counts(values[:, j]):
                counts_from[j] = values[0, j]
            if ID_NAME.search(names[j]):
                like_identifier[j] = _is_whole(values[:, j])
        return cls(names, low, high, counts_from, like_identifier)

    def followed_by(self, later: Numbers, n: int) -> Numbers:
        """With those of the rows that follow these `n`."""
        if later.names != self.names:
            unlike = listing(set(later.names) ^ set(self.names)) or "a column"
            raise VarsiftError(
                f"In some partitions {unlike} holds numbers, and in others not. Give it one type."
            )
        return Numbers(
            self.names,
            np.minimum(self.low, later.low),
            np.maximum(self.high, later.high),
            np.where(later.counts_from == self.counts_from + n, self.counts_from, np.nan),
            self.like_identifier & later.like_identifier,
        )

    def named(self, columns: Mask) -> list[str]:
        return [self.names[j] for j in np.flatnonzero(columns)]

    @property
    def constant(self) -> Mask:
        return _is_constant(self.low, self.high)


@dataclass(frozen=True, eq=False)
class Census:
    sizes: list[int]  # of the partitions
    names: list[str]  # of the candidate columns
    gaps: dict[str, int]  # in each that has any
    numbers: Numbers
    labels: dict[str, pd.Series]  # the distinct values of every other column, and of numbers that are labels
    outcome: pd.Series  # its distinct values, or enough of them to rule out classes
    no_outcome: int
    no_partner: int  # of the rest, with no exposure or no status
    no_weight: int  # of the rest, with a weight of 0

    @classmethod
    def of(cls, partition: Partition, categorical: Collection[str] = ()) -> Census:
        candidates, outcome = partition.candidates, partition.outcome
        labelled = [*partition.other_names, *(name for name in categorical if name in candidates)]
        outcomes = _distinct(outcome.iloc[:OUTCOME_HEAD])
        return cls(
            [len(outcome)],
            partition.names,
            {name: int(absent.sum()) for name, absent in partition.gaps.items()},
            Numbers.of(partition.number_names, partition.numbers),
            {name: _distinct(candidates[name]) for name in labelled},
            outcomes if len(outcomes) > MAX_CLASSES else _distinct(outcome),
            int(partition.no_outcome.sum()),
            int(partition.no_partner.sum()),
            partition.no_weight,
        )

    def __add__(self, later: Census) -> Census:
        sizes = self.sizes + later.sizes
        if not self.n or not later.n:
            return replace(self if self.n else later, sizes=sizes)
        return Census(
            sizes,
            self.names,
            dict(Counter(self.gaps) + Counter(later.gaps)),
            self.numbers.followed_by(later.numbers, self.n),
            {name: _union(labels, later.labels[name]) for name, labels in self.labels.items()},
            _union(self.outcome, later.outcome),
            self.no_outcome + later.no_outcome,
            self.no_partner + later.no_partner,
            self.no_weight + later.no_weight,
        )

    @property
    def n(self) -> int:
        return sum(self.sizes)

    def constants(self, marks_gaps: bool = False) -> dict[str, str]:
        """If gaps are marked, a column with one value and some gaps has two."""
        single_labels = [name for name, labels in self.labels.items() if len(labels) <= 1]
        constants = [*self.numbers.named(self.numbers.constant), *single_labels]
        return {
            name: CONSTANT for name in constants if not (marks_gaps and 0 < self.gaps.get(name, 0) < self.n)
        }


def _distinct(column: pd.Series) -> pd.Series:
    values = column.unique()
    return pd.Series(values[pd.notna(values)], name=column.name)


def _union(some: pd.Series, others: pd.Series) -> pd.Series:
    if some.empty or others.empty:
        return others if some.empty else some
    return _distinct(pd.concat([some, others])).iloc[:MAX_DISTINCT]


def _range(values: Floats) -> tuple[Floats, Floats]:
    return np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)


def _is_constant(low: Floats, high: Floats) -> Mask:
    """A computed constant, such as 0.1 + 0.2 beside 0.3, is one."""
    return high - low <= ROUNDING * np.abs(high)


def _is_whole(values: Floats) -> Mask:
    """Gaps aside."""
    return np.asarray(~(values > np.floor(values)).any(0))


def _counts(values: Floats) -> Mask:
    return np.asarray((np.diff(values, axis=0) == 1).all(0))
