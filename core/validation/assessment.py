"""One method's turn in a comparison: selection and tuning are repeated inside every fold."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from ..families import Family, Scored
from ..methods import configure, method_named
from ..models import LinearModel, LinearPredictor, Model, Predictor, least_squares_classifier
from ..path.knob import checked_number
from ..problem import Problem
from ..rows import ONE_BY_ONE, Pace, Rows, RowSets
from ..splitting import Folds, FoldSpec
from ..support.arrays import Floats
from ..support.errors import VarsiftError
from ..support.progress import stage
from ..support.threads import one_thread

BASELINES = ("full", "intercept")
SMALL_TABLE, SMALL_TABLE_REPEATS, MAX_REPEATS = 1_000, 5, 100


class _Fitted(NamedTuple):
    predictor: Predictor
    make_model: Callable[[], Model]  # a fold needs only the predictor
    # If the point does not depend on the rows: the same on many training sets together.
    refit: Callable[[RowSets], Iterator[Predictor]] | None = None
    pace: Pace = ONE_BY_ONE


Procedure = Callable[[Rows, Folds], _Fitted]  # from training rows and their own folds


@dataclass(frozen=True, eq=False)
class Assessment:
    model: Model | None = None  # fitted to all the training rows
    by_repeat: list[list[Scored]] = field(default_factory=list)  # and within each, by fold
    measures: Mapping[str, float] = field(default_factory=dict)  # over all the folds
    mean_size: float = np.nan  # likewise
    on_test: Scored | None = None
    note: str = ""  # why there is no model

    @property
    def errors(self) -> Floats:
        """A row per fold, and a column per repeat."""
        return np.array([[part.error for part in parts] for parts in self.by_repeat]).T


def repeated_folds(
    problem: Problem, folds: FoldSpec | None, repeats: int | None = None, seed: int = 0
) -> list[Folds]:
    """The rows assigned to folds several times, where the assignment could change the result."""
    first = problem.folds(folds, seed)
    leaves_one_out = len(first.ids) == problem.splitter.most_folds(problem.rows)
    can_vary = isinstance(folds, Integral | None) and problem.splitter.is_random and not leaves_one_out
    if repeats is None:
        repeats = SMALL_TABLE_REPEATS if can_vary and problem.n_rows < SMALL_TABLE else 1
    repeats = int(checked_number("repeats", repeats, 1, MAX_REPEATS, whole=True))
    if repeats > 1 and not can_vary:
        raise VarsiftError("These folds can be assigned in only one way, so leave `repeats` out.")
    # Not seed + 1 and so on, or neighbouring seeds would share most of their assignments.
    seeds = np.random.SeedSequence(seed).generate_state(repeats - 1).tolist()
    return [first, *(problem.folds(folds, other) for other in seeds)]


@one_thread()
def assess(problem: Problem, repeats: Sequence[Folds], method: str, options: Mapping[str, Any]) -> Assessment:
    """`method` may be a baseline. Besides its own options it takes `at`, and `classifier` with `abstain`."""
    family, test = problem.outcome_family, problem.test_rows
    procedure = _baseline(family, method) if method in BASELINES else _selection(family, method, **options)
    all_rows = repeats[0].all_rows

    def on_folds(whole: _Fitted, places: Sequence[tuple[Folds, int]]) -> list[tuple[Scored, int]]:
        trains, held_out = zip(*(folds.split(fold) for folds, fold in places))
        if whole.refit:
            predictors = whole.refit(RowSets(trains))
        else:
            inner = (folds.without(fold) for folds, fold in places)
            predictors = (fitted.predictor for fitted in map(procedure, trains, inner))
        return [
            (rule.scored(new, train), rule.kept[0].sum())
            for rule, train, new in zip(predictors, trains, held_out)
        ]

    places, count = [(folds, fold) for folds in repeats for fold in folds.ids], len(repeats[0].ids)
    first_share = 1 / (1 + len(places))
    try:
        with stage(0, first_share):
            whole = procedure(all_rows, repeats[0])
            predictor, model = whole.predictor, whole.make_model()
        with stage(first_share, 1):
            scored, sizes = zip(*chain.from_iterable(whole.pace.each(partial(on_folds, whole), places)))
    except VarsiftError as error:
        if method == "intercept":  # then the trouble is not with a method
            raise
        return Assessment(note=str(error))
    by_repeat = [list(scored[i : i + count]) for i in range(0, len(scored), count)]
    on_test = predictor.scored(test, all_rows) if test else None
    return Assessment(model, by_repeat, family.measures(scored), float(np.mean(sizes)), on_test)


def _selection(
    family: Family,
    method: str,
    /,
    at: float | None = None,
    classifier: str | None = None,
    abstain: bool = False,
    **options: Any,
) -> Procedure:
    method_named(method)  # a misspelt name is the caller's mistake, and not a method that cannot run
    configured = cache(lambda: configure(method, options, family))

    def fit(rows: Rows, inner: Folds) -> _Fitted:
        path = configured()(rows, inner)
        knob = path.default_knob if at is None else path.knob.check(at)
        predictor = path.predictor(np.array([knob]))
        if not classifier:
            if at is None and not path.has_fixed_default:
                return _Fitted(predictor, lambda: path.at(knob), pace=Pace(is_heavy=path.is_heavy))
            refit = partial(path.predictors, knobs=np.array([knob]))
            return _Fitted(predictor, lambda: path.at(knob), refit, path.pace)
        predictor = least_squares_classifier(family, rows, predictor.kept[0], classifier, abstain)
        return _Fitted(predictor, lambda: path.at(knob).as_classifier(classifier, abstain))

    return fit


def _baseline(family: Family, name: str) -> Procedure:
    is_full = name == "full"
    description = "Full model" if is_full else "Intercept only"

    def fit(rows: Rows, inner: Folds) -> _Fitted:
        if is_full:
            rows.require_full_model("The full model")
        fitter, kept = family.fitter(rows), np.full(len(rows.forced), is_full)
        predictor = LinearPredictor.of_fits(family, fitter, [kept])
        return _Fitted(predictor, lambda: LinearModel.of_fit(family, fitter, kept, description=description))

    return fit
