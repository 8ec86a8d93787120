"""The last step for a column of numbers: missing codes, infinities and suspect values."""

import re

import numpy as np

from ..support.errors import Notice, Remedy, counted, quote
from .numbers import FLOAT_EXACT_BELOW, QUICK_CHECK_ROWS, Convention, parse

_USUAL_CODE = re.compile(r"-9|-?9{2,}(\.9+)?|-?9{2,}[78]|-?(888+|777+)")  # -9, 99.9, 998, 777 and the like
_SIBLING_CODE_DISTANCE = 2  # 997 and 998 often come with 999
_MIN_OTHER_VALUES = 3  # fewer have no range to judge a code by

_DATE_NAME = re.compile(r"(?<![a-z])(date|day|datum)(?![a-z])")
# A spreadsheet stores a date as a count of days.
_SERIAL_DATE_1954 = 20_000
_SERIAL_DATE_2064 = 60_000


def clean_numbers(name: str, values: np.ndarray, convention: Convention, notices: list[Notice]) -> np.ndarray:
    """NaN for declared codes and infinities, and int64 for a complete column of whole numbers."""
    values = _without_declared_codes(values, convention)
    values = _without_infinities(name, values, notices)
    _report_undeclared_code(name, values, notices)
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
        is_code = values == code.value(convention.decimal)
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


def _report_undeclared_code(name: str, values: np.ndarray, notices: list[Notice]) -> None:
    code = _likely_code(values)
    if code is None:
        return
    count = int((values == float(code)).sum())
    message = (
        f"{quote(name)} has {quote(code)} in {counted(count, 'cell')}, far from its other values. "
        "If it stands for a gap, declare it as a missing code."
    )
    remedy = Remedy(
        "Take it as a gap", reading={"missing": [code]}, done="That code is now a gap, in every column."
    )
    notices.append(Notice("missing_code", message, (name,), serious=True, remedy=remedy))


def _likely_code(values: np.ndarray) -> str | None:
    """A minimum or maximum such as 999 that the other values come nowhere near."""
    if not len(values):
        return None
    # fmin and fmax skip NaN and, unlike nanmin and nanmax, do not warn if there is nothing else.
    for extreme in (np.fmin.reduce(values), np.fmax.reduce(values)):
        text = f"{extreme:.12g}"
        if not _USUAL_CODE.fullmatch(text):
            continue
        others = values[np.abs(values - extreme) > _SIBLING_CODE_DISTANCE].astype(float)
        if len(others) < _MIN_OTHER_VALUES:
            continue
        only_negative = extreme < 0 and others.min() >= 0
        if only_negative or _is_far(extreme, others):
            return text
    return None


def _is_far(extreme: float, others: np.ndarray) -> bool:
    """Whether it lies more than twice their range, and more than half its own size, from the others."""
    distance = np.abs(others - extreme).min()
    spread = float(others.max()) - float(others.min())
    return bool(distance > 2 * spread and distance > abs(extreme) / 2)


def _report_serial_dates(name: str, values: np.ndarray, notices: list[Notice]) -> None:
    if not _DATE_NAME.search(name.lower()) or not len(values):
        return
    if np.fmin.reduce(values) > _SERIAL_DATE_1954 and np.fmax.reduce(values) < _SERIAL_DATE_2064:
        message = (
            f"{quote(name)} may hold dates as a spreadsheet counts them, such as {quote(np.nanmax(values))}. "
            "They were read as numbers. If they are dates, format them as dates and save the file again."
        )
        notices.append(Notice("serial_dates", message, (name,)))
