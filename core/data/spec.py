"""What the user asks of a table, and what is made of it, whether it is in memory or in partitions."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import TypeAlias

import numpy as np
import pandas as pd

from ..arrays import Mask
from ..errors import VarsiftError, counted, listing, quote
from .encoding import Encoding
from .labels import Level
from .products import Degree, Interactions
from .reading import Table
from .rows import Rows

MIN_ROWS = 4
ROLES = ("exclude", "include", "keep", "categorical")

Test: TypeAlias = float | str | tuple[str, Level] | Table | pd.DataFrame


@dataclass(frozen=True)
class Spec:
    """A Problem's options. docs/python.md describes each."""

    target: str
    exclude: Collection[str] = ()
    include: Collection[str] = ()
    keep: Collection[str] = ()
    categorical: Collection[str] = ()
    event: Level | None = None
    family: str | None = None
    missing: str = "drop"
    degree: Degree = 1
    interactions: Interactions = False
    cut: int | Sequence[float] | None = None
    cut_by: str = "counts"
    test: Test | None = None
    seed: int = 0

    @property
    def marker(self) -> tuple[str, Level | None] | None:
        """The column that marks the test rows, and with which value if that is given."""
        return (
            (self.test, None)
            if isinstance(self.test, str)
            else self.test
            if isinstance(self.test, tuple)
            else None
        )

    @property
    def splits_own_rows(self) -> bool:
        return not isinstance(self.test, Table | pd.DataFrame)

    @property
    def labelled(self) -> list[str]:
        """The columns that the user has said are labels, whatever they look like."""
        classes = self.family in ("logistic", "multinomial") and self.cut is None
        return [*self.categorical, *[self.target] * classes]

    def checked(self, columns: pd.Index) -> "Spec":
        """With every name spelt as the table spells it."""
        if self.missing not in ("drop", "fill"):
            raise VarsiftError(f"`missing` is “drop” or “fill”, not {quote(self.missing)}.")

        is_pair = isinstance(self.test, tuple) and len(self.test) == 2
        if not (is_pair or isinstance(self.test, Real | str | Table | pd.DataFrame | None)):
            raise VarsiftError(
                "`test` is a share, a column's name, a tuple of a column and a value, or another table. "
                "To hold out particular rows, mark them in a column."
            )

        def spelt(name: object, required: bool = True) -> str:
            name = " ".join(str(name).split())
            alike = [name] if name in columns else [c for c in columns if c.casefold() == name.casefold()]
            if len(alike) != 1 and required:
                raise VarsiftError(
                    f"There is no column {quote(name)}. The columns are {listing(columns, 12)}."
                )
            return alike[0] if len(alike) == 1 else name

        # `keep` may also name a power or an interaction.
        roles = {
            role: [spelt(name, role != "keep") for name in names_in(getattr(self, role))] for role in ROLES
        }
        test = (spelt(self.marker[0]), self.marker[1]) if self.marker else self.test
        spec = replace(self, target=spelt(self.target), test=test, **roles)  # type: ignore[arg-type]
        if both := [name for name in spec.keep if name in (*spec.exclude, spec.target)]:
            raise VarsiftError(f"Cannot always keep {listing(both)}, which is left out or is the outcome.")
        return spec

    def leaving_out(self, reasons: Mapping[str, str]) -> dict[str, str]:
        """Those of the reasons that the user has not overruled."""
        return {
            name: why for name, why in reasons.items() if name not in self.include and name not in self.keep
        }


@dataclass(frozen=True)
class Losses:
    """Counts of rows."""

    total: int
    usable: int  # with an outcome and, unless gaps are filled, every variable
    no_outcome: int
    gaps: Mapping[str, int]  # by variable that has any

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
    rows: Rows
    left_out: Mapping[str, str]  # column to reason
    losses: Losses
    used: Mask | None = None  # which of the table's rows, if it is in memory
    test: pd.DataFrame | None = None
    # While this view of the user's frame lives, pandas copies before a write, and `rows` stay as they are.
    source: object = field(default=None, repr=False)


def names_in(names: Iterable[object] | None) -> list[str]:
    """One name, several or none. A DataFrame's may be numbers, and ours are text."""
    if isinstance(names, Iterable) and not isinstance(names, str):
        return list(map(str, names))
    return [] if names is None else [str(names)]


def terms_named(encoding: Encoding, names: Collection[str]) -> Mask:
    """Those terms, and the terms that they need."""
    position = {term: i for i, term in enumerate(encoding.terms)} if len(names) else {}
    if unknown := [name for name in names if name not in position]:
        raise VarsiftError(
            f"There is no term {listing(unknown)}. The terms are {listing(encoding.terms, 12)}."
        )
    mask = np.zeros(len(encoding.terms), dtype=bool)
    mask[[position[name] for name in names]] = True
    return encoding.with_parents(mask)


def remaining(encoding: Encoding, left_out: Mapping[str, str], target: str) -> Mask:
    """Which variables are not left out. There must be one."""
    stay = np.array([name not in left_out for name in encoding.variables], dtype=bool)
    if not stay.any():
        reasons = "".join(f" {quote(name)}: {why}." for name, why in list(left_out.items())[:3])
        raise VarsiftError(f"No column is left to explain {quote(target)}.{reasons} Add or include one.")
    return stay
