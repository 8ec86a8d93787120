"""What the user should know about rows that may not be independent, beyond what was done about it."""

from collections.abc import Iterator

import pandas as pd

from ..support.errors import Notice, Remedy, counted, quote
from .detection import outcome_numbers, possible_groups, row_numbers, unlikely_copies
from .preparation import Prepared
from .spec import AUTO, Spec

NEAR_RANDOM_WALK = 0.9  # a lag-one correlation


def shared_group_notices(test_rows: int) -> Iterator[Notice]:
    if test_rows:
        message = (
            f"The training rows include the groups of {counted(test_rows, 'test row')}, so the test errors "
            "will look too good. Test on other groups, or hold out a random share."
        )
        yield Notice("test_groups", message, serious=True)


def dependence_notices(prepared: Prepared, frame: pd.DataFrame, spec: Spec) -> Iterator[Notice]:
    dependence, rows = prepared.dependence, prepared.rows
    if dependence and dependence.autocorrelation > NEAR_RANDOM_WALK:
        message = (
            f"In the order of {quote(dependence.column)}, each residual is nearly the last one (correlation "
            f"{dependence.autocorrelation:.2f}). Even stretches of time are then too hopeful. Model the "
            "changes from each row to the next instead."
        )
        yield Notice("random_walk", message, (str(dependence.column),), serious=True)
    if dependence or spec.group != AUTO or prepared.used is None:
        return
    for name in possible_groups(frame, prepared.used, rows, prepared.family):
        message = (
            f"Rows with the same {quote(name)} are alike. Will the model be used on values of it that are "
            "not in this table? Then make it the group, or the accuracy shown will be too good."
        )
        yield Notice("maybe_group", message, (name,), serious=True)
    if copies := unlikely_copies(rows):
        message = f"{copies:,} of the {rows.n:,} rows repeat another exactly. If that is a slip, remove them."
        is_repeat = pd.Series(row_numbers(rows.raw.values, outcome_numbers(rows))).duplicated().to_numpy()
        repeats = frame.index[prepared.used][is_repeat].tolist()
        remedy = Remedy("Leave the repeats out", {"skip_rows": repeats}, done="The repeats are left out.")
        yield Notice("copies", message, remedy=remedy if frame.index.is_unique else None)
