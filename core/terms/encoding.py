"""All the terms of a problem or a model. Learned once from the training rows, and replayed on any others."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, compress
from typing import Any

import numpy as np
import pandas as pd

from ..reading import Habits
from ..reading.codes import Level
from ..support.arrays import Floats, Ints, Mask
from ..support.errors import VarsiftError, listing
from .number import Number
from .term import Term, Values, Variable

INTERCEPT = "(Intercept)"


@dataclass(frozen=True, eq=False)
class Encoding:
    """The terms are the variables, then those derived from them. Their design columns are in that order.

    Rows travel as `values`: a matrix with a column per variable. A set of terms is a mask over `terms`.
    """

    variables: tuple[Variable, ...]
    derived: tuple[Term, ...] = ()  # each after its parents
    fills: tuple[float, ...] | None = None  # if gaps are filled, each variable's typical value
    habits: Habits = field(default_factory=Habits)  # of the training file

    @classmethod
    def of_numbers(cls, names: Iterable[str]) -> Encoding:
        return cls(tuple(map(Number, names)))

    def with_derived(self, terms: Sequence[Term]) -> Encoding:
        names = _unique([*self.variable_names, *(term.name for term in terms)])[len(self.variables) :]
        return replace(self, derived=tuple(replace(term, name=name) for term, name in zip(terms, names)))

    def learn(self, values: Floats) -> Encoding:
        """This encoding with what it must know of the training rows."""
        learned = self if self.fills is None else self.filling_from(values)
        if self._has_learning_variables:
            training = learned.by_name(values)
            learned = replace(
                learned, variables=tuple(variable.learn(training) for variable in self.variables)
            )
        if self.derived:
            training = learned.by_name(values)
            learned = replace(learned, derived=tuple(term.learn(training) for term in self.derived))
        return learned

    @property
    def curved(self) -> list[str]:
        """The variables that have a power or a spline."""
        of_one = [term.parents[0] for term in self.derived if len(set(term.parents)) == 1]
        return [parent.name for parent in of_one if isinstance(parent, Variable)]

    @property
    def has_learning_terms(self) -> bool:
        return bool(self.derived) or self._has_learning_variables

    @cached_property
    def _has_learning_variables(self) -> bool:
        return any(kind.learn is not Term.learn for kind in {type(variable) for variable in self.variables})

    def filling_from(self, values: Floats) -> Encoding:
        return replace(self, fills=tuple(self.typical_values(values).tolist()))

    def typical_values(self, values: Floats) -> Floats:
        """Each variable's mean (if it is logged, geometric) or commonest level, whatever its gaps."""
        seen = ~np.isnan(values)
        typical = np.where(seen, values, 0).sum(0) / np.maximum(seen.sum(0), 1)
        for j in self.logged:
            typical[j] = np.exp(np.log(values[seen[:, j], j]).sum() / max(seen[:, j].sum(), 1))
        # Rounding can put a constant's mean beside it, and its gaps would then be all its variation.
        typical = np.fmin(np.fmax(typical, np.fmin.reduce(values)), np.fmax.reduce(values))
        for j in self.levels:
            typical[j] = np.bincount(values[seen[:, j], j].astype(int), minlength=1).argmax()
        return typical

    def read(self, frame: pd.DataFrame) -> Floats:
        values = np.empty((len(frame), len(self.variables)), order="F")
        for column, variable in zip(values.T, self.variables):
            column[:] = variable.read(frame[variable.name])
        return values

    def by_name(self, values: Floats) -> Values:
        return Values(self.variables, values, self.filled(values))

    def filled(self, values: Floats) -> Floats:
        return values if self.fills is None else np.where(np.isnan(values), self.fills, values)

    def usable(self, values: Floats) -> Mask:
        """The new rows that a model can use: no gap is left in them, and no unseen level."""
        usable = np.asarray(~np.isnan(self.filled(values)).any(1))
        for column, variable in zip(values.T, self.variables):
            usable &= ~variable.unseen(column)
        return usable

    def design(self, values: Floats) -> Floats:
        """The design matrix of values as they were read. It has no column of ones."""
        if self.is_plain:
            return self.filled(values)
        X, by_name = np.empty((len(values), self.n_columns), order="F"), self.by_name(values)
        for j, column in enumerate(chain.from_iterable(term.design(by_name) for term in self.terms)):
            X[:, j] = column
        return X

    def in_data_units(self, centre: Floats, coefficients: Floats) -> Floats:
        """Rewrite an intercept at `centre` and slopes on design columns (along axis 0) for raw values."""
        shown = coefficients.copy()
        shown[0] -= np.tensordot(centre, coefficients[1:], 1)
        for source, shares in self._expansions.items():
            shown[source] -= coefficients[source]
            for target, weight in shares:
                shown[target] += weight * coefficients[source]
        return shown

    def named(self, names: Collection[str]) -> Mask:
        """Those terms, and the terms that they need."""
        position = {name: t for t, name in enumerate(self.names)} if len(names) else {}
        if unknown := [name for name in names if name not in position]:
            raise VarsiftError(
                f"There is no term {listing(unknown)}. The terms are {listing(self.names, 12)}."
            )
        terms = np.zeros(len(self.terms), dtype=bool)
        terms[[position[name] for name in names]] = True
        return self.with_parents(terms)

    def is_hierarchical(self, terms: Mask) -> Mask:
        """Whether a model, or each of several, has all its terms' parents."""
        child, parent = self.hierarchy.T
        return ~(terms[..., child] & ~terms[..., parent]).any(-1)

    def with_parents(self, terms: Mask) -> Mask:
        terms = terms.copy()
        for child, parent in self.hierarchy[::-1]:
            terms[parent] |= terms[child]
        return terms

    def with_children(self, terms: Mask) -> Mask:
        terms = terms.copy()
        for child, parent in self.hierarchy:
            terms[child] |= terms[parent]
        return terms

    def by_term(self, by_column: Mask) -> Mask:
        """For each term, whether any of its columns (along the last axis) is set."""
        if self.n_columns == len(self.terms):
            return by_column
        return np.logical_or.reduceat(by_column, self.starts, axis=-1)

    def only(self, terms: Mask) -> Encoding:
        """The encoding of some terms, which include their parents."""
        variables, derived = terms[: len(self.variables)], terms[len(self.variables) :]
        return Encoding(
            tuple(compress(self.variables, variables)),
            tuple(compress(self.derived, derived)),
            None if self.fills is None else tuple(compress(self.fills, variables)),
            self.habits,
        )

    def stored(self) -> dict[str, Any]:
        terms = [{"kind": term.kind} | term.stored() for term in self.terms]
        return {"terms": terms, "fills": self.fills, "reading": vars(self.habits)}

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        return self.variables + self.derived

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Of the terms."""
        return tuple([term.name for term in self.terms])

    @property
    def variable_names(self) -> tuple[str, ...]:
        return self.names[: len(self.variables)]

    @cached_property
    def levels(self) -> dict[int, tuple[Level, ...]]:
        """Of each variable that holds labels, by its position."""
        if self.is_plain:
            return {}
        return {j: variable.levels for j, variable in enumerate(self.variables) if variable.levels}

    @cached_property
    def logged(self) -> list[int]:
        """The positions of those variables."""
        return [] if self.is_plain else [j for j, variable in enumerate(self.variables) if variable.is_logged]

    @property
    def categories(self) -> list[str]:
        return [self.names[j] for j in self.levels]

    @cached_property
    def is_plain(self) -> bool:
        """Whether the values are themselves the design matrix."""
        return set(map(type, self.terms)) <= {Number}

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The names of the intercept and the design columns."""
        return _unique([INTERCEPT, *chain.from_iterable(term.columns for term in self.terms)])

    @cached_property
    def widths(self) -> Ints:
        """How many design columns each term owns."""
        if self.is_plain:
            return np.ones(len(self.terms), dtype=int)
        return np.array([term.width for term in self.terms], dtype=int)

    @cached_property
    def directed(self) -> Mask:
        """The terms whose effect has a direction: that of their one column, besides any that marks gaps."""
        widths = [variable.factor_width for variable in self.variables]
        return np.r_[widths, self.widths[len(widths) :]] == 1

    @cached_property
    def n_columns(self) -> int:
        return int(self.widths.sum())

    @cached_property
    def starts(self) -> Ints:
        """Each term's first design column."""
        return np.cumsum(self.widths) - self.widths

    @cached_property
    def bounds(self) -> Ints:
        """Those starts, and where the last term ends."""
        return np.r_[self.starts, self.n_columns]

    @cached_property
    def term_of(self) -> Ints:
        """Each design column's term."""
        return np.repeat(np.arange(len(self.widths)), self.widths)

    @cached_property
    def hierarchy(self) -> Ints:
        """Rows of (a derived term, a term that it needs), in the terms' order."""
        pairs = {
            (child, self._positions[parent])
            for child, term in enumerate(self.derived, len(self.variables))
            for parent in term.parents
        }
        return np.array(sorted(pairs), dtype=int).reshape(-1, 2)

    @cached_property
    def _positions(self) -> dict[Term, int]:
        return {term: t for t, term in enumerate(self.terms)}

    @cached_property
    def _expansions(self) -> dict[int, list[tuple[int, float]]]:
        """By each coefficient of a standardised column: those that it adds to, and with what weight."""

        def row(term: Term | None, column: int) -> int:
            return 0 if term is None else 1 + int(self.starts[self._positions[term]]) + column

        return {
            row(term, column): [(row(share.term, share.column), share.weight) for share in shares]
            for term in self.derived
            for column, shares in enumerate(term.expansion)
        }


def _unique(names: list[str]) -> tuple[str, ...]:
    """A made-up name such as x^2 may already be a column's: the later one gets a prime."""
    seen: dict[str, None] = {}
    for name in names:
        while name in seen:
            name += "′"
        seen[name] = None
    return tuple(seen)
