"""Backward, forward and stepwise selection, by p-value or by an information criterion."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import Any, ClassVar

import numpy as np

from ..families import Family
from ..fitting.tails import p_value
from ..models.fit_notices import untestable_notices
from ..path import Knob, Option, Run
from ..support.arrays import Floats, Ints, Mask
from ..support.errors import Notice, quote
from ..support.formatting import SMALLEST_P
from .criteria import Aic, named_criterion
from .search import STOP, Choice, SearchPath

TIE = 1e-12  # of a value
NEGLIGIBLE_CHARGE = 1e-9  # so that, with no penalty at all, the smaller of two equal models wins

ALPHA = Knob(
    "alpha", "The significance level: a variable needs a p-value below it.", -1, "intervals", high=1.0
)
PENALTY = Knob("penalty", "The charge for each parameter: 2 gives AIC, and log n gives BIC.", 1, "intervals")
CRITERION = Option(
    "criterion",
    "Judge by",
    "A p-value comes from the whole variable's F test or, for classes, its likelihood-ratio test. AIC and "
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
        self.preferred = self.criterion.charge if isinstance(self.criterion, Aic) else 0.05
        if self.rows.grouped and not self.by_p:  # AIC and BIC take the rows as independent
            self.tuning = "1se"

    @classmethod
    def knob_for(cls, options: Mapping[str, Any]) -> Knob:
        return ALPHA if options.get("criterion", "p") == "p" else PENALTY

    @property
    def score_name(self) -> str:
        return self.criterion.name

    @property
    def move_score_name(self) -> str:
        return "p-value" if self.by_p else self.score_name

    def score(self, kept: Mask) -> float:
        return self.criterion.of(kept)

    def settings(self, knob: float) -> dict[str, Any]:
        settings = super().settings(knob)
        if not self.by_p:
            settings.pop("alpha_exit", None)
            if knob != self.preferred:  # any other penalty is neither AIC nor BIC
                del settings["criterion"]
        elif "alpha_exit" in settings:
            settings["alpha_exit"] = max(self.alpha_exit, knob)
        return settings

    def choices(self, kept: Mask) -> Sequence[Choice]:
        none = np.zeros(0, dtype=int)
        # Among tied deletions the last column goes, as it is the one that a fit would alias.
        leaving = self.droppable(kept)[::-1] if self.drops else none
        terms = np.concatenate([leaving, self.addable(kept) if self.adds else none])
        if not len(terms):
            return [STOP]
        return self._by_p(kept, terms, len(leaving)) if self.by_p else self._by_penalty(kept, terms)

    def _by_p(self, kept: Mask, terms: Ints, leaving: int) -> list[Choice]:
        """Drop the weakest term if it fails the exit level; only otherwise add the strongest.

        Strictness is minus alpha, so a move whose p-value is p begins or ends at −p.
        """
        log_p, choices = self.tests(kept, terms, best_only=True)[2], [STOP]
        if leaving < len(terms):
            best = leaving + _first_least(log_p[leaving:])
            p = float(p_value(log_p[best]))
            choices = [Choice(-inf, int(terms[best]), p), Choice(-p)]
        if leaving:
            worst = _first_least(-log_p[:leaving])
            p = float(p_value(log_p[worst]))
            if p > self.alpha_exit:
                choices = [*(c for c in choices if c.start < -p), Choice(-p, int(terms[worst]), p)]
        return choices

    def _by_penalty(self, kept: Mask, terms: Ints) -> list[Choice]:
        """Each move's criterion is a line in the penalty. The choices are their lower envelope."""
        fit = self.fitter.fit(kept)
        deviance, rank = self.fitter.trials(kept, terms, best_only=True)
        redundant = kept[terms] & (rank == fit.rank)
        if redundant.any():
            return [Choice(-inf, int(terms[redundant.argmax()]), self.score(kept))]
        rank, deviance = np.r_[fit.rank, rank], np.r_[fit.deviance, deviance]  # staying put comes first
        misfit = self.fitter.information(deviance, rank, 0)
        choices, start, best = [], -inf, _first_least(misfit + NEGLIGIBLE_CHARGE * rank)
        while True:
            score = self.fitter.information(deviance[best], rank[best], self.preferred)
            choices.append(Choice(start, int(terms[best - 1]) if best else None, float(score)))
            simpler = np.flatnonzero(rank < rank[best])
            if not len(simpler):
                return choices
            crossings = (misfit[simpler] - misfit[best]) / (rank[best] - rank[simpler])
            start, best = max(float(crossings.min()), start), simpler[_first_least(crossings)]

    def thresholds(self, kept: Mask, terms: Ints) -> Floats:
        if self.by_p:
            return p_value(self.tests(kept, terms)[2])
        fit = self.fitter.fit(kept)
        deviance, rank = self.fitter.trials(kept, terms)
        here = self.fitter.information(np.array(fit.deviance), np.array(fit.rank), 0)
        gain = np.abs(self.fitter.information(deviance, rank, 0) - here)
        return gain / np.maximum(np.abs(rank - fit.rank), 1)

    def stop_reason(self, knob: float) -> str | None:
        kept = self._stop_at(knob).kept
        moves = (choice for choice in self._choices[kept.tobytes()] if choice.term is not None)
        return " ".join(self._refusal(kept, move, knob) for move in moves) or None

    def _refusal(self, kept: Mask, move: Choice, knob: float) -> str:
        assert move.term is not None
        dropping, name = kept[move.term], quote(self.rows.encoding.names[move.term])
        refused = f"{'Dropping' if dropping else 'Adding'} {name} was refused"
        if self.by_p:
            p = f"at most {move.score:.3g}" if move.score <= SMALLEST_P else f"{move.score:.3g}"
            limit = f"not above {max(knob, self.alpha_exit):.3g}" if dropping else f"not below {knob:.3g}"
            return f"{refused}: its p-value, {p}, is {limit}."
        worth = self.thresholds(kept, np.array([move.term]))[0]
        than = "more" if dropping else "no more"
        return f"{refused}: it is worth {worth:.3g} a parameter, {than} than the penalty of {knob:.3g}."

    def _notices_at(self, knob: float) -> list[Notice]:
        notices = super()._notices_at(knob)
        if self.by_p:
            notices += untestable_notices(self.fitter, ~self._stop_at(knob).kept)
        if self.by_p and 0 < self.alpha_exit < knob:
            message = (
                f"The exit level was raised from {self.alpha_exit:g} to the entry level, {knob:g}. Below it, "
                "a variable could enter and leave in a cycle for ever."
            )
            notices.append(Notice("exit_level", message))
        return notices


def _first_least(values: Floats) -> int:
    """Ties up to rounding go to the first."""
    least = values.min()
    return int((values <= least + TIE * abs(least)).argmax())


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

    @classmethod
    def offers(cls, family: Family) -> Sequence[Option]:
        return [CRITERION, ALPHA_EXIT, MAX_TERMS]
