"""Which rows of a table are held out as a test set."""

from numbers import Real

import numpy as np
import pandas as pd

from ..reading.codes import Level, as_codes, levels_of
from ..splitting import Splitter
from ..support.arrays import Mask
from ..support.errors import VarsiftError, listing, quote
from .spec import Spec

TEST_WORDS = ("test", "hold", "valid")
YES = ("1", "true", "t", "yes", "y")


def held_out(frame: pd.DataFrame, usable: Mask, spec: Spec, splitter: Splitter, units: np.ndarray) -> Mask:
    """`units` has each row's group or time, for a splitter that goes by those."""
    if spec.marker:
        return marked(frame[spec.marker[0]], spec.marker[1])
    held = np.zeros_like(usable)
    if isinstance(spec.test, Real):  # not within classes, which are settled on the rows that are left
        held[np.flatnonzero(usable)[splitter.test_set(units[usable], float(spec.test), spec.seed)]] = True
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
    marks_training, marks_test = "train" in name, any(word in name for word in TEST_WORDS)
    if len(levels) == 2 and len(yes) == 1 and marks_training != marks_test:
        no = levels[1 - levels.index(yes[0])]
        return no if marks_training else yes[0]
    raise VarsiftError(
        f"It is not clear which value of {quote(column.name)} marks the test rows: it holds "
        f"{listing(levels)}. Give the value together with the column."
    )
