"""Logistic regression for two or more classes. Searches refit only what `bounds` cannot rule out."""

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..data.rows import Rows
from ..progress import report
from .bounds import Quadratic
from .fitter import Fit, Fitter, toggled
from .linear import LinearFitter
from .newton import maximise
from .tails import log_p_chi2

BULK_ROWS = 64  # enough to see where most of a column lies
CROWDED = 0.01  # most values lie within this share of a standard deviation only if a few lie far off


def standardised(rows: Rows, centre: Floats, scale: Floats) -> Floats:
    """A row of ones, then a row for each design column, centred and scaled."""
    Z = np.ones((rows.X.shape[1] + 1, rows.n))
    np.subtract(rows.X.T, centre[:, None], out=Z[1:])
    Z[1:] /= scale[:, None]
    return Z


def centre_and_scale(rows: Rows) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation or, if a far value rules those, its median and deviation.

    A far row is soon predicted with certainty, and then has no weight. The fit rests on the other rows,
    whose differences must not be lost in the scaling.
    """
    mean, sd = rows.moments.mean[:-1], rows.moments.sd[:-1]
    some = np.sort(rows.X[:: rows.n // BULK_ROWS + 1], axis=0)
    median = some[len(some) // 2]
    distances = np.sort(np.abs(some - median), axis=0)
    middle = (len(some) - 1 + (distances == 0).sum(0)) // 2  # among the values that are not the median
    deviation = distances[middle, np.arange(len(mean))]
    crowded = (deviation > 0) & (deviation < CROWDED * sd) & (rows.moments.lengths[:-1] > 0)
    return np.where(crowded, median, mean), np.where(crowded, deviation, sd)


class LogisticFitter(Fitter):
    def __init__(self, rows: Rows, owner: Ints) -> None:
        super().__init__(rows, owner)
        self.centre, scale = centre_and_scale(rows)
        self._Z, self._Y = standardised(rows, self.centre, scale), rows.indicators[1:]
        self._scale = np.r_[1.0, scale][:, None]
        self._linear = LinearFitter(rows, owner)  # aliasing and ranks do not depend on the family
        self.equations = len(self._Y)
        self._last: Fit | None = None
        self._anchor: tuple[Mask, Quadratic] | None = None

    def adj_r2(self, deviance: Floats, rank: Ints) -> Floats:
        return 1 - (deviance + rank) / self.null_deviance

    def information(self, deviance: Floats, rank: Ints, penalty: float) -> Floats:
        return deviance + penalty * (rank + self.equations)

    def test(self, gain: Floats, df: Ints, deviance: Floats, rank: Ints) -> tuple[Floats, Floats]:
        gain = gain * (gain > 1e-7)  # between separated fits, less is only how far each has converged
        return gain, log_p_chi2(gain, df)

    def dispersion(self, fit: Fit) -> float:
        return 1.0

    def _fit(self, kept: Mask, start: Floats | None = None, nearby: Floats | None = None) -> Fit:
        estimable = self._linear.fit(kept).estimable
        used = np.r_[True, estimable]
        if start is None and self._last is not None:
            start = (self._last.coefficients * self._scale)[used]
        point, escape = maximise(self._columns(used), self._Y, start if estimable.any() else None, nearby)
        deviance = point.deviance if estimable.any() else self.null_deviance
        rank = int(estimable.sum()) * self.equations
        fit = Fit(deviance, rank, estimable, self._spread(point.coefficients, used))
        if escape is not None:  # a separated fit would be a poor start for the next
            return fit._replace(escape=self._spread(_escaping(escape), used))
        self._last = fit
        return fit

    def _columns(self, used: Mask) -> Floats:
        """Without a copy if they are the first few, as principal components are."""
        return self._Z[: used.sum()] if used[: used.sum()].all() else self._Z[used]

    def _spread(self, compact: Floats, used: Mask) -> Floats:
        """From standardised coefficients of some columns to slopes on all the design columns."""
        full = np.zeros((len(used), *compact.shape[1:]))
        full[used] = compact
        return (full.T / self._scale.T).T

    def _trials(self, kept: Mask, terms: Ints, best_only: bool) -> tuple[Floats, Ints]:
        fit, adding, live = self.fit(kept), ~kept[terms], self.rows.moments.lengths[:-1] > 0
        ranks = self._linear.trials(kept, terms)[1] * self.equations
        used = np.r_[True, fit.estimable | (np.isin(self.owner, terms[adding]) & live)]
        near = self._near(fit, used) if fit.escape is None and used.sum() < self.n else None

        def parameters(columns: Mask) -> Mask:
            return np.repeat(np.r_[True, columns][used], self.equations)

        deviances = np.where(adding & (ranks > fit.rank), 0.0, fit.deviance)
        if near and best_only:
            inside, reach = parameters(fit.estimable), self._reach(near, used)
            term_of = np.repeat(np.r_[-1, self.owner][used], self.equations)
            if (kept[self.owner] & live == fit.estimable).all():  # or an aliased column may replace a term
                deviances[~adding] += near.rises(inside, term_of, terms[~adding], reach)
            if (gaining := adding & (ranks > fit.rank)).any():
                deviances[gaining] = (fit.deviance - near.falls(inside, term_of, terms[gaining], reach)).clip(
                    0
                )
        best: dict[int, float] = {}
        for i in np.argsort(deviances, kind="stable"):
            # The margin lets candidates that tie all be refitted, so that the caller's rule decides.
            # But complete separation cannot be beaten, and its ties would be decided by rounding.
            bar = best.get(ranks[i], np.inf) + (margin := 1e-8 * self.null_deviance)
            if best_only and bar < 2 * margin:
                deviances[i] = max(deviances[i], bar)
            if ranks[i] == fit.rank or (best_only and deviances[i] >= bar):
                continue
            report(0)
            other = toggled(kept, terms[i])
            if (key := other.tobytes()) not in self._fits:
                columns = self._linear.fit(other).estimable
                warm = (
                    near.optimum(parameters(columns))
                    if near and (columns <= used[1:]).all()
                    else (None, None)
                )
                self._fits[key] = self._fit(other, *warm)
            deviances[i] = self._fits[key].deviance
            best[ranks[i]] = min(best.get(ranks[i], np.inf), deviances[i])
        return deviances, ranks

    def _near(self, fit: Fit, used: Mask) -> Quadratic:
        return Quadratic(self._columns(used), self._Y, (fit.coefficients * self._scale)[used])

    def _reach(self, near: Quadratic, used: Mask) -> float:
        """It costs as much as a fit, so an earlier one serves for as long as it gives a close bound."""
        covered = (
            self._anchor and (used <= self._anchor[0]).all() and used.sum() > 0.6 * self._anchor[0].sum()
        )
        if self._anchor is None or not covered or (growth := near.reach_growth(self._anchor[1])) > 1.5:
            self._anchor, growth = (used, near), 1.0
        return growth * float(self._anchor[1].log_odds_se.max())

    def _covariance_root(self, kept: Mask) -> Floats:
        fit = self.fit(kept)
        used = np.r_[True, fit.estimable]
        return self._spread(self._near(fit, used).root.reshape(used.sum(), self.equations, -1), used)

    def _leave_one_out(self, kept: Mask, terms: Ints | None) -> Floats:
        models = [kept] if terms is None else [toggled(kept, term) for term in terms]
        return np.array([self._accuracy(self.fit(model)) for model in models])

    def _accuracy(self, fit: Fit) -> float:
        """Leave-one-out accuracy. Only rows whose class might change without them are refitted."""
        near = self._near(fit, np.r_[True, fit.estimable])
        scores = np.vstack([np.zeros(self.n), near.coefficients.T @ near.Z])
        right, lead = scores.argmax(0) == self.rows.y, np.diff(np.sort(scores, axis=0)[-2:], axis=0)[0]
        doubtful = lead <= (
            near.shifts_without_own_row(self.rows.indicators) if fit.escape is None else np.inf
        )
        if self.equations == 1:
            doubtful &= right  # leaving a row out can only move the fit away from it
        warm = (near.coefficients, near.H) if fit.escape is None else (None, None)
        for i in np.flatnonzero(doubtful):
            report(0)
            point, _ = maximise(np.delete(near.Z, i, axis=1), np.delete(self._Y, i, axis=1), *warm)
            right[i] = np.argmax([0.0, *near.Z[:, i] @ point.coefficients]) == self.rows.y[i]
        return float(right.mean())


def _escaping(step: Floats) -> Floats:
    """Newton's last step in a separated fit, without the coefficients that have all but converged."""
    return step * (np.abs(step) > 1e-4 * np.abs(step).max())
