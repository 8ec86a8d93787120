"""Linear problems on a Dask DataFrame. Workers reduce their partitions to the folds' moments."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from operator import add
from typing import Any, NamedTuple, NoReturn, TypeVar

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, Mask
from ..errors import VarsiftError, listing, quote
from . import screening
from .census import MAX_DISTINCT, Census
from .dealing import Dealing
from .encoding import Encoding
from .labels import Level, is_date, is_number, levels_of
from .moments import Moments
from .outcome import Outcome
from .reading import Habits, Table
from .rows import Rows
from .spec import Losses, Prepared, Spec, remaining, terms_named

T = TypeVar("T")
FAN_IN = 16  # results merged at a time, so that memory does not grow with the number of partitions


def needs_rows(what: str = "That") -> NoReturn:
    raise VarsiftError(
        f"{what} needs the rows themselves, and a partitioned table offers only their cross-products. Those "
        "serve the linear family's methods and their cross-validation. For anything else, load a sample of "
        "the rows."
    )


class _Summary(NamedTuple):
    """Of some partitions' usable rows."""

    folds: list[Moments | None]
    ranges: Floats
    twins: Ints  # for each variable, the first that equals it

    def __add__(self, other: "_Summary") -> "_Summary":  # type: ignore[override]
        folds = [Moments.merge([a, b]) if a and b else a or b for a, b in zip(self.folds, other.folds)]
        ends = (
            np.minimum(self.ranges[:, 0], other.ranges[:, 0]),
            np.maximum(self.ranges[:, 1], other.ranges[:, 1]),
        )
        _, first, group = np.unique(
            np.c_[self.twins, other.twins], axis=0, return_index=True, return_inverse=True
        )
        return _Summary(folds, np.column_stack(ends), first[group])


@dataclass(frozen=True, eq=False)
class _Parts:
    parts: Sequence[Any]  # delayed frames
    cleaned: Mapping[str, pd.Series]
    encoding: Encoding
    outcome: Outcome
    sizes: Sequence[int] = ()  # usable rows in each
    _summaries: dict[Dealing, _Summary] = field(default_factory=dict)

    def usable(self) -> tuple[list[int], list[set[int]]]:
        """How many complete rows each partition has, and which levels of each category occur in them."""
        work = partial(_usable, self._reader)
        return _reduce(
            [_delayed(work, part) for part in self.parts],
            lambda a, b: (a[0] + b[0], list(map(set.union, a[1], b[1]))),
        )

    def summary(self, dealing: Dealing) -> _Summary:
        if dealing.given is not None or dealing not in self._summaries:
            starts = np.cumsum([0, *self.sizes]).tolist()
            work = partial(_summarise, self._reader, dealing)
            tasks = [
                _delayed(work, part, start)
                for part, start, size in zip(self.parts, starts, self.sizes)
                if size
            ]
            self._summaries[dealing] = _reduce(tasks, add)
        return self._summaries[dealing]

    def gather(self, index: Ints) -> tuple[Floats, Floats]:
        """The values and outcomes of some usable rows, by their ascending positions."""
        starts = np.cumsum([0, *self.sizes])
        by_part = np.split(index, index.searchsorted(starts[1:-1]))
        tasks = [
            _delayed(partial(_gather, self._reader), part, wanted - start)
            for part, start, wanted in zip(self.parts, starts, by_part)
            if len(wanted)
        ]
        values, y = zip(*_reduce(tasks, add))
        return np.concatenate(values), np.concatenate(y)

    @property
    def _reader(self) -> Callable[[pd.DataFrame], Rows]:
        return partial(_complete_rows, self.cleaned, self.encoding, self.outcome)


@dataclass(frozen=True, eq=False)
class PartitionedRows(Rows):
    by_fold: Callable[[Dealing], list[Moments]] = field(kw_only=True)
    known_ranges: Floats = field(kw_only=True)
    gather: Callable[[Ints], tuple[Floats, Floats]] = field(kw_only=True)
    in_memory = False

    def sample(self, index: Ints) -> Rows:
        return Rows.of(self.encoding, self.outcome, self.forced, *self.gather(index))

    def fold_moments(self, dealing: Dealing) -> list[Moments]:
        return self.by_fold(dealing)

    @property
    def ranges(self) -> Floats:
        return self.known_ranges


def prepare(frame: Any, table: Table, spec: Spec) -> Prepared:
    """One pass takes a census and another the moments. Gaps add a third, to count the complete rows."""
    target, frame = spec.target, frame.rename(columns=dict(zip(frame.columns, table.frame.columns)))
    habits = Habits.of(table.reading)
    options = {"Filling gaps": spec.missing == "fill", "A test set": spec.test is not None}
    options["A power or interaction"] = spec.degree != 1 or bool(spec.interactions)
    options["Cutting the outcome"] = spec.cut is not None
    for what in filter(options.get, options):
        needs_rows(what)
    parts = frame[[name for name in frame.columns if name == target or name not in spec.exclude]].to_delayed()
    census = _reduce(
        [_delayed(partial(Census.of, target=target, categorical=spec.categorical), part) for part in parts],
        add,
    )
    cleaned = {
        name: census.cleaned(name)
        for name in census.values
        if name not in census.numeric or name in spec.categorical
    }
    reasons = {
        name: why for name, why in census.reasons(cleaned).items() if name not in (target, *spec.categorical)
    }
    left_out = spec.leaving_out(reasons)
    names = [name for name in frame.columns if name not in (target, *spec.exclude, *left_out)]
    if vast := [name for name in (*names, target) if name in cleaned and len(cleaned[name]) > MAX_DISTINCT]:
        raise VarsiftError(
            f"{listing(vast)} has over {MAX_DISTINCT:,} different texts. Store it as numbers, or leave it "
            "out."
        )
    gaps = {name: count for name in names if (count := census.gaps_in(name, cleaned.get(name)))}
    losses = Losses(census.n, census.n, census.gaps_in(target, cleaned.get(target)), gaps)
    losses.require_enough(census.n - losses.no_outcome, target)
    outcome = Outcome.of(census.cleaned(target).dropna(), spec.family, spec.event, spec.cut, spec.cut_by)
    if outcome.classes:
        needs_rows(f"The {outcome.family} family")

    def is_category(name: str) -> bool:
        return name in spec.categorical or (
            name in cleaned and not (is_number(cleaned[name]) or is_date(cleaned[name]))
        )

    encoding = Encoding(
        tuple(names), {j: levels_of(cleaned[name]) for j, name in enumerate(names) if is_category(name)}
    )
    remaining(encoding, left_out, target)
    partitions = _Parts(parts, cleaned, encoding, outcome, census.sizes)
    if gaps or losses.no_outcome:
        sizes, seen = partitions.usable()
        levels: dict[int, tuple[Level, ...]] = {
            j: tuple(all_[i] for i in sorted(codes))
            for (j, all_), codes in zip(encoding.levels.items(), seen)
        }
        encoding, losses = replace(encoding, levels=levels), replace(losses, usable=sum(sizes))
        partitions = replace(partitions, encoding=encoding, sizes=sizes)
    losses.require_enough(losses.usable, target)

    usual = Dealing.of(losses.usable)
    _, ranges, twins = partitions.summary(usual)
    left_out |= spec.leaving_out(screening.copies(names, twins) | screening.constants(names, ranges.T))
    stay = remaining(encoding, left_out, target)
    wanted: Mask = np.r_[stay[encoding.owner], True]

    def by_fold(dealing: Dealing) -> list[Moments]:
        return [
            Moments(m.n, m.mean[wanted], m.root[:, wanted]) for m in partitions.summary(dealing).folds if m
        ]

    def gather(index: Ints) -> tuple[Floats, Floats]:
        values, y = partitions.gather(index)
        return values[:, stay], y

    encoding = replace(encoding.only(stay), habits=habits)
    forced = terms_named(encoding, spec.keep)
    rows = PartitionedRows(
        encoding,
        outcome,
        forced,
        losses.usable,
        needs_rows,
        lambda: Moments.merge(by_fold(usual)),
        by_fold=by_fold,
        gather=gather,
        known_ranges=ranges[stay],
    )
    return Prepared(rows, left_out, losses)


def _complete_rows(
    cleaned: Mapping[str, pd.Series], encoding: Encoding, outcome: Outcome, frame: pd.DataFrame
) -> Rows:
    frame = frame.assign(
        **{name: clean.reindex(frame[name].astype(object)).array for name, clean in cleaned.items()}
    )
    values, y = encoding.read(frame), outcome.read(frame[outcome.name])
    complete = ~np.isnan(values.sum(1) + y)
    if not complete.all():
        values, y = values.T[:, complete].T, y[complete]
    return Rows.of(encoding, outcome, complete[:0], values, y)


def _usable(read: Callable[[pd.DataFrame], Rows], frame: pd.DataFrame) -> tuple[list[int], list[set[int]]]:
    rows = read(frame)
    return [rows.n], [set(np.unique(rows.values[:, j]).astype(int).tolist()) for j in rows.encoding.levels]


def _gather(
    read: Callable[[pd.DataFrame], Rows], frame: pd.DataFrame, index: Ints
) -> list[tuple[Floats, Floats]]:
    rows = read(frame)
    return [(rows.values[index], rows.y[index])]


def _summarise(
    read: Callable[[pd.DataFrame], Rows], dealing: Dealing, frame: pd.DataFrame, start: int
) -> _Summary:
    rows = read(frame)
    return _Summary(
        rows.moments_by(dealing, start), rows.ranges, screening.twins(rows.values, rows.encoding.levels)
    )


def _delayed(work: Callable[..., Any], *arguments: Any) -> Any:
    from dask import delayed

    return delayed(work)(*arguments)


def _reduce(tasks: list[Any], combine: Callable[[T, T], T]) -> T:
    while len(tasks) > 1:
        tasks = [
            _delayed(partial(reduce, combine), tasks[i : i + FAN_IN]) for i in range(0, len(tasks), FAN_IN)
        ]
    try:
        return tasks[0].compute()
    except VarsiftError:
        raise
    except (ValueError, KeyError, OSError) as error:
        raise VarsiftError(
            f"A partition could not be read like the first: {quote(error)}. Give them all the same columns "
            "and types."
        ) from error
