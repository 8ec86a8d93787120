"""A table and a problem at a glance."""

from contextlib import suppress

import numpy as np
import pandas as pd

from .data import screening
from .data.holdout import marking_level
from .data.labels import Level, as_numbers, is_date, is_number, levels_of
from .data.outcome import MAX_CLASSES
from .data.reading import Table
from .errors import VarsiftError
from .problem import Problem

OUTCOME_NAMES, CLASS_NAMES = ("y", "target", "outcome", "response"), ("class", "label")


def describe_columns(table: Table) -> pd.DataFrame:
    """Each column's type, and its number of gaps."""
    frame = table.frame
    kinds = {"i": "number", "u": "number", "f": "number", "M": "date"}
    types = [kinds.get(dtype.kind, "category") for dtype in frame.dtypes]
    return pd.DataFrame({"column": frame.columns, "type": types, "gaps": frame.isna().sum().to_numpy()})


def guess_target(table: Table) -> str:
    """A column that is named like an outcome, or else the last that could be one."""
    names = table.frame.columns.tolist()[::-1]
    named = [
        n
        for n in names
        if n.casefold() in OUTCOME_NAMES or (n.casefold() in CLASS_NAMES and class_levels(table, n))
    ]
    for name in [*named, *names]:
        column = table.frame[name]
        if is_number(column):
            values, gaps = as_numbers(column)[:, None], {name: column.isna().to_numpy()}
            if screening.screen_numbers([name], values, gaps).get(name) in (None, screening.CONSTANT):
                return name
        elif len(class_levels(table, name)) > 1 and column.count() >= len(column) / 2:
            return name
    return names[0]


def class_levels(table: Table, name: str) -> list[Level]:
    """A column's values, if they are few enough to be classes."""
    column = table.frame[name]
    few = column.iloc[:200].nunique() <= MAX_CLASSES and column.nunique() <= MAX_CLASSES
    return list(levels_of(column)) if few and not is_date(column) else []


def test_markers(table: Table, target: str, most: int = 500) -> dict[str, Level | None]:
    """Columns that could mark a test set, each with the value that does so, where that is clear."""
    markers: dict[str, Level | None] = {}
    for name in table.frame.columns.drop(target, errors="ignore")[-most:]:
        if len(class_levels(table, name)) > 1:
            markers[name] = None
            with suppress(VarsiftError):
                markers[name] = marking_level(table.frame[name])
    return markers


def correlations(problem: Problem, most: int = 40) -> pd.DataFrame:
    """Among the outcome and the design columns: those closest to the outcome, if there are too many."""
    rows = problem.rows
    unit, names = rows.moments.unit, [*rows.encoding.columns[1:], problem.target]
    chosen = np.sort(np.argsort(-np.abs(unit[:-1] @ unit[-1]), kind="stable")[:most]).tolist()
    if problem.family != "multinomial":  # the numbering of several classes means nothing
        chosen.append(len(unit) - 1)
    labels = [names[j] for j in chosen]
    return pd.DataFrame(unit[chosen] @ unit[chosen].T, labels, labels)
