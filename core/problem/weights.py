"""The column that weights the rows."""

import numpy as np
import pandas as pd

from ..reading.codes import as_numbers, is_number
from ..support.arrays import Floats, Mask
from ..support.errors import VarsiftError, counted, quote

HUGE_WEIGHT = 1e50  # weighted sums of squares must not overflow


def read_weights(cells: pd.Series, needed: Mask) -> Floats:
    """Only the rows that are otherwise usable must have one."""
    name = quote(cells.name)
    if not is_number(cells):
        raise VarsiftError(f"The weights, {name}, are not numbers. Choose a numeric column.")
    weights = as_numbers(cells)
    for wrong, what in (
        (cells.isna().to_numpy(), "missing"),
        (np.isnan(weights), "infinite"),
        (weights < 0, "negative"),
    ):
        if count := int((wrong & needed).sum()):
            raise VarsiftError(
                f"The weight, {name}, is {what} in {counted(count, 'row')}. Correct that, or write 0 to "
                "leave a row out."
            )
    if (weights[needed] > HUGE_WEIGHT).any():
        raise VarsiftError(f"The weight, {name}, has values beyond {HUGE_WEIGHT:g}. Divide it by a constant.")
    return weights
