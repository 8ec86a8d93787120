"""What a second file inherits from the one that a model was fitted to."""

from dataclasses import dataclass, field, replace

import pandas as pd
import pyarrow as pa

from ..support.errors import Notice, with_more
from .cleaning import clean_numbers
from .columns import TypedColumn, read_column
from .grid import Cells
from .notices import summarise
from .numbers import Basis, Codes, Convention
from .table import Reading, Table

# The notices that come of giving a column its values, and so are given afresh when it is read again.
_VALUE_NOTICES = ("ambiguous_number", "mixed_decimals", "unit", "stray_text", "serial_dates")
_CODE_NOTICES = ("missing_code", "gap_code", "na_label", "na_gap")
# An infinity that was made a gap is not found again, so that notice is added but never withdrawn.
_ADDED_NOTICES = (*_VALUE_NOTICES, "infinite")


@dataclass(frozen=True)
class Habits:
    """How the training file wrote missing values and numbers. A second file's own evidence comes first."""

    missing: tuple[str, ...] = ()
    decimal: str | None = None  # only if its cells or the user settled it
    separator: str | None = None
    codes: Codes = field(default_factory=dict)

    @classmethod
    def of(cls, reading: Reading) -> Habits:
        decimal = reading.decimal if reading.decimal_settled else None
        return cls(reading.missing, decimal, reading.separator, reading.codes)

    def applied(self, table: Table) -> Table:
        """The table with these missing codes and, where it leaves that open, this decimal mark."""
        own = table.reading
        new_codes = tuple(code for code in self.missing if code not in own.missing)
        inherits_mark = self._decimal_applies_to(own)
        recoded = {
            name
            for name, codes in self.codes.items()
            if name in table.frame and codes.items() - own.codes.get(name, {}).items()
        }
        if not new_codes and not inherits_mark and not recoded:
            return table

        reading = replace(own, missing=own.missing + new_codes, codes=with_more(own.codes, self.codes))
        basis: Basis = "columns" if own.decimal_settled else "default"
        if inherits_mark:
            reading = replace(reading, decimal=self.decimal, decimal_settled=True)
            basis = "training"
        convention = replace(reading.convention, basis=basis)

        frame = table.frame.copy(deep=False)
        written = dict(table.written)
        # A code may be in any column, but the decimal mark matters only where the text was kept.
        reread = [
            name for name in frame if new_codes or name in recoded or (inherits_mark and name in written)
        ]
        fresh: list[Notice] = []
        for name in reread:
            column = pd.Series(table.coded[name], name=name) if name in table.coded else frame[name]
            frame[name] = _read_again(column, written, convention, fresh)
        settled = recoded | {name for name in reread if new_codes and name not in table.coded}
        earlier = [
            n for n in table.notices if n.kind not in _CODE_NOTICES or not settled.issuperset(n.columns)
        ]
        notices = _updated_notices(earlier, fresh, set(reread))
        return replace(table, frame=frame, notices=notices, reading=reading, written=written)

    def _decimal_applies_to(self, own: Reading) -> bool:
        if self.decimal is None or own.decimal_settled:
            return False
        # Commas between cells speak for a decimal point, and semicolons for a decimal comma.
        separator_disagrees = own.separator in (",", ";") and own.separator != self.separator
        return not separator_disagrees


def _updated_notices(earlier: list[Notice], fresh: list[Notice], reread: set[str]) -> tuple[Notice, ...]:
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
    return column.mask(column.astype(str).isin(convention.of_column(name).missing))
