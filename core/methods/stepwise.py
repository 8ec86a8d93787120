"""Backward, forward and stepwise selection, by p-value or by an information criterion."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import Any, ClassVar

import numpy as np

from ..families import Family
from ..fitting import Batch
from ..fitting.tails import p_value
from ..models.fit_notices import untestable_notices
from ..path import Knob, Option, Run
from ..rows import RowSets
from ..support.arrays import Floats, Ints, Mask
from ..support.errors import Notice, counted, quote
from ..support.formatting import SMALLEST_P, number
from .criteria import Aic, Bic, named_criterion
from .exploration import STOP, Choices, at_terms
from .search import SearchPath

# Of a log p, a statistic or a change in AIC, plus 1. A column and its copy in other units differ by less.
TIE = 1e-9
NEGLIGIBLE_CHARGE = 1e-8  # so that, with no penalty at all, the smaller of two equal models wins
TERMS_PER_ROUTE = 3  # on the Ames houses, by AIC

ALPHA = Knob(
    "alpha", "The significance level: a variable needs a p-value below it.", -1, "intervals", high=1.0
)
PENALTY = Knob("penalty", "The charge for each parameter: 2 gives AIC, and log n gives BIC.", 1, "intervals")
CRITERION = Option(
    "criterion",
    "Judge by",
    "A p-value comes from the whole variable's F test or likelihood-ratio test. AIC and "
    "BIC weigh the fit against a charge for each parameter; BIC charges more.",
    "p",
    {"p": "p-value", "aic": "AIC", "bic": "BIC"},
    sets_point=True,
)
ALPHA_EXIT = Option(
    "alpha_exit",
    "Exit level",
    "A variable leaves when its p-value rises above this. It is never below the entry level, alpha, or a "
    "variable could enter and leave for ever. Empty means the same as alpha.",
    None,
    high=1.0,
    needs=("criterion", "p"),
)
MAX_TERMS = Option(
    "max_terms",
    "Most terms",
    "Stop at this size. Empty means no limit or, with more terms than rows, half the rows.",
    None,
    low=1,
)


class _Stepping(SearchPath):
    adds: ClassVar[bool] = True
    drops: ClassVar[bool] = True

    def __init__(
        self, run: Run, criterion: str, max_terms: int | None = None, alpha_exit: float | None = None
    ):
        super().__init__(run, max_terms)
        self.by_p, self.alpha_exit = criterion == "p", alpha_exit or 0.0
        self.criterion = named_criterion("adj_r2" if self.by_p else criterion, self.family, self.fitter)
        self.knob = self.knob_for(self.options)
        self.preferred = 0.05
        if isinstance(self.criterion, Aic):
            self.preferred = float(self.criterion.charge(self.fitter.inference.n))
        if self.rows.grouped and not self.by_p:  # AIC and BIC take the rows as independent
            self.tuning = "1se"

    @classmethod
    def knob_for(cls, options: Mapping[str, Any]) -> Knob:
        return ALPHA if options.get("criterion", "p") == "p" else PENALTY

    @property
    def has_fixed_default(self) -> bool:
        return super().has_fixed_default and not isinstance(self.criterion, Bic)

    @property
    def score_name(self) -> str:
        return self.criterion.name

    @property
    def move_score_name(self) -> str:
        return "p-value" if self.by_p else self.score_name

    def score(self, kept: Mask) -> float:
        return self.criterion.of(kept)

    def in_words(self, knob: float) -> str:
        if self.by_p:
            rule = f"at a significance level of {number(knob)}"
            rule += f" to enter and {number(self.alpha_exit)} to leave" * (self.alpha_exit > knob)
        elif knob == self.preferred:
            rule = f"on {self.score_name}"
        else:
            rule = f"with a penalty of {number(knob)} for each parameter"
        limit = f", up to {counted(self._max_terms, 'term')}" * (self._max_terms < len(self._origin))
        return f"{self.title.lower()} {rule}{limit}"

    @property
    def needs_only_deviances(self) -> bool:
        return self.rows.are_exchangeable or not self.by_p

    def _suited_to_a_stack(self, sets: RowSets) -> Ints:
        if not (self.by_p and self.fitter.may_have_thin_terms):
            return super()._suited_to_a_stack(sets)
        return np.flatnonzero([not self.family.fitter(rows).thin.any() for rows in sets])

    @property
    def routes(self) -> int:
        """A higher penalty favours terms with fewer parameters, and so changes their order."""
        forks = not self.by_p and np.ptp(self.rows.encoding.widths) > 0
        return 1 + len(self._origin) // TERMS_PER_ROUTE if forks else 1

    def choices(self, origins: Batch, models: Batch) -> Choices:
        none = np.zeros_like(models.kept)
        leaving = models.droppable() if self.drops else none
        entering = self.addable(models) if self.adds else none
        return (self._by_p if self.by_p else self._by_penalty)(models, leaving, entering)

    def _by_p(self, models: Batch, leaving: Mask, entering: Mask) -> Choices:
        """Drop the weakest term if it fails the exit level; only otherwise add the strongest.

        Strictness is minus alpha, so a move whose p-value is p begins or ends at −p.
        """
        statistic, df, log_p = models.tests(leaving | entering, best_only=True)
        best = _least(log_p, entering)
        worst = _least(np.fmax(statistic, 0), _least(-log_p, leaving))  # near 1, p-values tie by rounding
        if max(best.sum(1).max(), worst.sum(1).max()) > 1:
            best = _least(-models.strengths, best)
            worst = _least(models.strengths, _least(np.minimum(df, 1.0), worst))
        # Of copies the last goes, as it is the one that a fit would alias.
        strongest, weakest = best.argmax(1), worst.shape[1] - 1 - worst[:, ::-1].argmax(1)
        p_in, p_out = p_value(at_terms(log_p, strongest)), p_value(at_terms(log_p, weakest))
        drops_from = np.where(leaving.any(1) & (p_out > self.alpha_exit), -p_out, inf)
        adds_until = np.where(entering.any(1), np.minimum(-p_in, drops_from), -inf)
        return Choices(
            np.array([np.full(len(p_in), -inf), adds_until, drops_from]).T,
            np.array([strongest, np.full(len(p_in), STOP), weakest]).T,
            np.array([p_in, p_in, p_out]).T,
        )

    def _by_penalty(self, models: Batch, leaving: Mask, entering: Mask) -> Choices:
        """Each move's criterion is a line in the penalty. The choices are their lower envelope."""
        inference, terms = models.inference, np.arange(leaving.shape[1])
        deviance, rank = models.trials(leaving | entering, best_only=True)
        redundant = leaving & (rank == models.rank)
        must_drop = redundant.any(1, keepdims=True)
        # Staying put, deletions from the last column, and additions.
        moves = np.r_[STOP, terms[::-1], terms]
        allowed = np.hstack(
            [~must_drop, np.where(must_drop, redundant, leaving)[:, ::-1], entering & ~must_drop]
        )
        deviance = np.hstack([deviance, models.deviance])[:, moves]
        rank = np.hstack([rank, models.rank])[:, moves]
        misfit = inference.information(deviance, rank, 0)
        misfit -= misfit[:, :1]  # what the move changes, which does not depend on the units
        scores = inference.information(deviance, rank, self.preferred)
        best = _preferred(models, _least(misfit + NEGLIGIBLE_CHARGE * rank, allowed))
        start = np.full(len(rank), -inf)
        envelope = []
        while (start < inf).any():
            envelope.append((start, moves[best], at_terms(scores, best)))
            saved = at_terms(rank, best)[:, None] - rank
            simpler = allowed & (saved > 0)
            crossings = np.where(simpler, (misfit - at_terms(misfit, best)[:, None]) / saved.clip(1), inf)
            start = np.maximum(crossings.min(1), start)
            best = np.where(start < inf, _preferred(models, _least(crossings, simpler)), best)
        return Choices(*(np.array(columns).T for columns in zip(*envelope)))

    def thresholds(self, model: Batch, terms: Mask) -> Floats:
        if self.by_p:
            return p_value(self.tests(model).log_p[0])
        deviance, rank = model.trials(terms[None], best_only=False)
        here = model.inference.information(model.deviance, model.rank, 0)
        gain = np.abs(model.inference.information(deviance, rank, 0) - here)
        return (gain / np.maximum(np.abs(rank - model.rank), 1))[0]

    def stop_reason(self, knob: float) -> str | None:
        moves = self._moves_refused_at(knob)
        return " ".join(self._refusal(term, score, knob) for _, term, score in moves) or None

    def _refusal(self, term: int, score: float, knob: float) -> str:
        kept = self._kept_at(knob)
        dropping, name = kept[term], quote(self.rows.encoding.names[term])
        refused = f"{'Dropping' if dropping else 'Adding'} {name} was refused"
        if self.by_p:
            p = f"at most {score:.3g}" if score <= SMALLEST_P else f"{score:.3g}"
            limit = f"not above {max(knob, self.alpha_exit):.3g}" if dropping else f"not below {knob:.3g}"
            return f"{refused}: its p-value, {p}, is {limit}."
        worth = self.thresholds(self._batch(kept), np.arange(len(kept)) == term)[term]
        than = "more" if dropping else "no more"
        return f"{refused}: it is worth {worth:.3g} a parameter, {than} than the penalty of {knob:.3g}."

    def _notices_at(self, knob: float) -> list[Notice]:
        notices = super()._notices_at(knob)
        if self.by_p:
            notices += untestable_notices(self.fitter, ~self._kept_at(knob))
        if self.by_p and 0 < self.alpha_exit < knob:
            message = (
                f"The exit level was raised from {self.alpha_exit:g} to the entry level, {knob:g}. Below it, "
                "a variable could enter and leave in a cycle for ever."
            )
            notices.append(Notice("exit_level", message))
        return notices


def _least(values: Floats, among: Mask) -> Mask:
    """In each row, those that tie for it up to rounding."""
    least = values.min(1, keepdims=True, where=among, initial=inf)
    return among & (values <= least + TIE * (1 + np.abs(least)))


def _preferred(models: Batch, tied: Mask) -> Ints:
    """Of `_by_penalty`'s moves: staying put, else the weakest's deletion, else the strongest's addition."""
    if tied.sum(1).max() <= 1:
        return tied.argmax(1)
    strengths = models.strengths
    top = np.full((len(tied), 1), strengths.max() + 1)
    return np.where(tied, np.hstack([-top, strengths[:, ::-1], 2 * top - strengths]), inf).argmin(1)


class Backward(_Stepping):
    name = "backward"
    title = "Backward elimination"
    summary = "Start with every variable, and drop the weakest until all that remain earn their place."
    from_full, adds = True, False

    def __init__(self, run: Run, criterion: str) -> None:
        """Its parameters are all the options that it takes."""
        super().__init__(run, criterion)

    @classmethod
    def offers(cls, family: Family) -> Sequence[Option]:
        return [CRITERION]


class Forward(_Stepping):
    name = "forward"
    title = "Forward selection"
    summary = "Start with no variables, and add the strongest until no other earns a place."
    drops = False

    def __init__(self, run: Run, criterion: str, max_terms: int | None) -> None:
        """Its parameters are all the options that it takes."""
        super().__init__(run, criterion, max_terms)

    @classmethod
    def offers(cls, family: Family) -> Sequence[Option]:
        return [CRITERION, MAX_TERMS]


class Stepwise(_Stepping):
    name = "stepwise"
    title = "Stepwise selection"
    summary = "Add the strongest variable, drop any that it has made redundant, and repeat."
    may_circle = True

    @classmethod
    def offers(cls, family: Family) -> Sequence[Option]:
        return [CRITERION, ALPHA_EXIT, MAX_TERMS]
