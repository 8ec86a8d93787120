"""Every choice that a user has made, as one frozen value with no rows in it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from os import PathLike
from typing import IO, Any

import pandas as pd

from ..inspection import guess_target
from ..path import Option
from ..path.resampling import HALF_SAMPLES
from ..problem import PARTNER_ROLES, Problem
from ..reading import Habits, Source, Table, table_from
from ..support.errors import Notice, Remedy, VarsiftError, quote, with_more
from ..support.files import read_content, write_text
from . import analysis_file, columns, skipping
from .recipe import Recipe

SEARCHES = ("backward", "forward", "stepwise", "significance")  # they share a page, so one stands for all
OF_OUTCOME = ("family", "event", "cut", "cut_by", *PARTNER_ROLES)  # options that suit one outcome only


@dataclass(frozen=True)
class Analysis:
    """Each change gives a new one. docs/analysis-file.md describes the fields.

    A choice that cannot apply, such as the role of a column that is now the outcome, is passed over and not
    forgotten. So it holds again as soon as it can.
    """

    target: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)  # of Problem, where not the default
    reading: Mapping[str, Any] = field(default_factory=dict)  # of read_table, likewise
    test_reading: Mapping[str, Any] | None = None  # likewise, if the test set is a second file
    # The table that it was last used on.
    columns: Mapping[str, str] = field(default_factory=dict)  # name to type
    separator: str | None = None
    row_marks: Mapping[str, str] = field(default_factory=dict)  # by skipped row: a digest of its cells

    methods: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # their options
    points: Mapping[str, float] = field(default_factory=dict)  # by method, if set by hand
    pins: tuple[Recipe, ...] = ()
    search: str | None = None  # which of SEARCHES
    model: str | int | None = None  # to predict with and export: a method, or a pin's position

    added: tuple[str, ...] = ()  # to the comparison, beyond those that suit the data
    removed: tuple[str, ...] = ()
    folds: int = 10
    resamples: int = HALF_SAMPLES
    resampling: str = "halves"
    seed: int = 0  # of the resamples
    bootstraps: int | None = None  # behind the paper table's intervals; by default, as many as are quick

    other_outcomes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # what was set for each

    # Files, and the data

    @classmethod
    def load(cls, source: str | PathLike[str] | IO[bytes] | IO[str]) -> Analysis:
        """One that `save` wrote, from a path or a file object."""
        return cls.restored(analysis_file.read(read_content(source)))

    def save(self, file: str | PathLike[str] | IO[str]) -> None:
        """As versioned JSON that holds no rows."""
        write_text(file, self.to_json())

    def to_json(self) -> str:
        return analysis_file.write(self.stored())

    def stored(self) -> dict[str, Any]:
        """The fields that differ from the defaults, as JSON has them."""
        defaults = asdict(Analysis())
        changed = {name: value for name, value in asdict(self).items() if value != defaults[name]}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in changed.items()}

    @classmethod
    def restored(cls, stored: Mapping[str, Any]) -> Analysis:
        """The inverse of `stored`. It trusts nothing."""
        analysis_file.check(stored)
        lists = {name: tuple(stored.get(name, ())) for name in ("added", "removed")}
        return cls(**{**stored, **lists, "pins": _recipes(stored.get("pins", ()))})

    def read(self, source: Source) -> Table:
        """A file, with the options for reading as far as they suit it."""
        return columns.read_like(source, self.reading, self.columns, self.separator)[0]

    def problem(self, table: Table | pd.DataFrame, test: Table | pd.DataFrame | None = None) -> Problem:
        """On the table that it was made for, or a later one. `test` is the second file, if it has one."""
        habits = Habits(tuple(self.reading.get("missing", ())), codes=self.reading.get("codes", {}))
        table = habits.applied(table_from(table))
        if self.target is None:
            raise VarsiftError("This analysis has no outcome yet. Choose one, and save it again.")
        options = columns.applicable(self.options, table, self.target)
        if "skip_rows" in options:
            options["skip_rows"] = skipping.still_there(
                options["skip_rows"], self.row_marks, self._known(table)
            )
        if test is not None:
            options["test"] = test
        elif self.test_reading is not None:
            raise VarsiftError("This analysis takes its test set from a second file. Give that file too.")
        return columns.problem_with_candidates(table, self.target, options)

    def mismatches(self, table: Table | pd.DataFrame) -> list[Notice]:
        """How a table's columns, and any rows that are left out, differ from those that it was made for."""
        table = table_from(table)
        notices = columns.mismatches(self.columns, table) if self.columns else []
        return [
            *notices,
            *skipping.mismatches(self.options.get("skip_rows", ()), self.row_marks, self._known(table)),
        ]

    def suits(self, table: Table) -> bool:
        """Whether this is the same kind of table, if not quite the same."""
        return columns.are_alike(self.columns, table)

    # Changes

    def for_file(self, source: Source) -> tuple[Analysis, Table]:
        """With only those options for reading that suit another file; and its table."""
        table, reading = columns.read_like(source, self.reading, self.columns, self.separator)
        return replace(self, reading=reading), table

    def for_table(self, table: Table) -> tuple[Analysis, list[Notice]]:
        """Made for this table, with an outcome that it has; and what the user should know of that."""
        notices = self.mismatches(table)
        found = skipping.still_there(self.options.get("skip_rows", ()), self.row_marks, self._known(table))
        marks = {
            **self.row_marks,
            **skipping.marks(filter(table.frame.index.__contains__, found), table.frame),
        }
        analysis = replace(
            self, columns=columns.types(table), separator=table.reading.separator, row_marks=marks
        )
        latest = next(reversed(list(self.other_outcomes)), None)
        if self.columns and latest in analysis.columns.keys() - self.columns.keys():
            message = f"The column {quote(latest)} is back, so it is the outcome again."
            return analysis.with_target(str(latest)), [Notice("outcome_back", message), *notices]
        if self.target in analysis.columns:
            return analysis, notices
        earlier = [name for name in self.other_outcomes if name in analysis.columns]
        target = earlier[-1] if earlier else guess_target(table)
        if self.target is not None:
            message = f"There is no column {quote(self.target)}, so the outcome is now {quote(target)}."
            notices.insert(0, Notice("other_outcome", message, (target,), serious=True))
        return analysis.with_target(target), notices

    def with_reading(self, reading: Mapping[str, Any]) -> Analysis:
        return replace(self, reading=reading)

    def with_target(self, target: str) -> Analysis:
        """The columns' roles stay. What was set for the old outcome waits for its return."""
        if self.target in (None, target):
            return replace(self, target=target)
        stored = self.stored()
        waiting: dict[str, Any] = {name: stored[name] for name in ("points", "pins") if name in stored}
        waiting["options"] = {name: value for name, value in self.options.items() if name in OF_OUTCOME}
        others = {**self.other_outcomes, str(self.target): waiting}
        own = others.pop(target, {})
        shared = {name: value for name, value in self.options.items() if name not in OF_OUTCOME}
        analysis = replace(
            self._without_pinned_model(),
            target=target,
            options=shared | own.get("options", {}),
            points={},
            pins=_recipes(own.get("pins", ())),
            other_outcomes=others,
        )
        for method, at in own.get("points", {}).items():
            analysis = analysis._with_point_if_possible(method, at)
        return analysis

    def with_options(self, **options: Any) -> Analysis:
        """Of the problem. None or an empty list means the default."""
        merged = {name: v for name, v in {**self.options, **options}.items() if not _is_empty(v)}
        return replace(self, options=merged, test_reading=None if "test" in options else self.test_reading)

    def with_remedy(self, remedy: Remedy, table: Table) -> Analysis:
        """With what a notice on this table advises."""
        if remedy.target not in (None, self.target):
            return self.with_target(str(remedy.target)).with_remedy(remedy, table)
        options = with_more(self.options, remedy.options)
        analysis = replace(
            self.with_options(**{name: options[name] for name in remedy.options}),
            reading=with_more(self.reading, remedy.reading),
        )
        if "skip_rows" not in remedy.options:
            return analysis
        marks = {**self.row_marks, **skipping.marks(remedy.options["skip_rows"] or (), self._known(table))}
        return replace(analysis, row_marks=marks if "skip_rows" in analysis.options else {})

    def without_rows(self, table: Table, positions: Sequence[int]) -> Analysis:
        return self.with_remedy(Remedy("", {"skip_rows": table.frame.index[list(positions)].tolist()}), table)

    def with_test_file(self, reading: Mapping[str, Any]) -> Analysis:
        return replace(self.with_options(test=None), test_reading=reading)

    def with_method_option(self, method: str, option: Option, value: Any) -> Analysis:
        option.check(value)
        options = _with_entry(
            self.methods.get(method, {}), option.name, None if value == option.default else value
        )
        analysis = replace(self, methods=_with_entry(self.methods, method, options or None))
        return analysis.with_point(method, None) if option.sets_point and analysis != self else analysis

    def with_point(self, method: str, at: float | None) -> Analysis:
        at = None if at is None else self.recipe(method).knob.check(at)
        return replace(self, points=_with_entry(self.points, method, at))

    def with_model(self, model: str | int) -> Analysis:
        return replace(self, model=model, search=str(model) if model in SEARCHES else self.search)

    def with_recipe(self, recipe: Recipe) -> Analysis:
        """That model is in hand, with its options and its point."""
        methods = _with_entry(self.methods, recipe.method, dict(recipe.options) or None)
        return replace(self, methods=methods).with_point(recipe.method, recipe.at).with_model(recipe.method)

    def with_pins(self, pins: tuple[Recipe, ...]) -> Analysis:
        if isinstance(self.model, int) and self.pins[self.model] in pins:
            return replace(self, pins=pins, model=pins.index(self.pins[self.model]))
        return replace(self._without_pinned_model(), pins=pins)

    def with_compared(self, name: str, wanted: bool) -> Analysis:
        added, removed = (
            tuple(other for other in names if other != name) for names in (self.added, self.removed)
        )
        if wanted:
            return replace(self, added=(*added, name), removed=removed)
        return replace(self, added=added, removed=(*removed, name))

    def recipe(self, method: str) -> Recipe:
        return Recipe(method, self.methods.get(method, {}), self.points.get(method))

    def _known(self, table: Table) -> pd.DataFrame:
        """The table without any columns that are new to this analysis."""
        return table.frame.filter(list(self.columns)) if self.columns else table.frame

    def _without_pinned_model(self) -> Analysis:
        return replace(self, model=self.pins[self.model].method) if isinstance(self.model, int) else self

    def _with_point_if_possible(self, method: str, at: float) -> Analysis:
        """The method's options, and so its knob, may have changed while the outcome was another."""
        knob = self.recipe(method).knob
        return self.with_point(method, at) if knob.low <= at <= knob.high else self


def _is_empty(value: object) -> bool:
    return value is None or (isinstance(value, list | tuple | dict) and not value)


def _with_entry(entries: Mapping[str, Any], name: str, value: Any) -> dict[str, Any]:
    """None removes it."""
    return {key: v for key, v in {**entries, name: value}.items() if v is not None}


def _recipes(stored: Any) -> tuple[Recipe, ...]:
    return tuple(Recipe(**recipe) for recipe in stored)
