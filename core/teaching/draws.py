"""Simulated arrays, handed to the engine without the cost of a table."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from ..families import Linear, Outcome
from ..methods import configure
from ..path import Method, Selections
from ..rows import LoadedRows, Rows, RowSets
from ..rows.row_sets import in_batches
from ..support.arrays import Floats, Mask
from ..support.progress import each
from ..terms import Encoding

LINEAR = Linear(Outcome("y"))


def rows_of(X: Floats, y: Floats) -> Rows:
    return LoadedRows(_encoding(X.shape[1]), X, y)


def method(name: str, **options: Any) -> Method:
    """A method for a numeric outcome."""
    return configure(name, options, LINEAR)


def repeated(
    draw: Callable[[np.random.Generator], Rows],
    judge: Callable[[list[Rows]], Floats],
    times: int,
    seed: int,
    at_once: int,
) -> Floats:
    """A row of results for each sample. So many are judged at once, since a search is quicker on a stack."""
    rng, batches = np.random.default_rng(seed), in_batches(range(times), at_once)
    return np.concatenate(each(lambda batch: judge([draw(rng) for _ in batch]), batches))


def selected(run: Method, samples: list[Rows], knobs: Sequence[float]) -> Mask:
    """By sample, value of the knob and variable. The values ascend."""
    path = run(samples[0])
    parts = path.pace.each(lambda some: path.selections(RowSets(some), np.array(knobs)), samples)
    selections = Selections.joined(list(parts))
    return np.stack([selections.kept(knob) for knob in knobs], axis=1)


@cache
def _encoding(columns: int) -> Encoding:
    return Encoding.of_numbers(f"x{j + 1}" for j in range(columns))
