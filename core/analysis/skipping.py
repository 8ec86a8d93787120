"""Rows that the user has left out. In a later table their labels may be other rows', which must stay."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from typing import Any

from ..reading import Table
from ..support.errors import Notice, counted

DIGITS = 6  # of a digest: enough to tell rows apart, and too few to give a row away


def marks(labels: Iterable[Any], table: Table) -> dict[str, str]:
    return {str(label): _digest(label, table) for label in labels}


def still_there(labels: Iterable[Any], known: Mapping[str, str], table: Table) -> list[Any]:
    """Those whose rows have the cells that they had. A label without a mark is taken as it is."""
    index = table.frame.index
    return [
        label
        for label in labels
        if str(label) not in known or (label in index and known[str(label)] == _digest(label, table))
    ]


def mismatches(labels: Sequence[Any], known: Mapping[str, str], table: Table) -> list[Notice]:
    changed = len(labels) - len(still_there(labels, known, table))
    if not changed:
        return []
    message = (
        f"The table no longer has {counted(changed, 'row')} that you left out, unchanged and in the same "
        "place. No other row is left out instead."
    )
    return [Notice("rows_changed", message, serious=True)]


def _digest(label: Any, table: Table) -> str:
    """Whole numbers are written alike, whether or not their column has gaps."""
    cells = (
        repr(float(cell)) if isinstance(cell, int | float) else str(cell)
        for cell in table.frame.loc[[label]].astype(object).to_numpy()[0]
    )
    return sha256("\x1f".join(cells).encode()).hexdigest()[:DIGITS]
