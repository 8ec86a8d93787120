"""A table made ready for selection: the family, the candidate terms, and the rows that every model uses."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..families import FAMILIES, Family
from ..fitting import Fitter
from ..models import LinearModel, Model
from ..reading import Reading, Table, table_from
from ..reading.codes import Level
from ..reading.many_files import ManyFiles, require_same_headers
from ..reading.matching import matched
from ..rows import LoadedRows, Raw, Rows
from ..splitting import Folds, FoldSpec, Splitter
from ..support.arrays import Ints
from ..support.errors import Notice, VarsiftError, counted, quote
from ..support.progress import stage
from ..terms import names_in
from . import checks
from .census import ID_NAME
from .dependence import named_dependence
from .dependence_notices import dependence_notices, shared_group_notices
from .in_memory import InMemory
from .on_dask import OnDask
from .outlying import outlying_rows
from .partition import partner_cells
from .partitioned_rows import needs_rows
from .preparation import prepare
from .screening import ROW_NUMBER
from .shapes import shape_notices
from .source import Source
from .spec import Spec, Test
from .to_do import to_do
from .weights import read_weights

MAX_IDENTIFIERS, MAX_SEARCHED = 2, 50  # columns


class Problem:
    """What is to be explained, by what, on which rows.

    `data` is a Table, a DataFrame or a Dask DataFrame. The options, which docs/python.md describes,
    are exclude, include, keep, categorical, event, family, missing, log, splines, merge_rare, baseline,
    skip_rows, degree, interactions, cut, cut_by, test, seed, group, time, weights, exposure and status.
    """

    def __init__(self, data: Table | pd.DataFrame | Any, target: str, **options: Any) -> None:
        source, self._spec = _source(data, target, options)
        self._prepared = prepared = prepare(source, self._spec)
        self.table, self.target, self.options = source.table, self._spec.target, self._spec.options
        self.outcome_family: Family = prepared.family  # `family` is its name
        self.rows, self.used = prepared.rows, prepared.used
        self.left_out, self.dropped = prepared.left_out, prepared.dropped
        self.dependence = prepared.dependence
        self._test = prepared.test if self._spec.test_table is None else self._matched(self._spec.test_table)

    def __repr__(self) -> str:
        terms = counted(len(self.terms), "term")
        return f"<Problem: {self.family}, {self.target!r} on {terms}, {self.n_rows:,} rows>"

    @property
    def terms(self) -> list[str]:
        return list(self.rows.encoding.names)

    @property
    def n_rows(self) -> int:
        return self.rows.n

    @property
    def family(self) -> str:
        return self.outcome_family.name

    @property
    def splitter(self) -> Splitter:
        independent = self.outcome_family.splitter
        return self.dependence.splitter(independent) if self.dependence else independent

    @property
    def groups(self) -> np.ndarray | None:
        """A label for each row used, if they are not independent: the column's own, or else a number."""
        if self.dependence is None:
            return None
        numbers = self.rows.groups
        if self.dependence.kind != "group":
            return numbers
        labels = self.table.frame[self.dependence.column][self.used]
        return numbers if labels.hasnans else labels.to_numpy()

    @property
    def grouping(self) -> str:
        """A sentence on how the rows are kept together, or none."""
        return self.dependence.sentence(self.n_rows, self.rows.n_groups) if self.dependence else ""

    @property
    def weights(self) -> str | None:
        """The column's name."""
        return self._spec.weights

    @property
    def class_sizes(self) -> dict[Level, int]:
        return self.outcome_family.class_sizes(self.rows)

    @property
    def tally(self) -> str:
        """A sentence on the outcome's classes, counts or events, if it has any."""
        return self.outcome_family.tally(self.rows)

    @cached_property
    def positions(self) -> Ints:
        """In the table, of each row used."""
        if self.used is None:
            needs_rows()
        return np.flatnonzero(self.used)

    @property
    def skipped(self) -> Ints:
        """The positions in the table of the rows that the user has left out."""
        return np.flatnonzero(self.table.frame.index.isin(list(self._spec.skip_rows)))

    def row_names(self, positions: Iterable[int]) -> list[str]:
        """For a sentence: each one's number in the table, from 1, and what identifies it there."""
        frame, names = self.table.frame, []
        for position in positions:
            cells = {name: frame[name].iloc[position] for name in self.identifiers}
            if not frame.index.equals(pd.RangeIndex(len(frame))):
                cells = {str(frame.index.name or "index"): frame.index[position]} | cells
            known = ", ".join(quote(f"{name} {cell}") for name, cell in cells.items())
            names.append(f"row {position + 1:,}" + f" ({known})" * bool(known))
        return names

    @cached_property
    def identifiers(self) -> list[str]:
        """Columns that tell the rows apart, and are no predictors."""
        frame = self.table.frame
        used = {self.target, self._spec.partner, self.weights, *self.rows.encoding.variable_names}
        unused = [
            name for name in frame.columns if name not in used and self.left_out.get(name) != ROW_NUMBER
        ][:MAX_SEARCHED]
        named = [name for name in unused if ID_NAME.search(name)]
        distinct = [name for name in unused if frame[name].dtype.kind != "f" and frame[name].is_unique]
        return list(dict.fromkeys([*named, *distinct]))[:MAX_IDENTIFIERS]

    @cached_property
    def test_rows(self) -> Rows | None:
        """The held-out rows that every model can score: complete, and with no level unseen in training."""
        if self._test is None:
            return None
        encoding = self.rows.encoding
        values = encoding.read(self._test)
        y, exposure = self.outcome_family.read(self._test[self.target], partner_cells(self._test, self._spec))
        good = encoding.usable(values) & ~np.isnan(y if exposure is None else y + exposure)
        weights = read_weights(self._test[self.weights], good) if self.weights else None
        if weights is not None:
            good &= weights > 0
        if not good.any():
            raise VarsiftError("No test row can be scored: each has a gap, or a level that training lacks.")
        raw = Raw(values, y, weights, exposure=exposure).take(np.flatnonzero(good))
        return LoadedRows(encoding, *raw, forced=self.rows.forced)

    @cached_property
    def fitter(self) -> Fitter:
        return self.outcome_family.fitter(self.rows)

    @cached_property
    def full(self) -> Model:
        """The model with every term."""
        self.rows.require_full_model("The full model")
        return replace(self.fit(self.terms), description="Full model")

    def fit(self, terms: Collection[str]) -> Model:
        """The model with these terms, the terms that they need, and those that are always kept."""
        kept = self.rows.encoding.named(names_in(terms)) | self.rows.forced
        if self.fitter.fit(kept).rank >= (self.n_rows - 1) * self.fitter.equations:
            raise VarsiftError(f"Those terms leave no residual degrees of freedom in {self.n_rows} rows.")
        return LinearModel.of_fit(self.outcome_family, self.fitter, kept)

    def folds(self, folds: FoldSpec | None = None, seed: int = 0) -> Folds:
        """A count, or a label for each of the table's rows or each row used. A Series goes by its index."""
        return Folds(self.rows, self.splitter, self._for_rows_used(folds), seed)

    def holding_out(self, test: Test, seed: int = 0) -> Problem:
        if "test" in self.options:
            raise VarsiftError("This problem has a test set already. Give `test` once.")
        if not self.rows.in_memory:
            needs_rows("A test set")
        return Problem(self.table, self.target, **{"seed": seed, **self.options, "test": test})

    @cached_property
    def notices(self) -> list[Notice]:
        """What the user should know before trusting any model, the most serious first."""
        spec, prepared = self._spec, self._prepared
        # These have sentences of their own.
        spoken_of = {self.weights, spec.partner, self.dependence and self.dependence.column}
        notices = [
            *checks.reading_notices(self.table, spec),
            *checks.left_out_notices(self.left_out, spoken_of),
            *checks.gap_notices(self.dropped, spec),
            *checks.skipped_notices(self.row_names(self.skipped)),
        ]
        if self._test is not None and self.test_rows:
            notices += checks.unscored_notices(len(self._test) - self.test_rows.n)
            if spec.test_table is not None:
                notices += checks.overlap_notices(self.rows, self.test_rows)
        if self.used is not None:
            notices += shared_group_notices(prepared.test_groups + self._known_groups_in_test_table())
            notices += dependence_notices(prepared, self.table.frame, spec)
        with stage(0.1, 0.7):
            notices += checks.data_notices(self.outcome_family, self.fitter)
        if len(outlying := outlying_rows(self.outcome_family, self.fitter)):
            notices += checks.outlying_notices(self.row_names(self.positions[outlying]))
        with stage(0.7, 1):
            notices += shape_notices(self.outcome_family, self.rows, outlying)
        return to_do([*notices, *self._doubts_of_outcome()])

    def _doubts_of_outcome(self) -> Iterator[Notice]:
        """What the user has not chosen may be wrong."""
        spec, family = self._spec, self.outcome_family
        if spec.event is None:
            yield from family.guesses()
        if spec.family_name is None:
            yield from family.doubts(self._prepared.outcome_values, self.n_rows)
        if (
            spec.family_name is None
            and spec.cut is None
            and self.target not in spec.log
            and self.rows.in_memory
        ):
            frame = self.table.frame.drop(columns=list(spec.row_roles.values()))
            yield from filter(None, (other.suggestion(frame, self.target) for other in FAMILIES.values()))

    def _known_groups_in_test_table(self) -> int:
        """How many of its rows belong to a group of the training rows."""
        test, dependence = self._spec.test_table, self.dependence
        if test is None or dependence is None or dependence.kind != "group":
            return 0
        cells = table_from(test).frame.get(dependence.column)
        known = self.table.frame[dependence.column][self.used].dropna()
        return 0 if cells is None else int(cells.isin(known).sum())

    def _matched(self, test: Table | pd.DataFrame) -> pd.DataFrame:
        encoding = self.rows.encoding
        names, labels = [*encoding.variable_names, self.target], [*encoding.categories, *self._spec.labelled]
        names += filter(None, (self.weights, self._spec.partner))
        return matched(encoding.habits.applied(table_from(test)), names, labels)

    def _for_rows_used(self, labels: Any) -> Any:
        if np.ndim(labels) != 1:
            return labels
        if self.used is None:
            if isinstance(labels, pd.Series) and not labels.index.is_monotonic_increasing:
                raise VarsiftError(
                    "On a partitioned table, fold labels go by position and not by their index. Put them in "
                    "the order of the rows, and give them as an array."
                )
            return labels
        index = self.table.frame.index
        is_keyed = isinstance(labels, pd.Series) and labels.index.is_unique
        if is_keyed and index[self.used].isin(labels.index).all():
            return labels.loc[index[self.used]]
        return np.asarray(labels)[self.used] if len(labels) == len(index) else labels


def _source(data: Any, target: str, options: dict[str, Any]) -> tuple[Source, Spec]:
    if hasattr(type(data), "to_delayed"):
        require_same_headers(data)
        data = ManyFiles(data, Reading("frame"))
    if not isinstance(data, ManyFiles):
        table = table_from(data)
        spec = Spec.of(table.frame.columns, target, options)
        return InMemory.of(table, spec, named_dependence(spec)), spec
    table = replace(table_from(data.frame._meta), reading=data.reading)
    spec = Spec.of(table.frame.columns, target, options)
    return OnDask.of(data.frame, table, spec), spec
