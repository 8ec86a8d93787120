"""Powers and interactions: products of variables."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, compress, product
from math import prod
from typing import Any, ClassVar, Self

import numpy as np

from ..support.arrays import Floats, Mask
from ..support.errors import VarsiftError, listing, quote
from .term import Share, Term, Values, Variable

MAX_DEGREE = 10
MAX_PRODUCTS = 2_000
FAR_FROM_ZERO = 10  # standard deviations: R's lm would drop the raw powers of such a variable

Degree = int | Mapping[str, int]
Interactions = bool | Collection[str] | Collection[Sequence[str]]


@dataclass(frozen=True)
class Product(Term):
    """Numbers are standardised before they are multiplied, so that a power of a year keeps its digits."""

    kind = "product"
    options: ClassVar = {"degree": 1, "interactions": False}

    name: str = field(compare=False)
    factors: tuple[Variable, ...]  # in the table's order: (x, x) is a square, and (x, z) an interaction
    centres: tuple[float, ...] = field(default=(), compare=False)
    scales: tuple[float, ...] = field(default=(), compare=False)

    @classmethod
    def of(cls, factors: Sequence[Variable]) -> Term:
        if len(factors) == 1:
            return factors[0]
        return cls(_joined([factor.name for factor in factors]), tuple(factors))

    @classmethod
    def derive(cls, variables: Sequence[Variable], values: Values, **options: Any) -> list[Term]:
        degrees = _degrees(variables, options["degree"])
        groups = _interacting_groups(variables, options["interactions"])
        position = {variable.name: j for j, variable in enumerate(variables)}
        if unknown := [name for group in (degrees, *groups) for name in group if name not in position]:
            raise VarsiftError(
                f"Powers and interactions are made of candidate variables, unlike {listing(unknown)}."
            )
        powers = [
            (position[name],) * power
            for name, degree in degrees.items()
            for power in _powers(variables[position[name]], values[name], degree)
        ]
        _check_count(len(powers) + sum(len(group) * (len(group) - 1) // 2 for group in groups))
        pairs: set[tuple[int, ...]] = set()
        for group in groups:
            pairs.update(combinations(sorted({position[name] for name in group}), 2))
        return [cls.of([variables[j] for j in factors]) for factors in (*sorted(powers), *sorted(pairs))]

    def learn(self, values: Values) -> Self:
        as_it_is = 0.0, 1.0
        learned = (as_it_is if factor.levels else values.mean_and_sd(factor.name) for factor in self.factors)
        centres, scales = zip(*learned)
        factors = tuple(values.variables[factor.name] for factor in self.factors)  # as they have been learned
        return replace(self, factors=factors, centres=centres, scales=scales)

    def design(self, values: Values) -> Iterator[Floats | Mask]:
        by_factor = [
            list(factor.design(values)) if factor.levels else [(values[factor.name] - centre) / scale]
            for factor, centre, scale in zip(self.factors, self.centres, self.scales)
        ]
        return (prod(others, start=first) for first, *others in product(*by_factor))

    @property
    def columns(self) -> list[str]:
        return [
            _joined(names)
            for names in product(*(factor.columns[: factor.factor_width] for factor in self.factors))
        ]

    @property
    def width(self) -> int:
        return prod(factor.factor_width for factor in self.factors)

    @property
    def parents(self) -> list[Term]:
        return [self.of(others) for others in combinations(self.factors, len(self.factors) - 1)]

    @property
    def expansion(self) -> list[list[Share]]:
        by_factor = (range(factor.factor_width) for factor in self.factors)
        return [list(self._multiplied_out(columns)) for columns in product(*by_factor)]

    def _multiplied_out(self, columns: Sequence[int]) -> Iterator[Share]:
        """Each factor, (x − centre) / scale, gives either its x or its constant."""
        for gives_x in product([True, False], repeat=len(self.factors)):
            constants = (-centre for centre, x in zip(self.centres, gives_x) if not x)
            weight = prod(constants) / prod(self.scales)
            factors, position = list(compress(self.factors, gives_x)), 0
            for factor, column in zip(factors, compress(columns, gives_x)):
                position = position * factor.factor_width + column
            yield Share(self.of(factors) if factors else None, position, weight)

    def r_term(self, identifiers: Mapping[str, str]) -> str:
        parts = []
        for factor, power in Counter(self.factors).items():
            identifier = factor.r_value(identifiers)
            if self._is_far_power:
                identifier = f"({identifier} - {self.centres[0]:.10g})"
            parts.append(f"I({identifier}^{power})" if power > 1 else identifier)
        return ":".join(parts)

    def r_setup(self, identifiers: Mapping[str, str]) -> list[str]:
        if not self._is_far_power:
            return []
        return [
            "# Powers of values far from zero are centred: the fit is the same, its lower coefficients "
            "differ."
        ]

    @property
    def _is_far_power(self) -> bool:
        return len(set(self.factors)) == 1 and abs(self.centres[0]) > FAR_FROM_ZERO * self.scales[0]

    def stored(self) -> dict[str, Any]:
        return super().stored() | {"factors": [factor.name for factor in self.factors]}

    @classmethod
    def restored(cls, stored: Mapping[str, Any], variables: Mapping[str, Variable]) -> Self:
        if not 1 < len(stored["factors"]) <= MAX_DEGREE:  # multiplying out doubles with each
            raise ValueError("impossible number of factors")
        factors = [variables[name] for name in stored["factors"]]
        return super().restored({**stored, "factors": factors}, variables)


def _joined(names: Sequence[str]) -> str:
    return ":".join(name if power == 1 else f"{name}^{power}" for name, power in Counter(names).items())


def _degrees(variables: Sequence[Variable], degree: Degree) -> dict[str, int]:
    """One degree is for all the numeric variables."""
    if isinstance(degree, Mapping):
        return {str(name): value for name, value in degree.items()}
    return {variable.name: degree for variable in variables if not variable.levels}


def _interacting_groups(variables: Sequence[Variable], interactions: Interactions) -> list[list[str]]:
    """Lists of names, within each of which every pair interacts."""
    if isinstance(interactions, bool):
        return [[variable.name for variable in variables]] if interactions else []
    chosen = list(interactions or ())
    among = [str(name) for name in chosen if not isinstance(name, tuple | list)]
    pairs = [list(map(str, pair)) for pair in chosen if isinstance(pair, tuple | list)]
    return [among, *pairs]


def _powers(variable: Variable, values: Floats, degree: int) -> range:
    if degree not in range(1, MAX_DEGREE + 1):
        raise VarsiftError(f"A degree is a whole number from 1 to {MAX_DEGREE}, not {quote(degree)}.")
    if degree == 1:
        return range(0)
    if variable.levels:
        raise VarsiftError(f"{quote(variable.name)} is a category, so it has no powers.")
    distinct = len(np.unique(values[~np.isnan(values)]))  # m values allow no degree above m − 1
    return range(2, min(int(degree), distinct - 1) + 1)


def _check_count(count: int) -> None:
    if count > MAX_PRODUCTS:
        raise VarsiftError(
            f"That would add {count:,} powers and interactions, and the limit is {MAX_PRODUCTS:,}. "
            "Lower the degree, or choose the variables that get them."
        )
