"""Rigorous bounds on logistic fits that have not been made.

The logit likelihood is self-concordant: along a step of length z in the Hessian's metric, its curvature
changes by at most a factor exp(R z), where the *reach* R is the largest standard error of any row's log
odds. So the quadratic approximation at one fit bounds its neighbours, and few of them need refitting.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy import special

from ..arrays import Floats, Ints, Mask
from .newton import evaluate, hessian, inverse_root


@dataclass(frozen=True, eq=False)
class Quadratic:
    """The likelihood near a maximum, which may be over more columns than that fit has."""

    Z: Floats
    Y: Floats
    coefficients: Floats

    @cached_property
    def probabilities(self) -> Floats:
        """Of every class, the baseline first."""
        others = evaluate(self.Z, self.Y, self.coefficients).probabilities
        return np.vstack([1 - others.sum(0), others])

    @cached_property
    def H(self) -> Floats:
        return hessian(self.Z, self.probabilities[1:])

    @cached_property
    def root(self) -> Floats:
        """Times its transpose, the covariance."""
        return inverse_root(self.H)

    @cached_property
    def gradient(self) -> Floats:
        return np.matvec(self.Z, self.Y - self.probabilities[1:]).ravel("F")

    @cached_property
    def log_odds_se(self) -> Floats:
        """For each row of data, the largest standard error of the log odds between two classes."""
        by_class = self.root.reshape(len(self.Z), -1, len(self.root)).transpose(1, 2, 0) @ self.Z
        contrasts = [*by_class, *(a - b for a, b in combinations(by_class, 2))]
        return np.sqrt(np.max([np.einsum("ij,ij->j", c, c) for c in contrasts], axis=0))

    def reach_growth(self, earlier: "Quadratic") -> float:
        """By what factor the reach can exceed that of a fit over at least these columns."""
        ratios = self.probabilities / earlier.probabilities.clip(1e-150)
        # A row's weight between two classes is the product of their probabilities.
        return float(max(min((a * b).min() for a, b in combinations(ratios, 2)), 1e-300) ** -0.5)

    def rises(self, inside: Mask, term_of: Ints, terms: Ints, reach: float) -> Floats:
        """The least that the deviance can rise when each term leaves. Arrays run over parameters."""
        root = self.root if inside.all() else inverse_root(self.H[np.ix_(inside, inside)])
        wald = reach * _norms(self.coefficients.ravel()[inside], root @ root.T, term_of[inside], terms)
        return 2 * (np.expm1(-wald) + wald) / reach**2

    def falls(self, inside: Mask, term_of: Ints, terms: Ints, reach: float) -> Floats:
        """The most that it can fall when each term enters: without limit for a strong one."""
        shared = self.H[np.ix_(~inside, inside)] @ inverse_root(self.H[np.ix_(inside, inside)])
        schur = self.H[np.ix_(~inside, ~inside)] - shared @ shared.T
        pull = reach * _norms(self.gradient[~inside], schur, term_of[~inside], terms)
        fall = 2 * (pull + special.xlog1py(1 - pull, -np.minimum(pull, 0.999))) / reach**2
        return np.where(pull < 0.999, fall, np.inf)

    def optimum(self, wanted: Mask) -> tuple[Floats, Floats]:
        """Of the quadratic over some parameters, the others being zero; and its Hessian there."""
        H = self.H[np.ix_(wanted, wanted)]
        root = inverse_root(H)
        optimum = root @ ((self.H @ self.coefficients.ravel() + self.gradient)[wanted] @ root)
        return optimum.reshape(-1, len(self.Y)), H

    def shifts_without_own_row(self, indicators: Floats) -> Floats:
        """The most that any of a row's log odds can move when the fit leaves that row out."""
        se, probabilities = self.log_odds_se, self.probabilities
        slack = np.maximum(1 - se**2 * (1 - (probabilities**2).sum(0)) / 2, 1e-12)  # at most 1 − leverage
        pull = (1 - (probabilities * indicators).sum(0)) * se * se.max() / slack
        return np.where(pull < 1, -np.log(np.maximum(1 - pull, 1e-300)) * se / se.max(), np.inf)


def _norms(vector: Floats, matrix: Floats, term_of: Ints, terms: Ints) -> Floats:
    """For each term, the length of its part of the vector, in the inverse of its block of the matrix."""
    first = np.searchsorted(term_of, terms)
    sizes = np.searchsorted(term_of, terms, "right") - first
    norms, single = np.zeros(len(terms)), sizes == 1
    norms[single] = np.abs(vector[first[single]]) / np.sqrt(matrix.diagonal()[first[single]].clip(1e-30))
    for i in np.flatnonzero(sizes > 1):
        part = slice(first[i], first[i] + sizes[i])
        norms[i] = np.linalg.norm(vector[part] @ inverse_root(matrix[part, part]))
    return norms
