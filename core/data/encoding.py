"""How a table's columns become terms and a design matrix. Learned once, replayed on any rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, product

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, Mask
from .labels import Level, as_codes, as_numbers
from .reading import Habits

INTERCEPT = "(Intercept)"
NUMBER = -1
MAX_DEGREE = 10

# A design column is a product of factors: (variable, NUMBER) is its value, (variable, i) its i-th dummy.
Factors = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Encoding:
    """The terms are the variables, then the products. A term owns one or more adjacent design columns.

    Rows travel as `values`: a column per variable, holding numbers or positions among the `levels`.
    """

    variables: tuple[str, ...]
    levels: Mapping[int, tuple[Level, ...]] = field(default_factory=dict)  # the first is the baseline
    products: tuple[tuple[int, ...], ...] = ()  # of variables: (0, 0) is a square, (0, 1) an interaction
    fills: bool = False
    # Learned where there are gaps to fill or products to centre. A category's is its commonest level.
    typical: Floats | None = None
    scale: Floats | None = None
    habits: Habits = field(default_factory=Habits)  # of the training file

    def learn(self, values: Floats) -> "Encoding":
        """This encoding with what it must know of the training rows."""
        if not (self.fills or self.products):
            return self
        seen = ~np.isnan(values)
        typical = np.where(seen, values, 0).sum(0) / np.maximum(seen.sum(0), 1)
        # Rounding can put a constant's mean beside it, and its gaps would then be all its variation.
        typical = np.fmin(np.fmax(typical, np.fmin.reduce(values)), np.fmax.reduce(values))
        for j in self.levels:
            typical[j] = np.bincount(values[seen[:, j], j].astype(int), minlength=1).argmax()
        spread = np.sqrt((np.where(seen, values - typical, 0) ** 2).mean(0))
        return replace(self, typical=typical, scale=np.where(spread > 0, spread, 1.0))

    def read(self, frame: pd.DataFrame) -> Floats:
        """The frame's values: NaN for a gap, and -1 for a label that is not a level."""
        values = np.empty((len(frame), len(self.variables)), order="F")
        for j, name in enumerate(self.variables):
            column = frame[name]
            values[:, j] = as_codes(column, self.levels[j]) if j in self.levels else as_numbers(column)
        return values

    def filled(self, values: Floats) -> Floats:
        if self.fills and self.typical is not None:
            return np.where(np.isnan(values), self.typical, values)
        return values

    def design(self, values: Floats) -> Floats:
        """The design matrix of complete values, without a column of ones."""
        if self._plain:
            return values
        X = np.ones((len(values), len(self.owner)), order="F")
        for column, factors in zip(X.T, self._factors):
            for j, level in factors:
                if level != NUMBER:
                    column *= values[:, j] == level
                else:
                    centre, scale = self._basis(j) if len(factors) > 1 else (0.0, 1.0)
                    column *= (values[:, j] - centre) / scale
        return X

    def in_data_units(self, centre: Floats, coefficients: Floats) -> Floats:
        """Rewrite an intercept at `centre` and slopes on design columns (along axis 0) for raw values."""
        shown = coefficients.copy()
        shown[0] -= np.tensordot(centre, coefficients[1:], 1)
        if not self.products:
            return shown
        row = {factors: i for i, factors in enumerate([(), *self._factors])}
        for factors, i in row.items():
            if len(factors) < 2:
                continue
            shown[i] -= coefficients[i]
            # Multiply out the (x - centre) / scale: each factor gives its x or its constant.
            for taken in product([True, False], repeat=len(factors)):
                weight = 1.0
                for (j, level), take in zip(factors, taken):
                    shift, scale = self._basis(j) if level == NUMBER else (0.0, 1.0)
                    weight *= (1 if take else -shift) / scale
                shown[row[tuple(compress(factors, taken))]] += weight * coefficients[i]
        return shown

    def with_parents(self, terms: Mask) -> Mask:
        terms = terms.copy()
        for child, parent in self.hierarchy[::-1]:
            terms[parent] |= terms[child]
        return terms

    def only(self, terms: Mask) -> "Encoding":
        """The encoding of some terms, which include their parents."""
        used = terms[: len(self.variables)]
        moved = (np.cumsum(used) - 1).tolist()
        return Encoding(
            tuple(compress(self.variables, used)),
            {moved[j]: levels for j, levels in self.levels.items() if used[j]},
            tuple(tuple(moved[j] for j in p) for p in compress(self.products, terms[len(used) :])),
            self.fills,
            None if self.typical is None else self.typical[used],
            None if self.scale is None else self.scale[used],
            self.habits,
        )

    @property
    def categories(self) -> list[str]:
        return [self.variables[j] for j in self.levels]

    @cached_property
    def terms(self) -> tuple[str, ...]:
        if not self.products:
            return self.variables
        return _unique([self._name(tuple((j, NUMBER) for j in term)) for term in self._terms])

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """Names of the intercept and the design columns."""
        return _unique([INTERCEPT, *(self.variables if self._plain else map(self._name, self._factors))])

    @cached_property
    def widths(self) -> Ints:
        """How many design columns each term owns."""
        widths = np.ones(len(self.variables), dtype=int)
        for j, levels in self.levels.items():
            widths[j] = max(len(levels) - 1, 1)
        return np.concatenate([widths, np.array([widths[list(p)].prod() for p in self.products], dtype=int)])

    @cached_property
    def starts(self) -> Ints:
        """Each term's first design column."""
        return np.cumsum(self.widths) - self.widths

    @cached_property
    def owner(self) -> Ints:
        """Each design column's term."""
        return np.repeat(np.arange(len(self.widths)), self.widths)

    @cached_property
    def hierarchy(self) -> Ints:
        """Rows of (product, a term that it needs), parents first."""
        index = {term: t for t, term in enumerate(self._terms)} if self.products else {}
        pairs = {(index[p], index[p[:i] + p[i + 1 :]]) for p in self.products for i in range(len(p))}
        return np.array(sorted(pairs), dtype=int).reshape(-1, 2)

    @property
    def _plain(self) -> bool:
        return not self.levels and not self.products

    @property
    def _terms(self) -> list[tuple[int, ...]]:
        return [*((j,) for j in range(len(self.variables))), *self.products]

    @cached_property
    def _factors(self) -> list[Factors]:
        def choices(j: int) -> list[tuple[int, int]]:
            return [(j, i + 1) for i in range(self.widths[j])] if j in self.levels else [(j, NUMBER)]

        return [factors for term in self._terms for factors in product(*map(choices, term))]

    def _basis(self, j: int) -> tuple[float, float]:
        assert self.typical is not None and self.scale is not None
        return self.typical[j], self.scale[j]

    def _name(self, factors: Factors) -> str:
        parts = []
        for j, level in dict.fromkeys(factors):
            power = factors.count((j, level))
            name = self.variables[j]
            if 0 < level < len(self.levels.get(j, ())):
                name += f"={self.levels[j][level]}"
            parts.append(name if power == 1 else f"{name}^{power}")
        return ":".join(parts)


def _unique(names: list[str]) -> tuple[str, ...]:
    """A made-up name such as x^2 may already be a column's: the later one gets a prime."""
    seen: dict[str, None] = {}
    for name in names:
        while name in seen:
            name += "′"
        seen[name] = None
    return tuple(seen)
