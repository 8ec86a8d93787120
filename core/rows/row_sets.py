"""Several sets of rows that one method is run on together: folds, or resamples."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np

from ..support.arrays import Floats, Ints, Mask
from ..support.cores import each_in_pairs
from .moments import varying
from .rows import Rows

STACK_CELLS = 4_000_000  # of all the sets in one stack, which bounds its memory
LEAST_STACK = 4  # sets
MAX_STACKED_COLUMNS = 128  # with more, a set's own arithmetic outweighs the calls that stacking saves


class Pace(NamedTuple):
    """How a method best gets through many folds or resamples."""

    at_once: int = 1  # how many it gains by running on together
    is_heavy: bool = False  # whether arithmetic is the cost, so that a second core helps

    def each[T, R](self, work: Callable[[list[T]], R], items: list[T]) -> Iterator[R]:
        """`work` on each batch of the items."""
        return each_in_pairs(work, in_batches(items, self.at_once), self.is_heavy)


ONE_BY_ONE = Pace()


class Outcomes(NamedTuple):
    """All that a likelihood needs of some rows. Of several sets, each array has a row for each."""

    y: Floats
    weights: Floats | None
    exposure: Floats | None

    @classmethod
    def of(cls, sets: Sequence[Rows]) -> Outcomes:
        """Shorter sets are padded with repeats that have no weight, since a family may not allow zeros."""
        sizes = {rows.n for rows in sets}
        y = np.array([np.resize(rows.y, max(sizes)) for rows in sets])
        exposures = [np.resize(rows.exposure, max(sizes)) for rows in sets if rows.exposure is not None]
        weights = None
        if len(sizes) > 1 or sets[0].weighted:
            weights = padded([np.ones(rows.n) if rows.weights is None else rows.weights for rows in sets])
        return cls(y, weights, np.array(exposures) if exposures else None)

    def take(self, index: Ints | int) -> Outcomes:
        return Outcomes._make(None if array is None else array[index] for array in self)


class Correlations(NamedTuple):
    """By set: among its design columns, then its outcome. A constant column has zeros."""

    matrices: Floats
    lengths: Floats  # of the centred columns
    n: Ints
    wide: Mask


class Stack(NamedTuple):
    """Row sets as arrays, with the sets along the first axis."""

    first: Floats  # each set's first row: its design columns, then its outcome
    shifted: Floats  # by set, row and such column, less that first row
    outcomes: Outcomes
    n: Ints
    wide: Mask

    @classmethod
    def of(cls, blocks: Floats, outcomes: Outcomes, n: Ints, wide: Mask) -> Stack:
        """The blocks are overwritten. As in `Moments.of`, the shift leaves a constant column exactly zero."""
        first = blocks[:, :1].copy()
        blocks -= first
        return cls(first, blocks, outcomes, n, wide)

    def correlations(self) -> Correlations:
        first, shifted, weights = self.first, self.shifted, self.outcomes.weights
        weighted = shifted if weights is None else shifted * weights[..., None]
        sums = np.ones(shifted.shape[1]) @ weighted
        offsets = sums / self.n[:, None]
        products = weighted.mT @ shifted - sums[:, :, None] * offsets[:, None]
        lengths = np.sqrt(products.diagonal(0, 1, 2).clip(0))
        lengths *= varying(lengths, self.n[:, None], first[:, 0] + offsets)
        scale = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
        return Correlations(products * scale[:, :, None] * scale[:, None], lengths, self.n, self.wide)


class RowSets:
    """Sets that are at hand, such as the training sets of some folds."""

    def __init__(self, sets: Sequence[Rows]) -> None:
        self._sets = sets

    def __len__(self) -> int:
        return len(self._sets)

    def __getitem__(self, i: int) -> Rows:
        return self._sets[i]

    def __iter__(self) -> Iterator[Rows]:
        return map(self.__getitem__, range(len(self)))

    def stack(self, like: Rows) -> Stack | None:
        """None if any has learned other columns than those rows have."""
        sets = list(self)
        if not have_same_columns([like, *sets]):
            return None
        columns = padded([np.vstack([rows.X.T, rows.y]) for rows in sets]).mT
        n, wide = np.array([rows.n for rows in sets]), np.array([rows.wide for rows in sets])
        return Stack.of(columns, Outcomes.of(sets), n, wide)

    def correlations(self, like: Rows) -> Correlations | None:
        """Likewise. They come from the moments, so long sets' rows are never held together."""
        by_set = []
        for rows in self:
            if not have_same_columns([like, rows]):
                return None
            moments = rows.moments
            by_set.append((moments.unit @ moments.unit.T, moments.lengths, rows.n, rows.wide))
        return Correlations(*map(np.array, zip(*by_set)))


class DrawnSets(RowSets):
    """Sets that are given by the positions of their rows, which are copied out only when needed."""

    def __init__(self, whole: Rows, positions: Sequence[Ints], with_replacement: bool = False) -> None:
        self._whole, self._positions, self._with_replacement = whole, positions, with_replacement

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, i: int) -> Rows:
        index = np.sort(self._positions[i])  # rows are gathered quicker in order
        copies = len(index) - len(np.unique(index)) if self._with_replacement else 0
        return self._whole.take(index, copies=copies)

    def stack(self, like: Rows) -> Stack | None:
        """In one step, if the sets are alike."""
        whole, n = self._whole, np.array([len(index) for index in self._positions])
        if whole.learns or whole.weighted or self._with_replacement or np.ptp(n):
            return super().stack(like)
        index = np.array(self._positions)
        columns = np.ascontiguousarray(np.c_[whole.X, whole.y]).take(index, axis=0)
        outcomes = Outcomes(whole.y, None, whole.exposure).take(index)
        return Stack.of(columns, outcomes, n, np.full(len(n), self[0].wide))

    def correlations(self, like: Rows) -> Correlations | None:
        if sets_at_once(like, 1) < max(len(self), LEAST_STACK):  # their rows would not fit
            return super().correlations(like)
        return stack.correlations() if (stack := self.stack(like)) else None


def in_batches[T](items: Iterable[T], size: int) -> list[list[T]]:
    return [list(batch) for batch in batched(items, size, strict=False)]


def have_same_columns(sets: Sequence[Rows]) -> bool:
    return len({rows.encoding.widths.tobytes() for rows in sets}) == 1


def padded(arrays: Sequence[Floats]) -> Floats:
    """Stacked along a new first axis, with zeros at the end of the last one."""
    if len(arrays) == 1:
        return arrays[0][None]
    stacked = np.zeros((len(arrays), *arrays[0].shape[:-1], max(array.shape[-1] for array in arrays)))
    for target, array in zip(stacked, arrays):
        target[..., : array.shape[-1]] = array
    return stacked


def sets_at_once(rows: Rows, equations: int) -> int:
    """How many sets of about these rows are worth stacking."""
    columns = (rows.encoding.n_columns + 1) * equations
    return _as_many_as_fit(rows, rows.n * columns) if columns <= MAX_STACKED_COLUMNS else 1


def moments_at_once(rows: Rows) -> int:
    """The same for just their moments. A set that learns its own encoding still holds its values."""
    columns = rows.encoding.n_columns + 1
    values = rows.n * len(rows.encoding.variables) if rows.in_memory and rows.learns else 0
    return _as_many_as_fit(rows, min(rows.n, columns) * columns + values)


def _as_many_as_fit(rows: Rows, cells: int) -> int:
    count = STACK_CELLS // cells
    return count if count >= LEAST_STACK and rows.in_memory else 1
