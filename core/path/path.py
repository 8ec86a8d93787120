"""A method, ready to run on any rows, and the path that it gives."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from inspect import signature
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
import pandas as pd

from ..families import Family, Scored
from ..fitting import Fitter
from ..models import LinearModel, Model, Predictor
from ..models.fit_notices import fit_notices
from ..models.model import STEP_COLUMNS
from ..problem import Problem
from ..rows import Pace, Rows, RowSets
from ..splitting import ByGroup, Folds
from ..support.arrays import Floats, Mask
from ..support.errors import Notice, VarsiftError, listing, quote
from ..support.formatting import number
from ..support.threads import one_thread
from .cross_validation import error_curve, interval_margin, out_of_fold
from .knob import Knob, Option
from .promise import Promise
from .repeats import Repeats
from .selections import Selections
from .twins import Twins

SHORT_PATH, PARTS_OF_A_STEP = 25, 4
HEAVY_CELLS = 200_000


@dataclass(frozen=True, eq=False)
class Method:
    """A kind of path with its options, ready to run on any rows."""

    kind: type[Path]
    family: Family
    options: Mapping[str, Any]  # those that were given
    settings: Mapping[str, Any]  # with the defaults of the rest
    _twins: Twins[Path] = field(default_factory=Twins, repr=False)

    @classmethod
    def of(cls, kind: type[Path], options: Mapping[str, Any], family: Family) -> Method:
        """Check the options once, for all the folds and resamples to come."""
        offered = {option.name: option for option in kind.offers(family)}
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
        return cls(kind, family, dict(options), defaults | dict(options))

    def __call__(self, rows: Rows, folds: Folds | None = None, wants_cv: bool = False) -> Path:
        if known := self._twins.claim(rows):
            return known
        if self.family.null_deviance(rows) == 0:
            raise VarsiftError(
                f"The outcome {quote(self.family.outcome.name)} is constant in a fold or resample: it varies "
                "in too few rows."
            )
        splitter = self.family.splitter
        folds = folds or Folds(rows, ByGroup(splitter) if rows.grouped else splitter)
        path = self.kind(Run(self, rows, folds, wants_cv), **self.settings)
        self._twins.offer(rows, path)
        return path

    def refit(self, knobs: Floats, rows: Rows) -> Predictor:
        return self(rows).predictor(knobs)


class Run(NamedTuple):
    """All that a path is made from."""

    method: Method
    rows: Rows
    folds: Folds  # on which it is cross-validated, if that is ever needed
    wants_cv: bool


class Path(ABC):
    """A value: no question that it is asked changes another's answer.

    Work is done when first needed and then kept, so a training fold pays only for what it is asked.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    knob: Knob
    from_full: ClassVar[bool] = False  # whether it works from the largest model down
    is_quick: ClassVar[bool] = True  # whether a run costs about as much as a few fits
    honours_keep: ClassVar[bool] = True
    tuning: Literal["min", "1se"] | None = None  # how cross-validation picks the default point
    preferred: float  # the default point, for a method without tuning

    def __init__(self, run: Run) -> None:
        self._run = run
        self.rows, self.family, self.options = run.rows, run.method.family, run.method.options
        self._fold_errors: dict[int, Floats] = {}  # so that stopped cross-validation can go on

    def __repr__(self) -> str:
        return f"<Path: {self.title}, {len(self.knobs)} models along {self.knob.name}>"

    @classmethod
    def offers(cls, family: Family) -> Sequence[Option]:
        """The options for this kind of outcome."""
        return ()

    @classmethod
    def label_for(cls, options: Mapping[str, Any]) -> str:
        """The method's name under those of its options that are given."""
        return cls.title

    @classmethod
    def knob_for(cls, options: Mapping[str, Any]) -> Knob:
        return cls.knob

    @classmethod
    def fits(cls, family: Family) -> bool:
        """Whether its models are of that family."""
        return True

    @classmethod
    def suits(cls, problem: Problem) -> bool:
        """Whether it can run on the problem in little time, and so belongs in a comparison by default."""
        return cls.fits(problem.outcome_family)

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

    @property
    def grid(self) -> Floats:
        """Where it is shown: at its knobs and, on a short smooth path, which would move in jerks, between."""
        steps = len(self.knobs) - 1
        if self.knob.kind != "smooth" or steps >= SHORT_PATH:
            return self.knobs
        positions = np.arange(PARTS_OF_A_STEP * steps + 1) / PARTS_OF_A_STEP
        return np.interp(positions, np.arange(steps + 1), self.knobs)

    @property
    def sets_at_once(self) -> int:
        """How many folds or resamples it gains by running on together."""
        return 1

    @property
    def is_heavy(self) -> bool:
        """Whether a run spends most of its time outside the interpreter, where threads can overlap."""
        return self.rows.in_memory and self.rows.n * self.rows.encoding.n_columns >= HEAVY_CELLS

    @property
    def pace(self) -> Pace:
        return Pace(self.sets_at_once, self.is_heavy)

    def predictors(self, sets: RowSets, knobs: Floats) -> Iterator[Predictor]:
        """The whole method again, on each of some other sets of the rows."""
        return (self._run.method.refit(knobs, rows) for rows in sets)

    def selections(self, sets: RowSets, knobs: Floats | None = None) -> Selections:
        """What it would keep on each set: at some ascending values of the knob, or all along."""
        knobs = self.grid if knobs is None else knobs
        predictors = self.predictors(sets, knobs)
        return Selections.joined([Selections.of_grid(self.knob, knobs, rules.kept) for rules in predictors])

    def refitted(self, rows: Rows, knob: float, kept: Mask) -> Predictor:
        """Its model on other rows, where it is known to keep those terms."""
        return self._run.method.refit(np.array([knob]), rows)

    def prepare(self) -> None:
        """Do the work for the whole path now, so that any point is a look-up."""
        self.predictor(self.knobs)

    @property
    def edges(self) -> Floats | None:
        """Where each model's interval of the knob begins, and where the last ends, if they have intervals."""
        return None

    @property
    def score_name(self) -> str:
        return self.family.r2_name

    @property
    def move_score_name(self) -> str:
        """What the score in `steps` is."""
        return self.score_name

    def scores(self, knobs: Floats) -> Floats:
        """What the method's trace shows: a measure of each model on the training rows."""
        null_error = self.family.null_deviance(self.rows) / self.rows.n
        return self.family.r2(self.predictor(knobs).errors(self.rows), null_error)

    def limits(self, knobs: Floats) -> Floats | None:
        """The worst score that each value of the knob would allow, if it works so."""
        return None

    @property
    def full_score(self) -> float | None:
        """The full model's score, if the method measures itself against that."""
        return None

    def promise(self, knob: float) -> Promise | None:
        """What can be said of the false picks at a value of the knob, if anything can."""
        return None

    @property
    def own_selections(self) -> Selections | None:
        """What half-samples keep, if the method is itself made of that."""
        return None

    @cached_property
    def steps(self) -> pd.DataFrame:
        """A row for each change between neighbouring models, in the order in which the method works."""
        return self._changes(self._in_working_order(self.knobs))

    def trace(self, knob: float) -> pd.DataFrame:
        """The moves that lead to the model at a value of the knob."""
        earlier = self.knobs[(self.knobs - knob) * self.direction < 0]
        return self._changes(np.r_[self._in_working_order(earlier), knob])

    def stop_reason(self, knob: float) -> str | None:
        """Why the method went no further, if it refused a move."""
        return None

    @one_thread()
    def at(self, knob: float) -> Model:
        knob = self.reached(self.knob.check(knob))
        refit = partial(self._run.method.refit, np.array([knob]))
        model = self._model(
            knob,
            description=f"{self.label} at {self.knob.name} = {knob:.4g}",
            trace=self.trace(knob),
            find_margin=partial(interval_margin, refit, self._run.folds),
        )
        repeats = Repeats(self, self._run.folds.splitter, knob, not model.is_ordinary_fit, self.is_quick)
        return replace(model, repeats=repeats, notices=(*model.notices, *self._notices_at(knob)))

    def reached(self, knob: float) -> float:
        """The point that a value of the knob stands for: a count of 99 may lie beyond the path's end."""
        if self.knob.kind != "whole":
            return knob
        return float(self.knobs[self.knobs <= knob].max(initial=self.knobs[0]))

    @property
    def label(self) -> str:
        return self.label_for(self.options)

    def in_words(self, knob: float) -> str:
        """How variables were selected at a value of the knob, to follow “Variables were selected by”."""
        return f"the method {quote(self.label)} at {self.knob.name} = {number(knob, 4)}"

    @property
    def default_rule(self) -> str | None:
        """What chooses the default point from the data, if anything does."""
        rules = {
            "min": "cross-validation, as the point of least error",
            "1se": "cross-validation with the one-standard-error rule",
        }
        return rules[self.tuning] if self.tuning else None

    @property
    def has_fixed_default(self) -> bool:
        """Whether other rows would have the same default point."""
        return self.default_rule is None

    @property
    def cv(self) -> pd.DataFrame | None:
        """The cross-validation curve, if folds were given or the default point needs it."""
        return self.cv_curve if self._run.wants_cv or self.tuning else None

    @cached_property
    def cv_curve(self) -> pd.DataFrame:
        """By value of the knob: the error on rows that the method did not see, and its standard error."""
        return pd.DataFrame(self._measures_at_knobs)

    @cached_property
    def grid_cv(self) -> pd.DataFrame:
        """The same, all over the grid."""
        return pd.DataFrame(self._measures)

    @cached_property
    def _measures(self) -> dict[str, Floats]:
        """Bare arrays, since a comparison tunes hundreds of paths and a DataFrame is slow to make."""
        return error_curve(self.predictors, self._run.folds, self.grid, self.pace, self._fold_errors)

    @property
    def _measures_at_knobs(self) -> dict[str, Floats]:
        places = self.grid.searchsorted(self.knobs)
        return {name: values[places] for name, values in self._measures.items()}

    def out_of_fold(self, knob: float) -> list[Scored]:
        """By fold: its rows, as predicted by the whole method on the other folds."""
        return out_of_fold(self.predictors, self._run.folds, self.reached(knob), self.pace)

    def cv_at(self, knobs: Floats) -> pd.DataFrame:
        return pd.DataFrame(error_curve(self.predictors, self._run.folds, knobs, self.pace, {}))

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
        curve = self._measures_at_knobs
        knobs, error, se = (self.knob.simplest_first(curve[name]) for name in ("knob", "error", "se"))
        best = error.argmin()
        allowed = error[best] + se[best] if rule == "1se" else error[best]
        return float(knobs[np.argmax(error <= allowed)])

    @property
    def direction(self) -> int:
        """+1 if the method works from small values of the knob to large ones, otherwise -1."""
        return self.knob.sparser if self.from_full else -self.knob.sparser

    def _in_working_order(self, ascending: Floats) -> Floats:
        return ascending if self.direction > 0 else ascending[::-1]

    def _model(self, knob: float, **fields: Any) -> Model:
        notices = []
        if self._unpenalised:
            notices = fit_notices(self.family, self._unpenalised, self.rows.forced)
        serious = tuple(notice for notice in notices if notice.serious)
        return LinearModel.of_rule(self.rows, self.predictor(np.array([knob])), notices=serious, **fields)

    @cached_property
    def _unpenalised(self) -> Fitter | None:
        """No penalty holds back the terms that are always kept, so they can separate the classes."""
        return self.family.unpenalised_fit(self.rows) if self.rows.forced.any() else None

    def _notices_at(self, knob: float) -> list[Notice]:
        return []

    def _changes(self, knobs: Floats) -> pd.DataFrame:
        predictor, scores = self.predictor(knobs), self.scores(knobs)
        kept, terms = predictor.kept, self.rows.encoding.names
        strength = np.abs(predictor.effects(self.rows))
        before, changes = kept[0] if self.from_full else self.rows.forced, []
        for knob, after, score, effect in zip(knobs, kept, scores, strength):
            # Of terms that enter between two points, the one that has grown most came first.
            for term in sorted(np.flatnonzero(before != after), key=lambda t: -effect[t]):
                changes.append((knob, "add" if after[term] else "drop", terms[term], after.sum(), score))
            before = after
        return steps_frame(changes)


def steps_frame(steps: Sequence[tuple[Any, ...]]) -> pd.DataFrame:
    types = {"knob": float, "action": str, "term": str, "size": int, "score": float}
    return pd.DataFrame(steps, columns=STEP_COLUMNS).astype(types)
