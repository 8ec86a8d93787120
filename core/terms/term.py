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


class Values(dict[str, Floats]):
    """Some rows, as each variable's numbers or positions among its levels, by its name."""

    def __init__(self, names: Iterable[str], values: Floats) -> None:
        super().__init__(zip(names, values.T))
        self._standardisations: dict[str, tuple[float, float]] = {}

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

    term: "Term | None"  # None is the intercept
    column: int  # among that term's
    weight: float


@dataclass(frozen=True)
class Term(ABC):
    """A frozen value. Its fields are what the model file stores."""

    kind: ClassVar[str]
    options: ClassVar[Mapping[str, Any]] = {}  # those of Problem that ask for such terms, with defaults

    name: str

    @classmethod
    def derive(cls, variables: Sequence["Variable"], values: Values, **options: Any) -> Sequence["Term"]:
        """The terms that the options ask for. The values may have gaps, as NaN."""
        return ()

    @abstractmethod
    def design(self, values: Values) -> Iterable[Floats | Mask]:
        """Its design columns, for rows without gaps."""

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
    def parents(self) -> Sequence["Term"]:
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
    def restored(cls, stored: Mapping[str, Any], variables: Mapping[str, "Variable"]) -> Self:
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

    def r_term(self, identifiers: Mapping[str, str]) -> str:
        return identifiers[self.name]
