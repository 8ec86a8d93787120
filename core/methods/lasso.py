"""The lasso (Tibshirani, 1996) and its relatives, on glmnet's scale."""

import weakref
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from ..families import Family
from ..fitting import Fitter
from ..models import LinearPredictor, Predictor
from ..models.fit_notices import UNBOUNDED
from ..path import Knob, Option, Path, Run
from ..penalties import ElasticNet, Penalty
from ..rows import Rows, RowSets
from ..support.arrays import Floats
from ..support.errors import Notice, VarsiftError
from ..support.formatting import number
from .penalised import Penalised, is_piecewise_linear, stack_size, stacks

# The default grid, as in glmnet: so many lambdas, down to this share of the pure lasso's largest.
GRID, SHARE, SHARE_IF_WIDE = 100, 1e-4, 1e-2
LEAST_L1_RATIO = 1e-3  # ridge has no largest lambda, so its grid is that of this mix
MANY_CELLS = 100_000  # from here on, the passes over the rows are the cost
NO_PULL = 1e-7  # of the outcome's standard deviation
JUST_ABOVE = 1 + 1e-9  # so that rounding leaves the first model empty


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
        adaptive = (
            "Penalise a variable less, the larger its coefficient in the full model. That spares strong "
            "variables, and lets in less noise."
        )
        categories = (
            "Whole: a category or a spline enters and leaves as one, whatever its baseline. By dummies, as "
            "glmnet does it, single levels may enter, and the answer depends on which is the baseline."
        )
        return [
            Option("l1_ratio", "Lasso share", mix, 1.0, high=1.0),
            Option("relaxed", "Relaxed", relaxed, False),
            Option("adaptive", "Adaptive", adaptive, False),
            Option(
                "categories",
                "Categories",
                categories,
                "whole",
                {"whole": "whole", "dummies": "by dummies"},
                is_rare=True,
            ),
        ]

    def __init__(
        self,
        run: Run,
        l1_ratio: float,
        relaxed: bool,
        adaptive: bool,
        categories: str,
        lambdas: Sequence[float] | None = None,
    ) -> None:
        super().__init__(run)
        if relaxed and not l1_ratio:
            raise VarsiftError(
                "Ridge keeps every variable, so relaxing it gives the full model. Raise the lasso share."
            )
        if lambdas is not None and not (np.ndim(lambdas) == 1 and len(lambdas)):
            raise VarsiftError("`lambdas` is a list of at least one number.")
        self.l1_ratio, self.relaxed, self.adaptive = float(l1_ratio), relaxed, adaptive
        self._whole_terms = categories == "whole"
        self._lambdas = lambdas

    def __getstate__(self) -> dict[str, Any]:
        """The solver is only a workspace."""
        return {name: value for name, value in vars(self).items() if name != "_fits"}

    def penalty(self, lam: float) -> Penalty:
        return ElasticNet(lam * self.l1_ratio, lam * (1 - self.l1_ratio))

    @classmethod
    def label_for(cls, options: Mapping[str, Any]) -> str:
        name = {1.0: "lasso", 0.0: "ridge"}.get(options.get("l1_ratio", 1.0), "elastic net")
        kinds = [kind for kind in ("relaxed", "adaptive") if options.get(kind)]
        return " ".join([*kinds, name]).capitalize()

    def in_words(self, knob: float) -> str:
        name = {1.0: "lasso (Tibshirani, 1996)", 0.0: "ridge penalty (Hoerl and Kennard, 1970)"}.get(
            self.l1_ratio, f"elastic net (Zou and Hastie, 2005), {self.l1_ratio:.0%} of it the lasso's,"
        )
        clauses = [f"the {name} at λ = {number(knob, 4)}"]
        if self.adaptive:
            clauses.append("with adaptive weights (Zou, 2006)")
        if (self.rows.encoding.widths > 1).any():
            whole = "with each term of several columns penalised whole (Yuan and Lin, 2006)"
            clauses.append(whole if self._whole_terms else "with each dummy penalised by itself")
        if self.relaxed:
            clauses.append("and then refitted without the penalty")
        return ", ".join(clauses)

    @cached_property
    def knobs(self) -> Floats:
        if self._lambdas is not None:
            return np.unique([self.knob.check(value) for value in self._lambdas])
        largest = self._fits.solver.largest_lambda() * JUST_ABOVE
        if largest <= NO_PULL * self.rows.moments.sd[-1]:  # nothing is penalised, so any grid will do
            largest = 1.0
        least = largest * (SHARE_IF_WIDE if self.rows.wide else SHARE)
        return np.geomspace(least, largest / max(self.l1_ratio, LEAST_L1_RATIO), GRID)

    def predictor(self, knobs: Floats) -> LinearPredictor:
        return self._rules(self._fits.coefficients(knobs)[0])

    @property
    def sets_at_once(self) -> int:
        return stack_size(self.family, self.rows, self.penalty(1.0), self._whole_terms)

    def predictors(self, sets: RowSets, knobs: Floats) -> Iterator[Predictor]:
        paths = [cast(Lasso, self._run.method(rows)) for rows in sets]
        is_exact = is_piecewise_linear(self.family, self.rows, self.penalty(1.0), self._whole_terms)
        is_rough = self.rows.n * self.rows.encoding.n_columns > MANY_CELLS and not is_exact
        for stack in stacks([path.rows for path in paths], self.sets_at_once):
            if len(stack) == 1 and not is_rough:  # its twin may have done the work
                fits = paths[stack[0]]._fits
            else:
                fits = self._penalised([paths[i].rows for i in stack], is_rough)
            yield from map(Lasso._rules, (paths[i] for i in stack), fits.coefficients(knobs))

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
        if not self._fits.solver.converged(knob):
            message = "This fit did not fully converge, so its coefficients are approximate. Raise lambda."
            notices.append(Notice("not_converged", message))
        return notices

    @cached_property
    def _fits(self) -> Penalised:
        return self._penalised([self.rows], is_rough=False)

    def _penalised(self, sets: Sequence[Rows], is_rough: bool) -> Penalised:
        path = weakref.proxy(self)  # a cycle would keep each fold's rows until the next collection
        return Penalised(
            self.family, sets, lambda lam: path.penalty(lam), self._whole_terms, self.adaptive, is_rough
        )

    @cached_property
    def _column_fitter(self) -> Fitter:
        """The penalty may choose dummies one by one, so the refit does too."""
        return self.family.fitter(self.rows, np.arange(self.rows.encoding.n_columns))
