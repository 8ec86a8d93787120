"""Standard errors and tests that hold when rows are weighted, or come in groups."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..rows import Rows
from ..support.arrays import Floats, Ints, Mask
from . import jackknife
from .fitter import Fitter, toggled
from .tails import log_p_chi2, log_p_f

GROUPS_PER_DF = 2  # a term with more degrees of freedom than that allows gets no test


class Tests(NamedTuple):
    """By term. The statistic and log p are NaN where the groups are too few for a test."""

    statistic: Floats
    df: Ints
    log_p: Floats


class Jackknifed:
    """One fit, with the cluster jackknife's covariance; or, for weights without groups, with HC3."""

    def __init__(self, fitter: Fitter, kept: Mask) -> None:
        self._fitter, self._kept = fitter, kept
        self._rows, self._fit = fitter.rows, fitter.fit(kept)

    @property
    def df(self) -> int:
        """Of the t and F distributions that its tests refer to."""
        if self._rows.grouped:
            return max(self._rows.n_groups - 1, 1)
        return max(self._rows.n - 1 - self._fit.rank // self._fitter.equations, 1)

    @cached_property
    def term_df(self) -> Ints:
        columns = np.bincount(self._fitter.term_of, self._fit.estimable, len(self._kept))
        return columns.astype(int) * self._fitter.equations

    @property
    def untestable(self) -> Mask:
        return untestable(self._fitter)

    @cached_property
    def root(self) -> Floats:
        """Shaped as `Fitter.covariance_root` is."""
        shifts = self._whitened_shifts
        if self._rows.grouped:
            shifts = (shifts - shifts.mean(0)) * np.sqrt(1 - 1 / len(shifts))
        return self._inverse_root @ np.transpose(np.linalg.qr(shifts, mode="r"))

    def scores_without_own_group(self) -> Floats:
        """By equation and row: the linear predictor from the fit to the other groups."""
        batches = self._rows.group_batches
        rows = np.concatenate([batch.ravel() for batch in batches])
        sizes = np.concatenate([np.full(*batch.shape) for batch in batches])
        scores = self._scores.copy()
        scores[:, rows] -= np.matvec(self._whitened[rows], np.repeat(self._whitened_shifts, sizes, axis=0)).T
        return scores

    def test(self, term: int) -> tuple[float, int, float]:
        """Wald's, with Hotelling's allowance for a covariance that comes from few groups."""
        df = int(self.term_df[term])
        if not df:
            return 0.0, 0, 0.0
        if self.untestable[term]:
            return np.nan, df, np.nan
        if self._fitter.separating(self._kept)[term]:
            return self._likelihood_ratio(term, df)
        own = 1 + np.flatnonzero(self._fit.estimable & (self._fitter.term_of == term))
        block, estimate = self.root[own].reshape(df, -1), self._fit.coefficients[own].ravel()
        lengths = np.linalg.norm(block, axis=1).clip(np.finfo(float).tiny)
        whitened = np.linalg.lstsq(block / lengths[:, None], estimate / lengths)[0]
        residual_df = max(self.df - df + 1, 1)
        statistic = float(whitened @ whitened) / df * residual_df / self.df
        log_p = log_p_f(np.array([statistic]), np.array([df]), np.array([residual_df]))[0]
        return statistic, df, float(log_p)

    def _likelihood_ratio(self, term: int, df: int) -> tuple[float, int, float]:
        """A term that separates has no Wald test. Its gain is discounted as if each group's rows were one."""
        gain = self._fitter.fit(toggled(self._kept, term)).deviance - self._fit.deviance
        statistic = max(gain, 0.0) / self._fitter.dispersion(self._fit) / self._rows.greatest_design_effect
        return statistic, df, float(log_p_chi2(np.array([statistic]), np.array([df]))[0])

    @cached_property
    def _inverse_root(self) -> Floats:
        """Of the Hessian: it takes whitened coordinates to coefficients."""
        return self._fitter.covariance_root(self._kept) / np.sqrt(self._fitter.dispersion(self._fit))

    @cached_property
    def _Z(self) -> Floats:
        """By row: a one, then the centred columns that have a coefficient."""
        columns = self._fit.estimable
        return np.c_[np.ones(self._rows.n), self._rows.X[:, columns] - self._fitter.centre[columns]]

    @cached_property
    def _scores(self) -> Floats:
        return (self._Z @ self._fit.coefficients[np.r_[True, self._fit.estimable]]).T

    @cached_property
    def _whitened(self) -> Floats:
        """By row, equation and coordinate."""
        return np.tensordot(self._Z, self._inverse_root[np.r_[True, self._fit.estimable]], 1)

    @cached_property
    def _whitened_shifts(self) -> Floats:
        # The slopes' own part in the scores goes along, as one more column.
        of_slopes = self._scores.T - self._fit.coefficients[0]
        design, gradients = self._fitter.shares(np.dstack([self._whitened, of_slopes]), self._scores)
        slopes = np.tensordot(design[..., -1], design[..., :-1], 2)
        return jackknife.shifts(self._rows.group_batches, design[..., :-1], gradients[:, :-1], slopes)


def untestable(fitter: Fitter) -> Mask:
    return too_many_df(fitter.rows, fitter.rows.encoding.widths * fitter.equations)


def too_many_df(rows: Rows, df: Ints) -> Mask:
    return df > rows.n_groups / GROUPS_PER_DF if rows.grouped else np.zeros(len(df), dtype=bool)


def robust_tests(fitter: Fitter, kept: Mask, terms: Ints) -> Tests:
    """Each term's, in this model if it is kept, and otherwise in this model with it."""
    here = Jackknifed(fitter, kept)
    tests = [(here if kept[term] else Jackknifed(fitter, toggled(kept, term))).test(term) for term in terms]
    statistic, df, log_p = np.array(tests).reshape(-1, 3).T
    return Tests(statistic, df.astype(int), log_p)
