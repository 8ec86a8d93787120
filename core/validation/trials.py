"""One method's turn in a comparison: selection and tuning are repeated inside every fold."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..data.rows import Rows
from ..errors import VarsiftError
from ..families import fitter_for
from ..methods import configure, method_named
from ..model import Model
from ..predictors import Equations, Predictor
from ..problem import Problem
from ..progress import each
from ..threads import one_thread
from .folds import Folds, with_folds
from .metrics import Scored

BASELINES = ("full", "intercept")

# From training rows and their inner folds to the rule and its Model. Folds and Model are made on demand.
Fitting = Callable[[Rows, Callable[[], Folds]], tuple[Predictor, Callable[[], Model]]]


@dataclass(frozen=True, eq=False)
class Trial:
    model: Model | None = None  # fitted to all the training rows
    by_fold: list[Scored] = field(default_factory=list)
    mean_size: float = np.nan  # over the folds
    on_test: Scored | None = None
    note: str = ""  # why there is no model


@one_thread()
def trial(problem: Problem, folds: Folds, method: str, options: Mapping[str, Any]) -> Trial:
    """`method` may be a baseline. Besides its own options it takes `at`, and `classifier` with `abstain`."""
    fit = _baseline(method == "full") if method in BASELINES else _selection(method, **options)
    test = problem.test_rows

    def work(fold: int | None) -> Any:
        if fold is None:
            predictor, model = fit(problem.rows, lambda: folds)
            return model(), test and Scored.of(predictor, test)
        train, held = folds.split(fold)
        predictor, _ = fit(train, lambda: folds.without(fold))
        return Scored.of(predictor, held), predictor.kept[0].sum()

    try:
        (model, on_test), *results = each(work, [None, *folds.ids])
    except VarsiftError as error:
        if method == "intercept":  # then the trouble is not with a method
            raise
        return Trial(note=str(error))
    by_fold, sizes = zip(*results)
    return Trial(model, list(by_fold), float(np.mean(sizes)), on_test)


def _selection(
    method: str,
    /,
    at: float | None = None,
    classifier: str | None = None,
    abstain: bool = False,
    **options: Any,
) -> Fitting:
    method_named(method)  # a misspelt name is the caller's mistake, and not a method that cannot run

    def fit(rows: Rows, inner: Callable[[], Folds]) -> tuple[Predictor, Callable[[], Model]]:
        path = with_folds(configure(method, options, rows.outcome), rows, inner)
        knob = path.default_knob if at is None else path.knob.check(at)
        predictor = path.predictor(np.array([knob]))
        if not classifier:
            return predictor, lambda: path.at(knob)
        voter = Equations.classifier(rows, predictor.kept[0], classifier, abstain)
        return voter, lambda: path.at(knob).as_classifier(classifier, abstain)

    return fit


def _baseline(full: bool) -> Fitting:
    def fit(rows: Rows, inner: Callable[[], Folds]) -> tuple[Predictor, Callable[[], Model]]:
        if full:
            rows.require_full_model("The full model")
        fitter, kept = fitter_for(rows), np.full(len(rows.forced), full)
        description = "Full model" if full else "Intercept only"
        predictor = Equations.of_fits(rows, [fitter.fit(kept)], [kept])
        return predictor, lambda: replace(Model.fitted(fitter, kept), description=description)

    return fit
