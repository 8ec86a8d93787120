"""What the searches ask of any family: fits of sets of terms, and of their neighbours."""

from abc import ABC, abstractmethod
from functools import cached_property
from itertools import islice
from threading import RLock
from typing import NamedTuple

import numpy as np

from ..rows import Rows
from ..support.arrays import Floats, Ints, Mask
from ..support.errors import VarsiftError
from ..support.progress import checkpoint
from .additions import Additions
from .bounds import Deletions
from .effective_df import Limits
from .inference import Inference
from .jackknife import RowShares
from .separation import Separation
from .standardising import has_far_values

REMEMBERED_CELLS = 5_000_000  # coefficients
PERFECT = 1e-20  # a smaller share of the outcome's variance is rounding error, so such fits all tie


class Fit(NamedTuple):
    """The maximum-likelihood fit of one set of terms."""

    deviance: float  # in the linear family, the residual sum of squares
    rank: int  # slopes estimated
    estimable: Mask  # design columns with a coefficient: in the model, and not aliased
    coefficients: Floats  # the intercept at the fitter's centre, then a row per column; a column per equation
    separation: Separation | None = None  # if some of them have no finite value


class Fitter(ABC):
    """Fits sets of terms, given as masks, to one set of rows, and remembers the fits.

    `term_of` groups the design columns otherwise than the encoding does. A pickled fitter leaves its fits and
    its workspace behind.
    """

    equations = 1
    has_unbounded_errors = True
    inference: Inference

    def __init__(self, rows: Rows, null_deviance: float, term_of: Ints | None) -> None:
        self.rows, self.n, self.null_deviance = rows, rows.n, null_deviance
        self.term_of = rows.encoding.term_of if term_of is None else term_of
        self.centre = rows.moments.mean[:-1]  # the design columns' values at which an intercept is taken
        self._fits: dict[bytes, Fit] = {}
        self._lock = RLock()  # a fitter has one workspace, and threads may share it

    def fit(self, kept: Mask) -> Fit:
        if fit := self._fits.get(kept.tobytes()):
            return fit
        checkpoint()
        with self._lock:
            return self._remember(kept, self._fit(kept))

    def _remember(self, kept: Mask, fit: Fit) -> Fit:
        """A search of a wide table makes fits without end, so the oldest make room."""
        self._fits[kept.tobytes()] = fit
        if len(self._fits) * fit.coefficients.size > REMEMBERED_CELLS:
            self._fits = dict(islice(self._fits.items(), len(self._fits) // 2, None))
        return fit

    def trials(self, kept: Mask, terms: Ints, best_only: bool = False) -> tuple[Floats, Ints]:
        """The deviance and rank after dropping each of the terms that is kept, or adding each that is not.

        With `best_only`, a term that is surely beaten by one of no greater rank may get a lower bound
        instead, which is above that one's deviance.
        """
        with self._lock:
            return self._trials(kept, terms, best_only)

    def deletions(self, kept: Mask, terms: Ints) -> Deletions:
        """Bounds for a search that may delete any of the terms, or several."""
        return Deletions(self.trials(kept, terms, best_only=True)[0] if len(terms) else np.zeros(0))

    def addable(self, kept: Mask) -> Mask:
        """The terms that may enter. No model without residual degrees of freedom is ever ranked."""
        room = self.rows.n_distinct - 2 - self.fit(kept).rank // self.equations
        return self.rows.addable(kept) & (self.rows.encoding.widths <= room)

    def covariance_root(self, kept: Mask) -> Floats:
        """L, shaped like the coefficients with one more axis, such that L Lᵀ is their covariance."""
        with self._lock:
            return self._covariance_root(kept)

    def leave_one_out(self, kept: Mask, terms: Ints | None = None) -> Floats:
        """The exact leave-one-out score of the model, or of the model without each of the terms."""
        with self._lock:
            return self._leave_one_out(kept, terms)

    def wald_tests(self, kept: Mask, terms: Ints) -> tuple[Floats, Ints, Floats]:
        """Each term's statistic, degrees of freedom and log p."""
        fit, root = self.fit(kept), self.covariance_root(kept)
        columns = 1 + np.flatnonzero(fit.estimable)
        first, last = (self.term_of[fit.estimable].searchsorted(terms, side) for side in ("left", "right"))
        statistics, df = np.zeros(len(terms)), (last - first) * self.equations
        single = columns[first[df == 1]]
        statistics[df == 1] = (fit.coefficients[single, 0] / np.hypot.reduce(root[single, 0], axis=1)) ** 2
        for i in np.flatnonzero(df > 1):
            own = columns[first[i] : last[i]]
            block, estimate = root[own].reshape(-1, root.shape[-1]), fit.coefficients[own].ravel()
            whitened = np.linalg.solve(np.linalg.qr(block.T).R.T, estimate)
            statistics[i] = whitened @ whitened
        statistic, log_p = self.inference.refer(statistics, df, fit.rank)
        return statistic, df, log_p

    def dispersion(self, fit: Fit) -> float:
        """What a small fall in deviance is divided by to be chi-squared."""
        return float(self.inference.scale(fit.deviance, fit.rank))

    def crowding(self, fit: Fit) -> float:
        """What the textbook's variances are multiplied by. The jackknife's need no such factor."""
        return float(self.inference.crowding(fit.deviance, fit.rank)) if self.rows.are_exchangeable else 1.0

    def statistics(self, fit: Fit) -> dict[str, float]:
        """On R's scale: a linear model's AIC and BIC count its error variance."""
        deviance, rank = np.array(fit.deviance), np.array(fit.rank)
        return {
            self.inference.adj_r2_key: float(self.inference.adj_r2(deviance, rank)),
            "log_lik": float(-self.inference.information(deviance, rank, 0) / 2),
            "aic": float(self.inference.information(deviance, rank, 2)),
            "bic": float(self.inference.information(deviance, rank, np.log(self.inference.n))),
            "parameters": fit.rank + self.equations,
            "df_residual": (self.n - 1) * self.equations - fit.rank,
        }

    def separating(self, kept: Mask) -> Mask:
        """The terms that have a coefficient with no finite value."""
        terms = np.zeros_like(kept)
        if separation := self.fit(kept).separation:
            terms[self.term_of[separation.direction[1:].any(1)]] = True
        return terms

    def least_with_another(self, kept: Mask) -> Floats:
        """For each term, a lower bound on the deviance after it and any one more have entered."""
        return np.zeros(len(kept))

    @cached_property
    def df_limits(self) -> Limits:
        return Limits()

    @cached_property
    def has_far_values(self) -> bool:
        return has_far_values(self.rows)

    @property
    def may_have_thin_terms(self) -> bool:
        """On these rows, or on any part of them."""
        return False

    @cached_property
    def thin(self) -> Mask:
        """The terms whose usual tests cannot be trusted: see `thin_terms`."""
        return np.zeros(len(self.rows.forced), dtype=bool)

    def score_log_p(self, kept: Mask, term: int) -> float:
        """Of adding a thin term."""
        raise NotImplementedError

    def inverse_correlations(self) -> Floats | None:
        """If the deviance is exactly quadratic and no column is aliased: the inverse correlation matrix."""
        return None

    @property
    @abstractmethod
    def precision(self) -> float:
        """Deviances that differ by less cannot be told apart."""

    @cached_property
    @abstractmethod
    def strengths(self) -> Floats:
        """By term, to decide among fits that are equally good: see `ties`."""

    @abstractmethod
    def shares(self, columns: Floats, scores: Floats) -> RowShares:
        """At these scores. `columns` is by row, equation and column."""

    @abstractmethod
    def working_errors(self, scores: Floats) -> tuple[Floats, Floats]:
        """By row, for one equation: its standard deviation in theory, and its residual in that unit."""

    @abstractmethod
    def additions(self, kept: Mask) -> Additions | None:
        """If many terms can be added to this fit together, for their jackknife."""

    @abstractmethod
    def _fit(self, kept: Mask) -> Fit: ...

    @abstractmethod
    def _trials(self, kept: Mask, terms: Ints, best_only: bool) -> tuple[Floats, Ints]: ...

    @abstractmethod
    def _covariance_root(self, kept: Mask) -> Floats: ...

    def _leave_one_out(self, kept: Mask, terms: Ints | None) -> Floats:
        raise VarsiftError("This family has no leave-one-out criterion. Choose another.")


def toggled(kept: Mask, term: int) -> Mask:
    changed = kept.copy()
    changed[term] = not kept[term]
    return changed


def with_intercept(columns: Mask) -> Mask:
    """From a mask of the design columns to one of the coefficients."""
    return np.concatenate([[True], columns])
