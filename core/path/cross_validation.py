"""A method run again on each training set, and judged on the fold that was left out."""

from collections.abc import Callable
from math import ceil
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy import special

from ..models import Predictor
from ..rows import Rows
from ..splitting import Folds, mean_and_se
from ..support.arrays import Floats
from ..support.errors import VarsiftError
from ..support.progress import each
from ..support.threads import one_thread

T = TypeVar("T")
Refit = Callable[[Rows], Predictor]  # the whole method, from training rows to its models at some points
COVERAGE = 0.95


def error_curve(refit: Refit, folds: Folds, knobs: Floats) -> pd.DataFrame:
    """The error and its standard error at each of the knobs, which are those that `refit` uses."""
    errors = _on_each_fold(refit, folds, lambda predictor, fold, train, test: predictor.errors(test))
    error, se = mean_and_se(np.array(errors), folds.sizes)
    return pd.DataFrame({"knob": knobs, "error": error, "se": se})


def interval_margin(refit: Refit, folds: Folds) -> float:
    """How far from its prediction a new outcome lies at most, 95 times in 100. NaN if no fold can tell.

    It is the conformal quantile of the absolute out-of-fold errors (Vovk, 2015, "Cross-conformal
    predictors"), so it allows for selection and needs no normal errors.
    """

    def misses(predictor: Predictor, fold: int, train: Rows, test: Rows) -> Floats:
        held = folds.sampled(fold, train)
        weights = np.ones(held.n) if held.raw.weights is None else held.raw.weights
        return np.c_[np.abs(held.y - predictor.predict(held)[0, 0]), weights]

    try:
        errors, weights = np.concatenate(_on_each_fold(refit, folds, misses)).T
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
def _on_each_fold(refit: Refit, folds: Folds, judge: Callable[[Predictor, int, Rows, Rows], T]) -> list[T]:
    if len(folds.ids) < 2:
        raise VarsiftError("Tuning inside the folds needs at least 3 of them.")

    def work(fold: int) -> T:
        train, test = folds.split(fold)
        try:
            return judge(refit(train), fold, train, test)
        except VarsiftError as error:
            raise VarsiftError(
                f"Cross-validation cannot run on a training set of {train.n:,} rows. {error}"
            ) from error

    return each(work, folds.ids)
