"""The few rows that the full model misses by so much that they may steer a selection."""

import numpy as np

from ..families import Family
from ..families.linear import PERFECT
from ..fitting import Fitter
from ..fitting.robust import Jackknifed
from ..support.arrays import Floats, Ints
from ..terms import Encoding

OUTLYING_SHARE, FAR_OUT = 0.05, 12  # of all the squared errors; and times the median error, so 8 SDs
MAX_CELLS = 5_000_000
MOST_SUSPECTS, LEAST_PULL = 3, 0.1  # rows; and how far one must move its own score
UNLIKELY_GAIN = 25.0  # in deviance: as chi-squared, under one in a million


def outlying_rows(family: Family, fitter: Fitter) -> Ints:
    """The most suspect first."""
    rows, none = fitter.rows, np.zeros(0, dtype=int)
    cells = rows.n * rows.encoding.n_columns * family.equations**2
    if not rows.in_memory or rows.wide or cells > MAX_CELLS:
        return none
    everything = np.ones_like(rows.forced)
    if fitter.fit(everything).deviance <= PERFECT * fitter.null_deviance:
        return none
    full = Jackknifed(fitter, everything)
    unseen = full.scores_without_own_group()
    if fitter.inference.is_exact:
        return _far_from_prediction(fitter, unseen[0])
    pulls = np.abs(full.scores - unseen).max(0)
    misses = family.squared_misses(family.inverse_link(unseen[None])[0], rows)
    suspects = np.argsort(-pulls * np.sqrt(misses.clip(0)))[:MOST_SUSPECTS]
    suspects = suspects[pulls[suspects] > LEAST_PULL]
    return _holding_fit_back(family, fitter, suspects) if len(suspects) else none


def _far_from_prediction(fitter: Fitter, unseen: Floats) -> Ints:
    rows = fitter.rows
    squares = (rows.y - unseen) ** 2 * (1 if rows.weights is None else rows.weights)
    far_out = squares > max(OUTLYING_SHARE * squares.sum(), FAR_OUT**2 * np.median(squares))
    return np.argsort(-squares)[: far_out.sum()]


def _holding_fit_back(family: Family, fitter: Fitter, suspects: Ints) -> Ints:
    """One Newton step can overshoot wildly, so each gets a coefficient of its own, in a whole new fit."""
    rows = fitter.rows
    columns = np.c_[rows.X, np.arange(rows.n)[:, None] == suspects]
    freeing = family.fitter(rows.with_values(Encoding.of_numbers(map(str, range(columns.shape[1]))), columns))
    is_usual = np.arange(columns.shape[1]) < rows.encoding.n_columns
    fit = freeing.fit(is_usual)
    gains = fit.deviance - freeing.trials(is_usual, np.flatnonzero(~is_usual))[0]
    unlikely = (
        UNLIKELY_GAIN
        * freeing.dispersion(fit)
        * (1 if rows.weights is None else rows.weights[suspects].clip(1))
    )
    steering = OUTLYING_SHARE * rows.n * family.yardstick(fit.deviance / rows.n, rows)
    return suspects[gains > np.maximum(unlikely, steering)]
