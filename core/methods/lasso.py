"""The lasso, elastic net, ridge and relaxed lasso, on glmnet's scale."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..data.outcome import Outcome
from ..errors import Notice, VarsiftError
from ..families import Fit, Fitter, fitter_for
from ..families.report import UNBOUNDED
from ..path import Knob, Option, Path, Run
from ..predictors import Equations, Predictor
from ..predictors.equations import by_term
from ..progress import each
from .shrinkage import Partialled, interpolated

if TYPE_CHECKING:
    from .solvers.elastic_net import ElasticNet

GRID = 100


class Lasso(Path):
    name = "lasso"
    title = "Lasso"
    summary = "Penalise the size of the coefficients, until the weak ones reach zero."
    knob = Knob(
        "lambda", "The weight of the penalty on standardised coefficients, as in glmnet.", 1, "smooth"
    )
    tuning = "1se"

    @classmethod
    def offers(cls, outcome: Outcome) -> Sequence[Option]:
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
        rows = self.rows
        if relaxed and not l1_ratio:
            raise VarsiftError(
                "Ridge keeps every variable, so relaxing it gives the full model. Raise the lasso share."
            )
        if lambdas is not None and not (np.ndim(lambdas) == 1 and len(lambdas)):
            raise VarsiftError("`lambdas` is a list of at least one number.")
        self.l1_ratio, self.relaxed = l1_ratio, relaxed
        self._given = None if lambdas is None else np.unique([self.knob.check(value) for value in lambdas])
        self._piecewise_linear = l1_ratio == 1 and not rows.outcome.classes
        self._knots: tuple[Floats, Ints, Floats] | None = None
        self._floor = np.inf
        self._lock = Lock()

    @property
    def label(self) -> str:
        name = {1.0: "lasso", 0.0: "ridge"}.get(self.l1_ratio, "elastic net")
        return (f"relaxed {name}" if self.relaxed else name).capitalize()

    @cached_property
    def knobs(self) -> Floats:
        if self._given is not None:
            return self._given
        if self._piecewise_linear:
            top = np.abs(self._basis.vectors @ self._basis.y).max() * self.rows.moments.sd[-1]
        else:
            top = self._net.largest_lambda()
        top = top * (1 + 1e-9) if top > 1e-7 * self.rows.moments.sd[-1] else 1.0  # or nothing is penalised
        return np.geomspace(top * (1e-2 if self.rows.wide else 1e-4), top / max(self.l1_ratio, 1e-3), GRID)

    def predictor(self, knobs: Floats) -> Predictor:
        coefficients = self._penalised(knobs)
        if self.relaxed:
            refits = Equations.of_fits(self._column_fitter, [self._chosen(beta) for beta in coefficients])
            return replace(refits, kept=by_term(refits.kept, self.rows.encoding))
        forced = self._forced_fit
        return Equations.of(self.rows, coefficients, escapes=[forced and forced.escape] * len(knobs))

    @cached_property
    def _forced_fit(self) -> Fit | None:
        """No penalty holds back the terms that are always kept, so they can separate the classes."""
        rows = self.rows
        return fitter_for(rows).fit(rows.forced) if rows.outcome.classes and rows.forced.any() else None

    def _penalised(self, knobs: Floats) -> Floats:
        with self._lock:
            return self._on_homotopy(knobs) if self._piecewise_linear else self._by_descent(knobs)

    def _chosen(self, penalised: Floats) -> Mask:
        """The design columns that a penalised fit uses."""
        return penalised[1:].any(1) | self.rows.forced[self.rows.encoding.owner]

    def _on_homotopy(self, knobs: Floats) -> Floats:
        from .solvers.homotopy import homotopy

        basis, levels = self._basis, knobs / self.rows.moments.sd[-1]
        if self._knots is None or levels.min() < self._floor:
            self._floor = levels.min()
            self._knots = homotopy(basis.vectors, basis.y, basis.rank, True, self._floor)
        knots, columns, coefficients = self._knots
        return basis.coefficients(interpolated(-knots, coefficients, -levels), columns)

    def _by_descent(self, knobs: Floats) -> Floats:
        descending = np.unique(knobs)[::-1].tolist()
        solutions = dict(zip(descending, each(self._net.solve, descending)))
        return np.array([solutions[value] for value in knobs])

    def _notices_at(self, knob: float) -> list[Notice]:
        notices = []
        if self.relaxed and self.predictor(np.array([knob])).separates:
            notices.append(UNBOUNDED)
        if self.l1_ratio == 0:
            notices.append(Notice("keeps_all", "Ridge shrinks every coefficient, but drops no variable."))
        if not self._piecewise_linear and not self._net.converged:
            message = (
                "The fits at the smallest lambdas did not fully converge: their coefficients are approximate."
            )
            notices.append(Notice("not_converged", message))
        return notices

    @cached_property
    def _basis(self) -> Partialled:
        return Partialled(self.rows)

    @cached_property
    def _net(self) -> "ElasticNet":
        from .solvers.elastic_net import LinearNet, LogisticNet

        return (LogisticNet if self.rows.outcome.classes else LinearNet)(self.rows, float(self.l1_ratio))

    @cached_property
    def _column_fitter(self) -> Fitter:
        """The penalty chooses dummies one by one, so the refit does too."""
        return fitter_for(self.rows, np.arange(len(self.rows.encoding.owner)))
