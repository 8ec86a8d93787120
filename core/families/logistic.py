"""Logistic regression for two or more classes.

The searches are exact without refitting every candidate. The logit likelihood is self-concordant: along a
step of length z in the Hessian's metric its curvature changes by at most exp(R z), where R is the largest
standard error of any row's log odds. So a quadratic approximation bounds each candidate's deviance, and
only the candidates that the bound cannot rule out are refitted.
"""

from itertools import combinations

import numpy as np
from scipy import special

from ..arrays import Floats, Ints, Mask
from ..data.rows import Rows
from ..progress import report
from .fitter import Fit, Fitter, toggled
from .linear import LinearFitter
from .newton import evaluate, hessian, inverse_root, maximise
from .tails import log_p_chi2


def standardised(rows: Rows) -> Floats:
    """A row of ones, then a row for each standardised design column."""
    Z = np.ones((rows.X.shape[1] + 1, rows.n))
    np.subtract(rows.X.T, rows.moments.mean[:-1, None], out=Z[1:])
    Z[1:] /= rows.moments.sd[:-1, None]
    return Z


class LogisticFitter(Fitter):
    def __init__(self, rows: Rows, owner: Ints) -> None:
        super().__init__(rows, owner)
        self._Z, self._Y = standardised(rows), rows.indicators[1:]
        self._scale = np.r_[1.0, rows.moments.sd[:-1]][:, None]
        self._linear = LinearFitter(rows, owner)  # aliasing and ranks do not depend on the family
        self.equations = len(self._Y)
        self._last: Fit | None = None

    def adj_r2(self, deviance: Floats, rank: Ints) -> Floats:
        return 1 - (deviance + rank) / self.null_deviance

    def information(self, deviance: Floats, rank: Ints, penalty: float) -> Floats:
        return deviance + penalty * (rank + self.equations)

    def test(self, gain: Floats, df: Ints, deviance: Floats, rank: Ints) -> tuple[Floats, Floats]:
        return gain, log_p_chi2(gain, df)

    def dispersion(self, fit: Fit) -> float:
        return 1.0

    def _fit(self, kept: Mask, start: Floats | None = None, nearby: Floats | None = None) -> Fit:
        estimable = self._linear.fit(kept).estimable
        used = np.r_[True, estimable]
        if start is None and self._last is not None:
            start = (self._last.coefficients * self._scale)[used]
        point, escape = maximise(self._Z[used], self._Y, start if estimable.any() else None, nearby)
        deviance = point.deviance if estimable.any() else self.null_deviance
        rank = int(estimable.sum()) * self.equations
        fit = Fit(deviance, rank, estimable, self._spread(point.coefficients, used))
        if escape is not None:  # a separated fit would be a poor start for the next
            return fit._replace(escape=self._spread(escape, used))
        self._last = fit
        return fit

    def _spread(self, compact: Floats, used: Mask) -> Floats:
        """From standardised coefficients of some columns to slopes on all the design columns."""
        full = np.zeros((len(used), *compact.shape[1:]))
        full[used] = compact
        return (full.T / self._scale.T).T

    def _trials(self, kept: Mask, terms: Ints, best_only: bool) -> tuple[Floats, Ints]:
        fit = self.fit(kept)
        ranks = self._linear.trials(kept, terms)[1] * self.equations
        near = _Quadratic(self, fit, kept, terms)
        deviances = near.bounds()
        deviances[ranks == fit.rank] = fit.deviance
        best = {fit.rank: -np.inf}
        for i in np.argsort(deviances, kind="stable"):
            # The margin lets candidates that tie all be refitted, so that the caller's rule decides.
            ruled_out = best_only and deviances[i] > best.get(ranks[i], np.inf) + 1e-8 * self.null_deviance
            if ranks[i] == fit.rank or ruled_out:
                continue
            report(0)
            other = toggled(kept, terms[i])
            if (key := other.tobytes()) not in self._fits:
                self._fits[key] = self._fit(other, *near.start(self._linear.fit(other).estimable))
            deviances[i] = self._fits[key].deviance
            best[ranks[i]] = min(best.get(ranks[i], np.inf), deviances[i])
        return deviances, ranks

    def _curvature(self, fit: Fit, used: Mask) -> tuple[Floats, Floats, Floats]:
        """At the fit, for some columns: their data, the classes' probabilities and the Hessian."""
        Z = self._Z[used]
        probabilities = evaluate(Z, self._Y, (fit.coefficients * self._scale)[used]).probabilities
        return Z, probabilities, hessian(Z, probabilities)

    def _covariance_root(self, kept: Mask) -> Floats:
        fit = self.fit(kept)
        used = np.r_[True, fit.estimable]
        root = inverse_root(self._curvature(fit, used)[2])
        return self._spread(root.reshape(used.sum(), self.equations, -1), used)

    def _leave_one_out(self, kept: Mask, terms: Ints | None) -> Floats:
        models = [kept] if terms is None else [toggled(kept, term) for term in terms]
        return np.array([self._accuracy(self.fit(model)) for model in models])

    def _accuracy(self, fit: Fit) -> float:
        """Leave-one-out accuracy. Only rows whose class might change without them are refitted."""
        used = np.r_[True, fit.estimable]
        Z, probabilities, H = self._curvature(fit, used)
        coefficients = (fit.coefficients * self._scale)[used]
        scores = np.vstack([np.zeros(self.n), coefficients.T @ Z])
        right = scores.argmax(0) == self.rows.y
        doubtful = np.ones(self.n, dtype=bool)
        if fit.escape is None:
            every = np.vstack([1 - probabilities.sum(0), probabilities])
            se = _log_odds_se(Z, inverse_root(H))
            slack = np.maximum(1 - se**2 * (1 - (every**2).sum(0)) / 2, 1e-12)  # at most 1 − leverage
            pull = (1 - (every * self.rows.indicators).sum(0)) * se * se.max() / slack
            shift = -np.log(np.maximum(1 - pull, 1e-300)) * se / se.max()
            doubtful = (pull >= 1) | (np.diff(np.sort(scores, axis=0)[-2:], axis=0)[0] <= shift)
        if self.equations == 1:
            doubtful &= right  # leaving a row out can only move the fit away from it
        warm = (coefficients, H) if fit.escape is None else (None, None)
        for i in np.flatnonzero(doubtful):
            report(0)
            point, _ = maximise(np.delete(Z, i, axis=1), np.delete(self._Y, i, axis=1), *warm)
            right[i] = np.argmax([0.0, *Z[:, i] @ point.coefficients]) == self.rows.y[i]
        return float(right.mean())


class _Quadratic:
    """The likelihood near one fit, over its own columns and those of the terms that might be added."""

    def __init__(self, fitter: LogisticFitter, fit: Fit, kept: Mask, terms: Ints) -> None:
        self.fitter, self.fit, self.terms, self.adding = fitter, fit, terms, ~kept[terms]
        live = fitter.rows.moments.lengths[:-1] > 0
        self.used = np.r_[True, fit.estimable | (np.isin(fitter.owner, terms[self.adding]) & live)]
        self.has_aliases = ((kept[fitter.owner] & live) > fit.estimable).any()  # they may replace a term
        self.valid = fit.escape is None and self.used.sum() < fitter.n
        if self.valid:
            self.Z, probabilities, self.H = fitter._curvature(fit, self.used)
            self.gradient = (self.Z @ (fitter._Y - probabilities).T).ravel()
            self.coefficients = (fit.coefficients * fitter._scale)[self.used].ravel()

    def _parameters(self, columns: Mask) -> Mask:
        return np.repeat(np.r_[True, columns][self.used], self.fitter.equations)

    def bounds(self) -> Floats:
        """A lower bound on the deviance after each term's move."""
        fit, owner = self.fit, self.fitter.owner
        bounds = np.where(self.adding, 0.0, fit.deviance)
        if not self.valid:
            return bounds
        inside = self._parameters(fit.estimable)
        term_of = np.repeat(np.r_[-1, owner][self.used], self.fitter.equations)
        root = inverse_root(self.H[np.ix_(inside, inside)])
        if not self.adding.all() and not self.has_aliases:
            reach = _log_odds_se(self.Z[inside[:: self.fitter.equations]], root).max()
            wald = _norms(self.coefficients[inside], root @ root.T, term_of[inside], self.terms[~self.adding])
            bounds[~self.adding] += 2 * (np.expm1(-reach * wald) + reach * wald) / reach**2
        if self.adding.any():
            reach = _log_odds_se(self.Z, inverse_root(self.H)).max()
            shared = self.H[np.ix_(~inside, inside)] @ root
            schur = self.H[np.ix_(~inside, ~inside)] - shared @ shared.T
            pull = reach * _norms(self.gradient[~inside], schur, term_of[~inside], self.terms[self.adding])
            gain = 2 * (pull + special.xlog1py(1 - pull, -np.minimum(pull, 0.999))) / reach**2
            bounds[self.adding] = np.where(pull < 0.999, fit.deviance - gain, 0.0)
        return bounds

    def start(self, estimable: Mask) -> tuple[Floats | None, Floats | None]:
        """The quadratic's optimum on other columns, and its Hessian there."""
        if not self.valid or (estimable > self.used[1:]).any():
            return None, None
        wanted = self._parameters(estimable)
        H = self.H[np.ix_(wanted, wanted)]
        root = inverse_root(H)
        optimum = root @ ((self.H @ self.coefficients + self.gradient)[wanted] @ root)
        return optimum.reshape(-1, self.fitter.equations), H


def _norms(vector: Floats, matrix: Floats, term_of: Ints, terms: Ints) -> Floats:
    """For each term, the length of its part of the vector, in the inverse of its block of the matrix."""
    sizes = np.bincount(term_of + 1, minlength=terms.max() + 2)[terms + 1]
    first = np.searchsorted(term_of, terms)
    norms, single = np.zeros(len(terms)), sizes == 1
    norms[single] = np.abs(vector[first[single]]) / np.sqrt(matrix.diagonal()[first[single]].clip(1e-30))
    for i in np.flatnonzero(sizes > 1):
        part = slice(first[i], first[i] + sizes[i])
        norms[i] = np.linalg.norm(vector[part] @ inverse_root(matrix[part, part]))
    return norms


def _log_odds_se(Z: Floats, root: Floats) -> Floats:
    """For each row of data, the largest standard error of the log odds between two classes."""
    by_class = root.reshape(len(Z), -1, root.shape[1]).transpose(1, 2, 0) @ Z
    contrasts = [*by_class, *(a - b for a, b in combinations(by_class, 2))]
    return np.sqrt(np.max([np.einsum("ij,ij->j", c, c) for c in contrasts], axis=0))
