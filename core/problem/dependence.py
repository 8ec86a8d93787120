"""Rows that are not independent: those of one unit, of one stretch of time, or copies of one another."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ..reading.codes import as_numbers, is_date, is_number
from ..splitting import ByGroup, ByTime, Splitter
from ..splitting.by_time import stretches
from ..support.arrays import Floats, Ints, Mask
from ..support.errors import VarsiftError, counted, quote
from .spec import Spec

LEAST_GROUPS = 3  # two to train on while one is left out
_SUFFIX = r"s?(?:[\W_]?(?:id|no|nr|num|number|code|name|#))?$"
UNIT_NAME = re.compile(
    r"(subject|subj|patient|participant|respondent|person|individual|animal|mouse|rat|chick)" + _SUFFIX,
    re.IGNORECASE,
)
# Only the user knows whether new ones of these are to be predicted.
PLACE_NAME = re.compile(
    r"(state|store|shop|site|school|class(?:room)?|hospital|clinic|cent(?:re|er)|country|county|city|town"
    r"|village|firm|company|household|family|batch|plot|team|doctor|teacher)" + _SUFFIX,
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Dependence:
    kind: Literal["group", "time", "copies"]
    column: str | None = None
    found: bool = False  # and not named by the user
    autocorrelation: float = np.nan  # of the residuals, if it was found by that

    @property
    def what(self) -> str:
        """The groups, in a sentence."""
        if self.kind == "copies":
            return "different rows"
        if self.kind == "time":
            return f"stretches of time, by {quote(self.column)}"
        return f"{self._noun}s, by {quote(self.column)}"

    @property
    def reason(self) -> str:
        """Why its column is no predictor."""
        return "it orders the rows in time" if self.kind == "time" else "it groups the rows"

    def splitter(self, within: Splitter) -> Splitter:
        return ByTime(self.what) if self.kind == "time" else ByGroup(within, self.what)

    def sentence(self, n: int, groups: int) -> str:
        if self.kind == "copies":
            return f"{n:,} rows, of which only {groups:,} differ: copies of a row are kept together."
        each = "stretch" if self.kind == "time" else self._noun
        return f"{n:,} rows from {groups:,} {self.what}: each {each}'s rows are kept together."

    def units(self, cells: pd.Series, usable: Mask) -> np.ndarray:
        """For each row of the table, its time or its group's number. Only the usable rows must have one."""
        if self.kind == "time" and not (is_number(cells) or is_date(cells)):
            raise VarsiftError(
                f"{quote(self.column)} holds labels, which have no order in time. Choose a column of dates "
                "or numbers, or make this one the group."
            )
        gaps = np.isnan(as_numbers(cells)) if self.kind == "time" else cells.isna().to_numpy()
        if not self.found:
            self.refuse_gaps(int((gaps & usable).sum()))
        if self.kind == "time":
            return times_of(cells)
        codes = pd.factorize(np.asarray(cells), sort=True)[0]
        return np.where(gaps, codes.max() + gaps.cumsum(), codes)  # a row of no known unit is its own

    def groups(self, units: np.ndarray) -> Ints:
        """Of the training rows, from 0."""
        groups = stretches(units) if self.kind == "time" else np.unique(units, return_inverse=True)[1]
        self.require_enough(int(groups.max()) + 1)
        return groups

    def refuse_gaps(self, count: int) -> None:
        if count:
            raise VarsiftError(
                f"The {self.kind} column {quote(self.column)} has {counted(count, 'gap')}. Fill those in, "
                "remove their rows, or choose another column."
            )

    def require_enough(self, count: int) -> None:
        if count < LEAST_GROUPS:
            raise VarsiftError(
                f"The rows fall into only {count} of the {LEAST_GROUPS} or more {self.what} that it takes to "
                "leave one out. Choose another column, or treat the rows as independent."
            )

    @property
    def _noun(self) -> str:
        match = UNIT_NAME.match(str(self.column)) or PLACE_NAME.match(str(self.column))
        return match[1].lower() if match and not match[1].lower().endswith(("y", "s", "h")) else "group"


def times_of(cells: pd.Series) -> Floats:
    """A row without one goes with its neighbour in the table."""
    return pd.Series(as_numbers(cells)).ffill().bfill().to_numpy()


def named_dependence(spec: Spec) -> Dependence | None:
    roles = spec.row_roles
    if "group" in roles:
        return Dependence("group", roles["group"])
    return Dependence("time", roles["time"]) if "time" in roles else None


def not_candidates(spec: Spec, dependence: Dependence | None) -> dict[str, str]:
    """The columns that have another role, with the reason. A time may be a predictor too, if asked for."""
    roles = {spec.marker[0]: "it marks the test rows"} if spec.marker else {}
    if spec.weights:
        roles[spec.weights] = "it weights the rows"
    if spec.partner:
        roles[spec.partner] = "it is a part of the outcome"
    if dependence and dependence.column:
        reason = {dependence.column: dependence.reason}
        roles |= spec.not_overruled(reason) if dependence.kind == "time" else reason
    return roles
