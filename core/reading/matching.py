"""A second table's columns, found by the first's names."""

from collections.abc import Sequence

import pandas as pd

from ..support.errors import VarsiftError, listing
from .table import Table


def matched(table: Table, names: Sequence[str], labels: Sequence[str]) -> pd.DataFrame:
    """The named columns, whatever their order or letter case. Those in `labels` stay as written."""
    columns = table.frame.columns.tolist()
    found = {name.casefold(): name for name in columns} | {name: name for name in columns}
    sources = {name: found.get(name, found.get(name.casefold())) for name in names}
    if absent := [name for name, source in sources.items() if source is None]:
        raise VarsiftError(
            f"These rows lack {listing(absent)}, which the model needs. Their columns are "
            f"{listing(columns, 8)}: add or rename columns to match."
        )
    frame = table.with_labels([sources.get(name) or name for name in labels])
    return frame[list(sources.values())].set_axis(list(sources), axis=1)
