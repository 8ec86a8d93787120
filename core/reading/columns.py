"""Names and types of columns: numbers, dates or labels."""

import unicodedata
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.extensions import ExtensionArray

from ..support.errors import Notice, Remedy, listing, quote
from . import numbers
from .cleaning import clean_numbers
from .dates import read_dates, read_durations
from .grid import Cells
from .labels import merge_spellings
from .numbers import Convention

type TypedColumn = np.ndarray | ExtensionArray

ROW_NAME = "row name"
_CODE_DIGITS = 3  # fewer may be a month or an hour

# Arrow casts without the interpreter's lock, which repays a few threads on long columns.
_THREADED_ABOVE_ROWS = 20_000
_MAX_THREADS = 4


def trim(text: str) -> str:
    """The text with single spaces, composed accents and no zero-width characters."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\ufeff", "").replace("\u200b", "")
    return " ".join(text.split())


def unique_names(headings: list[str], notices: list[Notice]) -> list[str]:
    """Trimmed names, with “column 3” for a blank one and “x (2)” for a repeat."""
    names = [trim(heading) or f"column {j}" for j, heading in enumerate(headings, 1)]
    taken = set(names)
    if len(taken) == len(names):
        return names
    seen: Counter[str] = Counter()
    renamed = []
    for j, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1:
            while f"{name} ({seen[name]})" in taken:
                seen[name] += 1
            names[j] = f"{name} ({seen[name]})"
            renamed.append(names[j])
    message = f"Some columns have the same name, so the later ones are called {listing(renamed)}."
    notices.append(Notice("repeated_names", message, tuple(renamed)))
    return names


def read_columns(
    columns: dict[str, Cells], convention: Convention, notices: list[Notice], written: dict[str, Cells]
) -> dict[str, TypedColumn]:
    """Every column typed. `columns` is emptied on the way, so that text and numbers are not both held."""
    names = list(columns)
    # A list for each column keeps the notices in order, whichever thread finishes first.
    notices_of: dict[str, list[Notice]] = {name: [] for name in names}

    def read(name: str) -> TypedColumn:
        return read_column(name, columns.pop(name), convention, notices_of[name], written)

    if any(len(cells) > _THREADED_ABOVE_ROWS for cells in columns.values()):
        with ThreadPoolExecutor(min(_MAX_THREADS, pa.cpu_count())) as pool:
            typed = dict(zip(names, pool.map(read, names)))
    else:
        typed = {name: read(name) for name in names}
    for name in names:
        notices.extend(notices_of[name])
    return typed


def read_column(
    name: str, cells: Cells, convention: Convention, notices: list[Notice], written: dict[str, Cells]
) -> TypedColumn:
    """An array of numbers, dates or labels, judged on all the rows.

    If that loses anything, such as the zeros of 007 or the sign of 3+, the cells are left in `written`.
    """
    convention = convention.of_column(name)
    values = numbers.cast(cells, convention)
    if values is not None:
        is_zero_led = numbers.has_leading_zeros(cells)
        if is_zero_led and name not in convention.numbers and _are_codes(cells, values):
            written[name] = cells
            notices.append(_zero_led_notice(name))
            return read_labels(cells, convention)
        # Until something settles the decimal mark, 2.500 may yet turn out to be thousands.
        may_be_thousands = not convention.settled and pc.any(pc.match_substring(cells, ".")).as_py()
        if may_be_thousands or is_zero_led:
            written[name] = cells
        return clean_numbers(name, values, convention, notices)

    # The slower rules see each distinct cell only once.
    distinct, counts, positions = _distinct_cells(cells, convention)
    if (positions < 0).any():  # a model's training file may have had NA as a label
        written[name] = cells
    if not distinct:
        return np.full(len(cells), np.nan)

    values = numbers.interpret(name, distinct, counts, convention, notices)
    if values is not None:
        written[name] = cells
        values = np.append(values, np.nan)[positions]  # position -1 takes the appended NaN
        return clean_numbers(name, values, convention, notices)

    seconds = read_durations(distinct)
    if seconds is not None:
        written[name] = cells
        return np.append(seconds, np.nan)[positions]

    dates = read_dates(name, distinct, counts, notices)
    if dates is not None:
        written[name] = cells
        return dates.take(positions, allow_fill=True)

    labels = merge_spellings(name, distinct, counts, notices)
    return pd.array(labels, dtype="str").take(positions, allow_fill=True)


def _are_codes(cells: Cells, values: np.ndarray) -> bool:
    """Signs or decimals show that the zeros only pad measurements."""
    are_measured = ((values < 0) | (values > np.floor(values))).any()
    return not are_measured and numbers.has_leading_zeros(cells, _CODE_DIGITS)


def _zero_led_notice(name: str) -> Notice:
    remedy = Remedy("Take it as numbers", reading={"numbers": [name]}, done="Now read as numbers: {}.")
    message = f"{quote(name)} has leading zeros, as a postcode does, so it was read as labels."
    return Notice("zero_led", message, (name,), remedy=remedy)


def read_labels(cells: Cells, convention: Convention) -> ExtensionArray:
    """The cells as labels, even if they look like numbers or dates."""
    distinct, counts, positions = _distinct_cells(cells, convention)
    labels = merge_spellings("", distinct, counts, notices=[])
    return pd.array(labels, dtype="str").take(positions, allow_fill=True)


def _distinct_cells(cells: Cells, convention: Convention) -> tuple[list[str], list[int], np.ndarray]:
    """The distinct trimmed cells, their counts, and each row's position among them (-1 if missing)."""
    encoded = pc.dictionary_encode(cells.fill_null("").combine_chunks())
    trimmed = [trim(cell) for cell in encoded.dictionary.to_pylist()]
    # Beside a plus, a minus is a label.
    missing_codes = convention.gaps - ({"-", "--"} - set(convention.missing) if "+" in trimmed else set())
    distinct = list(dict.fromkeys(cell for cell in trimmed if cell not in missing_codes))
    position_of = {cell: i for i, cell in enumerate(distinct)}
    trimmed_positions = np.array([position_of.get(cell, -1) for cell in trimmed], dtype=int)
    positions = trimmed_positions[encoded.indices.to_numpy()]
    counts = np.bincount(positions[positions >= 0]).tolist()
    return distinct, counts, positions
