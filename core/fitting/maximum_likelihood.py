"""The moves of a search, for any likelihood.

A search needs only the best of its candidate moves, so it does not refit them all. At the current fit:

1. One Hessian gives a lower bound on every candidate's deviance (see `bounds`).
2. The candidates are fitted in the order of their bounds, each starting from the quadratic's own optimum.
3. A candidate whose bound is above a deviance that was reached cannot win, and is never fitted.

With many rows the bounds are tight, and a step usually costs one fit. The Hessian gives none if the
likelihood is not self-concordant, or the current fit separates completely. A deletion is also bounded by the
same deletion from the last, larger model.

With few rows the bounds say little of an addition, so many additions are first fitted together, as a stack.
A candidate's fit is given up once it is sure to trail the best.
"""

from functools import cached_property

import numpy as np

from ..support.arrays import Floats, Ints, Mask
from ..support.progress import checkpoint
from .bounds import Deletions, Quadratic, least_reachable, reach_of_uncertain_rows
from .fitter import Fit, toggled, with_intercept
from .likelihood import MAX_PARAMETERS, SelfConcordant
from .newton import maximise
from .newton_fitter import LEAST_WEIGHT_RATIO, NewtonFitter
from .rivals import deviances_with_each, rival_deviances
from .separation import COMPLETE
from .ties import fitting_order

TIE = 1e-8  # of the null deviance
# The reach of an earlier fit serves until it has grown by this factor, or this share of its columns is left.
MAX_REACH_GROWTH, LEAST_SHARE_OF_COLUMNS = 1.5, 0.6
WORTH_STACKING, MAX_STACKED_ROWS = 16, 1_000  # candidates; and rows, beyond which arithmetic is the cost
LITTLE_GAIN = 1e-4  # in deviance
STACKED_ERROR = 1e-3  # in deviance, and far more than it ever is


class MaximumLikelihood(NewtonFitter):
    _reach_from: tuple[Mask, Quadratic] | None = None
    _last_trials: tuple[Mask, Floats] | None = None  # the model, and by term the least it can become

    def deletions(self, kept: Mask, terms: Ints) -> Deletions:
        """From the fit's own quadratic, with no other fit made."""
        if not (self._of_full and isinstance(self.likelihood, SelfConcordant)):
            return super().deletions(kept, terms)
        with self._lock:
            self._deviance_nearby(kept, self._of_full, np.ones(len(self._Z), dtype=bool), np.inf)
            fit = self.fit(kept)
            used = with_intercept(fit.estimable)
            if fit.separation or not len(terms):
                return super().deletions(kept, terms)
            near = self._quadratic(fit, used)
            reach = self.likelihood.reach_factor * self._largest_se(self.likelihood, near, used)
            return near.deletions(fit.deviance, self._terms_of_parameters(used), terms, reach)

    @cached_property
    def _of_full(self) -> Quadratic | None:
        """At the full model, if every coefficient has a finite value."""
        full = self.fit(np.ones(self.term_of[-1] + 1, dtype=bool))
        is_regular = full.estimable.all() and not full.separation
        return self._quadratic(full, with_intercept(full.estimable)) if is_regular else None

    def _trials(self, kept: Mask, terms: Ints, best_only: bool) -> tuple[Floats, Ints]:
        fit = self.fit(kept)
        ranks = self._linear.trials(kept, terms)[1] * self.equations
        gaining = ranks > fit.rank
        entering = np.isin(self.term_of, terms[~kept[terms]]) & self._varies
        used = with_intercept(fit.estimable | entering)
        covered = np.ones(len(terms), dtype=bool)  # by the quadratic
        if not self._has_room_for(used):
            used, covered = with_intercept(fit.estimable), kept[terms]
        has_quadratic = fit.separation is None or (fit.deviance > COMPLETE and not self.has_far_values)
        near = (
            self._quadratic(fit, used)
            if has_quadratic and covered.any() and self._has_room_for(used)
            else None
        )

        bounds = np.where(gaining, 0.0, fit.deviance)  # these always hold
        if near and best_only and isinstance(self.likelihood, SelfConcordant):
            if fit.separation:
                reach = float(reach_of_uncertain_rows(self.likelihood, near.score_se, near.fitted))
            else:
                reach = self.likelihood.reach_factor * self._largest_se(self.likelihood, near, used)
            bounds[covered] = self._lower_bounds(kept, terms[covered], ranks[covered], near, used, reach)
        if near and fit.separation:
            near = self._rough_quadratic(fit, used) if best_only else None
        unbounded = gaining & (bounds == 0) & (np.bincount(self.term_of)[terms] == 1)
        if (
            best_only
            and unbounded.sum() >= WORTH_STACKING
            and (self.n <= MAX_STACKED_ROWS or not fit.separation)
        ):
            bounds[unbounded] = self._near_deviances(fit, terms[unbounded])
        if best_only:
            bounds = np.where(ranks < fit.rank, np.maximum(bounds, self._least_without(kept)[terms]), bounds)

        deviances, waiting = bounds, ranks != fit.rank  # a candidate that is never fitted keeps its bound
        tie = TIE * self.null_deviance  # candidates that tie are all fitted, so that the caller decides
        least = np.full(len(terms), np.inf)  # among the fitted candidates of no greater rank
        order, may_separate = bounds, bounds < tie
        if best_only and may_separate.any():
            order = fitting_order(bounds, may_separate, kept[terms], self.strengths[terms])
        while waiting.any():
            i = np.where(waiting, order, np.inf).argmin()
            # Even a row that is predicted with certainty can hold a fit back, if its value is far enough off.
            to_beat = least[i] + tie if best_only and not self.has_far_values else np.inf
            deviances[i] = self._deviance_nearby(toggled(kept, terms[i]), near, used, to_beat)
            waiting[i] = False
            np.minimum(least, deviances[i], out=least, where=ranks >= ranks[i])
            if best_only:
                waiting = rule_out(deviances, waiting, least, tie)
        self._last_trials = kept.copy(), np.bincount(terms, deviances - 2 * tie, len(kept))
        return deviances, ranks

    def _has_room_for(self, used: Mask) -> bool:
        """For a quadratic: in memory, and in the rows."""
        return bool(used.sum() * self.equations <= MAX_PARAMETERS and used.sum() < self.n)

    def _least_without(self, kept: Mask) -> Floats:
        """By term. A model fits no better without it than any larger model did."""
        if self._last_trials is None or (kept & ~self._last_trials[0]).any():
            return np.zeros(len(kept))
        return self._last_trials[1]

    def _lower_bounds(
        self, kept: Mask, terms: Ints, ranks: Ints, near: Quadratic, used: Mask, reach: float
    ) -> Floats:
        """For each term, the least that the deviance can be after it has moved."""
        fit = self.fit(kept)
        own_ranks = np.bincount(self.term_of, fit.estimable)[terms] * self.equations
        gaining = ranks > fit.rank
        leaving = kept[terms] & (ranks == fit.rank - own_ranks)  # and no aliased column steps in for it
        inside = self._parameters(fit.estimable, used)
        term_of = self._terms_of_parameters(used)
        bounds = np.full(len(terms), fit.deviance)
        if leaving.any():
            bounds[leaving] += near.least_rises(inside, term_of, terms[leaving], reach)
        if gaining.any():
            bounds[gaining] -= near.greatest_falls(inside, term_of, terms[gaining], reach)
        return bounds.clip(0)

    def _near_deviances(self, fit: Fit, terms: Ints) -> Floats:
        """Under the deviance after each of many single columns has entered, from fitting all at once."""
        if not isinstance(self.likelihood, SelfConcordant) or fit.deviance <= COMPLETE or self.has_far_values:
            return np.zeros(len(terms))
        used, extra = with_intercept(fit.estimable), 1 + np.searchsorted(self.term_of, terms)
        models = np.c_[np.tile(np.flatnonzero(used), (len(terms), 1)), extra]
        if fit.separation:
            deviances = rival_deviances(
                self.likelihood, self._Z, models, self.likelihood.null_intercepts()[None]
            )
        else:
            deviances = deviances_with_each(self.likelihood, self._Z, models, self._standardised(fit, used))
        return (deviances - STACKED_ERROR).clip(0)

    def _rough_quadratic(self, fit: Fit, used: Mask) -> Quadratic:
        """Near a separated fit, which is a poor start once its certain rows have lost all their weight."""
        own = with_intercept(fit.estimable)
        rough = maximise(self.likelihood, self._columns(own), is_enough=lambda step: step.gain < LITTLE_GAIN)
        coefficients = np.zeros((used.sum(), self.equations))
        coefficients[own[used]] = rough.coefficients
        return Quadratic(self.likelihood, self._columns(used), coefficients)

    def _largest_se(self, likelihood: SelfConcordant, near: Quadratic, used: Mask) -> float:
        """Of any row's score, or more. It costs as much as a fit, so an earlier one serves while it is close.

        Dropping columns cannot raise a standard error, so only a fall in the rows' weights can.
        """
        if self._reach_from:
            columns, earlier = self._reach_from
            covers = not (used & ~columns).any() and used.sum() > LEAST_SHARE_OF_COLUMNS * columns.sum()
            ratio = likelihood.least_weight_ratio(near.fitted, earlier.fitted) if covers else 0.0
            if ratio >= MAX_REACH_GROWTH**-2:
                return float(earlier.score_se.max()) / ratio**0.5
        self._reach_from = used, near
        return float(near.score_se.max())

    def _deviance_nearby(self, kept: Mask, near: Quadratic | None, used: Mask, to_beat: float) -> float:
        """From the optimum of a neighbour's quadratic, if that has the columns. Beyond `to_beat`, a bound."""
        checkpoint()
        if fit := self._fits.get(kept.tobytes()):
            return fit.deviance
        columns = self._linear.fit(kept).estimable
        wanted = self._parameters(columns, used) if used[1:][columns].all() else None
        optimum = self._optimum(kept, near, wanted, to_beat)
        if optimum.gain_left is not None:
            return least_reachable(optimum.deviance, optimum.gain_left, LEAST_WEIGHT_RATIO)
        return self._remember(kept, self._as_fit(kept, optimum)).deviance

    def _terms_of_parameters(self, used: Mask) -> Ints:
        """An intercept's is -1."""
        return np.repeat(np.r_[-1, self.term_of][used], self.equations)


def rule_out(bounds: Floats, waiting: Mask, least: Floats, tie: float | Floats) -> Mask:
    """Returns those still worth fitting, and raises the others' bounds to above their `least`.

    After complete separation none is: see `ties`.
    """
    lost = waiting & ((least < tie) | (bounds >= least + tie))
    np.maximum(bounds, least + tie, out=bounds, where=lost)
    return waiting & ~lost
