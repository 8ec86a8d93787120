"""Standard errors and tests that hold when rows are weighted, or come in groups."""

from functools import cached_property
from itertools import compress

import numpy as np
from scipy.linalg import null_space

from ..rows import Rows
from ..support.arrays import Floats, Ints, Mask
from . import jackknife
from .combinations import NO_WEIGHT, combinations
from .effective_df import Reference
from .fitter import PERFECT, Fit, Fitter, toggled, with_intercept
from .inference import Tests
from .tails import log_p_chi2

GROUPS_PER_DF = 2  # a term with more degrees of freedom than that allows gets no test
SLIGHT_OVERLAP = 0.03  # of two directions: all that an outlying row has with another term


class Jackknifed:
    """One fit, with the cluster jackknife's covariance; or, for weights without groups, with HC3."""

    def __init__(self, fitter: Fitter, kept: Mask) -> None:
        self._fitter, self._kept = fitter, kept
        self._rows, self._fit = fitter.rows, fitter.fit(kept)
        self._reference = Reference(self._rows, self._fit.rank // fitter.equations, fitter.df_limits)

    @property
    def df(self) -> int:
        """Of the t distribution, for an estimate to which most of the groups contribute."""
        return self._reference.usual_df

    @property
    def coefficient_df(self) -> Floats:
        """The same for each coefficient in the data's units, by column and equation."""
        roots = self._rows.encoding.in_data_units(self._fitter.centre, self._inverse_root)
        lengths = np.linalg.norm(roots, axis=-1)
        directions = roots[lengths > 0] / lengths[lengths > 0][:, None]
        df = np.full(lengths.shape, float(self.df))
        df[lengths > 0] = self._reference.t_df(
            _along(directions[:, None], self._design), np.nonzero(lengths)[1]
        )
        return df

    @property
    def untestable(self) -> Mask:
        return untestable(self._fitter)

    @cached_property
    def root(self) -> Floats:
        """Shaped as `Fitter.covariance_root` is."""
        deviations = jackknife.deviations(self._left_out.shifts, self._rows.grouped)
        return self._inverse_root @ np.transpose(np.linalg.qr(deviations, mode="r"))

    def scores_without_own_group(self) -> Floats:
        """By equation and row: the linear predictor from the fit to the other groups."""
        batches = self._rows.group_batches
        rows = np.concatenate([batch.ravel() for batch in batches])
        sizes = np.concatenate([np.full(*batch.shape) for batch in batches])
        scores = self.scores.copy()
        scores[:, rows] -= np.matvec(self.whitened[rows], np.repeat(self._left_out.shifts, sizes, axis=0)).T
        return scores

    def tests(self, terms: Ints, of_dropping: bool = False) -> Tests:
        """Of each term's coefficients, or else of what the fit would lose without the term."""
        contrasts = [self._contrasts(term, of_dropping) for term in terms]
        df = np.array([len(own) for own in contrasts], dtype=int) * self._fitter.equations
        is_untestable = self.untestable[terms] & (df > 0)
        is_perfect = self._fit.deviance <= PERFECT * self._fitter.null_deviance  # its residuals are rounding
        separates = (self._fitter.separating(self._kept)[terms] | is_perfect) & ~is_untestable
        has_f = (df > 0) & ~is_untestable & ~separates
        statistic, log_p = np.zeros((2, len(terms)))
        parts = [self._testable(terms[i], contrasts[i]) for i in np.flatnonzero(has_f)]
        statistic[has_f], log_p[has_f] = self._f_tests(parts)
        if separates.any():
            gains = np.array([self._gain(term) for term in terms[separates]])
            statistic[separates], _, log_p[separates] = discounted_tests(
                self._fitter, self._fit, gains, df[separates]
            )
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

    def _gain(self, term: int) -> float:
        return self._fitter.fit(toggled(self._kept, term)).deviance - self._fit.deviance

    def _own_columns(self, term: int) -> Ints:
        return np.flatnonzero(self._fit.estimable & (self._fitter.term_of == term))

    @cached_property
    def _combinations(self) -> Floats:
        return combinations(self._rows, self._kept[self._fitter.term_of], self._fit.estimable)

    def _testable(self, term: int, contrasts: Floats) -> tuple[Floats, Floats]:
        """The contrasts as directions in whitened coordinates, and the estimate of each.

        What one group alone determines cannot be tested, and is left out.
        """
        own = 1 + self._own_columns(term)
        estimate = (contrasts @ self._fit.coefficients[own]).ravel()
        directions = (contrasts @ self._inverse_root[own].reshape(len(own), -1)).reshape(len(estimate), -1)
        if not len(self._left_out.alone):
            return directions, estimate
        basis, along = _orthonormal(directions, estimate)
        _, overlaps, mixes = np.linalg.svd(self._left_out.alone @ basis.T)
        others = mixes[(overlaps > SLIGHT_OVERLAP).sum() :]
        return others @ basis, others @ along

    def _f_tests(self, parts: list[tuple[Floats, Floats]]) -> Floats:
        """Those of one size are made together."""
        sizes, tests = np.array([len(estimate) for _, estimate in parts]), np.zeros((2, len(parts)))
        for size in set(sizes.tolist()) - {0}:
            directions, estimates = _orthonormal(*map(np.array, zip(*compress(parts, sizes == size))))
            shifts, design = _along(directions, self._left_out.shifts), _along(directions, self._design)
            tests[:, sizes == size] = self._reference.f_tests(estimates, shifts, design)
        return tests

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
    def scores(self) -> Floats:
        """By equation and row."""
        return (self._Z @ self._fit.coefficients[with_intercept(self._fit.estimable)]).T

    @cached_property
    def whitened(self) -> Floats:
        """By row, equation and coordinate."""
        return np.tensordot(self._Z, self._inverse_root[with_intercept(self._fit.estimable)], 1)

    @cached_property
    def _shares(self) -> jackknife.RowShares:
        """The slopes' own part in the scores goes along, as one more column."""
        of_slopes = self.scores.T - self._fit.coefficients[0]
        return self._fitter.shares(np.dstack([self.whitened, of_slopes]), self.scores)

    @property
    def _design(self) -> Floats:
        return self._shares.design[..., :-1]

    @cached_property
    def _left_out(self) -> jackknife.LeftOut:
        slopes = np.tensordot(self._shares.design[..., -1], self._design, 2)
        shares = jackknife.RowShares(self._design, self._shares.gradients[:, :-1])
        return jackknife.left_out(self._rows.group_batches, shares, slopes)


def _orthonormal(directions: Floats, estimates: Floats) -> tuple[Floats, Floats]:
    """Mixes of the directions, and the same mixes of their estimates. They may be a stack."""
    basis, triangle = np.linalg.qr(directions.mT)
    return basis.mT, np.linalg.solve(triangle.mT, estimates[..., None])[..., 0]


def _along(directions: Floats, vectors: Floats) -> Floats:
    """For each of a stack of sets of directions, the vectors in those coordinates."""
    return np.moveaxis(np.tensordot(directions, vectors, (-1, -1)), 1, -1)


def untestable(fitter: Fitter) -> Mask:
    return too_many_df(fitter.rows, fitter.rows.encoding.widths * fitter.equations)


def too_many_df(rows: Rows, df: Ints) -> Mask:
    return df > rows.n_groups / GROUPS_PER_DF if rows.grouped else np.zeros(len(df), dtype=bool)


def discounted_tests(fitter: Fitter, fit: Fit, gains: Floats, df: Ints) -> Tests:
    """For terms that separate: the likelihood ratio, discounted as if each group's rows were one."""
    statistic = gains.clip(0) / fitter.dispersion(fit) / fitter.rows.greatest_design_effect
    return Tests(statistic, df, log_p_chi2(statistic, df))
