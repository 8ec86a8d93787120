"""From a table to the rows that every model uses, whether it is in memory or on Dask."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..families import Family, Outcome, family_for
from ..families.outcome import cut_points
from ..reading import Habits
from ..reading.codes import is_number
from ..rows import Rows
from ..support.arrays import Mask
from ..support.errors import VarsiftError, counted, quote
from ..terms import Encoding, derived_terms
from . import screening
from .census import Census
from .dependence import Dependence, not_candidates
from .source import Source, check_size
from .spec import MIN_ROWS, Spec


@dataclass(frozen=True)
class DroppedRows:
    """How many rows gaps have cost, and whose gaps."""

    total: int
    usable: int  # with an outcome and, unless gaps are filled, every variable
    no_outcome: int
    gaps: Mapping[str, int]  # by variable that has any
    no_weight: int = 0  # with a weight of 0

    def require_enough(self, used: int, target: str) -> None:
        if used >= MIN_ROWS:
            return
        gaps = {**self.gaps, target: self.no_outcome}
        worst = max(gaps, key=gaps.__getitem__)
        mend = "Choose another outcome" if worst == target else "Leave it out, or fill the gaps"
        advice = f"{quote(worst)} has {counted(gaps[worst], 'gap')}. {mend}." if gaps[worst] else "Add rows."
        raise VarsiftError(
            f"Only {used} of {counted(self.total, 'row')} can be used, and a model needs {MIN_ROWS}. {advice}"
        )


@dataclass(frozen=True, eq=False)
class Prepared:
    family: Family
    rows: Rows
    left_out: Mapping[str, str]  # column to reason
    dropped: DroppedRows
    outcome_values: pd.Series  # the distinct ones, or some of them if they are many
    used: Mask | None  # which of the table's rows, if it is in memory
    test: pd.DataFrame | None  # the table's own rows that are held out
    test_groups: int  # of those, how many share a group with a training row
    dependence: Dependence | None
    # While a view of the user's frame lives, pandas copies before a write, and `rows` stay as they are.
    view: object = field(repr=False)


def prepare(source: Source, spec: Spec) -> Prepared:
    """Whether rows are independent can be judged only once they are encoded. If not, it starts again."""
    prepared = _prepare(source, spec)
    if source.dependence is None:
        again = source.with_found_dependence(prepared.rows, prepared.family, prepared.left_out, prepared.used)
        if again:
            return _prepare(again, spec)
    return prepared


def _prepare(source: Source, spec: Spec) -> Prepared:
    # 1. Count what the columns hold, and leave out those that cannot be predictors.
    census = source.census
    unsuitable = {
        name: why for name, why in screening.unsuitable(census).items() if name not in spec.categorical
    }
    left_out = not_candidates(spec, source.dependence)
    left_out |= spec.not_overruled(unsuitable)
    names = [name for name in census.names if name not in left_out]

    # 2. Set aside the rows with gaps, and the test rows.
    gaps = {name: census.gaps[name] for name in names if name in census.gaps}
    split = source.split(names, complete_in=[] if spec.fills else list(gaps))
    training = split.training.census
    dropped = DroppedRows(census.n, training.n + split.n_held_out, census.no_outcome, gaps, census.no_weight)
    dropped.require_enough(training.n, spec.target)

    # 3. Settle the family and the variables on the rows that are left, and encode those.
    family = _family(split.training, training, spec)
    _require_a_variable(names, left_out, spec.target)
    encoding = Encoding(training.variables(names, spec.categorical), habits=Habits.of(source.table.reading))
    rows = split.training.rows(encoding, family)

    # 4. Losing rows can leave a column constant, or make two alike.
    redundant = spec.not_overruled(screening.copies(names, rows.first_equal) | training.constants(left_out))
    if redundant:
        left_out |= redundant
        _require_a_variable([name for name in names if name not in redundant], left_out, spec.target)
        rows = rows.only(np.array([name not in redundant for name in names]))

    # 5. Add what is learned from the rows: derived terms, and the values that fill gaps.
    if spec.derived or spec.fills:
        rows = _with_learned_encoding(rows, spec)
    check_size(rows.encoding, rows.n if rows.in_memory else 0)
    rows = rows.with_forced(rows.encoding.named(spec.keep))
    return Prepared(
        family,
        rows,
        left_out,
        dropped,
        training.outcome,
        split.used,
        split.test,
        split.test_groups,
        source.dependence,
        source.view,
    )


def _family(source: Source, census: Census, spec: Spec) -> Family:
    cuts = () if spec.cut is None else cut_points(source.outcome_cells(), spec.cut, spec.cut_by)
    outcome = Outcome.of(census.outcome, spec.event, cuts)
    return family_for(outcome, is_number(census.outcome) and not cuts, spec.family)


def _with_learned_encoding(rows: Rows, spec: Spec) -> Rows:
    encoding, values = rows.encoding, rows.raw.values
    encoding = encoding.with_derived(derived_terms(encoding, encoding.by_name(values), spec.derived))
    if spec.fills:
        encoding = encoding.filling_from(values)
    return rows.with_values(encoding.learn(values) if encoding.derived else encoding, values)


def _require_a_variable(names: list[str], left_out: Mapping[str, str], target: str) -> None:
    if not names:
        reasons = "".join(f" {quote(name)}: {why}." for name, why in list(left_out.items())[:3])
        raise VarsiftError(f"No column is left to explain {quote(target)}.{reasons} Add or include one.")
