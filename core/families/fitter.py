"""What every family offers to the searches."""

from abc import ABC, abstractmethod
from threading import RLock
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..data.rows import Rows


class Fit(NamedTuple):
    """The maximum-likelihood fit of one set of terms."""

    deviance: float  # in the linear family, the residual sum of squares
    rank: int  # slopes estimated
    estimable: Mask  # design columns with a coefficient: in the model, and not aliased
    coefficients: Floats  # the intercept at the fitter's centre, then a row per column; a column per equation
    escape: Floats | None = None  # under separation, the direction in which they run to infinity


class Fitter(ABC):
    """Fits sets of terms, given as masks, to one set of rows, and remembers the fits."""

    equations = 1

    def __init__(self, rows: Rows, owner: Ints) -> None:
        self.rows, self.n, self.owner = rows, rows.n, owner
        self.null_deviance = rows.null_deviance
        self.centre = rows.moments.mean[:-1]  # the design columns' values at which an intercept is taken
        self._fits: dict[bytes, Fit] = {}
        self._lock = RLock()  # a fitter has a workspace, and visitors share the samples' paths

    def fit(self, kept: Mask) -> Fit:
        key = kept.tobytes()
        if key not in self._fits:
            with self._lock:
                self._fits[key] = self._fit(kept)
        return self._fits[key]

    def trials(self, kept: Mask, terms: Ints, best_only: bool = False) -> tuple[Floats, Ints]:
        """The deviance and rank after dropping each of the terms that is kept, or adding each that is not.

        With `best_only`, a term that is surely not the best of its rank may get a lower bound instead,
        which is above that best deviance.
        """
        with self._lock:
            return self._trials(kept, terms, best_only)

    def addable(self, kept: Mask) -> Ints:
        """The terms that may enter. No model without residual degrees of freedom is ever ranked."""
        room = self.rows.n_distinct - 2 - self.fit(kept).rank // self.equations
        return (self.rows.movable(kept) & ~kept & (self.rows.encoding.widths <= room)).nonzero()[0]

    def covariance_root(self, kept: Mask) -> Floats:
        """L, shaped like the coefficients with one more axis, such that L Lᵀ is their covariance."""
        with self._lock:
            return self._covariance_root(kept)

    def leave_one_out(self, kept: Mask, terms: Ints | None = None) -> Floats:
        """The exact leave-one-out score of the model, or of the model without each of the terms."""
        with self._lock:
            return self._leave_one_out(kept, terms)

    def wald(self, kept: Mask, terms: Ints) -> tuple[Floats, Ints]:
        """Each term's Wald statistic, on the chi-squared scale, and its degrees of freedom."""
        fit, root = self.fit(kept), self.covariance_root(kept)
        statistics, df = np.zeros(len(terms)), np.zeros(len(terms), dtype=int)
        for i, term in enumerate(terms):
            rows = 1 + np.flatnonzero(fit.estimable & (self.owner == term))
            if len(rows):
                block, estimate = root[rows].reshape(-1, root.shape[-1]), fit.coefficients[rows].ravel()
                whitened = np.linalg.solve(np.linalg.qr(block.T).R.T, estimate)
                statistics[i], df[i] = whitened @ whitened, len(estimate)
        return statistics, df

    @abstractmethod
    def adj_r2(self, deviance: Floats, rank: Ints) -> Floats: ...

    @abstractmethod
    def information(self, deviance: Floats, rank: Ints, penalty: float) -> Floats:
        """-2 log likelihood plus the penalty per parameter, on R's scale: AIC for 2, BIC for log n."""

    @abstractmethod
    def test(self, gain: Floats, df: Ints, deviance: Floats, rank: Ints) -> tuple[Floats, Floats]:
        """The statistic and log p of a fall in deviance, given the larger model's deviance and rank."""

    @abstractmethod
    def dispersion(self, fit: Fit) -> float:
        """What a fall in deviance is divided by to be chi-squared."""

    @abstractmethod
    def _fit(self, kept: Mask) -> Fit: ...

    @abstractmethod
    def _trials(self, kept: Mask, terms: Ints, best_only: bool) -> tuple[Floats, Ints]: ...

    @abstractmethod
    def _covariance_root(self, kept: Mask) -> Floats: ...

    @abstractmethod
    def _leave_one_out(self, kept: Mask, terms: Ints | None) -> Floats: ...


def toggled(kept: Mask, term: int) -> Mask:
    changed = kept.copy()
    changed[term] = not kept[term]
    return changed
