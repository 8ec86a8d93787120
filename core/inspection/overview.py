"""A table and a problem at a glance."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ..families import has_event
from ..families.outcome import MAX_CLASSES
from ..families.status import is_in_doubt, read_status
from ..problem import Problem, screening
from ..problem.census import CONSTANT, OUTCOME_HEAD, Census
from ..problem.holdout import marking_level
from ..problem.partition import Partition
from ..reading import Table
from ..reading.codes import Level, is_date, is_number, levels_of
from ..support.errors import VarsiftError
from ..support.progress import each
from .distributions import distribution

OUTCOME_NAMES, CLASS_NAMES = ("y", "target", "outcome", "response"), ("class", "label")
MAX_OFFERED, MAX_CORRELATED = 500, 40  # columns


def column_types(table: Table) -> dict[str, str]:
    kinds = {"i": "number", "u": "number", "f": "number", "M": "date"}
    dtypes = table.frame.dtypes
    return {
        name: kinds.get(dtype.kind, "category") for name, dtype in zip(dtypes.index.tolist(), dtypes.tolist())
    }


def describe_columns(table: Table, labelled: Collection[str] = ()) -> pd.DataFrame:
    """Each column's type, its distribution, and its number of gaps. `labelled` numbers count as labels."""
    frame, types = table.frame, list(column_types(table).values())
    heights, summaries = zip(*each(lambda name: distribution(frame[name], name in labelled), frame.columns))
    gaps = frame.isna().sum().to_numpy()
    described = pd.DataFrame(
        {"column": frame.columns, "type": types, "distribution": heights, "values": summaries, "gaps": gaps}
    )
    if table.descriptions:
        described.insert(1, "description", [table.descriptions.get(name, "") for name in frame])
    return described


def guess_target(table: Table) -> str:
    """A column that is named like an outcome, or else the last that could be one.

    But a price is likelier than a last column of several labels.
    """
    names = table.frame.columns.tolist()[::-1]
    named = [name for name in names if _is_named_like_outcome(table, name)]
    guess = next((name for name in [*named, *names] if _could_be_outcome(table, name)), names[0])
    if named or is_number(table.frame[guess]) or len(class_levels(table, guess)) == 2:
        return guess
    prices = (name for name in names if name.casefold().endswith("price") and is_number(table.frame[name]))
    return next(prices, guess)


def _is_named_like_outcome(table: Table, name: str) -> bool:
    word = name.casefold()
    return word in OUTCOME_NAMES or (word in CLASS_NAMES and bool(class_levels(table, name)))


def _could_be_outcome(table: Table, name: str) -> bool:
    column = table.frame[name]
    if not is_number(column):
        return len(class_levels(table, name)) > 1 and column.count() >= len(column) / 2
    # A constant is taken, so that the user is told why it will not do.
    reason = screening.unsuitable(Census.of(Partition(column.to_frame(), column))).get(name)
    return reason in (None, CONSTANT)


def class_levels(table: Table, name: str) -> list[Level]:
    """A column's values, if they are few enough to be classes."""
    column = table.frame[name]
    few = column.iloc[:OUTCOME_HEAD].nunique() <= MAX_CLASSES and column.nunique() <= MAX_CLASSES
    return list(levels_of(column)) if few and not is_date(column) else []


def event_choices(table: Table, target: str, options: Mapping[str, Any]) -> tuple[list[Level], Level | None]:
    """Under those options of Problem: what may be the event, and which is by default, if that is clear."""
    status = options.get("status", "")
    if status not in table.frame:
        levels = class_levels(table, target)
        return (
            (levels, levels[-1]) if levels and has_event(options.get("family"), len(levels)) else ([], None)
        )
    with suppress(VarsiftError):
        usual = read_status(table.frame[status], None)
        return list(usual.levels), None if is_in_doubt(usual) else usual.event
    return class_levels(table, status), None


def partner_choices(table: Table, target: str, role: str) -> list[str]:
    """The columns that could be the outcome's exposure, or its status."""
    names = table.frame.columns.drop(target)[:MAX_OFFERED]
    if role == "status":
        return [name for name in names if class_levels(table, name)]
    return [name for name in names if is_number(table.frame[name])]


def test_markers(table: Table, target: str) -> dict[str, Level | None]:
    """Columns that could mark a test set, each with the value that does so, where that is clear."""
    markers: dict[str, Level | None] = {}
    for name in table.frame.columns.drop(target, errors="ignore")[-MAX_OFFERED:]:
        if len(class_levels(table, name)) > 1:
            markers[name] = None
            with suppress(VarsiftError):
                markers[name] = marking_level(table.frame[name])
    return markers


def correlations(problem: Problem) -> pd.DataFrame:
    """Among the outcome and the design columns: those closest to the outcome, if there are too many."""
    rows, *other_classes = problem.outcome_family.linearised(problem.rows)
    unit, names = rows.moments.unit, [*rows.encoding.columns[1:], problem.target]
    chosen = np.sort(np.argsort(-np.abs(unit[:-1] @ unit[-1]), kind="stable")[:MAX_CORRELATED]).tolist()
    if not other_classes:
        chosen.append(len(unit) - 1)
    labels = [names[j] for j in chosen]
    return pd.DataFrame(unit[chosen] @ unit[chosen].T, labels, labels)
