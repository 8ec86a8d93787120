"""What a partitioned table's columns hold: counts taken in each partition, which add up."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask
from . import screening
from .labels import is_date, is_number
from .outcome import MAX_CLASSES
from .reading import as_table

MAX_DISTINCT = 10_000  # values counted in a column of labels, per partition and in all


@dataclass(frozen=True)
class Census:
    """Arrays run over the numeric columns."""

    sizes: list[int]  # of the partitions
    numeric: list[str]
    gaps: Counter[str]
    low: Floats
    high: Floats
    whole: Mask
    consecutive: Mask  # each value is one more than the last
    values: dict[str, Counter[Any]]  # of the other columns, and a few of the outcome's
    categories: dict[str, pd.CategoricalDtype]  # the columns that have that dtype

    @property
    def n(self) -> int:
        return sum(self.sizes)

    @classmethod
    def of(cls, frame: pd.DataFrame, target: str, categorical: Collection[str]) -> "Census":
        numeric = [name for name in frame if is_number(frame[name])]
        numbers, absent = screening.find_gaps(numeric, frame[numeric].to_numpy(dtype=float, na_value=np.nan))
        gaps = Counter({name: int(mask.sum()) for name, mask in absent.items()})
        values = {}
        for name in frame:
            if name not in numeric:
                gaps[name] = int(frame[name].isna().sum())
            if name in categorical or name not in numeric:
                values[name] = Counter(
                    frame[name].value_counts().head(MAX_DISTINCT + 1).loc[lambda c: c > 0].to_dict()
                )
        if target not in values:
            distinct = pd.unique(numbers[:, numeric.index(target)])
            values[target] = Counter(distinct[~np.isnan(distinct)][: MAX_CLASSES + 1].tolist())
        low, high = np.fmin.reduce(numbers, initial=np.inf), np.fmax.reduce(numbers, initial=-np.inf)
        whole, consecutive = screening.whole_and_consecutive(numbers)
        categories = dict(frame.select_dtypes("category").dtypes)
        return cls([len(frame)], numeric, gaps, low, high, whole, consecutive, values, categories)

    def __add__(self, later: "Census") -> "Census":
        joins = (later.low == self.high + 1) | (not self.n or not later.n)
        values = {
            name: Counter(dict((counts + later.values[name]).most_common(MAX_DISTINCT + 1)))
            for name, counts in self.values.items()
        }
        return Census(
            self.sizes + later.sizes,
            self.numeric,
            self.gaps + later.gaps,
            np.minimum(self.low, later.low),
            np.maximum(self.high, later.high),
            self.whole & later.whole,
            self.consecutive & later.consecutive & joins,
            values,
            self.categories if self.n else later.categories,
        )

    def cleaned(self, name: str) -> pd.Series:
        """By each value as it is written, what the reader makes of it: a label, number, date or gap."""
        counts = self.values[name]
        written = pd.Index(list(counts), dtype=object)
        if dtype := self.categories.get(name):  # the user has said what these are
            return pd.Series(list(counts), written, dtype if dtype.ordered else "category")
        # The reader weighs cells by how often they occur, so repeat each in proportion.
        repeats = np.ceil(
            np.array(list(counts.values())) * min(MAX_DISTINCT / max(counts.total(), 1), 1)
        ).astype(int)
        cells = pd.Series(list(counts)).repeat(repeats)
        typed = as_table(cells.to_frame(name)).frame[name]
        return typed[~typed.index.duplicated()].set_axis(written)

    def reasons(self, cleaned: Mapping[str, pd.Series]) -> dict[str, str]:
        """To leave columns out, by the rules for a table in memory."""
        reasons: dict[str, str | None] = {}
        for name, low, high, whole, consecutive in zip(
            self.numeric, self.low, self.high, self.whole, self.consecutive
        ):
            constant = screening.CONSTANT if low >= high else None
            empty = screening.MOSTLY_EMPTY if self.gaps[name] > self.n / 2 else None
            reasons[name] = (
                empty or screening.identifier_reason(name, self.n, low, whole, consecutive) or constant
            )
        for name, column in cleaned.items():
            if name not in self.numeric:
                present, distinct = self.n - self.gaps_in(name, column), column.nunique()
                reasons[name] = screening.label_reason(self.n, present, distinct, is_date(column))
                if is_number(column) and present >= self.n / 2:
                    reasons[name] = None
        return {name: why for name, why in reasons.items() if why}

    def gaps_in(self, name: str, cleaned: pd.Series | None) -> int:
        """Counting the words that stand for a gap."""
        words = [] if cleaned is None else cleaned.index[cleaned.isna()]
        return self.gaps[name] + sum(self.values[name][word] for word in words)
