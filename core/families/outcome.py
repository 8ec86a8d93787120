"""The outcome's column, and how its cells become numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..reading.codes import Level, as_codes, as_numbers, is_date, is_number, levels_of
from ..support.arrays import Floats
from ..support.errors import VarsiftError, listing, quote
from ..support.stored import with_tuples

MAX_CLASSES = 20
CUT_NAMES = {2: ("low", "high"), 3: ("low", "medium", "high")}


@dataclass(frozen=True)
class Outcome:
    name: str
    levels: tuple[Level, ...] = ()  # what the column holds, unless it is read as numbers
    event: Level | None = None  # the level that counts as 1, against all the others
    cuts: tuple[float, ...] = ()  # upper ends of all but the last level, where numbers were cut
    logged: bool = False
    exposure: str | None = None  # of counts: the column that says how much was at risk
    status: Outcome | None = None  # of a time: the column that says whether it ended in the event

    @classmethod
    def restored(cls, stored: Mapping[str, Any]) -> Outcome:
        outcome = cls(**with_tuples(stored))
        return replace(outcome, status=cls.restored(stored["status"])) if outcome.status else outcome

    @classmethod
    def of(cls, distinct: pd.Series, event: Level | None = None, cuts: tuple[float, ...] = ()) -> Outcome:
        """From the column's distinct values in the rows used. A family then settles how it is read."""
        name = str(distinct.name)
        if is_date(distinct):
            raise VarsiftError(
                f"The outcome {quote(name)} holds dates. Choose a column of numbers or labels."
            )
        if cuts:
            return cls(name, CUT_NAMES.get(len(cuts) + 1, _cut_ranges(cuts)), event, cuts)
        levels = () if len(distinct) > MAX_CLASSES else levels_of(distinct)
        if len(levels) == 1:
            why = "with no events there is" if levels[0] == 0 else "one value or class leaves"
            raise VarsiftError(
                f"The outcome {quote(name)} is constant: it is {quote(levels[0])} in every row used, and "
                f"{why} nothing to explain. Choose another outcome."
            )
        return cls(name, levels, event)

    def require_levels(self, numeric: bool) -> None:
        if not self.levels:
            advice = "Use the linear family, or cut it into classes" if numeric else "Choose another outcome"
            raise VarsiftError(
                f"The outcome {quote(self.name)} has over {MAX_CLASSES} different values, too many for "
                f"classes. {advice}."
            )

    def with_event(self) -> Outcome:
        """With the event spelt as its level is. By default it is the last."""
        if self.event is None:
            return replace(self, event=self.levels[-1])
        position = as_codes(pd.Series([self.event]), self.levels)[0]
        if not position >= 0:
            raise VarsiftError(
                f"{quote(self.name)} is never {quote(self.event)}. Choose the event from "
                f"{listing(self.levels)}."
            )
        return replace(self, event=self.levels[int(position)])

    @property
    def partner(self) -> str | None:
        """The name of its second column."""
        return self.status.name if self.status else self.exposure

    @property
    def others(self) -> list[Level]:
        """The levels that are not the event."""
        return [level for level in self.levels if level != self.event]

    @property
    def is_plain(self) -> bool:
        """Whether it is just the column's numbers, and so needs no description."""
        return not (self.levels or self.logged or self.partner)

    @property
    def description(self) -> str:
        """A sentence on what is modelled: which class, against which, and where numbers were cut."""
        name = quote(self.name)
        if self.status:
            event = f"{quote(self.status.name)} is {quote(self.status.event)}"
            return f"The outcome {name} is the time to an event where {event}, and is censored elsewhere."
        if self.exposure:
            return f"The outcome {name} is a count, in proportion to the exposure {quote(self.exposure)}."
        if self.logged:
            return (
                f"The outcome {name} is modelled by its natural logarithm, and selection and "
                "cross-validation work on that scale. Predictions are means in its own units, by "
                "smearing (Duan, 1983)."
            )
        if not self.levels:
            return f"The outcome is {name}."
        labels = [self.class_name(level) for level in self.levels]
        if self.event is None:
            others = listing(labels[1:], MAX_CLASSES)
            return f"The outcome {name} is modelled as the classes {others}, each against {quote(labels[0])}."
        event = self.class_name(self.event)
        others = listing((other for other in labels if other != event), MAX_CLASSES)
        return f"The model is of the probability that {name} is {quote(event)}, as against {others}."

    def class_name(self, level: Level) -> str:
        """A class's label, with its range of values if the label does not give that."""
        ranges = dict(zip(self.levels, _cut_ranges(self.cuts))) if self.cuts else {}
        return str(level) if ranges.get(level, level) == level else f"{level} ({ranges[level]})"

    def read(self, column: pd.Series) -> Floats:
        """The outcome as numbers, or as positions among the classes; NaN where it is missing or unknown."""
        if self.logged:
            numbers = as_numbers(column)
            return np.log(np.where(numbers > 0, numbers, np.nan))
        if not self.levels:
            return as_numbers(column)
        if self.cuts:
            numbers = as_numbers(column)
            codes = np.where(np.isnan(numbers), np.nan, np.searchsorted(self.cuts, numbers))
        else:
            codes = as_codes(column, self.levels)
        y = codes if self.event is None else codes == self.levels.index(self.event)
        return np.where(codes >= 0, y, np.nan)


def cut_points(column: pd.Series, cut: int | Sequence[float], by: str) -> tuple[float, ...]:
    """`cut` is the points themselves, or a number of classes of equal "counts" or "widths"."""
    if not is_number(column):
        raise VarsiftError(f"Only numbers can be cut into classes, and {quote(column.name)} holds labels.")
    if by not in ("counts", "widths"):
        raise VarsiftError(f"Cut by equal “counts” or equal “widths”, not by {quote(by)}.")
    values, cut = as_numbers(column), np.asarray(cut).tolist()
    if not isinstance(cut, int) and (np.ndim(cut) != 1 or np.asarray(cut).dtype.kind not in "if"):
        raise VarsiftError(f"`cut` is a number of classes, or a list of cut points, not {quote(cut)}.")
    count = cut if isinstance(cut, int) else len(cut) + 1
    if not 2 <= count <= MAX_CLASSES:
        raise VarsiftError(f"Cut the outcome into 2 to {MAX_CLASSES} classes.")
    if isinstance(cut, int):
        shares = np.arange(1, cut) / cut
        points = np.quantile(values, shares) if by == "counts" else values.min() + shares * np.ptp(values)
    else:
        points = np.sort(np.array(cut, dtype=float))
    if not np.bincount(np.searchsorted(points, values), minlength=count).all():
        raise VarsiftError(
            f"Cutting {quote(column.name)} at {', '.join(f'{p:g}' for p in points)} leaves a class with no "
            f"rows (it runs from {values.min():g} to {values.max():g}). Use fewer classes or other cut "
            "points."
        )
    return tuple(points.tolist())


def _cut_ranges(cuts: tuple[float, ...]) -> tuple[str, ...]:
    ends = [f"{point:.10g}" for point in cuts]
    return (f"up to {ends[0]}", *(f"{a} to {b}" for a, b in pairwise(ends)), f"over {ends[-1]}")
