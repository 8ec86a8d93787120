"""From a table to the rows that every model uses, whether it is in memory or on Dask."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ..families import Family, Outcome, family_for, with_log
from ..families.outcome import cut_points
from ..families.status import read_status
from ..reading import Habits
from ..reading.codes import is_number
from ..rows import Rows
from ..support.arrays import Mask
from ..support.errors import VarsiftError, counted, quote
from ..terms import Encoding, derived_terms
from . import screening
from .census import Census
from .dependence import Dependence, not_candidates
from .source import Source, Split, check_size
from .spec import AUTO, MIN_ROWS, Spec
from .variables import variables_of

MANY_DROPPED = 0.2  # of the rows: beyond this, gaps are marked by default


@dataclass(frozen=True)
class DroppedRows:
    """How many rows gaps have cost, and whose gaps."""

    total: int
    usable: int  # with an outcome and, if rows with gaps are dropped, every variable
    no_outcome: int
    gaps: Mapping[str, int]  # by variable that has any
    no_partner: int = 0  # with no exposure, or no status
    no_weight: int = 0  # with a weight of 0
    skipped: int = 0  # of the rest, left out by the user
    skipped_with_gaps: int = 0
    way: str = "drop"  # what was done about the gaps: or "mark", or "fill"

    @property
    def lost(self) -> int:
        """To gaps in the variables."""
        return self._at_most - self.usable

    @property
    def are_many(self) -> bool:
        """Counting any that the user has left out, so that doing so does not change the way with gaps."""
        return self.lost + self.skipped_with_gaps > MANY_DROPPED * (self._at_most + self.skipped)

    @property
    def _at_most(self) -> int:
        return self.total - self.no_outcome - self.no_partner - self.no_weight - self.skipped

    def require_enough(self, used: int, spec: Spec) -> None:
        if used >= MIN_ROWS:
            return
        target = spec.target
        gaps = {**(self.gaps if self.way == "drop" else {}), target: self.no_outcome}
        worst = max(gaps, key=gaps.__getitem__)
        mend = "Choose another outcome" if worst == target else "Leave it out, or mark the gaps"
        advice = f"{quote(worst)} has {counted(gaps[worst], 'gap')}. {mend}." if gaps[worst] else "Add rows."
        if self.no_partner > gaps[worst]:
            advice = (
                f"{quote(spec.partner)} has nothing in {counted(self.no_partner, 'row')}. Choose another."
            )
        elif self.no_weight > gaps[worst]:
            advice = f"The weight is 0 in {counted(self.no_weight, 'row')}. Choose other weights, or none."
        elif self.skipped > gaps[worst]:
            advice = f"You have left out {counted(self.skipped, 'row')}. Bring some back."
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
    # 1 and 2. Leave out the columns that cannot be predictors, and set aside rows with gaps and test rows.
    names, left_out, split, dropped = _usable(source, spec, "drop" if spec.missing == AUTO else spec.missing)
    if spec.missing == AUTO and dropped.are_many:
        names, left_out, split, dropped = _usable(source, spec, "mark")
    training, marks_gaps = split.training.census, dropped.way == "mark"
    dropped.require_enough(training.n, spec)

    # 3. Settle the family and the variables on the rows that are left, and encode those.
    family = _family(split.training, training, spec)
    _require_a_variable(names, left_out, spec.target)
    variables = variables_of(training, names, spec, marks_gaps)
    encoding = Encoding(variables, habits=Habits.of(source.table.reading))
    rows = split.training.rows(encoding, family, fills_gaps=dropped.way != "drop")

    # 4. Losing rows, or merging levels, can leave a column constant or make two alike.
    constants = {name: why for name, why in training.constants(marks_gaps).items() if name not in left_out}
    redundant = screening.copies(names, rows.first_equal) | screening.merged_away(rows.encoding) | constants
    if redundant := spec.not_overruled(redundant):
        left_out |= redundant
        _require_a_variable([name for name in names if name not in redundant], left_out, spec.target)
        rows = rows.only(np.array([name not in redundant for name in names]))

    # 5. Add the terms that are derived from the variables.
    if spec.derived:
        rows = _with_derived_terms(rows, spec)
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


def _usable(source: Source, spec: Spec, way: str) -> tuple[list[str], dict[str, str], Split, DroppedRows]:
    """The candidates, the reasons for the other columns, and the rows; if gaps are handled that way."""
    census = source.census
    unsuitable = screening.unsuitable(census, marks_gaps=way == "mark")
    left_out = not_candidates(spec, source.dependence)
    left_out |= spec.not_overruled(
        {name: why for name, why in unsuitable.items() if name not in spec.categorical}
    )
    names = [name for name in census.names if name not in left_out]
    gaps = {name: census.gaps[name] for name in names if name in census.gaps}
    split = source.split(names, complete_in=list(gaps) if way == "drop" else [])
    usable = split.training.census.n + split.n_held_out
    dropped = DroppedRows(
        census.n,
        usable,
        census.no_outcome,
        gaps,
        census.no_partner,
        census.no_weight,
        split.n_skipped,
        split.n_skipped_with_gaps,
        way,
    )
    return names, left_out, split, dropped


def _family(source: Source, census: Census, spec: Spec) -> Family:
    cuts = () if spec.cut is None else cut_points(source.outcome_cells(), spec.cut, spec.cut_by)
    if spec.status:
        outcome = Outcome(spec.target, status=read_status(source.status_cells(), spec.event))
    else:
        outcome = replace(Outcome.of(census.outcome, spec.event, cuts), exposure=spec.exposure)
    family = family_for(outcome, is_number(census.outcome) and not cuts, spec.family_name)
    return with_log(family) if spec.target in spec.log else family


def _with_derived_terms(rows: Rows, spec: Spec) -> Rows:
    encoding, values = rows.encoding, rows.raw.values
    unfilled = replace(encoding, fills=None).by_name(values)
    return rows.with_values(
        encoding.with_derived(derived_terms(encoding, unfilled, spec.derived)).learn(values), values
    )


def _require_a_variable(names: list[str], left_out: Mapping[str, str], target: str) -> None:
    if not names:
        reasons = "".join(f" {quote(name)}: {why}." for name, why in list(left_out.items())[:3])
        raise VarsiftError(f"No column is left to explain {quote(target)}.{reasons} Add or include one.")
