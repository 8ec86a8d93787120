"""A term: what a method keeps or drops as a whole. It owns one or more design columns."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from ..reading.codes import Level
from ..support.arrays import Floats, Mask
from ..support.stored import with_tuples

GAP = "(missing)"  # as a level


class Values(dict[str, Floats]):
    """Some rows, by each variable's name: its numbers, filled and on its scale; or its levels' positions."""

    def __init__(self, variables: Sequence[Variable], raw: Floats, filled: Floats) -> None:
        super().__init__((v.name, v.on_scale(column)) for v, column in zip(variables, filled.T))
        self.variables = {variable.name: variable for variable in variables}
        self._raw = dict(zip(self.variables, raw.T))
        self._standardisations: dict[str, tuple[float, float]] = {}

    def gaps(self, name: str) -> Mask:
        return np.isnan(self._raw[name])

    def seen(self, name: str) -> Floats:
        """Without its gaps."""
        return self[name][~self.gaps(name)]

    def mean_and_sd(self, name: str) -> tuple[float, float]:
        """Kept, because many terms may ask. A constant has its own value and 1."""
        if name not in self._standardisations:
            column = self[name]
            varies = column.min() < column.max()
            mean, sd = (column.mean(), column.std()) if varies else (column[0], 1.0)
            self._standardisations[name] = float(mean), float(sd)
        return self._standardisations[name]


class Share(NamedTuple):
    """One part of a design column, when that is written as a sum of columns in the data's units."""

    term: Term | None  # None is the intercept
    column: int  # among that term's
    weight: float


@dataclass(frozen=True)
class Term(ABC):
    """A frozen value. Its fields are what the model file stores."""

    kind: ClassVar[str]
    options: ClassVar[Mapping[str, Any]] = {}  # those of Problem that ask for such terms, with defaults

    name: str

    @classmethod
    def derive(cls, variables: Sequence[Variable], values: Values, **options: Any) -> Sequence[Term]:
        """The terms that the options ask for. The values may have gaps, as NaN."""
        return ()

    @abstractmethod
    def design(self, values: Values) -> Iterable[Floats | Mask]:
        """Its design columns."""

    @abstractmethod
    def r_term(self, identifiers: Mapping[str, str]) -> str:
        """Its part of an R formula, given each variable's identifier there."""

    def learn(self, values: Values) -> Self:
        """This term with what it must know of the training rows. Each fold learns afresh."""
        return self

    @property
    def columns(self) -> Sequence[str]:
        """The names of its design columns."""
        return (self.name,)

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def parents(self) -> Sequence[Term]:
        """The terms that must be in any model that has this one. Among them are the variables it reads."""
        return ()

    @property
    def expansion(self) -> Sequence[Sequence[Share]]:
        """If its columns were standardised: each as a sum of columns in the data's units."""
        return ()

    def r_setup(self, identifiers: Mapping[str, str]) -> Sequence[str]:
        """Any lines of R that must come before the fit."""
        return ()

    def stored(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def restored(cls, stored: Mapping[str, Any], variables: Mapping[str, Variable]) -> Self:
        return cls(**with_tuples(stored))


@dataclass(frozen=True)
class Variable(Term):
    """A term that is one of the table's columns. All other terms are derived from variables."""

    levels: tuple[Level, ...] = field(default=(), compare=False)  # if it holds labels; the baseline first

    @abstractmethod
    def read(self, cells: pd.Series) -> Floats:
        """Its values, with NaN for a gap."""

    @abstractmethod
    def doubts(self, cells: pd.Series, values: Floats, low: float, high: float) -> tuple[Mask, Any]:
        """The new rows that are unlike the training rows, and why: one sentence, or an array of them."""

    @abstractmethod
    def typical(self, column_means: Floats) -> float:
        """A plausible value, from the means of its design columns."""

    def unseen(self, values: Floats) -> Mask:
        """The values that no model can use, because training had none like them."""
        return np.zeros(len(values), dtype=bool)

    @property
    def baseline(self) -> Level:
        """If it holds labels."""
        return self.levels[0]

    @property
    def expects_gaps(self) -> bool:
        """Whether its second design column marks the gaps in its first."""
        return False

    @property
    def is_logged(self) -> bool:
        return False

    @property
    def factor_width(self) -> int:
        """How many of its design columns a product takes: not the one that marks gaps."""
        return self.width - self.expects_gaps

    def on_scale(self, values: Floats) -> Floats:
        """As a model takes them."""
        return np.log(values) if self.is_logged else values

    def off_scale(self, values: Floats) -> Floats:
        return np.exp(values) if self.is_logged else values

    def r_value(self, identifiers: Mapping[str, str]) -> str:
        """On its scale."""
        return f"log({identifiers[self.name]})" if self.is_logged else identifiers[self.name]

    def r_term(self, identifiers: Mapping[str, str]) -> str:
        return self.r_value(identifiers)


def names_in(names: Iterable[object] | None) -> list[str]:
    """One name, several or none. A DataFrame's may be numbers, and ours are text."""
    if isinstance(names, Iterable) and not isinstance(names, str):
        return list(map(str, names))
    return [] if names is None else [str(names)]
