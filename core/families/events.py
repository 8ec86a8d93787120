"""What counts and survival share. A row's outcome is its number of events, over its exposure or its time."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
import pandas as pd

from ..fitting import Fitter
from ..reading.codes import as_numbers, is_date, is_number
from ..rows import Rows
from ..support.arrays import Floats, Mask, exponentials
from ..support.errors import Notice, VarsiftError, counted, listing, quote
from ..support.formatting import number
from ..terms import Category
from .likelihood_family import LikelihoodFamily

FEW_EVENTS, VERY_FEW_EVENTS = 10, 5


class Events(LikelihoodFamily):
    link = "log"

    @abstractmethod
    def null_residuals(self, rows: Rows) -> Floats:
        """Observed less expected events under the model with no variables, with about equal variances."""

    def linearised(self, rows: Rows) -> list[Rows]:
        return [rows.with_outcome(self.null_residuals(rows))]

    def as_estimate(self, coefficients: Floats) -> Floats:
        return exponentials(coefficients)

    def events(self, rows: Rows) -> Floats:
        return rows.y[None]

    def effective_rows(self, rows: Rows) -> tuple[int, str]:
        events = int(rows.y.sum())
        return (events, "events") if events <= rows.n else (rows.n, "rows")

    def notices(self, rows: Rows) -> Iterator[Notice]:
        events = int(rows.y.sum())
        if events < FEW_EVENTS:
            message = (
                f"The rows hold only {counted(events, 'event')}, so any fit and any measure of accuracy are "
                "shaky. Add rows, or follow them for longer."
            )
            yield Notice("few_events", message, (self.outcome.name,), serious=events < VERY_FEW_EVENTS)

    def separation_cause(self, fitter: Fitter, kept: Mask) -> str:
        if empty := list(_levels_without_events(fitter.rows, fitter.separating(kept))):
            return f"There are no events where {', or where '.join(empty)}."
        return super().separation_cause(fitter, kept)


def _levels_without_events(rows: Rows, terms: Mask) -> Iterator[str]:
    """Of categories, and of numbers that have only two values."""
    for variable, values in compress(zip(rows.encoding.variables, rows.values.T), terms):
        if isinstance(variable, Category):
            values = np.array(variable.labels, dtype=object)[variable.groups[values.astype(int)]]
        events = pd.Series(rows.y).groupby(values, sort=False).sum()
        if (variable.levels or len(events) == 2) and not events.all():
            empty = events.index[events == 0]
            yield f"{quote(variable.name)} is {listing(empty if variable.levels else map(number, empty))}"


def non_negative(cells: pd.Series, what: str) -> Floats:
    """`what` the column is, for a refusal. Gaps stay."""
    if not is_number(cells):
        advice = "Subtract each row's starting date from it" if is_date(cells) else "Choose another column"
        raise VarsiftError(f"The {what}, {quote(cells.name)}, does not hold numbers. {advice}.")
    values = as_numbers(cells)
    refuse_rows(
        values, values < 0, f"The {what}, {quote(cells.name)}, is negative", "Correct or empty those cells"
    )
    return values


def refuse_rows(values: Floats, wrong: Mask, fault: str, advice: str) -> None:
    if wrong.any():
        example = number(float(values[wrong][0]), 6)
        raise VarsiftError(f"{fault} in {counted(int(wrong.sum()), 'row')}, such as {example}. {advice}.")


def non_negative_columns(frame: pd.DataFrame, names: Sequence[str]) -> list[str]:
    """Those that could be an exposure or a time."""
    numbers = (name for name in names if is_number(frame[name]))
    return [name for name in numbers if frame[name].min() >= 0 and frame[name].max() > 0]
