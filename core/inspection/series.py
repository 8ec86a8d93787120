"""Columns that are one measurement along an ordered scale, such as the wavelengths of a spectrum."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..rows import Rows
from ..support.formatting import number

NUMBERED = re.compile(r"(\D*)(\d+(?:\.\d+)?)(\D*)")
LEAST_COLUMNS = 25  # fewer can be read one by one
LEAST_SHARE = 0.8  # of all the terms
LEAST_CORRELATION = 0.8  # of typical neighbours. Columns x1, x2... are numbered too, and are no series
TICKS = 6


class Series(NamedTuple):
    name: str  # what its columns' names share
    places: dict[str, float]  # by term, from 0 to 1 along the scale
    ticks: list[tuple[float, str]]


def series_of(rows: Rows) -> Series | None:
    encoding, by_pattern = rows.encoding, defaultdict[tuple[str, str], dict[float, int]](dict)
    for term, name in enumerate(encoding.variable_names):
        if term not in encoding.levels and (match := NUMBERED.fullmatch(name)):
            by_pattern[match[1], match[3]][float(match[2])] = term
    words, members = max(by_pattern.items(), key=lambda item: len(item[1]), default=((), {}))
    if len(members) < max(LEAST_COLUMNS, LEAST_SHARE * len(encoding.terms)):
        return None
    values = np.array(sorted(members))
    terms = [members[value] for value in values]
    columns = rows.moments.unit[encoding.starts[terms]]
    if np.median(np.vecdot(columns[1:], columns[:-1])) < LEAST_CORRELATION:
        return None
    places = ((values - values[0]) / np.ptp(values)).round(4).tolist()
    marked = np.linspace(0, len(values) - 1, TICKS).round().astype(int)
    return Series(
        " ".join(words).strip(" _-."),
        {encoding.names[term]: place for term, place in zip(terms, places)},
        [(places[i], number(values[i], 5)) for i in marked],
    )
