"""Survival curves: the one that some rows show, and the ones that a model predicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from ..support.arrays import Floats
from ..support.errors import VarsiftError, quote
from ..support.formatting import number

USUAL_SHARES = 0.25, 0.5, 0.75  # of the times of events


def kaplan_meier(times: Floats, status: Floats, weights: Floats | None = None) -> pd.Series:
    """By each distinct time: the share with no event up to and including it (Kaplan and Meier, 1958)."""
    weights = np.ones(len(times)) if weights is None else weights
    distinct, place = np.unique(times, return_inverse=True)
    at_risk = np.bincount(place, weights)[::-1].cumsum()[::-1]
    return pd.Series(np.cumprod(1 - np.bincount(place, weights * status) / at_risk), distinct)


def chance_by(time: float, times: Floats, status: Floats, weights: Floats) -> tuple[float, float]:
    """Of the event, from that curve; with Peto's standard error."""
    survival = float(np.r_[1.0, kaplan_meier(times, status, weights).loc[:time]][-1])
    return 1 - survival, survival * ((1 - survival) / max(int((times >= time).sum()), 1)) ** 0.5


@dataclass(frozen=True, eq=False)
class Baseline:
    """The cumulative hazard of a row whose score is 0. It steps up at each time of events."""

    times: Floats
    log_hazards: Floats
    last_time: float  # at which any training row was followed

    @classmethod
    def of_steps(cls, times: Floats, log_steps: Floats, last_time: float) -> Baseline:
        """From each event's time and step, in ascending order of time."""
        is_last_of_time = np.diff(times, append=np.inf) > 0
        return cls(times[is_last_of_time], np.logaddexp.accumulate(log_steps)[is_last_of_time], last_time)

    @property
    def usual_times(self) -> list[float]:
        """Round ones, by which about a quarter, a half and three quarters of the events had happened."""
        rounded = (float(f"{time:.2g}") for time in np.quantile(self.times, USUAL_SHARES))
        return sorted({min(time, float(self.last_time)) for time in rounded})

    def survival(self, scores: Floats, times: Sequence[float] | float | None) -> pd.DataFrame:
        """For each row, the chance of no event by each of the times."""
        columns = {}
        for time in self.usual_times if times is None else np.ravel(np.array(times, dtype=object)):
            if not isinstance(time, Real) or not 0 <= float(time) <= self.last_time:
                raise VarsiftError(
                    f"Survival can be predicted for times from 0 to {number(float(self.last_time), 6)}, when "
                    f"the last training row was seen, and not for {quote(time)}."
                )
            log_hazard = np.r_[-np.inf, self.log_hazards][self.times.searchsorted(float(time), "right")]
            with np.errstate(over="ignore"):
                columns[f"survival_{float(time):.10g}"] = np.exp(-np.exp(log_hazard + scores))
        return pd.DataFrame(columns, pd.RangeIndex(len(scores)))
