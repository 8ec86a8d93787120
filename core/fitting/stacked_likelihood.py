"""Maximum likelihood on a stack of row sets.

Candidates are ruled out by their bounds, as in `maximum_likelihood`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import NamedTuple, Self

import numpy as np

from ..rows import Outcomes, Rows, Stack
from ..support.arrays import Floats, Ints, Mask
from . import bounds
from .batch import Batch, with_moves
from .inference import LikelihoodTheory
from .likelihood import SelfConcordant, scores_of
from .maximum_likelihood import TIE, rule_out
from .stacked_newton import CELLS_AT_ONCE, hessians, maximise_all, positions
from .stacked_squares import RegularSets
from .stacked_sweep import StackedSweep
from .ties import fitting_order, solo_strengths


@dataclass(frozen=True, eq=False)
class _Sets:
    """What all the models share. Masks of coefficients run over the flattened ones, intercepts first."""

    rows: Rows
    positions: Ints  # in the stack
    likelihood: SelfConcordant
    Z: Floats
    varies: Mask  # by set and design column
    term_df: Ints
    inference: LikelihoodTheory

    @classmethod
    def of(
        cls,
        stack: Stack,
        sets: Ints,
        varies: Mask,
        rows: Rows,
        likelihood_of: Callable[[Outcomes], SelfConcordant],
    ) -> _Sets:
        mean, sd = rows.moments.mean[:-1], rows.moments.sd[:-1]
        outcomes = stack.outcomes.take(sets)
        standardised = (stack.shifted[sets, :, :-1] + (stack.first[sets, :, :-1] - mean)) / sd
        Z = np.ascontiguousarray(np.insert(standardised, 0, 1.0, axis=2).mT)
        if outcomes.weights is not None:
            Z *= outcomes.weights[:, None] > 0  # or the padding's scores might overflow
        likelihood = likelihood_of(outcomes)
        inference = likelihood.theory(stack.n[sets]).take(np.arange(len(sets))[:, None])  # as columns
        # A level that a set lacks has no coefficient.
        term_df = np.add.reduceat(varies * likelihood.equations, rows.encoding.starts, axis=1)
        shared = cls(rows, sets, likelihood, Z, varies, term_df, inference)
        return shared.with_dispersions() if likelihood.may_be_dispersed else shared

    def with_dispersions(self) -> _Sets:
        """Each set's, from its own full model."""
        sets, everything = np.arange(len(self.Z)), np.ones(self.term_df.shape, dtype=bool)
        used = self.coefficients(sets, everything)
        coefficients = self.fit(sets, used, self.null_coefficients)[1]
        fitted = self.likelihood.evaluate(scores_of(coefficients, self.Z))[1]
        se = _score_se(hessians(self.likelihood, self.Z, fitted, used), self.Z, used)
        df = self.inference.n - 1 - self.term_df.sum(1, keepdims=True)
        estimates = self.likelihood.dispersion(fitted, se, df[:, 0])
        return replace(self, inference=self.inference.with_dispersion(estimates[:, None], df))

    def coefficients(self, sets: Ints, terms: Mask) -> Mask:
        columns = terms[:, self.rows.encoding.term_of] & self.varies[sets]
        return np.insert(columns, 0, True, axis=1).repeat(self.inference.equations, axis=1)

    @cached_property
    def term_bounds(self) -> Ints:
        return (1 + self.rows.encoding.bounds) * self.inference.equations

    @cached_property
    def strengths(self) -> Floats:
        return solo_strengths(self.likelihood, self.Z, self.rows.encoding.widths)

    def fit(
        self, sets: Ints, used: Mask, start: Floats, to_beat: Floats | float = np.inf
    ) -> tuple[Floats, Floats]:
        """As `maximise_all`. Each model gets only its own columns, and a few models are fitted at a time."""
        equations, limits = self.inference.equations, np.broadcast_to(to_beat, len(sets))
        deviances, coefficients = np.empty(len(sets)), np.zeros(used.shape)
        places = positions(used)
        columns = places[:, ::equations] // equations
        at_once = max(CELLS_AT_ONCE // (columns.shape[1] * self.Z.shape[2]), 1)
        for some in np.array_split(np.arange(len(sets)), ceil(len(sets) / at_once)):
            Z, is_used = self.Z[sets[some, None], columns[some]], places[some] >= 0
            deviances[some], own = maximise_all(
                self.likelihood.take(sets[some]), Z, is_used, start[some[:, None], places[some]], limits[some]
            )
            model, place = np.nonzero(is_used)
            coefficients[some[model], places[some[model], place]] = own[is_used]
        return deviances, coefficients

    @cached_property
    def null_coefficients(self) -> Floats:
        return self.likelihood.null_coefficients(self.Z).reshape(len(self.Z), -1)


class _Quadratics(NamedTuple):
    """At each model, over all the columns."""

    sweep: StackedSweep
    likelihood: SelfConcordant
    Z: Floats
    fitted: Floats
    hessian: Floats


class StackedLikelihood(Batch):
    def __init__(self, shared: _Sets, own: Ints, kept: Mask, deviance: Floats, coefficients: Floats) -> None:
        self.rows, self.sets, self.kept = shared.rows, shared.positions[own], kept
        self.inference = shared.inference.take(own)
        self.rank = (shared.term_df[own] * kept).sum(1, keepdims=True)
        self.deviance = np.where(self.rank == 0, self.inference.null_deviance, deviance[:, None])
        self._shared, self._own, self._coefficients = shared, own, coefficients
        # By model and term, for the moves that have been fitted.
        self._deviance_after = np.full(kept.shape, np.nan)
        self._coefficients_after = np.zeros((*kept.shape, coefficients.shape[1]))

    @classmethod
    def start(
        cls, stack: Stack, rows: Rows, kept: Mask, likelihood_of: Callable[[Outcomes], SelfConcordant]
    ) -> Self | None:
        """That model, on each of the stack's regular sets. `rows` are any with the same terms."""
        sets, full = RegularSets.of(stack.correlations(), rows, may_alias=False)
        if not len(sets):
            return None
        shared, own = _Sets.of(stack, sets, full.inside[sets], rows, likelihood_of), np.arange(len(sets))
        models = np.tile(kept, (len(own), 1))
        deviance, coefficients = shared.fit(own, shared.coefficients(own, models), shared.null_coefficients)
        return cls(shared, own, models, deviance, coefficients)

    @property
    def strengths(self) -> Floats:
        return self._shared.strengths[self._own]

    def trials(self, candidates: Mask, best_only: bool) -> tuple[Floats, Ints]:
        term_df = self._shared.term_df[self._own]
        ranks = self.rank + candidates * np.where(self.kept, -term_df, term_df)
        waiting = ranks != self.rank
        deviances = np.where(waiting, self.lower_bounds(waiting), self.deviance)
        tie = TIE * self.inference.null_deviance
        least = np.full(ranks.shape, np.inf)  # among the fitted candidates of no greater rank
        order, may_separate = deviances, deviances < tie
        if best_only and may_separate.any():
            order = fitting_order(deviances, may_separate, self.kept, self.strengths)
        while waiting.any():
            models = np.flatnonzero(waiting.any(1))
            terms = np.where(waiting, order, np.inf)[models].argmin(1)
            to_beat = least[models, terms] + tie[models, 0] if best_only else np.inf
            reached = deviances[models, terms] = self._fit_moves(models, terms, to_beat)
            waiting[models, terms] = False
            no_simpler = ranks[models] >= ranks[models, terms, None]
            least[models] = np.minimum(least[models], np.where(no_simpler, reached[:, None], np.inf))
            if best_only:
                waiting = rule_out(deviances, waiting, least, tie)
        return np.where(ranks == 0, self.inference.null_deviance, deviances), ranks

    def moved(self, models: Ints, terms: Ints) -> Self:
        deviance, kept = self._fit_moves(models, terms), with_moves(self.kept, models, terms)
        coefficients = self._coefficients_after[models, terms]
        return type(self)(self._shared, self._own[models], kept, deviance, coefficients)

    def with_terms(self, models: Ints, kept: Mask) -> Self:
        """On those models' sets, any others."""
        shared, own = self._shared, self._own[models]
        used = shared.coefficients(own, kept)
        start = self._quadratic.sweep.moved(models, used).optimum
        return type(self)(shared, own, kept, *shared.fit(own, used, start))

    def _fit_moves(self, models: Ints, terms: Ints, to_beat: Floats | float = np.inf) -> Floats:
        """The deviance after each; beyond `to_beat`, a bound. A fit starts from its neighbour's quadratic."""
        deviances, limits = self._deviance_after[models, terms], np.broadcast_to(to_beat, len(models))
        if (new := np.isnan(deviances)).any():
            moves = models[new], terms[new]
            own = self._own[moves[0]]
            used = self._shared.coefficients(own, with_moves(self.kept, *moves))
            start = self._quadratic.sweep.moved(moves[0], used).optimum
            deviances[new], self._coefficients_after[moves] = self._shared.fit(own, used, start, limits[new])
            self._deviance_after[moves] = np.where(deviances <= limits, deviances, np.nan)[new]
        return deviances

    def lower_bounds(self, candidates: Mask) -> Floats:
        """On the deviance after each has moved, with no fit made."""
        sweep, likelihood, Z, fitted, H = self._quadratic
        se = _score_se(H, Z, self._shared.coefficients(self._own, self.kept | candidates))
        reach = bounds.reach_of_uncertain_rows(likelihood, se, fitted)[:, None]
        z = np.sqrt(np.abs(sweep.changes(candidates)[0]))
        change = np.where(self.kept, bounds.least_rise(z, reach), -bounds.greatest_fall(z, reach))
        at_optimum = self.deviance > 0  # a completely separated fit stops short of it
        return (self.deviance + np.where(at_optimum, change, 0.0)).clip(0)

    @cached_property
    def _quadratic(self) -> _Quadratics:
        shared, own = self._shared, self._own
        likelihood, Z = shared.likelihood.take(own), shared.Z[own]
        fitted = likelihood.evaluate(scores_of(self._coefficients, Z))[1]
        varying = shared.coefficients(own, np.ones_like(self.kept))
        H = hessians(likelihood, Z, fitted, varying)
        target = np.matvec(H, self._coefficients) + likelihood.gradient(Z, fitted) * varying
        bordered = np.block([[H, target[:, :, None]], [target[:, None], np.zeros((len(own), 1, 1))]])
        used = shared.coefficients(own, self.kept)
        sweep = StackedSweep.of(bordered, shared.term_bounds).moved(np.arange(len(own)), used)
        return _Quadratics(sweep, likelihood, Z, fitted, H)


def _score_se(H: Floats, Z: Floats, used: Mask) -> Floats:
    """By model and row, if only the used coefficients are free."""
    H = np.where(used[:, :, None] & used[:, None], H, np.eye(used.shape[1]))
    root = np.linalg.inv(np.linalg.cholesky(H)).mT * used[:, :, None]
    return bounds.score_se(root, Z)
