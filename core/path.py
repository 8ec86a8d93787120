"""A Path: every model that a method can give, along one knob. Each method is a subclass."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from inspect import signature
from numbers import Real
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
import pandas as pd

from .arrays import Floats, Mask
from .cross_validation import error_curve, interval_margin
from .data.folds import Folds
from .data.outcome import Outcome
from .data.rows import Rows
from .errors import Notice, VarsiftError, listing, quote
from .families import Fitter, fitter_for
from .families.report import fit_notices
from .model import STEP_COLUMNS, Model
from .predictors import Equations, Predictor
from .threads import one_thread


@dataclass(frozen=True)
class Knob:
    name: str
    help: str
    sparser: int  # +1 if a larger value gives a simpler model, -1 if a smaller one does
    # "intervals": the model changes at exact values. "whole": a count. "smooth": it changes all the time.
    kind: Literal["intervals", "whole", "smooth"]
    low: float = 0.0
    high: float = np.inf

    def check(self, value: object) -> float:
        if not isinstance(value, Real) or not self.low <= float(value) <= self.high or np.isinf(float(value)):
            limits = f"from {self.low:g} " + (f"to {self.high:g}" if self.high < np.inf else "up")
            raise VarsiftError(f"{self.name} is a number {limits}, not {quote(value)}.")
        if self.kind == "whole" and float(value) % 1:
            raise VarsiftError(f"{self.name} is a whole number, not {quote(value)}.")
        return float(value)


@dataclass(frozen=True)
class Option:
    """One of a method's options: enough to check it, and to offer it on a page or the command line."""

    name: str
    label: str
    help: str
    default: Any
    choices: Mapping[Any, str] | None = None  # value to label; without them, a flag or a number
    low: float = 0.0
    high: float = np.inf
    takes_function: bool = False

    def check(self, value: Any) -> None:
        if self.choices is not None:
            if not (self.takes_function and callable(value)) and value not in list(self.choices):
                raise VarsiftError(
                    f"{self.name} cannot be {quote(value)} here. Choose from {listing(self.choices)}."
                )
        elif isinstance(self.default, bool):
            if value not in (True, False):
                raise VarsiftError(f"{self.name} is true or false, not {quote(value)}.")
        elif value is not self.default:
            Knob(
                self.name, "", 1, "whole" if isinstance(self.low, int) else "smooth", self.low, self.high
            ).check(value)


@dataclass(frozen=True, eq=False)
class Method:
    """A kind of path with its options, ready to run on any rows."""

    kind: type["Path"]
    options: Mapping[str, Any]  # those that were given
    settings: Mapping[str, Any]  # with the defaults of the rest

    @classmethod
    def of(cls, kind: type["Path"], options: Mapping[str, Any], outcome: Outcome) -> "Method":
        """Check the options once, for all the folds and resamples to come."""
        offered = {option.name: option for option in kind.offers(outcome)}
        # Some options, such as a list of lambdas, suit only Python: they are parameters that are not offered.
        parameters = list(signature(kind).parameters)[1:]
        known = list(dict.fromkeys([*offered, *parameters]))
        if unknown := [key for key in options if key not in known]:
            raise VarsiftError(
                f"{kind.title} has no option {listing(unknown)}. It has {listing(known) or 'none'}."
            )
        for key in offered.keys() & options.keys():
            offered[key].check(options[key])
        defaults = {key: option.default for key, option in offered.items()}
        return cls(kind, dict(options), defaults | dict(options))

    def __call__(self, rows: Rows, folds: Folds | None = None, wants_cv: bool = False) -> "Path":
        if rows.null_deviance == 0:
            raise VarsiftError(
                f"The outcome {quote(rows.outcome.name)} is constant in a fold or resample: it varies in too "
                "few rows."
            )
        return self.kind(Run(self, rows, folds or Folds(rows), wants_cv), **self.settings)

    def refit(self, knobs: Floats, rows: Rows) -> Predictor:
        return self(rows).predictor(knobs)


class Run(NamedTuple):
    """All that a path is made from."""

    method: Method
    rows: Rows
    folds: Folds  # on which it is cross-validated, if that is ever needed
    wants_cv: bool


class Path(ABC):
    """Work is done when first needed and then kept, so a training fold pays only for what it is asked."""

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    knob: Knob
    from_full: ClassVar[bool] = False  # whether it works from the largest model down
    tuning: ClassVar[Literal["min", "1se"] | None] = None  # how cross-validation picks the default point
    preferred: float  # the default point, for a method without tuning

    def __init__(self, run: Run) -> None:
        self._run = run
        self.rows, self.options = run.rows, run.method.options
        self.notices: list[Notice] = []

    def __repr__(self) -> str:
        return f"<Path: {self.title}, {len(self.knobs)} models along {self.knob.name}>"

    @classmethod
    def offers(cls, outcome: Outcome) -> Sequence[Option]:
        """The options for this kind of outcome."""
        return ()

    @classmethod
    def fits(cls, outcome: Outcome) -> bool:
        """Whether its models are of the outcome's own family."""
        return True

    @classmethod
    def suits(cls, rows: Rows) -> bool:
        """Whether it can run on these rows in little time, and so belongs in a comparison by default."""
        return cls.fits(rows.outcome)

    @classmethod
    def needs_full_model(cls, rows: Rows) -> bool:
        """Whether it works from the full model of these rows, so that a resample must support one."""
        return False

    @property
    @abstractmethod
    def knobs(self) -> Floats:
        """One value of the knob for each model, ascending."""

    @abstractmethod
    def predictor(self, knobs: Floats) -> Predictor:
        """The models at any values of the knob."""

    def prepare(self) -> None:
        """Do the work for the whole path now, so that any point is a look-up."""
        self.predictor(self.knobs)

    @property
    def edges(self) -> Floats | None:
        """Where each model's interval of the knob begins, and where the last ends, if they have intervals."""
        return None

    @property
    def score_name(self) -> str:
        return "deviance R²" if self.rows.outcome.classes else "R²"

    @property
    def move_score_name(self) -> str:
        """What the score in `steps` is."""
        return self.score_name

    def scores(self, knobs: Floats) -> Floats:
        """What the method's trace shows: a measure of each model on the training rows."""
        return 1 - self.predictor(knobs).errors(self.rows) * self.rows.n / self.rows.null_deviance

    def limits(self, knobs: Floats) -> Floats | None:
        """The worst score that each value of the knob would allow, if it works so."""
        return None

    def noise(self, knobs: Floats) -> Floats:
        """Each model's root mean squared error on the training rows, or for classes its log loss."""
        return self._noise_of(self.predictor(knobs))

    def _noise_of(self, predictor: Predictor) -> Floats:
        return self.rows.outcome.shown_error(predictor.errors(self.rows))

    @property
    def full_reference(self) -> tuple[float, float] | None:
        """The full model's score and noise, if the method measures itself against it."""
        return None

    @cached_property
    def steps(self) -> pd.DataFrame:
        """A row for each change between neighbouring models, in the order in which the method works."""
        return self._changes(self.knobs[:: self.direction])

    def trace(self, knob: float) -> pd.DataFrame:
        """The moves that lead to the model at a value of the knob."""
        earlier = self.knobs[(self.knobs - knob) * self.direction < 0]
        return self._changes(np.r_[earlier[:: self.direction], knob])

    def stop_reason(self, knob: float) -> str | None:
        """Why the method went no further, if it refused a move."""
        return None

    @one_thread()
    def at(self, knob: float) -> Model:
        knob = self.reached(self.knob.check(knob))
        model = self._model(knob)
        refit = partial(self._run.method.refit, np.array([knob]))
        return replace(
            model,
            find_margin=None
            if self.rows.outcome.classes
            else partial(interval_margin, refit, self._run.folds),
            description=f"{self.label} at {self.knob.name} = {knob:.4g}",
            trace=self.trace(knob),
            notices=(*model.notices, *self._notices_at(knob), *self.notices),
        )

    def reached(self, knob: float) -> float:
        """The point that a value of the knob stands for: a count of 99 may lie beyond the path's end."""
        if self.knob.kind != "whole":
            return knob
        return float(self.knobs[self.knobs <= knob].max(initial=self.knobs[0]))

    @property
    def label(self) -> str:
        """The method's name under its options."""
        return self.title

    def settings(self, knob: float) -> dict[str, Any]:
        """The options that shaped the model at a value of the knob, as they took effect."""
        return {name: value for name, value in self._run.method.settings.items() if value is not None}

    @property
    def default_rule(self) -> str | None:
        """What chooses the default point from the data, if anything does."""
        rules = {
            "min": "cross-validation, as the point of least error",
            "1se": "cross-validation with the one-standard-error rule",
        }
        return rules[self.tuning] if self.tuning else None

    @property
    def cv(self) -> pd.DataFrame | None:
        """The cross-validation curve, if folds were given or the default point needs it."""
        return self.cv_curve if self._run.wants_cv or self.tuning else None

    @cached_property
    def cv_curve(self) -> pd.DataFrame:
        """By value of the knob: the error on rows that the method did not see, and its standard error."""
        return error_curve(partial(self._run.method.refit, self.knobs), self._run.folds, self.knobs)

    @property
    def default(self) -> Model:
        return self.at(self.default_knob)

    @property
    def default_knob(self) -> float:
        return self.cv_choice(self.tuning) if self.tuning else self.preferred

    def cv_choice(self, rule: str) -> float:
        """The simplest point with the least error ("min"), or within one standard error of it ("1se")."""
        if rule not in ("min", "1se"):
            raise VarsiftError(f"The rule is “min” or “1se”, not {quote(rule)}.")
        knob, error, se = self.cv_curve.to_numpy()[:: -self.knob.sparser].T
        best = error.argmin()
        return float(knob[np.argmax(error <= error[best] + (rule == "1se") * se[best])])

    @property
    def direction(self) -> int:
        """+1 if the method works from small values of the knob to large ones, otherwise -1."""
        return self.knob.sparser if self.from_full else -self.knob.sparser

    def _model(self, knob: float) -> Model:
        model = Model.scored(self.rows, self.predictor(np.array([knob])))
        # No penalty holds back the terms that are always kept, so they can separate the classes.
        free = self.rows.outcome.classes and self.rows.forced.any() and model.coefficients is not None
        notices = fit_notices(fitter_for(self.rows), self.rows.forced) if free else []
        return replace(model, notices=tuple(notice for notice in notices if notice.serious))

    def _notices_at(self, knob: float) -> list[Notice]:
        return []

    def _changes(self, knobs: Floats) -> pd.DataFrame:
        predictor, scores = self.predictor(knobs), self.scores(knobs)
        kept, terms = predictor.kept, self.rows.encoding.terms
        strength = np.abs(predictor.effects(self.rows))
        before, changes = kept[0] if self.from_full else self.rows.forced, []
        for knob, after, score, effect in zip(knobs, kept, scores, strength):
            # Of terms that enter between two points, the one that has grown most came first.
            for term in sorted(np.flatnonzero(before != after), key=lambda t: -effect[t]):
                changes.append((knob, "add" if after[term] else "drop", terms[term], after.sum(), score))
            before = after
        return steps_frame(changes)


class SubsetPath(Path):
    """A path whose models are plain maximum-likelihood fits of subsets of the terms."""

    @cached_property
    def fitter(self) -> Fitter:
        return fitter_for(self.rows)

    @abstractmethod
    def subsets(self, knobs: Floats) -> list[Mask]:
        """The terms that are kept at each value of the knob."""

    def predictor(self, knobs: Floats) -> Predictor:
        return Equations.of_fits(self.fitter, self.subsets(knobs))

    @property
    def score_name(self) -> str:
        return f"adjusted {super().score_name}"

    def score(self, kept: Mask) -> float:
        fit = self.fitter.fit(kept)
        return float(self.fitter.adj_r2(np.array(fit.deviance), np.array(fit.rank)))

    def scores(self, knobs: Floats) -> Floats:
        return np.array([self.score(kept) for kept in self.subsets(knobs)])

    @property
    def full_reference(self) -> tuple[float, float] | None:
        everything = np.ones_like(self.rows.forced)
        if self.rows.wide:
            return None
        full = Equations.of_fits(self.fitter, [everything])
        return self.score(everything), float(self._noise_of(full)[0])

    def _model(self, knob: float) -> Model:
        return Model.fitted(self.fitter, self.subsets(np.array([knob]))[0])


def steps_frame(steps: Sequence[tuple[Any, ...]]) -> pd.DataFrame:
    types = {"knob": float, "action": str, "term": str, "size": int, "score": float}
    return pd.DataFrame(steps, columns=STEP_COLUMNS).astype(types)
