"""The outcome: its family, its classes, and how its cells become numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import VarsiftError, listing, quote
from .labels import Level, as_codes, as_numbers, is_date, is_number, levels_of

FAMILIES = ("linear", "logistic", "multinomial")
MAX_CLASSES = 20
CUT_NAMES = {2: ("low", "high"), 3: ("low", "medium", "high")}


@dataclass(frozen=True)
class Outcome:
    name: str
    family: str
    classes: tuple[Level, ...] = ()  # the baseline first; none in the linear family
    levels: tuple[Level, ...] = ()  # what the column holds, unless it is read as numbers
    event: Level | None = None  # the level that counts as 1, against all the others
    cuts: tuple[float, ...] = ()  # upper ends of all but the last level, where numbers were cut

    @classmethod
    def of(
        cls,
        column: pd.Series,
        family: str | None = None,
        event: Level | None = None,
        cut: int | Sequence[float] | None = None,
        cut_by: str = "counts",
    ) -> "Outcome":
        """Settle the family and the classes from the outcome's cells in the rows that are used."""
        name, numeric = str(column.name), is_number(column)
        if family not in (None, *FAMILIES):
            raise VarsiftError(f"There is no family {quote(family)}. Choose from {listing(FAMILIES)}.")
        if is_date(column):
            raise VarsiftError(
                f"The outcome {quote(name)} holds dates. Choose a column of numbers or labels."
            )
        # Sorting every value of a long measurement would cost as much as fitting it.
        measured = numeric and len(set(column.iloc[:200].tolist())) > MAX_CLASSES
        cuts = () if cut is None else _cut_points(column, cut, cut_by)
        levels = _cut_names(cuts) if cuts else () if measured else levels_of(column)
        if len(levels) == 1:
            raise VarsiftError(
                f"The outcome {quote(name)} is constant: it is {quote(levels[0])} in every row used, "
                "so there is nothing to explain. Choose another outcome."
            )
        numeric = numeric and not cuts
        if family is None:
            two_classes = event is not None or len(levels) == 2
            family = "logistic" if two_classes else "linear" if numeric else "multinomial"
        if family == "linear" and numeric and event is None:
            return cls(name, family)
        if not 0 < len(levels) <= MAX_CLASSES:
            raise VarsiftError(
                f"The outcome {quote(name)} has over {MAX_CLASSES} different values, too many for classes. "
                + ("Use the linear family, or cut it into classes." if numeric else "Choose another outcome.")
            )
        if family == "multinomial" and len(levels) > 2:
            if event is not None:
                raise VarsiftError(
                    "An event sets one class against the rest: use the logistic family for it."
                )
            return cls(name, family, levels, levels, None, cuts)
        if family == "linear" and len(levels) > 2 and event is None:
            raise VarsiftError(
                f"The outcome {quote(name)} holds labels ({listing(levels, 3)}), which the linear family "
                "cannot fit. Use the multinomial family, or name one label as the event."
            )
        position = -1 if event is None else _position(event, levels, name)
        chosen = levels[position]
        if family == "linear":
            return cls(name, family, (), levels, chosen, cuts)
        rest = levels[position - 1] if len(levels) == 2 else f"not {chosen}"
        return cls(name, "logistic", (rest, chosen), levels, chosen, cuts)

    @property
    def description(self) -> str:
        """A sentence on what is modelled: which class, against which, and where numbers were cut."""
        name = quote(self.name)
        if not self.levels:
            return f"The outcome {name} is modelled as a quantity."
        classes = [self.class_name(level) for level in self.levels]
        if self.event is None:
            others = listing(classes[1:], MAX_CLASSES)
            return (
                f"The outcome {name} is modelled as the classes {others}, each against {quote(classes[0])}."
            )
        event = self.class_name(self.event)
        others = listing((other for other in classes if other != event), MAX_CLASSES)
        return f"The model is of the probability that {name} is {quote(event)}, as against {others}."

    def class_name(self, level: Level) -> str:
        """A class's label, with its range of values if the label does not give that."""
        ranges = dict(zip(self.levels, _cut_ranges(self.cuts))) if self.cuts else {}
        return str(level) if ranges.get(level, level) == level else f"{level} ({ranges[level]})"

    @property
    def error_name(self) -> str:
        return "log loss" if self.classes else "RMSE"

    def shown_error(self, error: Any) -> Any:
        """From the deviance per row to the measure that people read: see `error_name`."""
        return error / 2 if self.classes else np.sqrt(error)

    def read(self, column: pd.Series) -> Floats:
        """The outcome as numbers, or as positions among the classes; NaN where it is missing or unknown."""
        if not self.levels:
            return as_numbers(column)
        if self.cuts:
            numbers = as_numbers(column)
            codes = np.where(np.isnan(numbers), np.nan, np.searchsorted(self.cuts, numbers))
        else:
            codes = as_codes(column, self.levels)
        return np.where(
            codes >= 0, codes if self.event is None else codes == self.levels.index(self.event), np.nan
        )


def _position(event: Level, levels: tuple[Level, ...], name: str) -> int:
    position = as_codes(pd.Series([event]), levels)[0]
    if not position >= 0:
        raise VarsiftError(f"{quote(name)} is never {quote(event)}. Choose the event from {listing(levels)}.")
    return int(position)


def _cut_points(column: pd.Series, cut: int | Sequence[float], by: str) -> tuple[float, ...]:
    if not is_number(column):
        raise VarsiftError(f"Only numbers can be cut into classes, and {quote(column.name)} holds labels.")
    if by not in ("counts", "widths"):
        raise VarsiftError(f"Cut by equal “counts” or equal “widths”, not by {quote(by)}.")
    values, cut = as_numbers(column), np.asarray(cut).tolist()
    if not isinstance(cut, int) and (np.ndim(cut) != 1 or np.asarray(cut).dtype.kind not in "if"):
        raise VarsiftError(f"`cut` is a number of classes, or a list of cut points, not {quote(cut)}.")
    if not 2 <= (cut if isinstance(cut, int) else len(cut) + 1) <= MAX_CLASSES:
        raise VarsiftError(f"Cut the outcome into 2 to {MAX_CLASSES} classes.")
    if isinstance(cut, int):
        shares = np.arange(1, cut) / cut
        points = np.quantile(values, shares) if by == "counts" else values.min() + shares * np.ptp(values)
    else:
        points = np.sort(np.array(cut, dtype=float))
    if not np.bincount(np.searchsorted(points, values), minlength=len(points) + 1).all():
        raise VarsiftError(
            f"Cutting {quote(column.name)} at {', '.join(f'{p:g}' for p in points)} leaves a class with no "
            f"rows (it runs from {values.min():g} to {values.max():g}). Use fewer classes or other cut "
            "points."
        )
    return tuple(points.tolist())


def _cut_names(cuts: tuple[float, ...]) -> tuple[str, ...]:
    return CUT_NAMES.get(len(cuts) + 1, _cut_ranges(cuts))


def _cut_ranges(cuts: tuple[float, ...]) -> tuple[str, ...]:
    ends = [f"{point:.10g}" for point in cuts]
    return (f"up to {ends[0]}", *(f"{a} to {b}" for a, b in pairwise(ends)), f"over {ends[-1]}")
