"""Rows that a model has not seen, and what must be said of each."""

import numpy as np
import pandas as pd

from ..reading import Table
from ..reading.codes import as_numbers
from ..reading.matching import matched
from ..rows import LoadedRows
from ..support.arrays import Floats, Mask
from ..support.errors import quote
from ..terms import Encoding


class NewRows:
    """`rows` has them all, with stand-ins for the values of those that cannot be predicted."""

    def __init__(self, table: Table, encoding: Encoding, ranges: Floats, exposure: str | None) -> None:
        frame = matched(table, [*encoding.variable_names, *filter(None, [exposure])], encoding.categories)
        values = encoding.read(frame)
        self._index, self._usable = frame.index, encoding.usable(values)
        self._flags = np.full(len(frame), "", dtype=object)
        filled = "" if encoding.fills is None else " and was filled"
        for variable, column, (low, high) in zip(encoding.variables, values.T, ranges):
            self._flags[np.isnan(column) & (not variable.expects_gaps)] += (
                f"{quote(variable.name)} is missing{filled}; "
            )
            doubtful, reasons = variable.doubts(frame[variable.name], column, low, high)
            self._flags[doubtful] += reasons + "; "
        values[~self._usable] = ranges[:, 0]
        exposures = None
        if exposure:
            exposures = as_numbers(frame[exposure])
            self.refuse(~(exposures >= 0), f"the exposure, {quote(exposure)}, is not a number from 0 up")
        self.rows = LoadedRows(encoding, values, np.zeros(len(frame)), exposure=exposures)

    def flag(self, rows: Mask, reason: str) -> None:
        self._flags[rows & self._usable] += f"{reason}; "

    def refuse(self, rows: Mask, reason: str) -> None:
        self.flag(rows, reason)
        self._usable &= ~rows

    def with_flags(self, predictions: pd.DataFrame) -> pd.DataFrame:
        """Under the rows' own index, and without the predictions for stand-ins."""
        flags = pd.Series(self._flags, dtype=object).str.removesuffix("; ").astype(str)
        return predictions.where(pd.Series(self._usable), axis=0).assign(flags=flags).set_axis(self._index)
