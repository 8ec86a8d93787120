"""The table for a paper: a row for each variable and level, with estimates in the field's own unit.

The full model and the selected one each have their own intervals, and the selected model's come from
bootstrapping the whole selection (Heinze, Wallisch and Dunkler, 2018). Percentiles of a shrunken estimate
seldom hold the truth, so those are given for a refit of the selected terms.
"""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
import pandas as pd

from ..rows import Rows
from ..support.arrays import Floats, Mask
from ..terms import Category
from .linear_predictor import LinearPredictor

TAIL = 0.025  # of a 95% interval
LEAST_USABLE = 0.5  # of the bootstrap samples
REFERENCE = -1  # in place of a design column


class Repeats(Protocol):
    """The selection again, on other samples of the rows. `path.repeats` describes each."""

    @property
    def usual_bootstraps(self) -> int: ...
    def stability(self) -> Floats: ...
    def bootstrap(self, count: int) -> Floats: ...


class PaperRows:
    """The table as it is built up. Slopes are by design column of the rows, and equation."""

    def __init__(self, rows: Rows, predictor: LinearPredictor, terms: Mask) -> None:
        self._rows, self._predictor = rows, predictor
        events = predictor.family.events(rows) if rows.in_memory else None
        if (
            len(predictor.equation_names) != predictor.family.equations
        ):  # a classifier has equations of its own
            events = None
        lines = [
            {"term": rows.encoding.names[term], "class": name, **line, "_term": term, "_equation": equation}
            for equation, name in enumerate(predictor.equation_names)
            for term in np.flatnonzero(terms).tolist()
            for line in _lines(rows, term, None if events is None else events[equation])
        ]
        self._table = pd.DataFrame(lines, columns=_COLUMNS).astype(dict.fromkeys(_POSITIONS, int))
        self._table.attrs["bootstraps"] = 0
        self._unwanted = ["class"] * (len(predictor.equation_names) == 1) + ["events"] * (events is None)

    def of_fixed_model(self, slopes: Floats, p: Floats) -> pd.DataFrame:
        self._add(["estimate", "lower", "upper"], slopes)
        return self._finished(p)

    def add_selected(self, slopes: Floats, kept: Mask, stability: Floats | None) -> None:
        self._add(["estimate", "lower", "upper"], np.dstack([slopes, *np.full((2, *slopes.shape), np.nan)]))
        terms = self._table["_term"]
        self._table["selected"] = kept[terms]
        self._table["stability"] = np.nan if stability is None else stability[terms]

    def add_bootstrapped(self, prefix: str, slopes: Floats, repeats: Repeats, count: int) -> None:
        draws = repeats.bootstrap(count).reshape(-1, *slopes.shape)
        names = [prefix + name for name in ("estimate", "lower", "upper")]
        self._add(names, np.dstack([slopes, *_percentiles(draws, count)]))
        self._table.attrs["bootstraps"] = len(draws) if len(draws) >= LEAST_USABLE * count else 0

    def beside(self, full_slopes: Floats, full_p: Floats) -> pd.DataFrame:
        self._add(["full_estimate", "full_lower", "full_upper"], full_slopes)
        return self._finished(full_p)

    def alone(self) -> pd.DataFrame:
        """With no full model, there is nothing to say of the terms that were dropped."""
        self._table = self._table[self._table.selected]
        return self._finished(np.full(len(self._rows.forced), np.nan))

    def _add(self, names: list[str], slopes: Floats) -> None:
        """An estimate and the ends of its interval. A reference level has no interval."""
        table = self._table
        values = slopes[table["_column"], table["_equation"]] * table["_step"].to_numpy()[:, None]
        values[table["_column"] == REFERENCE] = 0.0, np.nan, np.nan
        table[names] = self._predictor.as_estimate(values)

    def _finished(self, p: Floats) -> pd.DataFrame:
        table = self._table.assign(p=p[self._table["_term"]], reference=self._table["_column"] == REFERENCE)
        first = ["term", "level", "class", "estimate", "lower", "upper", "p"]
        table = table[[*first, *table.columns.drop(first)]].drop(
            columns=[*_POSITIONS, "_step", *self._unwanted]
        )
        return table.reset_index(drop=True)


_POSITIONS = ["_term", "_column", "_equation"]
_COLUMNS = ["term", "class", "level", "rows", "events", "sd", "_step", *_POSITIONS]


def _lines(rows: Rows, t: int, events: Floats | None) -> Iterator[dict[str, Any]]:
    """A term's. `sd` is a number's standard deviation, in the steps that its estimate is for."""
    encoding, term = rows.encoding, rows.encoding.terms[t]
    first = int(encoding.starts[t])

    def line(level: str, column: int, members: Mask | None = None, step: float = 1.0) -> dict[str, Any]:
        own = {"level": level, "_column": column, "_step": step}
        if members is None:
            return own
        return own | {"rows": members.sum(), "events": np.nan if events is None else events[members].sum()}

    if t >= len(encoding.variables):
        for j, name in enumerate(term.columns):
            yield line(name.removeprefix(term.name).strip(), first + j)
        return
    variable, values = encoding.variables[t], rows.raw.values[:, t] if rows.in_memory else None
    if isinstance(variable, Category):
        groups = None if values is None else variable.groups[rows.values[:, t].astype(int)]
        for g, label in enumerate(variable.labels):
            yield line(label, first + g - 1 if g else REFERENCE, None if groups is None else groups == g)
        return
    seen = None if values is None else ~np.isnan(values)
    if values is not None and not variable.is_logged and set(np.unique(values[seen])) == {0, 1}:
        yield line("1 vs 0", first, values == 1)
    else:
        level, step = ("per doubling", np.log(2)) if variable.is_logged else ("per unit", 1.0)
        yield line(level, first, seen, step) | {"sd": rows.moments.sd[first] / step}
    if variable.expects_gaps:
        yield line("(missing)", first + 1, None if seen is None else ~seen)


def _percentiles(draws: Floats, count: int) -> Floats:
    """The ends of each 95% interval. They are draws themselves, since some may be infinite."""
    usable = (~np.isnan(draws)).sum(0)
    if not len(draws):
        return np.full((2, *usable.shape), np.nan)
    beyond = np.floor(TAIL * (usable + 1)).astype(int).clip(1) - 1
    ends = np.take_along_axis(np.sort(draws, axis=0), np.array([beyond, usable - 1 - beyond]), axis=0)
    return np.where(usable >= LEAST_USABLE * count, ends, np.nan)
