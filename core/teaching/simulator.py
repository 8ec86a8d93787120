"""A table in which the true variables are known."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ..problem import Problem
from ..reading import Table, as_table
from ..support.arrays import Floats
from ..support.errors import VarsiftError, listing

MIN_ROWS, MAX_VARIABLES, MAX_CELLS = 10, 5_000, 2_000_000
LABELS = {"linear": (), "logistic": ("no", "yes"), "multinomial": ("A", "B", "C")}  # by family
PARTNERS = {"poisson": "exposure", "cox": "status"}  # each column is named for its role
MAX_LOG_RATE = 20.0


@dataclass(frozen=True)
class Simulation:
    """Normal columns x1, x2, ..., in which neighbours correlate, and an outcome y that depends on some."""

    families: ClassVar = (*LABELS, *PARTNERS)
    target: ClassVar = "y"

    rows: int = 200
    true: int = 4
    noise: int = 12
    correlation: float = 0.3
    signal: float = 1.0  # the standard deviation of the true mean (or linear predictor); the noise's is 1
    family: str = "linear"
    seed: int = 0

    def __post_init__(self) -> None:
        whole = all(isinstance(count, int) and count >= 0 for count in (self.true, self.noise, self.seed))
        enough_rows = isinstance(self.rows, int) and self.rows >= MIN_ROWS
        if not (whole and enough_rows and self._variables >= 1):
            raise VarsiftError(
                f"A simulation needs at least {MIN_ROWS} rows and one variable, in whole numbers."
            )
        if self.rows * self._variables > MAX_CELLS or self._variables > MAX_VARIABLES:
            raise VarsiftError(
                f"A simulation may have {MAX_VARIABLES:,} variables and {MAX_CELLS:,} cells. Ask for fewer."
            )
        if not (0 <= self.correlation < 1 and 0 <= self.signal <= 100 and self.family in self.families):
            raise VarsiftError(
                f"Give a correlation below 1, a signal from 0 to 100, and one of {listing(self.families)}."
            )

    @property
    def _variables(self) -> int:
        return self.true + self.noise

    @property
    def truth(self) -> list[str]:
        """The true variables, evenly spread among the others."""
        if self.signal == 0 or self.true == 0:
            return []
        positions = np.arange(self.true) * self._variables // self.true
        return [f"x{j + 1}" for j in positions]

    def score(self, selected: Collection[str]) -> tuple[int, int]:
        """Hits, and false picks."""
        hits = len(set(selected) & set(self.truth))
        return hits, len(selected) - hits

    @property
    def options(self) -> dict[str, Any]:
        """For Problem."""
        if self.family not in PARTNERS:
            return {}
        return {"family": self.family, PARTNERS[self.family]: PARTNERS[self.family]}

    def problem(self) -> Problem:
        return Problem(self.table(), self.target, **self.options)

    def table(self) -> Table:
        return as_table(self.frame())

    def frame(self) -> pd.DataFrame:
        rng = np.random.default_rng(self.seed)
        X = rng.standard_normal((self._variables, self.rows))
        for j in range(1, len(X)):
            X[j] = self.correlation * X[j - 1] + np.sqrt(1 - self.correlation**2) * X[j]
        frame = pd.DataFrame(X.T, columns=[f"x{j + 1}" for j in range(len(X))])
        labels = LABELS.get(self.family, ())
        responses = max(len(labels) - 1, 1)  # one for each class after the first, or one for a number
        shape = (len(self.truth), responses)
        coefficients = rng.uniform(0.5, 1.5, shape) * rng.choice([-1, 1], shape)
        means = frame[self.truth].to_numpy() @ coefficients
        means *= self.signal / np.maximum(means.std(0), 1e-12)
        if self.family in PARTNERS:
            return frame.assign(**self._events(np.exp(means[:, 0].clip(-MAX_LOG_RATE, MAX_LOG_RATE)), rng))
        if not labels:
            return frame.assign(y=means[:, 0] + rng.standard_normal(self.rows))
        # The greatest of some scores, each with Gumbel noise, follows the logit model.
        utilities = np.c_[np.zeros(self.rows), means] + rng.gumbel(size=(self.rows, len(labels)))
        return frame.assign(y=np.array(labels)[utilities.argmax(1)])

    def _events(self, rates: Floats, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """Events come at those rates while each row is followed: they are counted, or the first is timed."""
        followed = rng.uniform(0.5, 2.5, self.rows).round(2)
        if self.family == "poisson":
            return {"exposure": followed, "y": rng.poisson(rates * followed)}
        first = rng.exponential(1 / rates)
        return {"status": (first <= followed).astype(int), "y": np.minimum(first, followed)}
