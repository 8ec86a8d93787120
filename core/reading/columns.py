"""Names and types of columns: numbers, dates or labels."""

import re
import unicodedata
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..support.errors import Notice, listing, quote
from . import numbers
from .grid import Cells
from .numbers import GAPS, SEVERAL_NUMBERS, Convention

ROW_NAME = "row name"

_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
DATE = re.compile(
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d"
    rf"|(?:19|20)\d\d-(?:0[1-9]|1[0-2])|\d\d?[- ]?{_MONTH}[- ]?\d\d(?:\d\d)?"
    rf"|{_MONTH}[- ](?:\d\d?,? )?\d{{4}})"
    rf"(?:[T ,]+{_TIME} ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)?)?|(?P<time>{_TIME})",
    re.IGNORECASE,
)
_DAY_AND_MONTH = re.compile(r"(\d\d?)([-/.])(\d\d?)[-/.]\d")


def trim(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\ufeff", "").replace("\u200b", "")
    return " ".join(text.split())


def unique_names(labels: list[str], notices: list[Notice]) -> list[str]:
    """Trimmed names, with “column 3” for a blank one and “x (2)” for a repeat."""
    names = [trim(label) or f"column {j}" for j, label in enumerate(labels, 1)]
    taken = set(names)
    if len(taken) == len(names):
        return names
    seen: Counter[str] = Counter()
    renamed = []
    for j, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1:
            while (new := f"{name} ({seen[name]})") in taken:
                seen[name] += 1
            names[j] = new
            renamed.append(new)
    message = f"Some columns have the same name, so the later ones are called {listing(renamed)}."
    notices.append(Notice("repeated_names", message, tuple(renamed)))
    return names


def read_columns(
    columns: dict[str, Cells], convention: Convention, notices: list[Notice], written: dict[str, Cells]
) -> dict[str, Any]:
    """Every column typed. `columns` is emptied on the way, so that text and numbers are not both held."""
    names = list(columns)
    found: dict[str, list[Notice]] = {name: [] for name in names}

    def read(name: str) -> Any:
        return read_column(name, columns.pop(name), convention, found[name], written)

    # Arrow casts without the interpreter's lock, which repays threads on long columns.
    long = any(len(cells) > 20_000 for cells in columns.values())
    with ThreadPoolExecutor(min(4, pa.cpu_count())) as pool:
        typed = dict(zip(names, pool.map(read, names) if long else map(read, names)))
    notices += (notice for name in names for notice in found[name])
    return typed


def read_column(
    name: str, cells: Cells, convention: Convention, notices: list[Notice], written: dict[str, Cells]
) -> Any:
    """An array of numbers, dates or labels, judged on all the rows.

    If that loses anything, such as the zeros of 007 or the sign of 3+, the cells are left in `written`.
    """
    if (values := numbers.cast(cells, convention)) is not None:
        # Until something settles the decimal mark, 2.500 may yet turn out to be thousands.
        unsure = not convention.settled and pc.any(pc.match_substring(cells, ".")).as_py()
        if unsure or numbers.has_leading_zeros(cells):
            written[name] = cells
        return numbers.finish(name, values, convention, notices)
    distinct, counts, codes = _distinct(cells, convention.missing)
    if not distinct:
        return np.full(len(cells), np.nan)
    if (values := numbers.interpret(name, distinct, counts, convention, notices)) is not None:
        written[name] = cells
        return numbers.finish(name, np.append(values, np.nan)[codes], convention, notices)
    if (array := _dates(name, distinct, counts, notices)) is not None:
        written[name] = cells
    else:
        array = pd.array(_labels(name, distinct, counts, notices), dtype="str")
    return array.take(codes, allow_fill=True)


def read_labels(cells: Cells, missing: tuple[str, ...]) -> Any:
    distinct, counts, codes = _distinct(cells, missing)
    return pd.array(_labels("", distinct, counts, []), dtype="str").take(codes, allow_fill=True)


def _distinct(cells: Cells, missing: tuple[str, ...]) -> tuple[list[str], list[int], np.ndarray]:
    """The rules see each distinct cell once, with its count. Codes lead from the rows to them, or are -1."""
    encoded = pc.dictionary_encode(cells.fill_null("").combine_chunks())
    written = [trim(cell) for cell in encoded.dictionary.to_pylist()]
    gaps = (GAPS - {"-", "--"} if "+" in written else GAPS).union(missing)
    places = {cell: i for i, cell in enumerate(dict.fromkeys(cell for cell in written if cell not in gaps))}
    codes = np.array([places.get(cell, -1) for cell in written], dtype=int)[encoded.indices.to_numpy()]
    return list(places), np.bincount(codes[codes >= 0]).tolist(), codes


def _dates(name: str, cells: list[str], counts: list[int], notices: list[Notice]) -> Any:
    matches = {i: match for i, cell in enumerate(cells) if (match := DATE.fullmatch(cell))}
    if 2 * sum(counts[i] for i in matches) <= sum(counts):
        return None
    left = pd.Series({i: "1970-01-01 " * bool(match["time"]) + match[0] for i, match in matches.items()})
    parts = [match for cell in left if (match := _DAY_AND_MONTH.match(cell))]
    first, second = (max((int(match[k]) for match in parts), default=0) for k in (1, 3))
    day_first = first > 12 or (second <= 12 and any(match[2] == "." for match in parts))
    dates = np.full(len(cells), "NaT", dtype="datetime64[us]")
    for form in ("ISO8601", "mixed"):  # the second is general, but slow
        read = pd.to_datetime(left, format=form, dayfirst=day_first, utc=True, errors="coerce").dropna()
        dates[read.index] = read.dt.tz_localize(None).to_numpy()
        left = left.drop(read.index)
    stray = {cells[i]: counts[i] for i in np.flatnonzero(np.isnat(dates))}
    if 2 * sum(stray.values()) >= sum(counts):
        return None
    if stray:
        notices.append(numbers.stray_notice(name, "dates", stray))
    if parts and max(first, second) <= 12:
        message = (
            f"Dates such as {quote(parts[0].string)} in {quote(name)} were read with the "
            f"{'day' if day_first else 'month'} first. Write them as 2024-01-31 to leave no doubt."
        )
        notices.append(Notice("ambiguous_date", message, (name,)))
    return pd.array(dates)


def _labels(name: str, cells: list[str], counts: list[int], notices: list[Notice]) -> list[str]:
    """Each cell under the commonest spelling of its label."""
    keys = [unicodedata.normalize("NFKC", cell).casefold() for cell in cells]
    spelling: dict[str, str] = {}
    for i in sorted(range(len(cells)), key=lambda i: -counts[i]):
        spelling.setdefault(keys[i], cells[i])
    labels = [spelling[key] for key in keys]

    def tell(kind: str, message: str, serious: bool = False) -> None:
        notices.append(Notice(kind, message, (name,), serious))

    if merged := [i for i, cell in enumerate(cells) if cell != labels[i]]:
        tell(
            "merged_labels",
            f"In {quote(name)}, labels that differ only in letter case were merged: "
            f"{listing((cells[i] for i in merged), 3)} into "
            f"{listing(dict.fromkeys(labels[i] for i in merged), 3)}.",
        )
    if 2 * len(spelling) <= sum(counts):  # a category, not free text
        alike = defaultdict(list)
        for key, label in spelling.items():
            alike[re.sub(r"(?<=[^\W\d])[ _-](?=[^\W\d])|[.,;:!]+$|['’]", "", key)].append(label)
        if group := next((group for group in alike.values() if len(group) > 1), None):
            tell(
                "similar_labels",
                f"In {quote(name)}, {listing(group)} count as different labels. "
                "If they mean the same, correct the file.",
                serious=True,
            )
    if all(re.match(SEVERAL_NUMBERS, cell) for cell in cells[:20]):
        tell(
            "several_numbers",
            f"{quote(name)} holds several numbers in each cell, such as {quote(cells[0][:40])}. "
            "If they are separate columns, choose spaces or tabs as the separator.",
            serious=True,
        )
    return labels


def summarise(notices: list[Notice], most: int = 4) -> tuple[Notice, ...]:
    """The same notices, with one for the rest where a kind recurs in many columns."""
    kinds = defaultdict(list)
    for notice in notices:
        kinds[notice.kind].append(notice)
    kept = []
    for kind, group in kinds.items():
        if len(group) > most and all(notice.columns for notice in group):
            rest = group[most - 1 :]
            names = tuple(name for notice in rest for name in notice.columns)
            message = f"{rest[0]} The same kind of thing was found in {listing(names[1:])}."
            group = [*group[: most - 1], Notice(kind, message, names, any(n.serious for n in rest))]
        kept += group
    return tuple(kept)
