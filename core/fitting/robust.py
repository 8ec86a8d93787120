"""Standard errors and tests that hold when rows are weighted, or come in groups."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import null_space

from ..rows import Rows
from ..support.arrays import Floats, Ints, Mask
from . import jackknife
from .combinations import NO_WEIGHT, combinations
from .fitter import PERFECT, Fitter, toggled, with_intercept
from .tails import log_p_chi2, log_p_f

GROUPS_PER_DF = 2  # a term with more degrees of freedom than that allows gets no test


class Tests(NamedTuple):
    """By term. The statistic and log p are NaN where the groups are too few for a test."""

    statistic: Floats
    df: Ints
    log_p: Floats

    @classmethod
    def of(cls, stacked: Floats) -> Tests:
        """For ranking, so a term that has no test gets a p of 1."""
        return cls(stacked[0], stacked[1].astype(int), np.nan_to_num(stacked[2]))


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

    def tests(self, terms: Ints, of_dropping: bool = False) -> Tests:
        """Wald's, with Hotelling's allowance for a covariance that comes from few groups.

        They are of each term's coefficients, or else of what the fit would lose without the term.
        """
        contrasts = [self._contrasts(term, of_dropping) for term in terms]
        df = np.array([len(own) for own in contrasts], dtype=int) * self._fitter.equations
        is_untestable = self.untestable[terms] & (df > 0)
        is_perfect = self._fit.deviance <= PERFECT * self._fitter.null_deviance  # its residuals are rounding
        separates = (self._fitter.separating(self._kept)[terms] | is_perfect) & ~is_untestable
        has_wald = (df > 0) & ~is_untestable & ~separates
        wald, residual_df = np.zeros(len(terms)), np.maximum(self.df - df + 1, 1)
        wald[has_wald] = [self._wald(terms[i], contrasts[i]) for i in np.flatnonzero(has_wald)]
        statistic = wald / df.clip(1) * residual_df / self.df
        log_p = log_p_f(statistic, df, residual_df)
        if separates.any():
            statistic[separates] = [self._discounted_gain(term) for term in terms[separates]]
            log_p[separates] = log_p_chi2(statistic[separates], df[separates])
        statistic[is_untestable] = log_p[is_untestable] = np.nan
        return Tests(statistic, df, log_p)

    def _contrasts(self, term: int, of_dropping: bool) -> Floats:
        """Rows of weights on its coefficients. What other terms' aliased columns make up is not lost."""
        term_of, own = self._fitter.term_of, self._own_columns(term)
        if of_dropping:
            stand_ins = self._combinations[term_of[self._kept[term_of] & ~self._fit.estimable] != term]
            if stand_ins[:, own].any():
                return null_space(stand_ins[:, own], NO_WEIGHT).T * self._rows.moments.lengths[own]
        return np.eye(len(own))

    def _own_columns(self, term: int) -> Ints:
        return np.flatnonzero(self._fit.estimable & (self._fitter.term_of == term))

    @cached_property
    def _combinations(self) -> Floats:
        return combinations(self._rows, self._kept[self._fitter.term_of], self._fit.estimable)

    def _wald(self, term: int, contrasts: Floats) -> float:
        own = 1 + self._own_columns(term)
        estimate = (contrasts @ self._fit.coefficients[own]).ravel()
        block = (contrasts @ self.root[own].reshape(len(own), -1)).reshape(len(estimate), -1)
        lengths = np.sqrt(np.vecdot(block, block)).clip(np.finfo(float).tiny)
        whitened = np.linalg.lstsq(block / lengths[:, None], estimate / lengths)[0]
        return float(whitened @ whitened)

    def _discounted_gain(self, term: int) -> float:
        """A term that separates has no Wald test. Its gain is discounted as if each group's rows were one."""
        gain = self._fitter.fit(toggled(self._kept, term)).deviance - self._fit.deviance
        return max(gain, 0.0) / self._fitter.dispersion(self._fit) / self._rows.greatest_design_effect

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
        return (self._Z @ self._fit.coefficients[with_intercept(self._fit.estimable)]).T

    @cached_property
    def _whitened(self) -> Floats:
        """By row, equation and coordinate."""
        return np.tensordot(self._Z, self._inverse_root[with_intercept(self._fit.estimable)], 1)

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
    tests, is_kept = np.zeros((3, len(terms))), kept[terms]
    if is_kept.any():
        tests[:, is_kept] = Jackknifed(fitter, kept).tests(terms[is_kept], of_dropping=True)
    for i in np.flatnonzero(~is_kept):
        tests[:, [i]] = Jackknifed(fitter, toggled(kept, terms[i])).tests(terms[[i]], of_dropping=True)
    statistic, df, log_p = tests
    return Tests(statistic, df.astype(int), log_p)
