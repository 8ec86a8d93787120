"""The last step for a column of numbers: declared codes, infinities and dates in disguise."""

import re

import numpy as np

from ..support.errors import Notice, counted, quote
from .numbers import FLOAT_EXACT_BELOW, QUICK_CHECK_ROWS, Convention, parse

_DATE_NAME = re.compile(r"(?<![a-z])(date|day|datum)(?![a-z])")
# A spreadsheet stores a date as a count of days.
_SERIAL_DATE_1954 = 20_000
_SERIAL_DATE_2064 = 60_000


def clean_numbers(name: str, values: np.ndarray, convention: Convention, notices: list[Notice]) -> np.ndarray:
    """NaN for declared codes and infinities, and int64 for a complete column of whole numbers."""
    values = _without_declared_codes(values, convention.of_column(name))
    values = _without_infinities(name, values, notices)
    if _are_whole(values[:QUICK_CHECK_ROWS]) and _are_whole(values):
        values = values.astype(np.int64)
    _report_serial_dates(name, values, notices)
    return values


def _without_declared_codes(values: np.ndarray, convention: Convention) -> np.ndarray:
    """Codes are compared as numbers, so that -999 also matches -999.0."""
    for text in convention.missing:
        code = parse(text)
        if code is None or code.unit:
            continue
        is_code = values == code.value("." if "," not in text else convention.decimal)
        if is_code.any():
            values = np.where(is_code, np.nan, values)
    return values


def _without_infinities(name: str, values: np.ndarray, notices: list[Notice]) -> np.ndarray:
    infinite = np.isinf(values)
    if not infinite.any():
        return values
    message = f"{quote(name)} is infinite in {counted(int(infinite.sum()), 'cell')}, read as missing."
    notices.append(Notice("infinite", message, (name,)))
    return np.where(infinite, np.nan, values)


def _are_whole(values: np.ndarray) -> bool:
    whole = values == np.rint(values)
    exact = np.abs(values) < FLOAT_EXACT_BELOW
    return bool((whole & exact).all())


def _report_serial_dates(name: str, values: np.ndarray, notices: list[Notice]) -> None:
    if not _DATE_NAME.search(name.lower()) or not len(values):
        return
    if np.fmin.reduce(values) > _SERIAL_DATE_1954 and np.fmax.reduce(values) < _SERIAL_DATE_2064:
        message = (
            f"{quote(name)} may hold dates as a spreadsheet counts them, such as {quote(np.nanmax(values))}. "
            "They were read as numbers. If they are dates, format them as dates and save the file again."
        )
        notices.append(Notice("serial_dates", message, (name,)))
