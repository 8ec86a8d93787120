"""Numbers as people write them: either decimal mark, thousands, signs and units."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..support.errors import Notice, quote
from .grid import Cells
from .notices import stray_notice

_NA_SPELLINGS = ("NA", "N/A", "N.A.", "NaN", "NaT", "Null", "<NA>", "(null)", r"\N")
_SPREADSHEET_ERRORS = (
    "#N/A",
    "#DIV/0!",
    "#VALUE!",
    "#REF!",
    "#NAME?",
    "#NUM!",
    "#NULL!",
    "#SPILL!",
    "#CALC!",
)
# The cells that always mean a missing value. Not every mix of cases: Na is sodium and Nan is a name.
GAPS = frozenset(["", "?", ".", "..", "-", "--", "–", "—", *_SPREADSHEET_ERRORS, *_NA_SPELLINGS]).union(
    map(str.lower, _NA_SPELLINGS), map(str.upper, _NA_SPELLINGS)
)

MISSING, REAL = "missing", "real"
Codes = Mapping[str, Mapping[str, str]]  # by column and cell: which of those it is

# Three or more numbers in one cell, other than the digit groups of 1 234 567.
SEVERAL_NUMBERS = (
    r"(?!-?\d{1,3}(?: \d{3})+(?:[.,]\d+)?$)(?:(?:[-+]?[\d.]+(?:[eE][-+]?\d+)?|\?|NA)(?:\s+|$)){3,}$"
)

_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
_GROUPED = {  # by decimal mark; the groups of two are India's
    ".": r"[1-9][0-9]{0,2}(?:(?:[, '][0-9]{3})+|(?:,[0-9]{2})+,[0-9]{3})",
    ",": r"[1-9][0-9]{0,2}(?:[. '][0-9]{3})+",
}
_UNGROUPED = {mark: rf"(?:[0-9]+(?:[{mark}][0-9]*)?|[{mark}][0-9]+){_EXPONENT}" for mark in ".,"}
_WITH_DECIMAL_POINT = re.compile(rf"{_UNGROUPED['.']}|{_GROUPED['.']}(?:[.][0-9]*)?")
_WITH_DECIMAL_COMMA = re.compile(rf"{_UNGROUPED[',']}|{_GROUPED[',']}(?:[,][0-9]*)?")
_CURRENCY = r"(?:[A-Z]{1,2})?[$£€¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|Rs\.?|kr\.?|zł"
# A minus may stand in three places: -$5, $-5 and 5-. A unit may stand `before` or `after` the digits.
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_CURRENCY})? ?(?P<inner>-?) ?"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,' ]{{0,60}}[0-9])?\.?{_EXPONENT})(?P<last>-?)"
    r"(?P<space> ?)(?P<after>(?:[^\W\d]|[%‰°$£€¥₹₩₽₺₪])[\w%°$/.^ ]{0,14})?"
)
_CURRENCY_OR_PERCENT = re.compile(rf"{_CURRENCY}|%")
UNIT = re.compile(
    rf"{_CURRENCY}|[%‰]|°[CF]?|(?:[kcmμn]?[mg]|[mμd]?[lL]|[mμn]?s|mi|ft|in|lbs?|oz|h|hrs?|min|yrs?|ha|mph|hp|cc"
    r"|ppm|bpm|mmHg|mmol|kcal|[kMh]?(?:Wh?|Pa|Hz)|[kKMGT]B)[23]?(?:/\w+)?"
)
_TO_ASCII = str.maketrans("−–’", "--'")
_WHY_THAT_MARK = {"columns": ", following the other columns", "training": ", as in the training file"}

FLOAT_EXACT_BELOW = 2**53  # from here on, a float cannot hold every whole number
QUICK_CHECK_ROWS = 20  # tried first, because a column that fails a check mostly fails it at once

# The decimal mark is judged on blocks of rows spread over the file, so that a large file costs no more.
_SAMPLED_COLUMNS = 200
_SAMPLED_BLOCKS = 8
_BLOCK_ROWS = 25

# A column that is mostly text, such as “<0.1”, is still numeric if its distinct cells are mainly numbers.
_MIN_DISTINCT_NUMBERS = 10
_MIN_NUMBERS_PER_TEXT = 3

# The share of a column's cells that must carry a unit. An unknown word must be on nearly all of them,
# or “1 low” and “2 high” would be numbers.
_KNOWN_UNIT_SHARE = 0.3
_UNKNOWN_UNIT_SHARE = 0.9

# Why a decimal mark was taken: the user chose it; some columns prove it, here or in a model's training file;
# or else how far the separator supports it.
Basis = Literal["chosen", "columns", "training", "likely", "default", "doubtful"]


class Number(NamedTuple):
    """A cell read both ways: 1,234 is 1234 with a decimal point and 1.234 with a decimal comma."""

    with_point: float | None  # None if the cell cannot be read that way
    with_comma: float | None
    unit: str = ""
    space_before_unit: bool = False

    @property
    def proven_mark(self) -> str | None:
        """The decimal mark, if the cell can be read only one way."""
        if self.with_comma is None:
            return "."
        if self.with_point is None:
            return ","
        return None

    @property
    def ambiguous(self) -> bool:
        return self.proven_mark is None and self.with_point != self.with_comma

    @property
    def unitless(self) -> bool:
        """A currency or percent sign does not count as a unit."""
        return not self.unit or bool(_CURRENCY_OR_PERCENT.fullmatch(self.unit))

    def value(self, default_mark: str) -> float | None:
        mark = self.proven_mark or default_mark
        return self.with_point if mark == "." else self.with_comma


@dataclass(frozen=True)
class Convention:
    """How a file's numbers are read where a column does not settle it."""

    decimal: str = "."
    basis: Basis = "default"
    missing: tuple[str, ...] = ()
    codes: Codes = field(default_factory=dict)
    numbers: tuple[str, ...] = ()  # columns that are numbers, whatever zeros lead them
    real: frozenset[str] = frozenset()  # in one column: the usual codes that stand for themselves

    def of_column(self, name: str) -> Convention:
        own = self.codes.get(name)
        if not own:
            return self
        real = frozenset(code for code, meaning in own.items() if meaning == REAL)
        missing = tuple(code for code in (*self.missing, *own) if code not in real)
        return replace(self, missing=missing, real=real)

    @property
    def gaps(self) -> frozenset[str]:
        return GAPS.union(self.missing) - self.real

    @property
    def settled(self) -> bool:
        return self.basis in ("chosen", "columns", "training")


def parse(cell: str) -> Number | None:
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).translate(_TO_ASCII)
    if cell.lstrip("+-").lower() in ("inf", "infinity", "∞"):
        return Number(np.inf, np.inf)

    minuses = 0
    if cell.endswith(")") and "(" in cell[:3]:  # accountants write -5 as (5) or $ (5)
        cell = cell.replace("(", "", 1)[:-1]
        minuses = 1
    match = _NUMBER.fullmatch(cell)
    if not match or (match["before"] and match["after"]):
        return None
    minuses += (match["sign"] + match["inner"] + match["last"]).count("-")
    if minuses > 1:
        return None
    sign = -1 if minuses else 1

    digits = match["digits"]
    compact = digits.replace(" ", "").replace("'", "")
    with_point = with_comma = None
    if _WITH_DECIMAL_POINT.fullmatch(digits):
        with_point = sign * float(compact.replace(",", ""))
    if _WITH_DECIMAL_COMMA.fullmatch(digits):
        with_comma = sign * float(compact.replace(".", "").replace(",", "."))
    if with_point is None and with_comma is None:
        return None
    unit = match["before"] or match["after"] or ""
    return Number(with_point, with_comma, unit, bool(match["space"]))


def find_convention(columns: list[Cells], asked: Convention, separator: str | None) -> Convention:
    """With the decimal mark that most columns prove, or else the one that the separator suggests."""
    if asked.basis == "chosen":
        return asked
    votes: Counter[str] = Counter()
    saw_comma = False
    column_step = len(columns) // _SAMPLED_COLUMNS + 1
    for cells in columns[::column_step]:
        for cell in _sampled_cells(cells):
            if "." not in cell and "," not in cell:
                continue
            number = parse(cell.strip())
            if number is None:
                continue
            if "," in cell:
                saw_comma = True
            if number.proven_mark and number.unitless:
                votes[number.proven_mark] += 1
                break  # one vote a column
    if votes:
        return replace(asked, decimal="," if votes[","] > votes["."] else ".", basis="columns")
    if separator == ";":  # a sign of a country that writes 1.234,5
        return replace(asked, decimal="," if saw_comma else ".", basis="doubtful")
    return replace(asked, basis="likely" if separator == "," else "default")


def _sampled_cells(cells: Cells) -> Iterator[str]:
    step = max(_BLOCK_ROWS, len(cells) // _SAMPLED_BLOCKS)
    for start in range(0, len(cells), step):
        yield from cells.slice(start, _BLOCK_ROWS).to_pylist()


def cast(cells: Cells, convention: Convention) -> np.ndarray | None:
    """The values, at compiled speed, if every cell is missing or a plain number in the file's convention."""
    point_is_decimal = convention.decimal == "." and convention.basis != "doubtful"
    if point_is_decimal:
        values = _arrow_cast(cells)
        if values is not None:
            return values

    cells = pc.utf8_trim_whitespace(cells)
    missing_codes = pa.array(list(convention.gaps), cells.type)
    cells = pc.if_else(pc.is_in(cells, missing_codes), None, cells)
    if point_is_decimal:
        values = _arrow_cast(cells)
        if values is not None:
            return values

    # While the decimal mark is in doubt, only whole numbers are safe.
    digits = _UNGROUPED[convention.decimal] if convention.settled else "[0-9]+"
    if not pc.all(pc.match_substring_regex(cells, f"^-?{digits}$")).as_py():
        return None
    return _arrow_cast(pc.replace_substring(cells, convention.decimal, "."))


def has_leading_zeros(cells: Cells, digits: int = 2) -> bool:
    """Whether any whole number of so many digits, or more, starts with a zero."""
    if any("." in (cell or "") for cell in cells.slice(0, QUICK_CHECK_ROWS).to_pylist()):
        return False
    if not pc.any(pc.and_(pc.starts_with(cells, "0"), pc.greater(pc.binary_length(cells), 1))).as_py():
        return False
    return bool(pc.any(pc.match_substring_regex(cells, rf"^0\d{{{digits - 1},}}\s*$")).as_py())


def _arrow_cast(cells: Cells) -> np.ndarray | None:
    try:
        cells.slice(0, QUICK_CHECK_ROWS).cast(pa.float64())  # slow to fail on a whole column of text
        values = cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    if np.abs(values).max(initial=0) >= FLOAT_EXACT_BELOW:  # long whole numbers keep every digit
        try:
            return cells.cast(pa.int64()).to_numpy()
        except pa.ArrowInvalid:
            pass
    return values


def interpret(
    name: str, cells: list[str], counts: list[int], convention: Convention, notices: list[Notice]
) -> np.ndarray | None:
    """The values of a column's distinct cells, which occur `counts` times. None if it is not numeric."""
    parsed = [parse(cell) for cell in cells]
    unit = _common_unit(parsed, counts)
    if not _is_numeric(parsed, counts, unit):
        return None
    numbers = {i: number for i, number in enumerate(parsed) if number and number.unit in ("", unit)}

    proven_marks = Counter(number.proven_mark for number in numbers.values() if number.proven_mark)
    mark = convention.decimal
    if proven_marks and convention.basis != "chosen":
        mark, _ = proven_marks.most_common(1)[0]
    values = np.full(len(cells), np.nan)
    for i, number in numbers.items():
        values[i] = number.value(mark)

    mixed_marks = len(proven_marks) > 1
    mark_is_certain = convention.basis == "chosen" or len(proven_marks) == 1
    ambiguous = next((i for i, number in numbers.items() if number.ambiguous), None)
    if ambiguous is not None and not mark_is_certain:
        cell = cells[ambiguous]
        read_as_thousands = mark not in cell
        if read_as_thousands or mixed_marks or convention.basis == "doubtful":
            notices.append(_ambiguity_notice(name, cell, values[ambiguous], convention.basis, mixed_marks))
    if mixed_marks:
        message = f"{quote(name)} mixes decimal points and decimal commas. Both were read."
        notices.append(Notice("mixed_decimals", message, (name,)))
    if unit and not _CURRENCY_OR_PERCENT.fullmatch(unit):
        message = f"The unit {quote(unit)} was removed from the numbers in {quote(name)}."
        notices.append(Notice("unit", message, (name,)))
    stray = {cell: counts[i] for i, cell in enumerate(cells) if i not in numbers}
    if stray:
        notices.append(stray_notice(name, "numbers", stray))
    return values


def _common_unit(parsed: list[Number | None], counts: list[int]) -> str:
    """The column's unit, or "" if too few cells agree on one."""
    units: Counter[str] = Counter()
    for number, count in zip(parsed, counts):
        if number and number.unit and (number.space_before_unit or UNIT.fullmatch(number.unit)):
            units[number.unit] += count
    if not units:
        return ""
    unit, count = units.most_common(1)[0]
    is_currency = unit != "%" and _CURRENCY_OR_PERCENT.fullmatch(unit)
    if is_currency:
        return unit
    share_needed = _KNOWN_UNIT_SHARE if UNIT.fullmatch(unit) else _UNKNOWN_UNIT_SHARE
    return unit if count >= share_needed * sum(counts) else ""


def _is_numeric(parsed: list[Number | None], counts: list[int], unit: str) -> bool:
    # 5 lb among kilograms is a stray cell, but still a sign that the column holds numbers.
    numeric_counts = [
        count
        for number, count in zip(parsed, counts)
        if number and (number.unit in ("", unit) or UNIT.fullmatch(number.unit))
    ]
    if sum(numeric_counts) > sum(counts) / 2:
        return True
    distinct_numbers = len(numeric_counts)
    distinct_texts = len(parsed) - distinct_numbers
    return distinct_numbers >= max(_MIN_DISTINCT_NUMBERS, _MIN_NUMBERS_PER_TEXT * distinct_texts)


def _ambiguity_notice(name: str, cell: str, value: float, basis: Basis, mixed_marks: bool) -> Notice:
    reason = "" if mixed_marks else _WHY_THAT_MARK.get(basis, "")
    well_founded = bool(reason) or basis == "likely"
    message = (
        f"In {quote(name)}, {quote(cell)} was read as {value:.10g}{reason}. "
        "If that is wrong, choose the decimal mark."
    )
    return Notice("ambiguous_number", message, (name,), serious=mixed_marks or not well_founded)
