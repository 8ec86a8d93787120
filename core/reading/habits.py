"""What a second file inherits from the one that a model was fitted to."""

from dataclasses import dataclass, replace

import pandas as pd
import pyarrow as pa

from ..support.errors import Notice
from .cleaning import clean_numbers
from .columns import TypedColumn, read_column
from .grid import Cells
from .notices import summarise
from .numbers import Basis, Convention
from .table import Reading, Table

# The notices that come of giving a column its values, and so are given afresh when it is read again.
_VALUE_NOTICES = ("ambiguous_number", "mixed_decimals", "unit", "stray_text", "missing_code", "serial_dates")
# An infinity that was made a gap is not found again, so that notice is added but never withdrawn.
_ADDED_NOTICES = (*_VALUE_NOTICES, "infinite")


@dataclass(frozen=True)
class Habits:
    """How the training file wrote missing values and numbers. A second file's own evidence comes first."""

    missing: tuple[str, ...] = ()
    decimal: str | None = None  # only if its cells or the user settled it
    separator: str | None = None

    @classmethod
    def of(cls, reading: Reading) -> "Habits":
        decimal = reading.decimal if reading.decimal_settled else None
        return cls(reading.missing, decimal, reading.separator)

    def applied(self, table: Table) -> Table:
        """The table with these missing codes and, where it leaves that open, this decimal mark."""
        own = table.reading
        new_codes = tuple(code for code in self.missing if code not in own.missing)
        inherits_mark = self._decimal_applies_to(own)
        if not new_codes and not inherits_mark:
            return table

        reading = replace(own, missing=own.missing + new_codes)
        basis: Basis = "columns" if own.decimal_settled else "default"
        if inherits_mark:
            reading = replace(reading, decimal=self.decimal, decimal_settled=True)
            basis = "training"
        convention = Convention(reading.decimal or ".", basis, reading.missing)

        frame = table.frame.copy(deep=False)
        written = dict(table.written)
        # A code may be in any column, but the decimal mark matters only where the text was kept.
        reread = [name for name in frame if new_codes or name in written]
        fresh: list[Notice] = []
        for name in reread:
            frame[name] = _read_again(frame[name], written, convention, fresh)
        notices = _updated_notices(table.notices, fresh, set(reread))
        return replace(table, frame=frame, notices=notices, reading=reading, written=written)

    def _decimal_applies_to(self, own: Reading) -> bool:
        if self.decimal is None or own.decimal_settled:
            return False
        # Commas between cells speak for a decimal point, and semicolons for a decimal comma.
        separator_disagrees = own.separator in (",", ";") and own.separator != self.separator
        return not separator_disagrees


def _updated_notices(
    earlier: tuple[Notice, ...], fresh: list[Notice], reread: set[str]
) -> tuple[Notice, ...]:
    def is_outdated(notice: Notice) -> bool:
        return notice.kind in _VALUE_NOTICES and reread.issuperset(notice.columns)

    kept = [notice for notice in earlier if not is_outdated(notice)]
    added = [notice for notice in fresh if notice.kind in _ADDED_NOTICES and notice not in kept]
    return summarise(kept + added)


def _read_again(
    column: pd.Series, written: dict[str, Cells], convention: Convention, notices: list[Notice]
) -> TypedColumn | pd.Series:
    name = str(column.name)
    if name in written:
        return read_column(name, written[name], convention, notices, written)
    if column.dtype.kind in "iuf":
        return clean_numbers(name, column.to_numpy(), convention, notices)
    if isinstance(column.dtype, pd.StringDtype):  # without the codes, it may turn out to hold numbers
        cells = pa.chunked_array(pa.array(column.fillna("")))
        return read_column(name, cells, convention, notices, written)
    return column.mask(column.astype(str).isin(convention.missing))
