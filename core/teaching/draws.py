"""Simulated arrays, handed to the engine without the cost of a table."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ..arrays import Floats
from ..data.encoding import Encoding
from ..data.outcome import Outcome
from ..data.rows import Rows
from ..methods import configure
from ..path import Method
from ..progress import each

LINEAR = Outcome("y", "linear")


def rows_of(X: Floats, y: Floats, outcome: Outcome = LINEAR) -> Rows:
    return Rows.of(_encoding(X.shape[1]), outcome, np.zeros(X.shape[1], dtype=bool), X, y)


def method(name: str, **options: Any) -> Method:
    """A method for a numeric outcome."""
    return configure(name, options, LINEAR)


def repeated(draw: Callable[[np.random.Generator], Any], times: int, seed: int) -> Floats:
    """The results of many draws, stacked along a first axis."""
    rng = np.random.default_rng(seed)
    return np.array(each(draw, [rng] * times), dtype=float)


@cache
def _encoding(columns: int) -> Encoding:
    return Encoding(tuple(f"x{j + 1}" for j in range(columns)))
