"""The bend of a natural cubic spline, in the basis of Harrell (2015, "Regression Modeling Strategies").

Its parent is the variable's straight line, so a method first straightens a variable and then drops it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from ..support.arrays import Floats
from ..support.errors import VarsiftError, listing, quote
from ..support.r_code import r_suffixed
from .term import Share, Term, Values, Variable, names_in

QUANTILES = 0.05, 0.35, 0.65, 0.95
LEAST_KNOTS = 3
R_BASIS = (
    "bend <- function(x, k) {",
    "  m <- length(k); cube <- function(at) pmax(x - at, 0)^3",
    "  gap <- k[m] - k[m - 1]",
    "  tail <- function(j) (cube(k[m]) * (k[m - 1] - k[j]) - cube(k[m - 1]) * (k[m] - k[j])) / gap",
    "  sapply(1:(m - 2), function(j) (cube(k[j]) + tail(j)) / (k[m] - k[1])^2)",
    "}",
)


@dataclass(frozen=True)
class Spline(Term):
    """Each column has its own straight line taken out, so that its size is that of the bend alone."""

    kind = "spline"
    options: ClassVar = {"splines": ()}

    name: str = field(compare=False)
    variable: Variable
    knots: tuple[float, ...] = field(default=(), compare=False)  # on the variable's scale, so perhaps logs
    intercepts: tuple[float, ...] = field(default=(0.0,), compare=False)  # of each column's straight line
    slopes: tuple[float, ...] = field(default=(0.0,), compare=False)

    @classmethod
    def derive(cls, variables: Sequence[Variable], values: Values, **options: Any) -> list[Term]:
        wanted = set(names_in(options["splines"]))
        chosen = [variable for variable in variables if variable.name in wanted and not variable.levels]
        if unknown := sorted(wanted - {variable.name for variable in chosen}):
            raise VarsiftError(
                f"A spline is made of a numeric candidate variable, unlike {listing(unknown)}."
            )
        for variable in chosen:
            if len(knots_of(values.seen(variable.name))) < LEAST_KNOTS:
                raise VarsiftError(
                    f"{quote(variable.name)} has too few different values for a spline, or is nearly always "
                    "the same. Leave it straight, or make it a category."
                )
        return [cls(f"bend({variable.name})", variable) for variable in chosen]

    def learn(self, values: Values) -> Self:
        x, knots = values[self.variable.name], knots_of(values.seen(self.variable.name))
        basis, (mean, sd) = np.array(basis_of(x, knots)), values.mean_and_sd(self.variable.name)
        slopes = basis @ (x - mean) / (len(x) * sd**2)
        intercepts = basis.mean(1) - slopes * mean
        return replace(
            self, knots=knots, intercepts=tuple(intercepts.tolist()), slopes=tuple(slopes.tolist())
        )

    def design(self, values: Values) -> list[Floats]:
        x = values[self.variable.name]
        return [
            column - a - b * x for column, a, b in zip(basis_of(x, self.knots), self.intercepts, self.slopes)
        ]

    @property
    def columns(self) -> list[str]:
        return [f"{self.name} {j + 1}" for j in range(len(self.slopes))]

    @property
    def parents(self) -> list[Term]:
        return [self.variable]

    @property
    def expansion(self) -> list[list[Share]]:
        return [
            [Share(self, j, 1.0), Share(None, 0, -a), Share(self.variable, 0, -b)]
            for j, (a, b) in enumerate(zip(self.intercepts, self.slopes))
        ]

    def r_term(self, identifiers: Mapping[str, str]) -> str:
        return f"bend({self.variable.r_value(identifiers)}, {self._r_knots(identifiers)})"

    def r_setup(self, identifiers: Mapping[str, str]) -> list[str]:
        knots = f"{self._r_knots(identifiers)} <- c({', '.join(map(repr, self.knots))})"
        return ["\n".join(R_BASIS), knots]

    def _r_knots(self, identifiers: Mapping[str, str]) -> str:
        return r_suffixed(identifiers[self.variable.name], "knots")

    def stored(self) -> dict[str, Any]:
        return super().stored() | {"variable": self.variable.name}

    @classmethod
    def restored(cls, stored: Mapping[str, Any], variables: Mapping[str, Variable]) -> Self:
        return super().restored({**stored, "variable": variables[stored["variable"]]}, variables)


def knots_of(x: Floats) -> tuple[float, ...]:
    """Where many values tie, there are fewer."""
    return tuple(np.unique(np.quantile(x, QUANTILES)).tolist()) if len(x) else ()


def basis_of(x: Floats, knots: Sequence[float]) -> list[Floats]:
    """With too few knots, as a fold may have, there is one column of zeros."""
    if len(knots) < LEAST_KNOTS:
        return [np.zeros(len(x))]
    *inner, next_to_last, last = knots
    width = last - knots[0]

    def cube(knot: float) -> Floats:
        return width * (np.maximum(x - knot, 0) / width) ** 3

    return [
        cube(knot)
        + (cube(last) * (next_to_last - knot) - cube(next_to_last) * (last - knot)) / (last - next_to_last)
        for knot in inner
    ]
