"""Simulated arrays, handed to the engine without the cost of a table."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ..families import Linear, Outcome
from ..methods import configure
from ..path import Method
from ..rows import LoadedRows, Rows
from ..support.arrays import Floats
from ..support.progress import each
from ..terms import Encoding

LINEAR = Linear(Outcome("y"))


def rows_of(X: Floats, y: Floats) -> Rows:
    return LoadedRows(_encoding(X.shape[1]), X, y)


def method(name: str, **options: Any) -> Method:
    """A method for a numeric outcome."""
    return configure(name, options, LINEAR)


def repeated(draw: Callable[[np.random.Generator], Any], times: int, seed: int) -> Floats:
    """The results of many draws, stacked along a first axis."""
    rng = np.random.default_rng(seed)
    return np.array(each(draw, [rng] * times), dtype=float)


@cache
def _encoding(columns: int) -> Encoding:
    return Encoding.of_numbers(f"x{j + 1}" for j in range(columns))
