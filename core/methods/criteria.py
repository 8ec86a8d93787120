"""Measures by which sets of terms are compared."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..families import Family
from ..fitting import Batch, Fitter, Inference, toggled
from ..support.arrays import Floats, Ints, Mask
from ..support.errors import VarsiftError, quote
from ..support.progress import checkpoint

UserFunction = Callable[[Floats, pd.DataFrame], float]


class Criterion(ABC):
    """It judges the fitter's own models one by one, unless it depends only on their deviance and rank."""

    sign = 1  # -1 if smaller is better
    unit = 1.0  # to which its rounding is relative, even where it is near 0

    def __init__(self, fitter: Fitter, name: str) -> None:
        self.fitter, self.name = fitter, name
        self._scores: dict[bytes, float] = {}

    def of(self, kept: Mask) -> float:
        key = kept.tobytes()
        if key not in self._scores:
            self._scores[key] = self._of(kept)
        return self._scores[key]

    def of_batch(self, models: Batch) -> Floats:
        return np.array([self.of(kept) for kept in models.kept])

    def after(self, models: Batch, candidates: Mask, best_only: bool) -> Floats:
        """By model and term, after a candidate has moved. With `best_only`, only the best need be exact."""
        scores = np.zeros(candidates.shape)
        for kept, asked, row in zip(models.kept, candidates, scores):
            if asked.any():
                row[asked] = self._after(kept, np.flatnonzero(asked))
        return scores

    @abstractmethod
    def _of(self, kept: Mask) -> float: ...

    def _after(self, kept: Mask, terms: Ints) -> Floats:
        return np.array([self.of(toggled(kept, term)) for term in terms])


class FromDeviance(Criterion):
    @abstractmethod
    def formula(self, inference: Inference, deviance: Floats, rank: Ints) -> Floats: ...

    def of_batch(self, models: Batch) -> Floats:
        return self.formula(models.inference, models.deviance, models.rank)[:, 0]

    def after(self, models: Batch, candidates: Mask, best_only: bool) -> Floats:
        return self.formula(models.inference, *models.trials(candidates, best_only))

    def _of(self, kept: Mask) -> float:
        fit = self.fitter.fit(kept)
        return float(self.formula(self.fitter.inference, np.array(fit.deviance), np.array(fit.rank)))


class AdjustedR2(FromDeviance):
    def formula(self, inference: Inference, deviance: Floats, rank: Ints) -> Floats:
        return inference.adj_r2(deviance, rank)


class Aic(FromDeviance):
    """Akaike (1974)."""

    sign = -1

    def charge(self, n: Any) -> Any:
        """For each parameter."""
        return 2.0

    def formula(self, inference: Inference, deviance: Floats, rank: Ints) -> Floats:
        return inference.information(deviance, rank, self.charge(inference.n))


class Bic(Aic):
    """Schwarz (1978)."""

    def charge(self, n: Any) -> Any:
        return np.log(n)


class MallowsCp(FromDeviance):
    """Mallows (1973), with the full model's variance."""

    sign = -1

    def __init__(self, fitter: Fitter, name: str) -> None:
        super().__init__(fitter, name)
        fitter.rows.require_full_model(name)
        self._variance = fitter.dispersion(fitter.fit(np.ones_like(fitter.rows.forced)))

    def formula(self, inference: Inference, deviance: Floats, rank: Ints) -> Floats:
        return deviance / self._variance - inference.n + 2 * (rank + 1)


class LeaveOneOut(Criterion):
    def _of(self, kept: Mask) -> float:
        return float(self.fitter.leave_one_out(kept)[0])

    def _after(self, kept: Mask, terms: Ints) -> Floats:
        return self.fitter.leave_one_out(kept, terms)


class UserCriterion(Criterion):
    """`function(y, X)` gets the outcome, and the model's design columns without an intercept.

    With an exposure or a status, `y` has two columns: the events, and their exposure or time.
    """

    unit = 0.0  # unknown

    def __init__(self, fitter: Fitter, function: UserFunction, better: str | None) -> None:
        if better not in ("max", "min"):
            raise VarsiftError('Say which way your criterion improves, with better="max" or better="min".')
        super().__init__(fitter, "criterion")
        self._function, self.sign = function, 1 if better == "max" else -1

    def _of(self, kept: Mask) -> float:
        checkpoint()
        rows = self.fitter.rows
        y = rows.y.copy() if rows.exposure is None else np.c_[rows.y, rows.exposure]
        value = float(self._function(y, self._design.loc[:, kept[self.fitter.term_of]]))
        if not np.isfinite(value):
            raise VarsiftError(
                f"Your criterion gave {quote(value)} for a model of {kept.sum()} terms. It must be finite."
            )
        return value

    @cached_property
    def _design(self) -> pd.DataFrame:
        rows = self.fitter.rows
        return pd.DataFrame(rows.X, columns=rows.encoding.columns[1:])


CRITERIA: dict[str, type[Criterion]] = {
    "adj_r2": AdjustedR2,
    "aic": Aic,
    "bic": Bic,
    "cp": MallowsCp,
    "loo": LeaveOneOut,
}


SHORT_NAMES = {"cp": "Cp", "loo": "leave-one-out"}


def short_name(family: Family, name: str) -> str:
    """For a choice among criteria."""
    return SHORT_NAMES.get(name) or family.criteria[name].replace("deviance ", "")


def named_criterion(name: str, family: Family, fitter: Fitter) -> Criterion:
    return CRITERIA[name](fitter, family.criteria[name])
