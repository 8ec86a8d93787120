"""Names for the kinds of array that the engine passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def exponentials(values: Floats) -> Floats:
    """Infinite where they overflow, as they may for a separating coefficient or a far row."""
    with np.errstate(over="ignore"):
        return np.exp(values)
