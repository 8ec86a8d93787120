"""A table made ready for selection: the outcome, the candidate terms, and the rows that every model uses."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from .arrays import Floats, Mask
from .data import holdout, screening
from .data.encoding import Encoding
from .data.labels import Level, is_date, is_number, levels_of
from .data.new_rows import matched
from .data.outcome import Outcome
from .data.products import Degree, Interactions, products
from .data.reading import Table, as_table
from .data.rows import Rows
from .errors import Notice, VarsiftError, counted, listing, quote
from .families import Fitter, fitter_for
from .model import Model
from .traps import row_notices, traps

MAX_DESIGN_COLUMNS = 20_000
MAX_DESIGN_CELLS = 250_000_000
MIN_ROWS = 4

Test = float | str | tuple[str, Level] | Table | pd.DataFrame


class Problem:
    """What is to be explained, by what, on which rows. docs/python.md describes each option."""

    def __init__(
        self,
        data: Table | pd.DataFrame,
        target: str,
        *,
        exclude: Collection[str] = (),
        include: Collection[str] = (),
        keep: Collection[str] = (),
        categorical: Collection[str] = (),
        event: Level | None = None,
        family: str | None = None,
        missing: str = "drop",
        degree: Degree = 1,
        interactions: Interactions = False,
        cut: int | Sequence[float] | None = None,
        cut_by: str = "counts",
        test: Test | None = None,
        seed: int = 0,
    ) -> None:
        exclude, include, keep, categorical = map(_names, (exclude, include, keep, categorical))
        given = locals()
        # What differs from the defaults: enough to state this problem again, in code or on other rows.
        self.options: dict[str, Any] = {
            name: given[name]
            for name, default in (Problem.__init__.__kwdefaults__ or {}).items()
            if not (
                given[name] is default
                or (isinstance(given[name], tuple | str | int) and given[name] == default)
            )
        }
        if missing not in ("drop", "fill"):
            raise VarsiftError(f"`missing` is “drop” or “fill”, not {quote(missing)}.")
        self.table = data if isinstance(data, Table) else as_table(data)
        self.target = target = str(target).strip()
        marker, level = (
            (test, None) if isinstance(test, str) else test if isinstance(test, tuple) else (None, None)
        )
        markers = (marker,) if marker else ()
        _check_roles(self.table.frame, target, exclude, (*include, *categorical, *markers), keep)
        frame = self.table.frame  # LABELS

        self._wanted = {*include, *keep}
        self.left_out: dict[str, str] = dict.fromkeys(markers, "it marks the test rows")
        names, numbers, gaps = self._screen(frame, {target, *exclude, *markers}, categorical)
        self.gaps: dict[str, Mask] = {name: gaps[name] for name in names if name in gaps}
        usable = _present(frame[target])
        if missing == "drop" and self.gaps:
            usable = usable & ~np.any(list(self.gaps.values()), axis=0)
        held = np.zeros_like(usable)
        if marker:
            held = holdout.marked(frame[marker], level)
        elif isinstance(test, int | float):
            held = holdout.random_share(usable, test, seed)
        self.used: Mask = usable & ~held
        self._check_rows(frame)

        training = frame if self.used.all() else frame[self.used]
        outcome = Outcome.of(training[target], family, event, cut, cut_by)
        encoding, values = self._encode(training, names, numbers, categorical, missing == "fill")
        encoding = replace(encoding, products=products(encoding, values, degree, interactions))
        _check_size(encoding, len(training))
        forced = encoding.with_parents(_mask(encoding, keep))
        self.rows = Rows.of(encoding.learn(values), outcome, forced, values, outcome.read(training[target]))

        self._test_frame: pd.DataFrame | None = frame[held] if held.any() else None
        if isinstance(test, Table | pd.DataFrame):
            self._test_frame = matched(test, [*encoding.variables, target], encoding.categories)

    def __repr__(self) -> str:
        return f"<Problem: {self.family}, {self.target!r} on {counted(len(self.terms), 'term')}, {self.n_rows} rows>"

    @property
    def terms(self) -> list[str]:
        return list(self.rows.encoding.terms)

    @property
    def n_rows(self) -> int:
        return self.rows.n

    @property
    def family(self) -> str:
        return self.rows.outcome.family

    @property
    def class_sizes(self) -> dict[Level, int]:
        return {
            label: int(member.sum()) for label, member in zip(self.rows.outcome.classes, self.rows.indicators)
        }

    @cached_property
    def test_rows(self) -> Rows | None:
        """The held-out rows that every model can score: complete, and with no level unseen in training."""
        if self._test_frame is None:
            return None
        encoding, outcome = self.rows.encoding, self.rows.outcome
        values, y = encoding.read(self._test_frame), outcome.read(self._test_frame[self.target])
        unseen = (values[:, list(encoding.levels)] < 0).any(1)
        good = ~(np.isnan(encoding.filled(values)).any(1) | unseen | np.isnan(y))
        if not good.any():
            raise VarsiftError("No test row can be scored: each has a gap, or a level that training lacks.")
        return Rows.of(encoding, outcome, self.rows.forced, values[good], y[good])

    @cached_property
    def fitter(self) -> Fitter:
        return fitter_for(self.rows)

    @cached_property
    def full(self) -> Model:
        """The model with every term."""
        self.rows.require_full_model("The full model")
        return replace(self.fit(self.terms), description="Full model")

    def fit(self, terms: Collection[str]) -> Model:
        """The model with these terms, the terms that they need, and those that are always kept."""
        kept = self.rows.encoding.with_parents(_mask(self.rows.encoding, _names(terms)) | self.rows.forced)
        if self.fitter.fit(kept).rank >= (self.n_rows - 1) * self.fitter.equations:
            raise VarsiftError(
                f"Those terms leave no residual degrees of freedom in {self.n_rows} rows. Use fewer."
            )
        return Model.fitted(self.fitter, kept)

    @cached_property
    def notices(self) -> list[Notice]:
        """What the user should know before trusting any model, the most serious first."""
        unused = {*self.options.get("exclude", ()), *self.options.get("categorical", ())}
        notices = [n for n in self.table.notices if not (n.columns and unused.issuperset(n.columns))]
        for reason in dict.fromkeys(self.left_out.values()):
            names = tuple(name for name, why in self.left_out.items() if why == reason)
            why = reason if len(names) == 1 else f"in each case, {reason}"
            notices.append(Notice("left_out", f"Left out {listing(names)}: {why}.", names))
        notices += row_notices(self.target, _present(self.table.frame[self.target]), self.gaps, self.rows)
        if (
            self.test_rows
            and self._test_frame is not None
            and (lost := len(self._test_frame) - self.test_rows.n)
        ):
            message = f"Not scored: {counted(lost, 'test row')} with a gap, or a level that training lacks."
            notices.append(Notice("test_rows", message))
        notices += traps(self.fitter, family_chosen="family" in self.options)
        return sorted(notices, key=lambda notice: not notice.serious)

    def _screen(
        self, frame: pd.DataFrame, unwanted: Collection[str], categorical: Collection[str]
    ) -> tuple[list[str], Floats | None, dict[str, Mask]]:
        """The candidate columns; their values, if all are numbers; and where each column has gaps."""
        self._frame = frame = frame.drop(columns=list(unwanted))  # holding it makes pandas copy on a write
        columns = frame.columns.tolist()
        numeric = [dtype.kind in "iuf" for dtype in frame.dtypes.tolist()]
        number_names = list(compress(columns, numeric))
        numbers = (frame if all(numeric) else frame[number_names]).to_numpy(dtype=float)
        numbers, gaps = screening.find_gaps(number_names, numbers)
        reasons = screening.screen_numbers(number_names, numbers, gaps)
        for name in compress(columns, np.logical_not(numeric)):
            if (absent := frame[name].isna().to_numpy()).any():
                gaps[name] = absent
            if reason := screening.screen_labels(frame[name]):
                reasons[name] = reason
        self._leave_out({name: reason for name, reason in reasons.items() if name not in categorical})
        names = [name for name in columns if name not in self.left_out]
        if categorical or not set(number_names).issuperset(names):
            return names, None, gaps
        return names, _without(number_names, numbers, self.left_out), gaps

    def _encode(
        self,
        frame: pd.DataFrame,
        names: list[str],
        numbers: Floats | None,
        categorical: Collection[str],
        fills: bool,
    ) -> tuple[Encoding, Floats]:
        if numbers is None:
            columns = (frame[name] for name in names)
            levels = {
                j: levels_of(column)
                for j, column in enumerate(columns)
                if column.name in categorical or not (is_number(column) or is_date(column))
            }
            encoding = Encoding(tuple(names), levels, fills=fills)
            values = encoding.read(frame)
        else:
            encoding = Encoding(tuple(names), fills=fills)
            values = numbers if self.used.all() else numbers.T[:, self.used].T
        # Losing rows can leave a column constant, or make two alike.
        self._leave_out(screening.copies(names, values, encoding.levels) | screening.constants(names, values))
        if self.left_out.keys() & names:
            encoding = encoding.only(np.array([name not in self.left_out for name in names]))
            values = _without(names, values, self.left_out)
        if not encoding.variables:
            reasons = "".join(f" {quote(name)}: {why}." for name, why in list(self.left_out.items())[:3])
            raise VarsiftError(
                f"No column is left to explain {quote(self.target)}.{reasons} Add or include one."
            )
        return encoding, values

    def _leave_out(self, reasons: dict[str, str]) -> None:
        self.left_out |= {name: reason for name, reason in reasons.items() if name not in self._wanted}

    def _check_rows(self, frame: pd.DataFrame) -> None:
        if (count := int(self.used.sum())) >= MIN_ROWS:
            return
        gaps = self.gaps | {self.target: ~_present(frame[self.target])}
        worst = max(gaps, key=lambda name: gaps[name].sum())
        advice = "Add rows."
        if gaps[worst].any():
            mend = "Choose another outcome" if worst == self.target else "Leave it out, or fill the gaps"
            advice = f"{quote(worst)} has {counted(gaps[worst].sum(), 'gap')}. {mend}."
        raise VarsiftError(
            f"Only {count} of {counted(len(frame), 'row')} can be used, and a model needs {MIN_ROWS}. {advice}"
        )


def _names(names: Collection[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(str(name).strip() for name in names)


def _present(column: pd.Series) -> Mask:
    return np.isfinite(column.to_numpy(dtype=float)) if is_number(column) else column.notna().to_numpy()


def _without(names: list[str], values: Floats, unwanted: Collection[str]) -> Floats:
    wanted = [name not in unwanted for name in names]
    return values if all(wanted) else values.T[wanted].T


def _mask(encoding: Encoding, names: Collection[str]) -> Mask:
    mask = np.zeros(len(encoding.terms), dtype=bool)
    if unknown := [name for name in names if name not in encoding.terms]:
        raise VarsiftError(
            f"There is no term {listing(unknown)}. The terms are {listing(encoding.terms, 12)}."
        )
    mask[[encoding.terms.index(name) for name in names]] = True
    return mask


def _check_roles(
    frame: pd.DataFrame, target: str, exclude: Collection[str], others: Collection[str], keep: Collection[str]
) -> None:
    if unknown := [name for name in (target, *exclude, *others) if name not in frame.columns]:
        raise VarsiftError(
            f"There is no column {listing(unknown)}. The columns are {listing(frame.columns, 12)}."
        )
    if both := [name for name in keep if name in (*exclude, target)]:
        raise VarsiftError(
            f"Cannot always keep {listing(both)}, which is left out or is the outcome. Choose one role."
        )


def _check_size(encoding: Encoding, n: int) -> None:
    columns = int(encoding.widths.sum())
    if columns > MAX_DESIGN_COLUMNS or n * columns > MAX_DESIGN_CELLS:
        widest = int(encoding.widths.argmax())
        advice = f" {quote(encoding.terms[widest])} alone makes {encoding.widths[widest]:,} columns."
        raise VarsiftError(
            f"The design matrix would have {n:,} rows by {columns:,} columns; the limits are "
            f"{MAX_DESIGN_COLUMNS:,} columns and {MAX_DESIGN_CELLS:,} cells."
            f"{advice if encoding.widths[widest] > 1 else ''} Leave out some columns or rows."
        )
