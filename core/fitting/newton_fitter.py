"""Fits of sets of terms by Newton's method, for any likelihood."""

from functools import cached_property
from typing import Any

import numpy as np

from ..rows import Rows
from ..support.arrays import Floats, Ints, Mask
from .additions import Additions, NewtonAdditions
from .bounds import Quadratic, least_reachable
from .effective_df import Limits
from .fitter import Fit, Fitter, with_intercept
from .inference import CONVERGENCE, LikelihoodTheory
from .jackknife import RowShares
from .least_squares import LeastSquares
from .likelihood import Likelihood, SelfConcordant, check_parameters
from .newton import Optimum, Step, maximise
from .score_test import MANY_COLUMNS, score_log_p, thin_terms
from .separation import COMPLETE, Separation
from .standardising import centre_and_scale, standardised
from .ties import solo_strengths

SETTLED = 1e-4  # of the largest, in Newton's last step: such a coefficient is not running away
LEAST_WEIGHT_RATIO = 0.02  # at which an earlier Hessian still bounds a fit


class NewtonFitter(Fitter):
    """Masks named `used` run over the rows of `Z`: the intercept, then the design columns."""

    def __init__(self, rows: Rows, likelihood: Likelihood, term_of: Ints | None = None) -> None:
        super().__init__(rows, likelihood.null_deviance, term_of)
        self.likelihood, self.equations = likelihood, likelihood.equations
        self.centre, scale = centre_and_scale(rows)
        self._Z = standardised(rows, self.centre, scale)
        self._scale = np.r_[1.0, scale][:, None]
        self._linear = LeastSquares(rows, term_of)  # aliasing and ranks do not depend on the family
        self._last: Fit | None = None  # a start for the next

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.rows, self.likelihood, self.term_of)

    @cached_property
    def inference(self) -> LikelihoodTheory:  # type: ignore[override]
        theory = self.likelihood.theory(self.n)
        if not self.likelihood.may_be_dispersed:
            return theory
        return theory.with_dispersion(*self.estimated_dispersion())

    def estimated_dispersion(self) -> tuple[float, int]:
        """From the full model, with its degrees of freedom."""
        fit = self.fit(np.ones(self.term_of[-1] + 1, dtype=bool))
        near, df = self._quadratic(fit, with_intercept(fit.estimable)), max(self.n - 1 - fit.rank, 1)
        return float(self.likelihood.dispersion(near.fitted, near.score_se, df)), df

    def shares(self, columns: Floats, scores: Floats) -> RowShares:
        return self.likelihood.shares(columns, self.likelihood.evaluate(scores)[1])

    def working_errors(self, scores: Floats) -> tuple[Floats, Floats]:
        fitted = self.likelihood.evaluate(scores[None])[1]
        sd = np.sqrt(self.likelihood.variances(fitted))
        return sd, self.likelihood.residuals(fitted)[0] / sd

    def statistics(self, fit: Fit) -> dict[str, float]:
        own = {
            "log_lik": float(self.inference.saturated - fit.deviance / 2),
            "parameters": fit.rank + self.inference.intercepts,
        }
        if self.likelihood.may_be_dispersed:
            own["dispersion"] = self.dispersion(fit)
        if (crowding := self.crowding(fit)) > 1:
            own["crowding"] = crowding
        return super().statistics(fit) | own

    @cached_property
    def df_limits(self) -> Limits:
        return self.likelihood.df_limits(self.rows.groups)

    @property
    def may_have_thin_terms(self) -> bool:
        return bool(np.bincount(self.term_of).max() >= MANY_COLUMNS)

    @cached_property
    def thin(self) -> Mask:
        if not self.may_have_thin_terms:
            return super().thin
        return thin_terms(self._Z[1:], self.term_of, float(self.df_limits.most.min() + 1) / self.n)

    def score_log_p(self, kept: Mask, term: int) -> float:
        fit = self.fit(kept)
        used = with_intercept(fit.estimable | (self.term_of == term) & self._varies)
        unspent = 1 - fit.rank / self.equations / self.n
        return score_log_p(self._quadratic(fit, used), self._parameters(fit.estimable, used), unspent)

    def additions(self, kept: Mask) -> Additions | None:
        fit = self.fit(kept)
        if fit.separation or self.has_far_values or not isinstance(self.likelihood, SelfConcordant):
            return None
        used = with_intercept(fit.estimable)
        start = self._standardised(fit, used)
        return NewtonAdditions(self.rows, self.df_limits, self.likelihood, self._Z, used.nonzero()[0], start)

    @property
    def precision(self) -> float:
        return CONVERGENCE

    @cached_property
    def strengths(self) -> Floats:
        return solo_strengths(self.likelihood, self._Z, np.bincount(self.term_of))

    def _fit(self, kept: Mask) -> Fit:
        return self._as_fit(kept, self._optimum(kept))

    def _optimum(
        self, kept: Mask, near: Quadratic | None = None, wanted: Mask | None = None, to_beat: float = np.inf
    ) -> Optimum:
        """It may start from the optimum of a neighbour's quadratic over its `wanted` coefficients."""
        check_parameters(1 + int(kept[self.term_of].sum()), self.equations)
        used = with_intercept(self._linear.fit(kept).estimable)
        likelihood, Z, start, hessian = self.likelihood, self._columns(used), None, None
        if not used[1:].any():
            return maximise(likelihood, Z)
        if near and wanted is not None:
            start, hessian = near.optimum(wanted)
        elif self._last is not None:
            start = self._standardised(self._last, used)

        def is_beaten(step: Step) -> bool:
            here, there = step.origin, step.curved_at or near
            least = least_reachable(here.deviance, step.gain, LEAST_WEIGHT_RATIO)
            if least < to_beat or not there or not isinstance(likelihood, SelfConcordant):
                return False
            ratio = 1.0 if there is here else likelihood.least_weight_ratio(here.fitted, there.fitted)
            return ratio >= LEAST_WEIGHT_RATIO and likelihood.is_short(here.fitted, step.change.T @ Z, ratio)

        return maximise(likelihood, Z, start, hessian, is_beaten)

    def _as_fit(self, kept: Mask, optimum: Optimum) -> Fit:
        estimable = self._linear.fit(kept).estimable
        used, is_null = with_intercept(estimable), not estimable.any()
        fit = Fit(
            deviance=self.null_deviance if is_null else optimum.deviance,
            rank=int(estimable.sum()) * self.equations,
            estimable=estimable,
            coefficients=self._on_all_columns(optimum.coefficients, used),
        )
        if optimum.separation is None:  # a separated fit would be a poor start for the next
            self._last = fit
            return fit
        running_away = np.abs(optimum.separation) > SETTLED * np.abs(optimum.separation).max()
        direction = self._on_all_columns(optimum.separation * running_away, used)
        deviance = fit.deviance if fit.deviance > COMPLETE else 0.0  # its limit, so that all such fits tie
        return fit._replace(deviance=deviance, separation=Separation(direction, self.likelihood))

    def _covariance_root(self, kept: Mask) -> Floats:
        fit = self.fit(kept)
        used = with_intercept(fit.estimable)
        root = self._quadratic(fit, used).root * np.sqrt(self.dispersion(fit))
        return self._on_all_columns(root.reshape(used.sum(), self.equations, -1), used)

    @property
    def _varies(self) -> Mask:
        return self.rows.moments.lengths[:-1] > 0

    def _quadratic(self, fit: Fit, used: Mask) -> Quadratic:
        return Quadratic(self.likelihood, self._columns(used), self._standardised(fit, used))

    def _parameters(self, columns: Mask, used: Mask) -> Mask:
        """Among the flattened coefficients of the used columns, those of the intercept and some columns."""
        return np.repeat(with_intercept(columns)[used], self.equations)

    def _columns(self, used: Mask) -> Floats:
        """Without a copy if they are the first few, as principal components are."""
        count = used.sum()
        return self._Z[:count] if used[:count].all() else self._Z[used]

    def _standardised(self, fit: Fit, used: Mask) -> Floats:
        return (fit.coefficients * self._scale)[used]

    def _on_all_columns(self, standardised: Floats, used: Mask) -> Floats:
        """From standardised coefficients of some columns to slopes on all the design columns."""
        full = np.zeros((len(used), *standardised.shape[1:]))
        full[used] = standardised
        return (full.T / self._scale.T).T
