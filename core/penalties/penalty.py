"""A penalty charges each group of coefficients by its length, times the group's weight.

So it need not know what the groups are, and a weight of 0 leaves a group free.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from ..support.arrays import Floats, Ints, Mask


class Penalty(Protocol):
    """A NamedTuple of numbers, whose methods are plain arithmetic: the solver compiles them with Numba."""

    def value(self, length: float) -> float: ...

    def slope(self, length: Any) -> Any:
        """The derivative of the value, from the right, at one length or an array of them."""

    def proximal(self, length: float, step: float) -> float:
        """The t ≥ 0 that minimises (t − length)² / 2 + step × value(t)."""


@dataclass(frozen=True, eq=False)
class Groups:
    """Runs of adjacent rows of `beta`, which is by row set, row and equation."""

    sizes: Ints
    weights: Floats  # by row set and group

    def only(self, groups: Mask) -> Groups:
        return Groups(self.sizes[groups], self.weights.compress(groups, axis=1))

    def lengths(self, beta: Floats) -> Floats:
        """By row set and group."""
        if self._are_single and beta.shape[2] == 1:
            return np.abs(beta[:, :, 0])
        squares = np.vecdot(beta, beta)
        return np.sqrt(squares if self._are_single else np.add.reduceat(squares, self.bounds[:-1], axis=1))

    def by_row(self, by_group: np.ndarray) -> np.ndarray:
        return by_group if self._are_single else by_group.repeat(self.sizes, axis=-1)

    @cached_property
    def bounds(self) -> Ints:
        """The row at which each begins, and where the last ends."""
        return np.r_[0, self.sizes.cumsum()]

    @cached_property
    def free(self) -> Mask:
        return self.weights[0] == 0

    @cached_property
    def _are_single(self) -> bool:
        return self.bounds[-1] == len(self.sizes)


def optimality_gaps(penalty: Penalty, groups: Groups, beta: Floats, gradient: Floats) -> Floats:
    """How far each group is from balancing the loss's gradient. At the optimum, 0 or less.

    These are the Karush-Kuhn-Tucker conditions: a group at zero needs only that the loss pulls on it less
    than the penalty holds it back.
    """
    lengths = groups.lengths(beta)
    at_zero, holds = lengths == 0, groups.weights * penalty.slope(lengths)
    imbalance = gradient + beta * groups.by_row(holds / np.where(at_zero, 1, lengths))[..., None]
    return groups.lengths(imbalance) - holds * at_zero
