"""A penalty charges each group of coefficients by its length, times the group's weight.

So it need not know what the groups are, and a weight of 0 leaves a group free.
"""

from typing import Any, Protocol

import numpy as np

from ..support.arrays import Floats


class Penalty(Protocol):
    """A NamedTuple of numbers, whose methods are plain arithmetic: the solver compiles them with Numba."""

    def value(self, length: float) -> float: ...

    def slope(self, length: Any) -> Any:
        """The derivative of the value, from the right, at one length or an array of them."""

    def proximal(self, length: float, step: float) -> float:
        """The t ≥ 0 that minimises (t − length)² / 2 + step × value(t)."""


def optimality_gaps(penalty: Penalty, weights: Floats, beta: Floats, gradient: Floats) -> Floats:
    """How far each group, a row of `beta`, is from balancing the loss's gradient. At the optimum, 0 or less.

    These are the Karush-Kuhn-Tucker conditions: a group at zero needs only that the loss pulls on it less
    than the penalty holds it back.
    """
    lengths = np.sqrt(np.vecdot(beta, beta))
    at_zero, holds = lengths == 0, weights * penalty.slope(lengths)
    imbalance = gradient + beta * (holds / np.where(at_zero, 1, lengths))[..., None]
    return np.sqrt(np.vecdot(imbalance, imbalance)) - holds * at_zero
