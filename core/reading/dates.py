"""Dates and times of day as people write them."""

import re
from itertools import takewhile

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from ..support.errors import Notice, quote
from .notices import stray_notice

_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?"
_TIME_ZONE = r"(?:Z|UTC|[-+]\d\d(?::?\d\d)?)"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_CALENDAR_DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?"  # 2024-01-31
    r"|\d\d?[-/.]\d\d?[-/.]\d{4}"  # 31.1.2024
    r"|\d\d?/\d\d?/\d\d"  # 1/31/24
    r"|\d\d[-.]\d\d[-.]\d\d"  # 31.01.24
    r"|(?:19|20)\d\d-(?:0[1-9]|1[0-2])"  # 2024-01
    rf"|\d\d?[- ]?{_MONTH}[- ]?\d\d(?:\d\d)?"  # 31 Jan 2024
    rf"|{_MONTH}[- ](?:\d\d?,? )?\d{{4}}"  # January 31, 2024
)
DATE = re.compile(rf"(?:{_CALENDAR_DATE})(?:[T ,]+{_TIME} ?{_TIME_ZONE}?)?|(?P<time>{_TIME})", re.IGNORECASE)

# A date that starts with the day and the month, in either order.
_YEAR_LAST = re.compile(r"(?P<first>\d\d?)(?P<divider>[-/.])(?P<second>\d\d?)[-/.]\d")
_LAST_MONTH = 12

# A workbook gives 24:30 as half past midnight on the first day of its calendar.
_DURATION = re.compile(r"(?=.*:|1900)(?:1900-01-(\d\d) ?)?(?:(\d{1,4}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?)?")
_DAY = 86_400


def read_dates(
    name: str, cells: list[str], counts: list[int], notices: list[Notice]
) -> ExtensionArray | None:
    """The dates in a column's distinct cells, which occur `counts` times. None unless most rows hold one."""
    texts = _date_texts(cells)
    half_the_rows = sum(counts) / 2
    if sum(counts[i] for i in texts) <= half_the_rows:
        return None

    year_last = list(filter(None, map(_YEAR_LAST.match, texts.values())))
    first_is_day = any(int(match["first"]) > _LAST_MONTH for match in year_last)
    second_is_day = any(int(match["second"]) > _LAST_MONTH for match in year_last)
    dotted = any(match["divider"] == "." for match in year_last)  # as in countries that put the day first
    day_first = first_is_day or (dotted and not second_is_day)

    dates = _parse_dates(texts, len(cells), day_first)
    stray = {cells[i]: counts[i] for i in np.flatnonzero(np.isnat(dates))}
    if sum(stray.values()) >= half_the_rows:
        return None
    if stray:
        notices.append(stray_notice(name, "dates", stray))
    if year_last and not first_is_day and not second_is_day:
        message = (
            f"Dates such as {quote(year_last[0].string)} in {quote(name)} were read with the "
            f"{'day' if day_first else 'month'} first. Write them as 2024-01-31 to leave no doubt."
        )
        notices.append(Notice("ambiguous_date", message, (name,)))
    return pd.array(dates)


def read_durations(cells: list[str]) -> np.ndarray | None:
    """Seconds, if the cells are hours and minutes and some pass a day, so that they are no times of day."""
    matches = list(takewhile(bool, map(_DURATION.fullmatch, cells)))
    parts = [match.groups("0") for match in matches if match]
    if len(parts) < len(cells) or all(day != "0" for day, *_ in parts):
        return None
    seconds = np.array(parts, dtype=float) @ [_DAY, 3600, 60, 1]
    return seconds if seconds.max() >= _DAY else None


def _date_texts(cells: list[str]) -> dict[int, str]:
    """The cells that look like dates, by position. A time alone gets a fixed day instead of today."""
    texts = {}
    for i, cell in enumerate(cells):
        match = DATE.fullmatch(cell)
        if match:
            texts[i] = f"1970-01-01 {cell}" if match["time"] else cell
    return texts


def _parse_dates(texts: dict[int, str], size: int, day_first: bool) -> np.ndarray:
    """`size` dates in UTC, with NaT where there is no text or it is not a real date."""
    dates = np.full(size, "NaT", dtype="datetime64[us]")
    unread = pd.Series(texts)
    for form in ("ISO8601", "mixed"):  # the second is general, but slow
        read = pd.to_datetime(unread, format=form, dayfirst=day_first, utc=True, errors="coerce").dropna()
        dates[read.index] = read.dt.tz_localize(None).to_numpy()
        unread = unread.drop(read.index)
    return dates
