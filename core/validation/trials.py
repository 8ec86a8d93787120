"""One method's turn in a comparison: selection and tuning are repeated inside every fold."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from ..arrays import Floats
from ..data.dealing import FoldSpec
from ..data.folds import Folds
from ..data.rows import Rows
from ..errors import VarsiftError
from ..families import fitter_for
from ..methods import configure, method_named
from ..model import Model
from ..path import Knob
from ..predictors import Equations, Predictor
from ..problem import Problem
from ..progress import each, stage
from ..threads import one_thread
from .metrics import Scored

BASELINES = ("full", "intercept")
SMALL_TABLE, SMALL_TABLE_REPEATS = 1_000, 5
REPEATS = Knob("repeats", "", 1, "whole", 1, 100)

# From training rows and their inner folds to the rule and its Model. The Model is made on demand.
Fitting = Callable[[Rows, Folds], tuple[Predictor, Callable[[], Model]]]


@dataclass(frozen=True, eq=False)
class Trial:
    model: Model | None = None  # fitted to all the training rows
    by_repeat: list[list[Scored]] = field(default_factory=list)  # and within each, by fold
    mean_size: float = np.nan  # over the folds
    on_test: Scored | None = None
    note: str = ""  # why there is no model

    @property
    def errors(self) -> Floats:
        """A row per fold, and a column per repeat."""
        return np.array([[part.error for part in parts] for parts in self.by_repeat]).T


def repeated_folds(
    rows: Rows, folds: FoldSpec | None, repeats: int | None = None, seed: int = 0
) -> list[Folds]:
    """The rows dealt into folds several times, where the deal could change the result."""
    first = Folds(rows, folds, seed)
    can_vary = isinstance(folds, Integral | None) and len(first.ids) < rows.n
    if repeats is None:
        repeats = SMALL_TABLE_REPEATS if can_vary and rows.n < SMALL_TABLE else 1
    if REPEATS.check(repeats) > 1 and not can_vary:
        raise VarsiftError("These folds can be dealt in only one way, so leave `repeats` out.")
    # Not seed + 1 and so on, or neighbouring seeds would share most of their deals.
    seeds = np.random.SeedSequence(seed).generate_state(int(repeats) - 1).tolist()
    return [first, *(Folds(rows, folds, other) for other in seeds)]


@one_thread()
def trial(problem: Problem, repeats: Sequence[Folds], method: str, options: Mapping[str, Any]) -> Trial:
    """`method` may be a baseline. Besides its own options it takes `at`, and `classifier` with `abstain`."""
    fit = _baseline(method == "full") if method in BASELINES else _selection(method, **options)
    test = problem.test_rows
    repeats[0].summarise()

    def on_fold(folds: Folds, fold: int) -> tuple[Scored, int]:
        train, held = folds.split(fold)
        predictor, _ = fit(train, folds.without(fold))
        return Scored.of(predictor, held), predictor.kept[0].sum()

    first_share = 1 / (1 + len(repeats) * len(repeats[0].ids))
    try:
        with stage(0, first_share):
            predictor, make_model = fit(problem.rows, repeats[0])
            model = make_model()
        with stage(first_share, 1):
            results = each(lambda folds: each(partial(on_fold, folds), folds.ids), repeats)
    except VarsiftError as error:
        if method == "intercept":  # then the trouble is not with a method
            raise
        return Trial(note=str(error))
    by_repeat = [[scored for scored, _ in by_fold] for by_fold in results]
    mean_size = np.mean([size for by_fold in results for _, size in by_fold])
    return Trial(model, by_repeat, float(mean_size), Scored.of(predictor, test) if test else None)


def _selection(
    method: str,
    /,
    at: float | None = None,
    classifier: str | None = None,
    abstain: bool = False,
    **options: Any,
) -> Fitting:
    method_named(method)  # a misspelt name is the caller's mistake, and not a method that cannot run

    def fit(rows: Rows, inner: Folds) -> tuple[Predictor, Callable[[], Model]]:
        path = configure(method, options, rows.outcome)(rows, inner)
        knob = path.default_knob if at is None else path.knob.check(at)
        predictor = path.predictor(np.array([knob]))
        if not classifier:
            return predictor, lambda: path.at(knob)
        voter = Equations.classifier(rows, predictor.kept[0], classifier, abstain)
        return voter, lambda: path.at(knob).as_classifier(classifier, abstain)

    return fit


def _baseline(full: bool) -> Fitting:
    def fit(rows: Rows, inner: Folds) -> tuple[Predictor, Callable[[], Model]]:
        if full:
            rows.require_full_model("The full model")
        fitter, kept = fitter_for(rows), np.full(len(rows.forced), full)
        description = "Full model" if full else "Intercept only"
        predictor = Equations.of_fits(fitter, [kept])
        return predictor, lambda: replace(Model.fitted(fitter, kept), description=description)

    return fit
