"""Rigorous bounds on fits that have not been made, from the quadratic approximation at one that has.

They rest on generalised self-concordance (Bach, 2010, "Self-concordant analysis for logistic regression").
Along a step of length z in the Hessian's metric, the curvature changes by at most a factor exp(R z), where
the *reach* R is the largest standard error of any row's linear predictor, or of any contrast that matters.
Integrating that twice bounds the deviance:

- dropping a term with Wald statistic w² raises it by at least 2 (exp(−R w) + R w − 1) / R²;
- adding one with Rao's statistic s² lowers it by at most 2 (R s + (1 − R s) log(1 − R s)) / R², if R s < 1.

With many rows R is small, and the bounds approach w² and s² themselves.

A fit that separates predicts some rows with certainty, and their standard errors have no limit. But no row's
deviance is negative, so the bounds for the other rows alone hold for all.
"""

from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np
from scipy import special

from ..support.arrays import Floats, Ints, Mask
from ..support.progress import checkpoint
from .likelihood import Likelihood, SelfConcordant
from .newton import inverse_root

STRONG = 0.999  # from this R s on, the bound on a fall is as good as none
NO_VARIANCE = 1e-30
FEW_EQUATIONS = 4  # with more, their pairs are quicker as one product for each row
CELLS_AT_ONCE, LEAST_ROWS_AT_ONCE = 2_000_000, 64


class Deletions(NamedTuple):
    """What is known of deleting some terms from a fit. Beyond `least_after`, by default nothing."""

    least_after: Floats  # by term: the least deviance without it
    places: Ints = np.zeros(0, dtype=int)  # by coefficient of those terms: which of them it is of
    slopes: Floats = np.zeros(0)
    covariance: Floats = np.zeros((0, 0))
    reach: float = 0.0


@dataclass(frozen=True, eq=False)
class Quadratic:
    """The likelihood near a fit. `Z` may also have columns that could enter, with coefficients of zero.

    Masks and `term_of` run over the flattened coefficients.
    """

    likelihood: Likelihood
    Z: Floats
    coefficients: Floats

    @cached_property
    def fitted(self) -> Floats:
        return self.likelihood.evaluate(self.coefficients.T @ self.Z)[1]

    @cached_property
    def gradient(self) -> Floats:
        return self.likelihood.gradient(self.Z, self.fitted)

    @cached_property
    def hessian(self) -> Floats:
        return self.likelihood.hessian(self.Z, self.fitted)

    @cached_property
    def root(self) -> Floats:
        """Times its transpose, the covariance."""
        return inverse_root(self.hessian)

    @cached_property
    def score_se(self) -> Floats:
        return score_se(self.root, self.Z)

    def least_rises(self, inside: Mask, term_of: Ints, terms: Ints, reach: float) -> Floats:
        """The least that the deviance can rise when each term leaves."""
        root = self.root if inside.all() else inverse_root(self.hessian[np.ix_(inside, inside)])
        wald = _lengths_by_term(self.coefficients.ravel()[inside], root @ root.T, term_of[inside], terms)
        return least_rise(wald, reach)

    def deletions(self, deviance: float, term_of: Ints, terms: Ints, reach: float) -> Deletions:
        rises = self.least_rises(np.ones(len(term_of), dtype=bool), term_of, terms, reach)
        own, places = np.nonzero(term_of[:, None] == terms)
        root = self.root[own]
        return Deletions(deviance + rises, places, self.coefficients.ravel()[own], root @ root.T, reach)

    def greatest_falls(self, inside: Mask, term_of: Ints, terms: Ints, reach: float) -> Floats:
        """The most that it can fall when each term enters: without limit for a strong one."""
        H, outside = self.hessian, ~inside
        shared = H[np.ix_(outside, inside)] @ inverse_root(H[np.ix_(inside, inside)])
        schur_complement = H[np.ix_(outside, outside)] - shared @ shared.T
        rao = _lengths_by_term(self.gradient[outside], schur_complement, term_of[outside], terms)
        return greatest_fall(rao, reach)

    def optimum(self, wanted: Mask) -> tuple[Floats, Floats]:
        """Of the quadratic over some coefficients, the others being zero; and its Hessian there."""
        H = self.hessian[np.ix_(wanted, wanted)]
        root = inverse_root(H)
        target = self.hessian @ self.coefficients.ravel() + self.gradient
        optimum = root @ (target[wanted] @ root)
        return optimum.reshape(-1, self.likelihood.equations), H


def score_se(root: Floats, Z: Floats) -> Floats:
    """For each row of data, the largest standard error of a score, or of the difference of two.

    `root` is the covariance's. Both may be stacks.
    """
    by_equation = np.moveaxis(root.reshape(*Z.shape[:-1], -1, root.shape[-1]), -2, 0).mT
    at_once = max(CELLS_AT_ONCE // by_equation[..., 0].size, LEAST_ROWS_AT_ONCE)
    parts = np.split(Z, range(at_once, Z.shape[-1], at_once), axis=-1)
    return np.sqrt(np.concatenate([_largest_variance(by_equation @ part) for part in parts], axis=-1))


def _largest_variance(whitened: Floats) -> Floats:
    checkpoint()
    if len(whitened) <= FEW_EQUATIONS:
        contrasts = chain(whitened, (a - b for a, b in combinations(whitened, 2)))
        return reduce(np.maximum, (np.einsum("...ij,...ij->...j", own, own) for own in contrasts))
    by_row = np.ascontiguousarray(np.moveaxis(whitened, (0, -2), (-2, -1)))
    covariances = by_row @ by_row.mT
    variances = covariances.diagonal(axis1=-2, axis2=-1)
    of_differences = variances[..., None] + variances[..., None, :] - 2 * covariances
    return np.maximum(variances.max(-1), of_differences.max((-2, -1)))


def reach_of_uncertain_rows(likelihood: SelfConcordant, se: Floats, fitted: Floats) -> Floats:
    return likelihood.reach_factor * se.max(-1, initial=NO_VARIANCE, where=likelihood.uncertain_rows(fitted))


def least_rise(wald: Floats, reach: float | Floats) -> Floats:
    return 2 * (np.expm1(-reach * wald) + reach * wald) / reach**2


def greatest_fall(rao: Floats, reach: float | Floats) -> Floats:
    pull = reach * rao
    fall = 2 * (pull + special.xlog1py(1 - pull, -np.minimum(pull, STRONG))) / reach**2
    return np.where(pull < STRONG, fall, np.inf)


def least_reachable[T: (float, Floats)](deviance: T, gain: T, weight_ratio: float = 1.0) -> T:
    """By an unfinished fit, whose next Newton step promises that gain, provided that the step `is_short`."""
    return deviance - 2 * gain / weight_ratio


def _lengths_by_term(vector: Floats, matrix: Floats, term_of: Ints, terms: Ints) -> Floats:
    """For each term, the length of its part of the vector, in the inverse of its block of the matrix."""
    first = np.searchsorted(term_of, terms)
    sizes = np.searchsorted(term_of, terms, "right") - first
    lengths, single = np.zeros(len(terms)), sizes == 1
    variances = matrix.diagonal()[first[single]].clip(NO_VARIANCE)
    lengths[single] = np.abs(vector[first[single]]) / np.sqrt(variances)
    for i in np.flatnonzero(sizes > 1):
        part = slice(first[i], first[i] + sizes[i])
        lengths[i] = np.linalg.norm(vector[part] @ inverse_root(matrix[part, part]))
    return lengths
