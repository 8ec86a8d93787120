"""What a second file inherits from the one that a model was fitted to."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import pyarrow as pa

from ..support.errors import Notice
from . import numbers
from .columns import read_column, summarise
from .numbers import Convention
from .table import Reading, Table

# The notices that come of giving a column its values, and so are given afresh when it is read again.
_OF_VALUES = ("ambiguous_number", "mixed_decimals", "unit", "stray_text", "missing_code", "serial_dates")


@dataclass(frozen=True)
class Habits:
    """How the training file wrote its gaps and numbers. A second file's own evidence comes first."""

    missing: tuple[str, ...] = ()
    decimal: str | None = None  # only if its cells or the user settled it
    separator: str | None = None

    @classmethod
    def of(cls, reading: Reading) -> "Habits":
        return cls(reading.missing, reading.decimal if reading.decimal_settled else None, reading.separator)

    def applied(self, table: Table) -> Table:
        """The table with these codes for gaps and, where it leaves that open, this decimal mark."""
        own = table.reading
        codes = tuple(code for code in self.missing if code not in own.missing)
        lends_mark = self._lends_mark(own)
        if not (codes or lends_mark):
            return table
        reading = replace(own, missing=own.missing + codes)
        if lends_mark:
            reading = replace(reading, decimal=self.decimal, decimal_settled=True)
        basis: Any = "training" if lends_mark else "columns" if own.decimal_settled else "default"
        convention = Convention(reading.decimal or ".", basis, reading.missing)

        frame, written, notices = table.frame.copy(deep=False), dict(table.written), list[Notice]()
        reread = [name for name in frame if codes or name in written]
        for name in reread:
            frame[name] = _read_again(frame[name], written, convention, notices)
        earlier = [n for n in table.notices if not (n.kind in _OF_VALUES and set(n.columns) <= set(reread))]
        notices = [*earlier, *(notice for notice in notices if notice.kind in _OF_VALUES)]
        return replace(table, frame=frame, notices=summarise(notices), reading=reading, written=written)

    def _lends_mark(self, own: Reading) -> bool:
        """Commas between cells speak for a decimal point, and semicolons for a decimal comma."""
        other_layout = own.separator in (",", ";") and own.separator != self.separator
        return self.decimal is not None and not own.decimal_settled and not other_layout


def _read_again(
    column: pd.Series, written: dict[str, Any], convention: Convention, notices: list[Notice]
) -> Any:
    name = str(column.name)
    if name in written:
        return read_column(name, written[name], convention, notices, written)
    if column.dtype.kind in "iuf":
        return numbers.finish(name, column.to_numpy(), convention, notices)
    if isinstance(column.dtype, pd.StringDtype):  # without the codes, it may turn out to hold numbers
        return read_column(name, pa.chunked_array(pa.array(column.fillna(""))), convention, notices, written)
    return column.mask(column.astype(str).isin(convention.missing))
