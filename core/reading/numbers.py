"""Numbers as people write them: either decimal mark, thousands, signs and units."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..support.errors import Notice, counted, listing, quote
from .grid import Cells

_SPELLINGS = ("NA", "N/A", "N.A.", "NaN", "NaT", "Null", "<NA>", "(null)", r"\N")
_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")
# Not every mix of cases: Na is sodium and Nan is a name.
GAPS = frozenset(["", "?", ".", "..", "-", "--", "–", "—", *_ERRORS, *_SPELLINGS]).union(
    map(str.lower, _SPELLINGS), map(str.upper, _SPELLINGS)
)

# Three or more, and not the groups of 1 234 567.
SEVERAL_NUMBERS = (
    r"(?!-?\d{1,3}(?: \d{3})+(?:[.,]\d+)?$)(?:(?:[-+]?[\d.]+(?:[eE][-+]?\d+)?|\?|NA)(?:\s+|$)){3,}$"
)

_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
_GROUPED = {  # by decimal mark; the groups of two are India's
    ".": r"[1-9][0-9]{0,2}(?:(?:[, '][0-9]{3})+|(?:,[0-9]{2})+,[0-9]{3})",
    ",": r"[1-9][0-9]{0,2}(?:[. '][0-9]{3})+",
}
_UNGROUPED = {mark: rf"(?:[0-9]+(?:[{mark}][0-9]*)?|[{mark}][0-9]+){_EXPONENT}" for mark in ".,"}
_POINT, _COMMA = (re.compile(rf"{_UNGROUPED[m]}|{_GROUPED[m]}(?:[{m}][0-9]*)?") for m in ".,")
_CURRENCY = r"(?:[A-Z]{1,2})?[$£€¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|Rs\.?|kr\.?|zł"
_CELL = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_CURRENCY})? ?(?P<inner>-?) ?"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,' ]{{0,60}}[0-9])?\.?{_EXPONENT})(?P<last>-?)"
    r"(?P<space> ?)(?P<after>(?:[^\W\d]|[%‰°$£€¥₹₩₽₺₪])[\w%°$/.^ ]{0,14})?"
)
_SIGN = re.compile(rf"{_CURRENCY}|%")
UNIT = re.compile(
    rf"{_CURRENCY}|[%‰]|°[CF]?|(?:[kcmμn]?[mg]|[mμd]?[lL]|[mμn]?s|mi|ft|in|lbs?|oz|h|hrs?|min|yrs?|ha|mph|hp|cc"
    r"|ppm|bpm|mmHg|mmol|kcal|[kMh]?(?:Wh?|Pa|Hz)|[kKMGT]B)[23]?(?:/\w+)?"
)
_FOLLOWING = {"columns": ", following the other columns", "training": ", as in the training file"}
_TYPOGRAPHY = str.maketrans("−–’", "--'")


class Number(NamedTuple):
    point: float | None  # the value if the decimal mark is a point, None if it cannot be
    comma: float | None
    unit: str = ""
    spaced: bool = False  # a space stands before the unit

    @property
    def mark(self) -> str | None:
        """The decimal mark that this cell proves."""
        return "." if self.comma is None else "," if self.point is None else None

    @property
    def ambiguous(self) -> bool:
        return self.mark is None and self.point != self.comma

    @property
    def bare(self) -> bool:
        """Whether it has no unit but a currency or percent sign."""
        return not self.unit or bool(_SIGN.fullmatch(self.unit))


@dataclass(frozen=True)
class Convention:
    """How a file's numbers are read where a column does not settle it."""

    decimal: str = "."
    # Why that mark: the user chose it; some columns prove it, here or in a model's training file; or else
    # how far the separator supports it.
    basis: Literal["chosen", "columns", "training", "likely", "default", "doubtful"] = "default"
    missing: tuple[str, ...] = ()

    @property
    def settled(self) -> bool:
        return self.basis in ("chosen", "columns", "training")


def parse(cell: str) -> Number | None:
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).translate(_TYPOGRAPHY)
    if cell.lstrip("+-").lower() in ("inf", "infinity", "∞"):
        return Number(np.inf, np.inf)
    bracketed = cell.endswith(")") and "(" in cell[:3]
    match = _CELL.fullmatch(cell.replace("(", "", 1)[:-1] if bracketed else cell)
    if not match or (match["before"] and match["after"]):
        return None
    minuses = bracketed + (match["sign"] + match["inner"] + match["last"]).count("-")
    digits, sign = match["digits"], -1 if minuses else 1
    packed = digits.replace(" ", "").replace("'", "")
    point = sign * float(packed.replace(",", "")) if _POINT.fullmatch(digits) else None
    comma = sign * float(packed.replace(".", "").replace(",", ".")) if _COMMA.fullmatch(digits) else None
    if minuses > 1 or (point is None and comma is None):
        return None
    return Number(point, comma, match["before"] or match["after"] or "", bool(match["space"]))


def find_convention(
    columns: list[Cells], decimal: str | None, separator: str | None, missing: tuple[str, ...]
) -> Convention:
    """The decimal mark that most columns prove, in cells taken from all their length."""
    if decimal:
        return Convention(decimal, "chosen", missing)
    votes: Counter[str | None] = Counter()
    commas = False
    for cells in columns[:: len(columns) // 200 + 1]:
        starts = range(0, len(cells), max(25, len(cells) // 8))
        for cell in (cell for start in starts for cell in cells.slice(start, 25).to_pylist()):
            if ("." in cell or "," in cell) and (number := parse(cell.strip())):
                commas |= "," in cell
                if number.mark and number.bare:
                    votes[number.mark] += 1
                    break
    if votes:
        return Convention("," if votes[","] > votes["."] else ".", "columns", missing)
    if separator == ";":  # a sign of a country that writes 1.234,5
        return Convention("," if commas else ".", "doubtful", missing)
    return Convention(".", "likely" if separator == "," else "default", missing)


def cast(cells: Cells, convention: Convention) -> np.ndarray | None:
    """The values, at compiled speed, if every cell is a gap or a plain number in the file's convention."""
    point = convention.decimal == "." and convention.basis != "doubtful"
    if point and (values := _cast(cells)) is not None:
        return values
    cells = pc.utf8_trim_whitespace(cells)
    gaps = pa.array([*GAPS, *convention.missing], cells.type)
    cells = pc.if_else(pc.is_in(cells, gaps), None, cells)
    if point and (values := _cast(cells)) is not None:
        return values
    digits = _UNGROUPED[convention.decimal] if convention.settled else "[0-9]+"
    if not pc.all(pc.match_substring_regex(cells, f"^-?{digits}$")).as_py():
        return None
    return _cast(pc.replace_substring(cells, convention.decimal, "."))


def has_leading_zeros(cells: Cells) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells.slice(0, 1_000), r"^0\d")).as_py())


def _cast(cells: Cells) -> np.ndarray | None:
    try:
        cells.slice(0, 20).cast(pa.float64())  # a cast is slow to fail on a whole column of text
        values = cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    if np.abs(values).max(initial=0) >= 2**53:  # long whole numbers keep every digit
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
    numbers = {i: number for i, number in enumerate(parsed) if number and number.unit in ("", unit)}
    # 5 lb among kilograms is a stray cell, but still a sign that the column holds numbers.
    numeric = [i for i, n in enumerate(parsed) if n and (i in numbers or UNIT.fullmatch(n.unit))]
    mostly = 2 * sum(counts[i] for i in numeric) > sum(counts)
    varied = len(numeric) >= max(10, 3 * (len(cells) - len(numeric)))  # such as many cells of “<0.1”
    if not (mostly or varied):
        return None

    def tell(kind: str, message: str, serious: bool = False) -> None:
        notices.append(Notice(kind, message, (name,), serious))

    marks = Counter(number.mark for number in numbers.values() if number.mark)
    mark = marks.most_common(1)[0][0] if marks and convention.basis != "chosen" else convention.decimal
    values = np.full(len(cells), np.nan)
    for i, number in numbers.items():
        values[i] = number.point if (number.mark or mark) == "." else number.comma

    unsure = next((i for i, number in numbers.items() if number.ambiguous), None)
    if unsure is not None and convention.basis != "chosen" and len(marks) != 1:
        followed = None if marks else _FOLLOWING.get(convention.basis)
        if mark not in cells[unsure] or convention.basis == "doubtful" or marks:
            tell(
                "ambiguous_number",
                f"In {quote(name)}, {quote(cells[unsure])} was read as {values[unsure]:.10g}"
                f"{followed or ''}. If that is wrong, choose the decimal mark.",
                serious=not followed and (convention.basis != "likely" or bool(marks)),
            )
    if len(marks) > 1:
        tell("mixed_decimals", f"{quote(name)} mixes decimal points and decimal commas. Both were read.")
    if unit and not _SIGN.fullmatch(unit):
        tell("unit", f"The unit {quote(unit)} was removed from the numbers in {quote(name)}.")
    if stray := [i for i in range(len(cells)) if i not in numbers]:
        notices.append(stray_notice(name, "numbers", {cells[i]: counts[i] for i in stray}))
    return values


def _common_unit(parsed: list[Number | None], counts: list[int]) -> str:
    units: Counter[str] = Counter()
    for number, count in zip(parsed, counts):
        if number and number.unit and (number.spaced or UNIT.fullmatch(number.unit)):
            units[number.unit] += count
    if not units:
        return ""
    unit, count = units.most_common(1)[0]
    # An unknown word must be on nearly every cell, or “1 low” and “2 high” would be numbers.
    needed = 0.0 if unit != "%" and _SIGN.fullmatch(unit) else 0.3 if UNIT.fullmatch(unit) else 0.9
    return unit if count >= needed * sum(counts) else ""


def stray_notice(name: str, kind: str, cells: dict[str, int]) -> Notice:
    return Notice(
        "stray_text",
        f"{quote(name)} holds {kind}, but has other text in {counted(sum(cells.values()), 'cell')}, read as "
        f"missing: {listing((cell[:40] for cell in cells), 3)}. "
        "Correct the file, declare the text as a missing code, or make the column a category.",
        (name,),
        serious=kind == "numbers",
    )


def finish(name: str, values: np.ndarray, convention: Convention, notices: list[Notice]) -> np.ndarray:
    """Gaps for declared codes and infinities, and int64 for a complete column of whole numbers."""
    for number in filter(None, map(parse, convention.missing)):
        code = number.point if (number.mark or convention.decimal) == "." else number.comma
        if not number.unit and (found := values == code).any():
            values = np.where(found, np.nan, values)
    if (infinite := np.isinf(values)).any():
        message = f"{quote(name)} is infinite in {counted(int(infinite.sum()), 'cell')}, read as missing."
        notices.append(Notice("infinite", message, (name,)))
        values = np.where(infinite, np.nan, values)
    if code_text := _likely_code(values):
        found = counted(int((values == float(code_text)).sum()), "cell")
        message = (
            f"{quote(name)} has {quote(code_text)} in {found}, far from its other values. "
            "If it stands for a gap, declare it as a missing code."
        )
        notices.append(Notice("missing_code", message, (name,), serious=True))
    if all(((part == np.rint(part)) & (np.abs(part) < 2**53)).all() for part in (values[:20], values)):
        values = values.astype(np.int64)
    if re.search(r"(?<![a-z])(date|day|datum)(?![a-z])", name.lower()) and _are_serial_dates(values):
        message = (
            f"{quote(name)} may hold dates as a spreadsheet counts them, such as {quote(np.nanmax(values))}. "
            "They were read as numbers. If they are dates, format them as dates and save the file again."
        )
        notices.append(Notice("serial_dates", message, (name,)))
    return values


def _are_serial_dates(values: np.ndarray) -> bool:
    return bool(
        len(values) and np.fmin.reduce(values) > 20_000 and np.fmax.reduce(values) < 60_000
    )  # 1954 to 2064


def _likely_code(values: np.ndarray) -> str | None:
    """An extreme of all nines, or 999's relatives, that the other values come nowhere near."""
    if not len(values):
        return None
    for extreme in (np.fmin.reduce(values), np.fmax.reduce(values)):
        text = f"{extreme:.12g}"
        if not re.fullmatch(r"-9|-?9{2,}(\.9+)?|-?9{2,}[78]|-?(888+|777+)", text):
            continue
        rest = values[np.abs(values - extreme) > 2].astype(float)  # 998 often comes with 999
        if len(rest) < 3:
            continue
        far = np.abs(rest - extreme).min() / 2 > max(float(rest.max()) - float(rest.min()), abs(extreme) / 4)
        if far or extreme < 0 <= rest.min():
            return text
    return None
