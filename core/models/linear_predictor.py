"""Linear equations in the design columns, whose values the family's link turns into predictions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..families import Family
from ..fitting import Fitter, Separation, with_intercept
from ..rows import Rows
from ..support.arrays import Floats, Ints, Mask
from ..terms import Encoding
from .predictor import Predictor

CANCELLED = 1e-3  # in the data's units, the slopes' separation may cancel the intercept's down to this


@dataclass(frozen=True, eq=False)
class LinearPredictor(Predictor):
    family: Family
    centre: Floats  # the design columns' training means or, beside a far value, their medians
    coefficients: Floats  # by rule; the intercept at the centre, then each column; by equation
    kept: Mask
    separations: Sequence[Separation | None] = ()  # by rule, if any may separate
    measure = "standardised coefficient"

    @classmethod
    def of(
        cls, family: Family, rows: Rows, coefficients: Floats, separations: Sequence[Separation | None] = ()
    ) -> Self:
        """A term counts as kept if any of its coefficients is not zero."""
        kept = rows.encoding.by_term(np.asarray(coefficients[:, 1:].any(2))) | rows.forced
        return cls(family, rows.moments.mean[:-1], coefficients, kept, separations)

    @classmethod
    def of_fits(cls, family: Family, fitter: Fitter, subsets: Sequence[Mask]) -> Self:
        """The maximum-likelihood fit of each set of terms."""
        fits = [fitter.fit(kept) for kept in subsets]
        coefficients = np.array([fit.coefficients for fit in fits])
        return cls(family, fitter.centre, coefficients, np.array(subsets), [fit.separation for fit in fits])

    @property
    def link(self) -> str:
        return self.family.link

    @property
    def regression(self) -> str:
        """What it is, in a sentence."""
        return self.family.regression

    @property
    def equation_names(self) -> list[Any]:
        return self.family.equation_names

    @property
    def has_signs(self) -> bool:
        return self.coefficients.shape[2] == 1

    @property
    def estimate_name(self) -> str:
        return self.family.estimate_name if self.link == self.family.link else "coefficient"

    @property
    def no_effect(self) -> float:
        """The estimate of a coefficient of zero: 1 for a ratio."""
        return float(self.as_estimate(np.zeros(1))[0])

    @property
    def shows_coefficients(self) -> bool:
        """Whether its estimates are the coefficients as they are."""
        return bool(self.as_estimate(np.ones(1))[0] == 1)

    def as_estimate(self, coefficients: Floats) -> Floats:
        return self.family.as_estimate(coefficients) if self.link == self.family.link else coefficients

    def in_data_units(self, encoding: Encoding, direction: Floats | None = None) -> Floats:
        """The first rule's coefficients. They are infinite along its separation, or along that direction."""
        estimates = encoding.in_data_units(self.centre, self.coefficients[0])
        if direction is None and self.separations and self.separations[0]:
            direction = self.separations[0].direction
        if direction is None:
            return estimates
        direction = encoding.in_data_units(self.centre, direction)
        direction[0, np.abs(direction[0]) < CANCELLED] = 0
        return np.where(direction == 0, estimates, np.copysign(np.inf, direction))

    def scores(self, rows: Rows) -> Floats:
        """The equations' values, by rule, equation and row."""
        used = self._used_columns()
        rules, _, equations = self.coefficients.shape
        slopes = self.coefficients[:, 1 + used].swapaxes(1, 2).reshape(rules * equations, -1)
        sums = slopes @ (rows.X[:, used] - self.centre[used]).T
        return self.coefficients[:, 0, :, None] + sums.reshape(rules, equations, rows.n)

    def predict(self, rows: Rows) -> Floats:
        return self.family.inverse_link(self.scores(rows))

    def errors(self, rows: Rows, training: Rows | None = None) -> Floats:
        return (
            self._mean_squared_errors(rows) if self.family.least_squares else super().errors(rows, training)
        )

    def effects(self, rows: Rows) -> Floats:
        """The standard deviation of each term's contribution, in the family's unit.

        For a single column and equation that is the standardised coefficient, with its sign.
        """
        moments, encoding = rows.moments, rows.encoding
        slopes = self._comparable(self._finite_slopes(rows))
        scaled = slopes[:, encoding.starts] * moments.lengths[encoding.starts, None]
        lengths = np.linalg.norm(scaled, axis=2) if slopes.shape[2] > 1 else scaled[:, :, 0]
        for term in np.flatnonzero(encoding.widths > 1):
            columns = np.flatnonzero(encoding.term_of == term)
            root = np.linalg.qr(moments.root[:, columns], mode="r")
            lengths[:, term] = np.linalg.norm(root @ slopes[:, columns], axis=(1, 2))
            if self.has_signs and encoding.directed[term]:  # a number whose gaps are marked
                lengths[:, term] *= np.where(slopes[:, columns[0], 0] < 0, -1, 1)
        return lengths / np.sqrt(rows.n * slopes.shape[2]) / self.family.effect_unit(rows)

    def __getitem__(self, rules: slice) -> Self:
        return replace(
            self,
            coefficients=self.coefficients[rules],
            kept=self.kept[rules],
            separations=self.separations[rules],
        )

    def only(self, encoding: Encoding, terms: Mask) -> Self:
        columns = terms[encoding.term_of]
        return replace(
            self,
            centre=self.centre[columns],
            coefficients=self.coefficients[:1, with_intercept(columns)],
            kept=self.kept[:1, terms],
            separations=(),
        )

    def stored(self) -> dict[str, Any]:
        return {"link": self.link, "centre": self.centre, "coefficients": self.coefficients[0]}

    def _mean_squared_errors(self, rows: Rows) -> Floats:
        """From the rows' moments alone: the residuals' variance, plus their squared mean."""
        moments, used = rows.moments, self._used_columns()
        intercepts, slopes = self.coefficients[:, 0, 0], self.coefficients[:, 1 + used, 0]
        scatter = slopes @ moments.root[:, used].T - moments.root[:, -1]
        bias = intercepts + slopes @ (moments.mean[used] - self.centre[used]) - moments.mean[-1]
        return np.vecdot(scatter, scatter) / rows.n + bias**2

    def _comparable(self, slopes: Floats) -> Floats:
        """Several equations are measured from their average with the baseline, so that it does not matter."""
        if slopes.shape[2] == 1:
            return slopes
        with_baseline = np.pad(slopes, ((0, 0), (0, 0), (1, 0)))
        return with_baseline - with_baseline.mean(2, keepdims=True)

    def _finite_slopes(self, rows: Rows) -> Floats:
        if not any(self.separations):
            return self.coefficients[:, 1:]
        slopes, centred = self.coefficients[:, 1:].copy(), rows.X - self.centre
        for rule, separation in enumerate(self.separations):
            if separation:
                slopes[rule] = separation.finite_slopes(centred, self.coefficients[rule])
        return slopes

    def _used_columns(self) -> Ints:
        return np.flatnonzero(self.coefficients[:, 1:].any(axis=(0, 2)))
