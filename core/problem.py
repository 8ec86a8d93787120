"""A table made ready for selection: the outcome, the candidate terms, and the rows that every model uses."""

from collections.abc import Collection
from dataclasses import fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .data import preparation
from .data.labels import Level
from .data.many_files import ManyFiles, require_same_headers
from .data.reading import Reading, Table, table_from
from .data.rows import Rows
from .data.spec import Spec, Test, names_in, terms_named
from .errors import Notice, VarsiftError, counted, listing
from .families import Fitter, fitter_for
from .model import Model
from .traps import repeated_in_test, row_notices, traps

OPTIONS = {option.name: option.default for option in fields(Spec)[1:]}


class Problem:
    """What is to be explained, by what, on which rows.

    `data` is a Table, a DataFrame or a Dask DataFrame. The options, which docs/python.md describes,
    are exclude, include, keep, categorical, event, family, missing, degree, interactions, cut, cut_by,
    test and seed.
    """

    def __init__(self, data: Table | pd.DataFrame | Any, target: str, **options: Any) -> None:
        if unknown := options.keys() - OPTIONS.keys():
            raise VarsiftError(
                f"Problem has no option {listing(unknown)}. It has {listing(OPTIONS, len(OPTIONS))}."
            )
        if hasattr(type(data), "to_delayed"):
            require_same_headers(data)
            data = ManyFiles(data, Reading("frame"))
        partitioned = isinstance(data, ManyFiles)
        self.table = (
            replace(table_from(data.frame._meta), reading=data.reading) if partitioned else table_from(data)
        )
        spec = Spec(target, **options).checked(self.table.frame.columns)
        if partitioned:  # then the table has its columns, and no rows
            from .data import partitions

            prepared = partitions.prepare(data.frame, self.table, spec)
        else:
            prepared = preparation.prepare(self.table, spec)
        self._spec, self._prepared, self.target, self.rows = spec, prepared, spec.target, prepared.rows
        self.left_out, self.used, self.losses = prepared.left_out, prepared.used, prepared.losses
        # What differs from the defaults: enough to state this problem again, in code or on other rows.
        stated = {name: getattr(spec, name) for name in options}
        self.options = {name: v for name, v in stated.items() if not _is_default(v, OPTIONS[name])}

    def __repr__(self) -> str:
        terms = counted(len(self.terms), "term")
        return f"<Problem: {self.family}, {self.target!r} on {terms}, {self.n_rows:,} rows>"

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
        return dict(zip(self.rows.outcome.classes, self.rows.class_sizes.tolist()))

    @cached_property
    def test_rows(self) -> Rows | None:
        """The held-out rows that every model can score: complete, and with no level unseen in training."""
        if (frame := self._prepared.test) is None:
            return None
        encoding, outcome = self.rows.encoding, self.rows.outcome
        values, y = encoding.read(frame), outcome.read(frame[self.target])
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
        kept = terms_named(self.rows.encoding, names_in(terms)) | self.rows.forced
        if self.fitter.fit(kept).rank >= (self.n_rows - 1) * self.fitter.equations:
            raise VarsiftError(f"Those terms leave no residual degrees of freedom in {self.n_rows} rows.")
        return Model.fitted(self.fitter, kept)

    def holding_out(self, test: Test, seed: int = 0) -> "Problem":
        if "test" in self.options:
            raise VarsiftError("This problem has a test set already. Give `test` once.")
        _ = self.rows.y  # refuses a partitioned table
        return Problem(self.table, self.target, **{"seed": seed, **self.options, "test": test})

    def for_rows_used(self, labels: Any) -> Any:
        """Labels for all the table's rows, cut down to those used. A Series is matched by its index."""
        if self.used is None or np.ndim(labels) != 1:
            return labels
        index = self.table.frame.index
        if (
            isinstance(labels, pd.Series)
            and labels.index.is_unique
            and index[self.used].isin(labels.index).all()
        ):
            return labels.loc[index[self.used]]
        return np.asarray(labels)[self.used] if len(labels) == len(index) else labels

    @cached_property
    def notices(self) -> list[Notice]:
        """What the user should know before trusting any model, the most serious first."""
        # How a column was read matters only if it is used, and its stray text only if it is used as numbers.
        unused = set(self._spec.exclude)
        moot = dict.fromkeys(("stray_text", "unit"), unused.union(self._spec.labelled))
        notices = [
            n
            for n in self.table.notices
            if not n.columns or not moot.get(n.kind, unused).issuperset(n.columns)
        ]
        for reason in dict.fromkeys(self.left_out.values()):
            names = tuple(name for name, why in self.left_out.items() if why == reason)
            why = reason if len(names) == 1 else f"in each case, {reason}"
            notices.append(Notice("left_out", f"Left out {listing(names)}: {why}.", names))
        notices += row_notices(self.losses, self.rows)
        if (
            self._prepared.test is not None
            and self.test_rows
            and (lost := len(self._prepared.test) - self.test_rows.n)
        ):
            message = f"Not scored: {counted(lost, 'test row')} with a gap, or a level that training lacks."
            notices.append(Notice("test_rows", message))
        if self.test_rows and not self._spec.splits_own_rows:
            notices += repeated_in_test(self.rows, self.test_rows)
        notices += traps(self.fitter, family_chosen="family" in self.options)
        return sorted(notices, key=lambda notice: not notice.serious)


def _is_default(value: object, default: object) -> bool:
    return value is default or (
        isinstance(value, str | int | list) and value == ([] if default == () else default)
    )
