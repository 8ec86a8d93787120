"""From a table in memory to the rows that every model uses."""

from dataclasses import replace
from itertools import compress
from numbers import Real

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask
from ..errors import VarsiftError, quote
from . import holdout, screening
from .encoding import Encoding
from .labels import is_date, is_number, levels_of
from .new_rows import matched
from .outcome import Outcome
from .products import products
from .reading import Habits, Table, table_from
from .rows import Rows
from .spec import Losses, Prepared, Spec, remaining, terms_named

MAX_DESIGN_COLUMNS = 20_000
MAX_DESIGN_CELLS = 250_000_000


def prepare(table: Table, spec: Spec) -> Prepared:
    target, left_out = spec.target, {spec.marker[0]: "it marks the test rows"} if spec.marker else {}
    frame = table.with_labels(spec.labelled)
    candidates = frame.drop(columns=list({target, *spec.exclude, *left_out}))
    reasons, gaps, number_names, numbers = _screen(candidates)
    left_out |= spec.leaving_out({name: why for name, why in reasons.items() if name not in spec.categorical})
    names = [name for name in candidates.columns.tolist() if name not in left_out]
    gaps = {name: absent for name, absent in gaps.items() if name not in left_out}

    column = frame[target]
    present = column.notna().to_numpy()
    if is_number(column):
        outcome_gaps = screening.find_gaps([target], column.to_numpy(dtype=float)[:, None])[1]
        present = ~outcome_gaps[target] if outcome_gaps else present
    usable = present & ~np.any(list(gaps.values()), axis=0) if gaps and spec.missing == "drop" else present
    held = _held_out(frame, usable, spec)
    used, counts = usable & ~held, {name: int(absent.sum()) for name, absent in gaps.items()}
    losses = Losses(len(frame), int(usable.sum()), int((~present).sum()), counts)
    losses.require_enough(int(used.sum()), target)

    training = frame if used.all() else frame[used]
    outcome = Outcome.of(training[target], spec.family, spec.event, spec.cut, spec.cut_by)
    encoding = Encoding(tuple(names), fills=spec.missing == "fill")
    if spec.categorical or not set(number_names).issuperset(names):
        levels = {
            j: levels_of(training[name]) for j, name in enumerate(names) if _is_category(training[name], spec)
        }
        encoding = replace(encoding, levels=levels)
        values = encoding.read(training)
    else:  # the numbers are at hand, often without a copy
        values = _columns(numbers, np.array([name not in left_out for name in number_names], dtype=bool))
        values = values if used.all() else values.T[:, used].T

    # Losing rows can leave a column constant, or make two alike.
    twins = screening.twins(values, encoding.levels)
    left_out |= spec.leaving_out(screening.copies(names, twins) | screening.constants(names, values))
    if not (stay := remaining(encoding, left_out, target)).all():
        encoding, values = encoding.only(stay), _columns(values, stay)
    encoding = replace(encoding, products=products(encoding, values, spec.degree, spec.interactions))
    _check_size(encoding, len(training))
    forced = terms_named(encoding, spec.keep)
    encoding = replace(encoding.learn(values), habits=Habits.of(table.reading))
    rows = Rows.of(encoding, outcome, forced, values, outcome.read(training[target]))

    test = frame[held] if held.any() else None
    if isinstance(spec.test, Table | pd.DataFrame):
        second = encoding.habits.applied(table_from(spec.test))
        test = matched(second, [*encoding.variables, target], [*encoding.categories, *spec.labelled])
    return Prepared(rows, left_out, losses, used, test, candidates)


def _screen(frame: pd.DataFrame) -> tuple[dict[str, str], dict[str, Mask], list[str], Floats]:
    """Reasons to leave columns out; where each has gaps; and the numeric ones' names and values."""
    columns, numeric = frame.columns.tolist(), [dtype.kind in "iuf" for dtype in frame.dtypes.tolist()]
    names = list(compress(columns, numeric))
    numbers, gaps = screening.find_gaps(
        names, (frame if all(numeric) else frame[names]).to_numpy(dtype=float)
    )
    reasons = screening.screen_numbers(names, numbers, gaps)
    for name in compress(columns, np.logical_not(numeric)):
        column = frame[name]
        if (absent := column.isna().to_numpy()).any():
            gaps[name] = absent
        if reason := screening.label_reason(
            len(column), int((~absent).sum()), column.nunique(), is_date(column)
        ):
            reasons[name] = reason
    return reasons, gaps, names, numbers


def _held_out(frame: pd.DataFrame, usable: Mask, spec: Spec) -> Mask:
    if spec.marker:
        return holdout.marked(frame[spec.marker[0]], spec.marker[1])
    if isinstance(spec.test, Real):
        return holdout.random_share(usable, float(spec.test), spec.seed)
    return np.zeros_like(usable)


def _is_category(column: pd.Series, spec: Spec) -> bool:
    return column.name in spec.categorical or not (is_number(column) or is_date(column))


def _columns(values: Floats, wanted: Mask) -> Floats:
    return values if wanted.all() else values.T[wanted].T


def _check_size(encoding: Encoding, n: int) -> None:
    columns, widest = int(encoding.widths.sum()), int(encoding.widths.argmax())
    if columns > MAX_DESIGN_COLUMNS or n * columns > MAX_DESIGN_CELLS:
        culprit = f" {quote(encoding.terms[widest])} alone makes {encoding.widths[widest]:,} columns."
        raise VarsiftError(
            f"The design matrix would have {n:,} rows by {columns:,} columns; the limits are "
            f"{MAX_DESIGN_COLUMNS:,} columns and {MAX_DESIGN_CELLS:,} cells."
            f"{culprit if encoding.widths[widest] > 1 else ''} Leave out some columns or rows."
        )
