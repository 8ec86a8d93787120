"""Which rows of a table are held out as a test set."""

import numpy as np
import pandas as pd

from ..arrays import Mask
from ..errors import VarsiftError, listing, quote
from .dealing import seeded
from .labels import Level, as_codes, levels_of

TEST_WORDS = ("test", "hold", "valid")
YES = ("1", "true", "t", "yes", "y")


def random_share(usable: Mask, share: float, seed: int) -> Mask:
    if not 0 < share < 1:
        raise VarsiftError(f"The test share must lie between 0 and 1, such as 0.25, not {share:g}.")
    index = np.flatnonzero(usable)
    held = np.zeros_like(usable)
    held[seeded(seed).permutation(index)[: max(round(share * len(index)), 1)]] = True
    return held


def marked(column: pd.Series, level: Level | None) -> Mask:
    """The rows that hold the level. Without one, the labels or the column's name must say which is meant."""
    levels = levels_of(column)
    held = as_codes(column, [marking_level(column) if level is None else level]) == 0
    if not 0 < held.sum() < len(held):
        raise VarsiftError(
            f"{quote(column.name)} must mark some rows, but not all, as the test set. It holds "
            f"{listing(levels)}."
        )
    return held


def marking_level(column: pd.Series) -> Level:
    levels, name = levels_of(column), str(column.name).casefold()
    named = [level for level in levels if str(level).casefold().startswith(TEST_WORDS)]
    yes = [level for level in levels if str(level).casefold() in YES]
    if len(named) == 1:
        return named[0]
    if len(levels) == 2 and len(yes) == 1 and ("train" in name) != any(word in name for word in TEST_WORDS):
        return levels[1 - levels.index(yes[0])] if "train" in name else yes[0]
    raise VarsiftError(
        f"It is not clear which value of {quote(column.name)} marks the test rows: it holds "
        f"{listing(levels)}. Give the value together with the column."
    )
