"""The linear lasso's first few columns on many subsets of a wide table's rows, which are never copied out.

Each path is followed on the few columns that are nearest to the outcome. One product with the whole table
then checks, for all the subsets together, that no other column should have entered (Tibshirani et al., 2012,
"Strong rules for discarding predictors in lasso-type problems"). Where one should, it joins them, and that
path is followed again.
"""

from collections.abc import Sequence

import numpy as np

from ...rows import Rows
from ...rows.duplicates import repeats_earlier
from ...support.arrays import Floats, Ints, Mask
from ...support.progress import report
from .homotopy import homotopy

PER_PICK = 12  # columns in the first working set
WORTH_IT = 3  # times that many columns, at least
NO_VARIANCE = 1e-12  # of a column in a subset, against all the rows


def suits(rows: Rows, count: int) -> bool:
    encoding = rows.encoding
    is_simple = encoding.n_columns == len(encoding.variables) and not (
        rows.learns or rows.weighted or rows.forced.any()
    )
    return is_simple and encoding.n_columns > max(WORTH_IT * PER_PICK * count, rows.n)


def first_columns(rows: Rows, subsets: Sequence[Ints], count: int) -> Mask:
    """By subset and column."""
    X = (rows.X - rows.moments.mean[:-1]) / rows.moments.sd[:-1]
    members = np.zeros((len(subsets), rows.n))
    for member, subset in zip(members, subsets):
        member[subset] = 1
    sizes = members.sum(1, keepdims=True)
    means = members @ X / sizes
    squares = members @ X**2 - sizes * means**2
    scales = np.where(squares > NO_VARIANCE * sizes, squares, np.inf) ** -0.5
    copies = repeats_earlier(rows.moments.unit[:-1], rows.encoding.starts)
    scales[:, copies] = 0  # or they would split the vote
    outcomes = members * (rows.y - (members @ rows.y)[:, None] / sizes)

    picks, working = np.zeros((2, *means.shape), dtype=bool)
    residuals, levels = outcomes.copy(), np.zeros(len(subsets))
    going = np.flatnonzero([np.ptp(rows.y[subset]) > 0 for subset in subsets])
    while len(going):
        report(1 - len(going) / len(subsets))
        pulls = np.abs(residuals[going] @ X) * scales[going] * ~working[going]
        is_beaten = pulls.max(1) > levels[going]
        going = going[is_beaten]
        for i, pull in zip(going, pulls[is_beaten]):
            joining = count if working[i].any() else PER_PICK * count
            working[i, np.argpartition(-pull, joining)[:joining]] = True
            working[i] |= pull > (levels[i] or np.inf)
            columns, subset = np.flatnonzero(working[i]), subsets[i]
            vectors = (X.T[columns][:, subset] - means[i, columns, None]) * scales[i, columns, None]
            active, levels[i], residuals[i, subset] = _first(
                np.ascontiguousarray(vectors), outcomes[i, subset], count
            )
            picks[i] = False
            picks[i, columns[active]] = True
        going = going[levels[going] > 0]  # a perfect fit leaves nothing to beat
    return picks


def _first(vectors: Floats, y: Floats, count: int) -> tuple[Ints, float, Floats]:
    """The active vectors, the level and the residual where one more would enter."""
    knots = homotopy(vectors, y, len(y) - 1, lasso=True, most=count)
    return knots.active, float(knots.levels[-1]), y - knots.coefficients[-1] @ vectors[knots.columns]
