"""The F test of a term from the jackknife's shifts, on the degrees of freedom that it really has.

The variance of a rare level's coefficient comes from its own few groups, however many the table has. Wald's
test divides by the variance in every direction, and would be ruled by any such level whose residuals happen
to be small. So then the test is Rao and Scott's (1984), which divides the whole effect by the whole variance.
For one coefficient both are the square of t.

Arrays are for a stack of terms, each in its own whitened coordinates: see `jackknife`. A `design` is by term,
row, equation and coordinate.
"""

from typing import NamedTuple

import numpy as np

from ..rows import Rows
from ..support.arrays import Floats, Ints, Mask
from . import jackknife
from .tails import log_p_f

FEW_DF, FEW_OF_USUAL = 20, 0.25  # a column of normal values has about a third of the usual ones
ROUNDING, TINY = 1e-14, 1e-150  # of a variance: for the largest, and at all


class Limits(NamedTuple):
    """On the degrees of freedom, from the kind of outcome. By default those of least squares."""

    least: float = 1.0  # for an estimate that rests on hardly more than one group
    most: Floats = np.array([np.inf])  # by equation: a slope's variance comes from the groups with an event


class Reference(NamedTuple):
    """What the tests of one model are referred to."""

    rows: Rows
    slopes: int  # of the whole model, in one equation
    limits: Limits = Limits()

    @property
    def usual_df(self) -> int:
        return max(self.rows.n_groups - 1 if self.rows.grouped else self.rows.n - 1 - self.slopes, 1)

    def t_df(self, design: Floats, equations: Ints) -> Floats:
        """For terms of one coefficient, which are in those equations."""
        is_ample, own_df = self._support(design)
        return np.minimum(np.where(is_ample, self.usual_df, own_df), self._few_events[equations])

    def f_tests(self, estimates: Floats, shifts: Floats, design: Floats) -> Floats:
        """The statistics, and their log p. NaN goes in and comes out."""
        deviations = jackknife.deviations(shifts, self.rows.grouped)
        is_known = np.isfinite(deviations).all((1, 2)) & np.isfinite(estimates).all(1)
        is_ample, own_df = self._support(np.nan_to_num(design))
        if np.isfinite(self._few_events).any():
            is_ample[:] = False
            own_df = own_df.clip(max=estimates.shape[1] / np.mean(1 / self._few_events.clip(TINY)))
        tests = np.full((2, len(estimates)), np.nan)
        if (some := is_known & is_ample).any():
            tests[:, some] = _wald(estimates[some], deviations[some], self.usual_df)
        if (some := is_known & ~is_ample).any():
            tests[:, some] = _rao_scott(estimates[some], deviations[some], own_df[some])
        return tests

    def _support(self, design: Floats) -> tuple[Mask, Floats]:
        """Whether many groups carry a term in every direction, and the degrees of freedom of its variance.

        Both come from the effective number of groups (Carter, Schnepel and Steigerwald, 2017).
        """
        squares, size = jackknife.squared_shares(self.rows.group_batches, design), design.shape[-1]
        fewest = 1 / np.linalg.eigvalsh(squares)[:, -1].clip(TINY) - 1
        df = size**2 / np.linalg.trace(squares).clip(TINY) - size
        return fewest >= self._enough, df.clip(self.limits.least)

    @property
    def _enough(self) -> float:
        return min(FEW_DF, FEW_OF_USUAL * self.usual_df)

    @property
    def _few_events(self) -> Floats:
        return np.where(self.limits.most < self._enough, self.limits.most, np.inf)


def _wald(estimates: Floats, deviations: Floats, usual: int) -> tuple[Floats, Floats]:
    """With Hotelling's allowance for a covariance that comes from few groups."""
    size, residual_df = estimates.shape[1], max(usual - estimates.shape[1] + 1, 1)
    variances, directions = np.linalg.eigh(deviations.mT @ deviations)
    variances = variances.clip(ROUNDING * variances[:, -1:] + TINY)
    wald = (np.vecmat(estimates, directions) ** 2 / variances).sum(1)
    statistics = wald / size * residual_df / usual
    return statistics, log_p_f(statistics, np.array(size), np.array(residual_df))


def _rao_scott(estimates: Floats, deviations: Floats, residual_df: Floats) -> tuple[Floats, Floats]:
    by_group = np.vecdot(deviations, deviations)
    statistics = np.vecdot(estimates, estimates) / by_group.sum(1).clip(TINY)
    # The more evenly the variance is spread over the directions, the more degrees of freedom the effect has.
    # Each group's product with itself is left out, or noise would make any spread look uneven.
    own = np.vecdot(by_group, by_group)
    squared_trace = by_group.sum(1) ** 2 - own
    trace_of_square = np.square(deviations.mT @ deviations).sum((1, 2)) - own
    df = (squared_trace / trace_of_square.clip(TINY)).clip(1, estimates.shape[1])
    return statistics, log_p_f(statistics, df, residual_df)
