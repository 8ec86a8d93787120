"""A method run again on each training set, and judged on the fold that was left out."""

from collections.abc import Callable, Iterator
from math import ceil

import numpy as np
from scipy import special

from ..families import Scored
from ..models import Predictor
from ..rows import ONE_BY_ONE, Pace, Rows, RowSets
from ..splitting import Folds, mean_and_se
from ..support.arrays import Floats
from ..support.errors import VarsiftError
from ..support.threads import one_thread

Refit = Callable[[Rows], Predictor]  # the whole method, from training rows to its models at some points
RefitMany = Callable[[RowSets, Floats], Iterator[Predictor]]  # likewise for each set, at those points
COVERAGE = 0.95


def error_curve(
    refit: RefitMany, folds: Folds, knobs: Floats, pace: Pace, known: dict[int, Floats]
) -> dict[str, Floats]:
    """The error and its standard error at each of the knobs; and likewise any concordance.

    `known` keeps each fold's measures.
    """

    def measures(predictor: Predictor, train: Rows, test: Rows) -> Floats:
        concordances = [predictor.concordances(test)] if predictor.family.concordance_name else []
        return np.array([predictor.errors(test, train), *concordances])

    def on_folds(ids: list[int], trains: list[Rows], tests: list[Rows]) -> list[Floats]:
        return list(map(measures, refit(RowSets(trains), knobs), trains, tests))

    errors, *concordances = np.array(_on_folds(on_folds, folds, pace, known)).swapaxes(0, 1)
    curve = {"knob": knobs}
    curve["error"], curve["se"] = mean_and_se(errors, folds.sizes)
    for by_fold in concordances:
        has_pairs = ~np.isnan(by_fold[:, 0])  # a fold with no event has none
        curve["concordance"] = curve["concordance_se"] = np.full(len(knobs), np.nan)
        if has_pairs.sum() > 1:
            curve["concordance"], curve["concordance_se"] = mean_and_se(
                by_fold[has_pairs], folds.sizes[has_pairs]
            )
    return curve


def out_of_fold(refit: RefitMany, folds: Folds, knob: float, pace: Pace) -> list[Scored]:
    def scored(predictor: Predictor, train: Rows, test: Rows) -> Scored:
        family = predictor.family
        baseline = family.baseline(predictor.scored(train)) if family.outcome.partner else None
        return predictor.scored(test, train)._replace(baseline=baseline)

    def on_folds(ids: list[int], trains: list[Rows], tests: list[Rows]) -> list[Scored]:
        return list(map(scored, refit(RowSets(trains), np.array([knob])), trains, tests))

    return _on_folds(on_folds, folds, pace, known={})


def interval_margin(refit: Refit, folds: Folds) -> float:
    """How far from its prediction a new outcome lies at most, 95 times in 100. NaN if no fold can tell.

    It is the conformal quantile of the absolute out-of-fold errors (Vovk, 2015, "Cross-conformal
    predictors"), so it allows for selection and needs no normal errors.
    """

    def misses(ids: list[int], trains: list[Rows], tests: list[Rows]) -> list[Floats]:
        held, predictor = folds.sampled(ids[0], trains[0]), refit(trains[0])
        weights = np.ones(held.n) if held.raw.weights is None else held.raw.weights
        return [np.c_[np.abs(held.y - predictor.predict(held)[0, 0]), weights]]

    try:
        errors, weights = np.concatenate(_on_folds(misses, folds, ONE_BY_ONE, known={})).T
    except VarsiftError:
        return np.nan
    rank = ceil(COVERAGE * (len(errors) + 1))
    if rank <= len(errors):
        share = (rank - 0.5) / len(errors)
        return float(np.quantile(errors, share, weights=weights, method="inverted_cdf"))
    # Under 19 rows even the largest error is passed too often, so normal theory extends them.
    spread = np.sqrt(np.average(errors**2, weights=weights))
    normal = special.stdtrit(len(errors), (1 + COVERAGE) / 2) * spread
    return float(max(errors.max(), normal))


@one_thread()
def _on_folds[T](
    judge: Callable[[list[int], list[Rows], list[Rows]], list[T]],
    folds: Folds,
    pace: Pace,
    known: dict[int, T],
) -> list[T]:
    """`judge` gets so many folds, their training rows and their own rows, and answers for each."""
    if len(folds.ids) < 2:
        raise VarsiftError("Tuning inside the folds needs at least 3 of them.")

    def work(ids: list[int]) -> None:
        if ids[-1] in known:
            return
        trains, tests = map(list, zip(*map(folds.split, ids)))
        try:
            known.update(zip(ids, judge(ids, trains, tests)))
        except VarsiftError as error:
            raise VarsiftError(
                f"Cross-validation cannot run on a training set of {trains[0].n:,} rows. {error}"
            ) from error

    list(pace.each(work, folds.ids))
    return [known[fold] for fold in folds.ids]
