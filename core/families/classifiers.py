"""Least squares used as a classifier. Each function returns coefficients with a column per equation."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from ..arrays import Floats, Mask
from ..data.outcome import Outcome
from ..data.rows import Rows
from .linear import LinearFitter


def membership(rows: Rows, kept: Mask) -> Floats:
    """One regression for each class, on 1 for its rows and 0 for the others."""
    return np.column_stack([_regress(rows, rows, member, kept) for member in rows.indicators])


def pairwise(rows: Rows, kept: Mask) -> Floats:
    """One regression for each pair of classes, on their rows alone: +1 for the first, −1 for the second."""
    equations = []
    for first, second in combinations(rows.indicators, 2):
        index = np.flatnonzero(first + second)
        pair = rows.take(index, rows.encoding) if len(index) else rows  # a fold may lack both classes
        equations.append(_regress(rows, pair, (first - second)[index if len(index) else ...], kept))
    return np.column_stack(equations)


def _regress(rows: Rows, part: Rows, y: Floats, kept: Mask) -> Floats:
    """Fitted on a part of the rows, with the intercept moved to the means of them all."""
    part = part.with_outcome(y, Outcome(rows.outcome.name, "linear"))
    coefficients = LinearFitter(part, rows.encoding.owner).fit(kept).coefficients[:, 0]
    coefficients[0] += (rows.moments.mean - part.moments.mean)[:-1] @ coefficients[1:]
    return coefficients


CLASSIFIERS: dict[str, Callable[[Rows, Mask], Floats]] = {"membership": membership, "pairwise": pairwise}
