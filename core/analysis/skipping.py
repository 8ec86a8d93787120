"""Rows that the user has left out. In a later table their labels may be other rows', which must stay."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from typing import Any

import pandas as pd

from ..support.errors import Notice, counted

DIGITS = 6  # of a digest: enough to tell rows apart, and too few to give a row away


def marks(labels: Iterable[Any], frame: pd.DataFrame) -> dict[str, str]:
    return {str(label): _digest(label, frame) for label in labels}


def still_there(labels: Iterable[Any], known: Mapping[str, str], frame: pd.DataFrame) -> list[Any]:
    """Those whose rows have the cells that they had. A label without a mark is taken as it is."""

    def is_unchanged(label: Any) -> bool:
        return label in frame.index and known[str(label)] == _digest(label, frame)

    return [label for label in labels if str(label) not in known or is_unchanged(label)]


def mismatches(labels: Sequence[Any], known: Mapping[str, str], frame: pd.DataFrame) -> list[Notice]:
    changed = len(labels) - len(still_there(labels, known, frame))
    if not changed:
        return []
    message = (
        f"The table no longer has {counted(changed, 'row')} that you left out, with the same cells in the "
        "same place. No other row is left out instead."
    )
    return [Notice("rows_changed", message, serious=True)]


def _digest(label: Any, frame: pd.DataFrame) -> str:
    """Whole numbers are written alike, whether or not their column has gaps."""
    cells = (
        repr(float(cell)) if isinstance(cell, int | float) else str(cell)
        for cell in frame.loc[[label]].astype(object).to_numpy()[0]
    )
    return sha256("\x1f".join(cells).encode()).hexdigest()[:DIGITS]
