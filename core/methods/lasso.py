"""The lasso (Tibshirani, 1996), elastic net, ridge and relaxed lasso, on glmnet's scale."""

import weakref
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol, cast

import numpy as np

from ..families import Family
from ..fitting import Fitter
from ..models import LinearPredictor, Predictor
from ..models.fit_notices import UNBOUNDED
from ..path import Knob, Option, Path, Run
from ..penalties import ElasticNet, Penalty
from ..rows import Rows, RowSets
from ..rows.row_sets import have_same_columns, sets_at_once
from ..support.arrays import Floats
from ..support.caching import cached_property
from ..support.errors import Notice, VarsiftError

# The default grid is glmnet's: so many lambdas, down to this share of the largest.
GRID, SHARE, SHARE_IF_WIDE = 100, 1e-4, 1e-2
LEAST_L1_RATIO = 1e-3  # ridge has no largest lambda, so its grid is that of this mix
NO_PULL = 1e-7  # of the outcome's standard deviation
JUST_ABOVE = 1 + 1e-9  # so that rounding leaves the first model empty


class Solver(Protocol):
    def largest_lambda(self) -> float:
        """The lasso's: from here up, every penalised coefficient is zero."""

    def coefficients(self, lambdas: Floats) -> Floats:
        """By row set and lambda."""

    def converged(self, lam: float) -> bool: ...


class Lasso(Path):
    name = "lasso"
    title = "Lasso"
    summary = "Penalise the size of the coefficients, until the weak ones reach zero."
    knob = Knob(
        "lambda", "The weight of the penalty on standardised coefficients, as in glmnet.", 1, "smooth"
    )
    tuning = "1se"

    @classmethod
    def offers(cls, family: Family) -> Sequence[Option]:
        mix = (
            "1 is the lasso, which sets coefficients to zero. 0 is ridge, which only shrinks them. "
            "Between them lies the elastic net, which tends to keep correlated variables together."
        )
        relaxed = "Let the penalty choose the variables, then refit them without it."
        return [
            Option("l1_ratio", "Lasso share", mix, 1.0, high=1.0),
            Option("relaxed", "Relaxed", relaxed, False),
        ]

    def __init__(
        self, run: Run, l1_ratio: float, relaxed: bool, lambdas: Sequence[float] | None = None
    ) -> None:
        super().__init__(run)
        if relaxed and not l1_ratio:
            raise VarsiftError(
                "Ridge keeps every variable, so relaxing it gives the full model. Raise the lasso share."
            )
        if lambdas is not None and not (np.ndim(lambdas) == 1 and len(lambdas)):
            raise VarsiftError("`lambdas` is a list of at least one number.")
        self.l1_ratio, self.relaxed, self._from_moments = float(l1_ratio), relaxed, self.family.least_squares
        self._given = None if lambdas is None else np.unique([self.knob.check(value) for value in lambdas])

    def __getstate__(self) -> dict[str, Any]:
        """The solver is only a workspace."""
        return {name: value for name, value in vars(self).items() if name != "_solver"}

    def penalty(self, lam: float) -> Penalty:
        return ElasticNet(lam * self.l1_ratio, lam * (1 - self.l1_ratio))

    @classmethod
    def label_for(cls, options: Mapping[str, Any]) -> str:
        name = {1.0: "lasso", 0.0: "ridge"}.get(options.get("l1_ratio", 1.0), "elastic net")
        return (f"relaxed {name}" if options.get("relaxed") else name).capitalize()

    @cached_property
    def knobs(self) -> Floats:
        if self._given is not None:
            return self._given
        largest = self._solver.largest_lambda() * JUST_ABOVE
        if largest <= NO_PULL * self.rows.moments.sd[-1]:  # nothing is penalised, so any grid will do
            largest = 1.0
        least = largest * (SHARE_IF_WIDE if self.rows.wide else SHARE)
        return np.geomspace(least, largest / max(self.l1_ratio, LEAST_L1_RATIO), GRID)

    def predictor(self, knobs: Floats) -> LinearPredictor:
        return self._rules(self._solver.coefficients(knobs)[0])

    @property
    def sets_at_once(self) -> int:
        """Least squares needs no passes over the rows, and wide sets would share few of their columns."""
        return 1 if self._from_moments or self.rows.wide else sets_at_once(self.rows, self.family.equations)

    def predictors(self, sets: RowSets, knobs: Floats) -> Iterator[Predictor]:
        paths = [cast(Lasso, self._run.method(rows)) for rows in sets]
        if len(paths) == 1 or not have_same_columns([path.rows for path in (self, *paths)]):
            return (path.predictor(knobs) for path in paths)
        solver = self._proximal_newton([path.rows for path in paths])
        return map(Lasso._rules, paths, solver.coefficients(knobs))

    def _rules(self, coefficients: Floats) -> LinearPredictor:
        rows = self.rows
        if not self.relaxed:
            free = self._unpenalised
            separation = free.fit(rows.forced).separation if free else None
            return LinearPredictor.of(self.family, rows, coefficients, [separation] * len(coefficients))
        columns = coefficients[:, 1:].any(2) | rows.forced[rows.encoding.term_of]
        refits = LinearPredictor.of_fits(self.family, self._column_fitter, list(columns))
        return replace(refits, kept=rows.encoding.by_term(refits.kept))

    def _notices_at(self, knob: float) -> list[Notice]:
        notices = []
        if self.relaxed and any(self.predictor(np.array([knob])).separations):
            notices.append(UNBOUNDED)
        if self.l1_ratio == 0:
            notices.append(Notice("keeps_all", "Ridge shrinks every coefficient, but drops no variable."))
        if not self._solver.converged(knob):
            message = "This fit did not fully converge, so its coefficients are approximate. Raise lambda."
            notices.append(Notice("not_converged", message))
        return notices

    @cached_property
    def _solver(self) -> Solver:
        from .solvers.homotopy import LassoHomotopy

        if self._from_moments and self.penalty(1.0) == ElasticNet(1, 0):  # it is piecewise linear
            return LassoHomotopy(self.rows)
        return self._proximal_newton([self.rows])

    def _proximal_newton(self, sets: Sequence[Rows]) -> Solver:
        from .solvers.proximal_newton import ProximalNewton

        rows, penalty = self.rows, self.penalty(1.0)
        weights = np.r_[0.0, ~rows.forced[rows.encoding.term_of]]  # the intercept is free too
        loss = self.family.penalised_loss(sets)
        path = weakref.proxy(self)  # a cycle would keep each fold's rows until the next collection
        return ProximalNewton(
            loss, lambda lam: path.penalty(lam), weights, is_ridge=penalty == ElasticNet(0, 1)
        )

    @cached_property
    def _column_fitter(self) -> Fitter:
        """The penalty chooses dummies one by one, so the refit does too."""
        return self.family.fitter(self.rows, np.arange(self.rows.encoding.n_columns))
