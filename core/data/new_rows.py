"""Rows that a model has not seen, matched to its encoding by column name."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask
from ..errors import VarsiftError, listing, quote
from .encoding import Encoding
from .outcome import Outcome
from .reading import Table
from .rows import Rows

FAR = 0.25  # outside the training range by more than this share of its width


def matched(table: Table, names: Sequence[str], labels: Sequence[str]) -> pd.DataFrame:
    """The named columns, found whatever their order or letter case. Those in `labels` stay as written."""
    columns = table.frame.columns.tolist()
    found = {name.casefold(): name for name in columns} | {name: name for name in columns}
    sources = {name: found.get(name, found.get(name.casefold())) for name in names}
    if absent := [name for name, source in sources.items() if source is None]:
        raise VarsiftError(
            f"The new rows lack {listing(absent)}, which the model needs. Their columns are "
            f"{listing(columns, 8)}: add or rename columns to match."
        )
    frame = table.with_labels([sources.get(name) or name for name in labels])
    return frame[list(sources.values())].set_axis(list(sources), axis=1)


def read_new_rows(
    table: Table, encoding: Encoding, outcome: Outcome, ranges: Floats
) -> tuple[Rows, Mask, pd.Series]:
    """All the rows, with stand-ins where values are lacking; which can be predicted; and each one's flags."""
    frame = matched(table, encoding.variables, encoding.categories)
    values = encoding.read(frame)
    usable, flags = np.ones(len(frame), dtype=bool), np.full(len(frame), "", dtype=object)
    for j, (name, column, (low, high)) in enumerate(zip(encoding.variables, values.T, ranges)):
        gaps = np.isnan(column)
        flags[gaps] += f"{quote(name)} is missing{' and was filled' if encoding.fills else ''}; "
        usable &= ~gaps | encoding.fills
        if j in encoding.levels:
            unseen = column < 0
            labels = frame[name][unseen].tolist()
            flags[unseen] += np.array(
                [f"{quote(name)} has the unseen level {quote(v)}; " for v in labels], object
            )
            usable &= ~unseen
        else:
            far = np.abs(column - (low + high) / 2) > (0.5 + FAR) * (high - low)
            flags[far] += f"{quote(name)} is far outside its training range, {low:g} to {high:g}; "
    values[~usable] = ranges[:, 0]
    rows = Rows.of(encoding, outcome, usable[:0], values, np.zeros(len(frame)))
    return rows, usable, pd.Series(flags, frame.index, dtype=object)
