"""Least squares, from the rows' moments."""

from functools import cached_property
from typing import Any

import numpy as np

from ..rows import LoadedRows, Rows
from ..support.arrays import Floats, Ints, Mask
from ..support.progress import checkpoint
from .additions import Additions, LinearAdditions
from .fitter import PERFECT, Fit, Fitter, toggled, with_intercept
from .inference import NormalTheory
from .jackknife import RowShares, row_shares
from .robust import Jackknifed
from .sweep import Sweep
from .tails import p_value
from .ties import per_column

CANCELLATION = 1e-15  # of a deviance: no more can be left when a term takes nearly all of it away
PRECISION = 1e-9  # of the full model's deviance: many updates, or a copy's rounding, change it by less
FULL_LEVERAGE = 1e-8  # a row whose leverage is this close to 1 is fitted by itself alone


class LeastSquares(Fitter):
    def __init__(self, rows: Rows, term_of: Ints | None = None) -> None:
        moments = rows.moments
        super().__init__(rows, moments.total_sum_of_squares, term_of)
        self.inference = NormalTheory(self.n, self.null_deviance, _log_weights(rows))
        self._sweep = Sweep(moments.unit)
        self._lengths = moments.sd[:-1] * np.sqrt(self.n)
        self._to_units = moments.lengths[-1] / self._lengths
        self._widths = np.bincount(self.term_of)
        self._ends = np.cumsum(self._widths)
        self._first = self._ends - self._widths
        self._grouped = len(self._widths) < len(self.term_of)
        self._at = b""  # the set of terms where the sweep stands

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.rows, self.term_of)

    def shares(self, columns: Floats, scores: Floats) -> RowShares:
        weights = np.ones(self.n) if self.rows.weights is None else self.rows.weights
        return row_shares(weights * (self.rows.y - scores), weights[None, None], columns)

    def working_errors(self, scores: Floats) -> tuple[Floats, Floats]:
        return np.ones(self.n), self.rows.y - scores

    @property
    def precision(self) -> float:
        return PRECISION * self.fit(np.ones(len(self._widths), dtype=bool)).deviance

    @cached_property
    def strengths(self) -> Floats:
        none, terms = np.zeros(len(self._widths), dtype=bool), np.arange(len(self._widths))
        deviances = LeastSquares(self.rows, self.term_of).trials(none, terms)[0]  # this sweep stays put
        return per_column(1 - deviances / self.null_deviance, self._widths)

    def statistics(self, fit: Fit) -> dict[str, float]:
        stats = super().statistics(fit) | {"sigma": self.dispersion(fit) ** 0.5}
        if not fit.rank or not self.rows.are_exchangeable:
            return stats
        deviance, rank = np.array([fit.deviance]), np.array([fit.rank])
        f, log_p = self.inference.test(self.null_deviance - deviance, rank, deviance, rank)
        return stats | {"f": float(f[0]), "f_p": float(p_value(log_p)[0])}

    def least_with_another(self, kept: Mask) -> Floats:
        if self._grouped:
            return super().least_with_another(kept)
        with self._lock:
            falls = self._moved_to(kept).greatest_falls_in_pairs()
        return self.fit(kept).deviance - falls * self.null_deviance

    def additions(self, kept: Mask) -> Additions | None:
        columns = self.fit(kept).estimable
        with self._lock:
            root = self._inverse_root(kept)[with_intercept(columns), 0]
        whitened = root[0] + (self.rows.X[:, columns] - self.centre[columns]) @ root[1:]
        additions = LinearAdditions(self.rows, whitened)
        return additions if additions.is_clear else None

    def inverse_correlations(self) -> Floats | None:
        everything = np.ones(len(self._widths), dtype=bool)
        if not self.fit(everything).estimable.all():
            return None
        root = self.inflation_root(everything)
        return root @ root.T

    def inflation_root(self, kept: Mask) -> Floats:
        """Times its transpose, the inverse correlation matrix, whose diagonal is variance inflation."""
        with self._lock:
            return self._inverse_root(kept)[1:, 0] * self.rows.moments.lengths[:-1, None]

    def _moved_to(self, kept: Mask) -> Sweep:
        key = kept.tobytes()
        if self._at != key:
            self._sweep.move_to(kept[self.term_of])
            self._at = key
        return self._sweep

    def _fit(self, kept: Mask) -> Fit:
        sweep = self._moved_to(kept)
        estimable, residual = sweep.inside[:-1].copy(), sweep.table[-1]
        columns = estimable.nonzero()[0]
        coefficients = np.zeros((len(sweep.table), 1))
        coefficients[0] = self.rows.moments.mean[-1]
        coefficients[1:, 0][columns] = sweep.table[columns] @ sweep.vectors[-1] * self._to_units[columns]
        unexplained = max(residual @ residual, PERFECT) if len(columns) else 1.0
        return Fit(unexplained * self.null_deviance, len(columns), estimable, coefficients)

    def _trials(self, kept: Mask, terms: Ints, best_only: bool) -> tuple[Floats, Ints]:
        fit, sweep, adding = self.fit(kept), self._moved_to(kept), ~kept[terms]
        change, df = sweep.changes(self._first[terms], adding)
        if self._grouped:
            starts, ends, several = self._first[terms], self._ends[terms], self._widths[terms] > 1
            entering, leaving = several & adding, several & ~adding
            if entering.any():
                change[entering], df[entering] = sweep.falls_together(starts[entering], ends[entering])
            if leaving.any():
                change[leaving], df[leaving] = sweep.rises_together(starts[leaving], ends[leaving])
        sign = 1 - 2 * adding  # of the change in deviance
        floor = max(PERFECT * self.null_deviance, CANCELLATION * fit.deviance)
        ranks = fit.rank - sign * df
        deviances = np.maximum(fit.deviance + sign * change * self.null_deviance, floor)
        deviances[ranks == 0] = self.null_deviance  # exactly, so that the empty model's R² is 0
        return deviances, ranks

    def _covariance_root(self, kept: Mask) -> Floats:
        return self._inverse_root(kept) * np.sqrt(self.dispersion(self.fit(kept)))

    def _inverse_root(self, kept: Mask) -> Floats:
        """Of the cross-products."""
        fit, sweep = self.fit(kept), self._moved_to(kept)
        columns = np.flatnonzero(fit.estimable)
        root = np.zeros((len(sweep.table), 1, fit.rank + 1))
        root[0, 0, 0] = 1 / np.sqrt(self.n)
        root[1 + columns, 0, 1:] = np.linalg.qr(sweep.table[columns].T).R.T / self._lengths[columns, None]
        return root

    def _leave_one_out(self, kept: Mask, terms: Ints | None) -> Floats:
        """Predicted R², 1 − PRESS / TSS. Dropping a term updates residuals and leverages exactly."""
        if not self.rows.are_exchangeable:
            models = [kept] if terms is None else [toggled(kept, term) for term in terms]
            return np.array([self._predicted_r2_by_group(model) for model in models])
        fit, sweep, moments = self.fit(kept), self._moved_to(kept), self.rows.moments
        columns = np.flatnonzero(fit.estimable)
        centred = (self.rows.X[:, columns] - moments.mean[columns]).T
        basis, duals = np.linalg.qr(sweep.table[columns].T)
        coordinates = (duals / self._lengths[columns]) @ centred  # of each row, in an orthonormal basis
        residual = self.rows.y - moments.mean[-1] - fit.coefficients[1 + columns, 0] @ centred
        slack = 1 - 1 / self.n - np.einsum("ij,ij->j", coordinates, coordinates)
        if terms is None:
            return np.array([self._predicted_r2(kept, residual, slack)])
        lost = [sweep.lost_directions(self._first[term], self._ends[term]) for term in terms]
        ends = np.cumsum([len(directions) for directions in lost])
        along_lost = np.split(np.vstack(lost) @ basis @ coordinates, ends[:-1])
        results = []
        for term, directions, along in zip(terms, lost, along_lost):
            lost_fit = (directions @ moments.root[:, -1]) @ along
            lost_leverage = (along**2).sum(0)
            results.append(
                self._predicted_r2(toggled(kept, term), residual + lost_fit, slack + lost_leverage)
            )
        return np.array(results)

    def _predicted_r2_by_group(self, kept: Mask) -> float:
        errors = self.rows.y - Jackknifed(self, kept).scores_without_own_group()[0]
        return float(1 - self.n * np.average(errors**2, weights=self.rows.weights) / self.null_deviance)

    def _predicted_r2(self, kept: Mask, residual: Floats, slack: Floats) -> float:
        """`slack` is 1 − leverage. A row with none, such as a level's only one, needs a real refit."""
        alone = slack < FULL_LEVERAGE
        errors = residual / np.where(alone, 1, slack)
        for i in np.flatnonzero(alone):
            checkpoint()
            others = self.rows.take(np.delete(np.arange(self.n), i), self.rows.encoding)
            coefficients = LeastSquares(others, self.term_of).fit(kept).coefficients[:, 0]
            centred = self.rows.X[i] - others.moments.mean[:-1]
            errors[i] = self.rows.y[i] - coefficients[0] - centred @ coefficients[1:]
        return float(1 - errors @ errors / self.null_deviance)


def _log_weights(rows: Rows) -> float:
    """The likelihood's constant. It changes no choice, so it is left out if the rows are not at hand."""
    is_at_hand = rows.weighted and isinstance(rows, LoadedRows)
    return float(np.log(rows.weights).sum()) if is_at_hand and rows.weights is not None else 0.0
