"""What the user asks of a table."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from ..families import family_named, family_with
from ..reading import Table
from ..reading.codes import Level
from ..support.errors import VarsiftError, listing, quote
from ..terms import names_in, term_options

MIN_ROWS = 4
AUTO = "auto"
GAP_WAYS = AUTO, "drop", "mark", "fill"
# The options that name one column, which is then no predictor.
ROW_ROLES = {
    "group": "rows with the same value here are kept together",
    "time": "the rows are in the order of this column",
    "weights": "each row counts by this column",
}
# Likewise, but it is a part of the outcome, and implies the family.
PARTNER_ROLES = {
    "exposure": "each count is in proportion to this column",
    "status": "this column says whether each time ended in the event",
}
# The options that list columns, and what each asks for.
ROLES = {
    "exclude": "leave these columns out",
    "include": "use these columns although they would be left out",
    "keep": "never drop these",
    "categorical": "treat these numbers as labels",
}

type Test = float | str | tuple[str, Level | None] | Table | pd.DataFrame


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
    missing: str = AUTO
    log: Collection[str] = ()
    merge_rare: int = 0
    baseline: Mapping[str, Level] = field(default_factory=dict)
    skip_rows: Collection[Any] = ()
    cut: int | Sequence[float] | None = None
    cut_by: str = "counts"
    test: Test | None = None
    seed: int = 0
    group: str | None = AUTO
    time: str | None = AUTO
    weights: str | None = None
    exposure: str | None = None
    status: str | None = None
    derived: Mapping[str, Any] = field(default_factory=dict)  # the kinds of term's own, where not the default

    @classmethod
    def of(cls, columns: pd.Index, target: str, options: Mapping[str, Any]) -> Spec:
        """Checked, and with every name spelt as the table spells it."""
        own, for_terms = _defaults(), term_options()
        if unknown := options.keys() - own.keys() - for_terms.keys():
            known = [*own, *for_terms]
            raise VarsiftError(
                f"Problem has no option {listing(unknown)}. It has {listing(known, len(known))}."
            )
        given = {name: value for name, value in options.items() if name in own}
        for role in ROLES.keys() & given.keys():
            may_be_derived = role == "keep"
            given[role] = [_spelt(name, columns, not may_be_derived) for name in names_in(given[role])]
        given |= _reworkings(given, columns)
        for_terms_given = _changed(options, for_terms)
        if "splines" in for_terms_given:
            for_terms_given["splines"] = [_spelt(name, columns) for name in names_in(options["splines"])]
        for role in {*ROW_ROLES, *PARTNER_ROLES} & given.keys():
            given[role] = _row_role(role, given[role], columns)
        spec = cls(_spelt(target, columns), **given, derived=for_terms_given)
        spec._check()
        test = (spec.test, None) if isinstance(spec.test, str) else spec.test
        return replace(spec, test=(_spelt(test[0], columns), test[1])) if isinstance(test, tuple) else spec

    @property
    def options(self) -> dict[str, Any]:
        """What differs from the defaults: enough to state the problem again, in code or on other rows."""
        return _changed(vars(self), _defaults()) | dict(self.derived)

    @property
    def marker(self) -> tuple[str, Level | None] | None:
        """The column that marks the test rows, and with which value if that is given."""
        return self.test if isinstance(self.test, tuple) else None

    @property
    def test_table(self) -> Table | pd.DataFrame | None:
        return self.test if isinstance(self.test, Table | pd.DataFrame) else None

    @property
    def row_roles(self) -> dict[str, str]:
        """The column that is named for each."""
        named = {"group": self.group, "time": self.time}
        roles = {role: name for role, name in named.items() if name not in (None, AUTO)}
        others = {role: getattr(self, role) for role in ("weights", *PARTNER_ROLES)}
        return {role: name for role, name in (roles | others).items() if name is not None}

    @property
    def partner(self) -> str | None:
        """The outcome's second column."""
        return self.exposure or self.status

    @property
    def family_name(self) -> str | None:
        """As it is named or implied."""
        implied = (family_with(role).name for role in PARTNER_ROLES if role in self.row_roles)
        return self.family or next(implied, None)

    @property
    def labelled(self) -> list[str]:
        """The columns that the user has said are labels, whatever they look like."""
        if self.family is None or self.cut is not None:
            return list(self.categorical)
        return [*self.categorical, *family_named(self.family).label_columns(self.target)]

    def not_overruled(self, reasons: Mapping[str, str]) -> dict[str, str]:
        """Of some reasons to leave columns out, by column."""
        wanted = {*self.include, *self.keep}
        return {name: why for name, why in reasons.items() if name not in wanted}

    def _check(self) -> None:
        if self.missing not in GAP_WAYS:
            raise VarsiftError(f"`missing` is “auto”, “drop”, “mark” or “fill”, not {quote(self.missing)}.")
        is_pair = isinstance(self.test, tuple) and len(self.test) == 2
        if not (is_pair or isinstance(self.test, Real | str | Table | pd.DataFrame | None)):
            raise VarsiftError(
                "`test` is a share, a column's name, a tuple of a column and a value, or another table. "
                "To hold out particular rows, mark them in a column."
            )
        roles = self.row_roles
        if {"group", "time"} <= roles.keys():
            raise VarsiftError(
                f"Rows are split either by the group, {quote(self.group)}, or by the time, "
                f"{quote(self.time)}. Name the group to predict for new groups, or the time for later rows."
            )
        for role in sorted(PARTNER_ROLES.keys() & roles.keys()):
            needed = family_with(role).name
            if needed != self.family_name or self.cut is not None:
                other = (
                    "an outcome that is cut"
                    if needed == self.family_name
                    else f"the {self.family_name} family"
                )
                raise VarsiftError(
                    f"The {role}, {quote(roles[role])}, is for the {needed} family, and not for {other}. "
                    "Leave one of them out."
                )
        for role, name in roles.items():
            is_kept = name in self.keep and role != "time"
            if name == self.target or is_kept or list(roles.values()).count(name) > 1:
                raise VarsiftError(
                    f"{quote(name)} cannot be the {role} and have another role too. Choose one."
                )
        if both := [name for name in self.keep if name in (*self.exclude, self.target)]:
            raise VarsiftError(f"Cannot always keep {listing(both)}, which is left out or is the outcome.")


def _reworkings(given: Mapping[str, Any], columns: pd.Index) -> dict[str, Any]:
    """The options that log, merge, reorder and skip, as plain values."""
    skipped: Any
    least, baseline, skipped = (
        given.get("merge_rare") or 0,
        given.get("baseline") or {},
        given.get("skip_rows"),
    )
    if isinstance(least, bool) or not isinstance(least, Integral) or least < 0:
        raise VarsiftError(
            f"`merge_rare` is the fewest rows that a level may have, such as 10, not {quote(least)}."
        )
    if not isinstance(baseline, Mapping):
        raise VarsiftError("`baseline` maps each category to its level, as in {'arm': 'placebo'}.")
    if not is_list_like(skipped):
        skipped = [] if skipped is None else [skipped]
    return {
        "log": [_spelt(name, columns) for name in names_in(given.get("log"))],
        "merge_rare": int(least),
        "baseline": {_spelt(name, columns): np.asarray(level).tolist() for name, level in baseline.items()},
        "skip_rows": pd.Index(list(skipped)).unique().tolist(),
    }


def _spelt(name: object, columns: pd.Index, required: bool = True) -> str:
    name = " ".join(str(name).split())
    alike = [name] if name in columns else [c for c in columns if c.casefold() == name.casefold()]
    if len(alike) == 1:
        return alike[0]
    if required:
        raise VarsiftError(f"There is no column {quote(name)}. The columns are {listing(columns, 12)}.")
    return name


def _row_role(role: str, name: object, columns: pd.Index) -> str | None:
    """False stands for None in files that have no None."""
    if name is None or name is False:
        return None
    if not isinstance(name, str | int):
        raise VarsiftError(f"`{role}` is the name of a column. Add those values to the table, and name them.")
    return AUTO if name == AUTO and role in ("group", "time") else _spelt(name, columns)


def _defaults() -> dict[str, Any]:
    return {
        option.name: () if option.default is MISSING else option.default
        for option in fields(Spec)
        if option.name not in ("target", "derived")
    }


def _changed(options: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    def is_default(value: object, default: object) -> bool:
        if isinstance(value, list | tuple | dict):
            return not value and default in ((), False)
        return value is default or (isinstance(value, str | int) and value == default)

    return {name: v for name, v in options.items() if name in defaults and not is_default(v, defaults[name])}
