"""Measures by which sets of terms are compared."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, Mask
from ..errors import VarsiftError, quote
from ..families.fitter import Fitter, toggled
from ..progress import report

UserCriterion = Callable[[Floats, pd.DataFrame], float]


@dataclass(frozen=True)
class Criterion:
    name: str
    sign: int  # +1 if larger is better
    of: Callable[[Mask], float]
    # After moving each of some terms. With its last argument true, only the best values need be exact.
    after: Callable[[Mask, Ints, bool], Floats]


def penalty(name: str, n: int) -> float:
    """Per parameter."""
    return 2.0 if name == "aic" else float(np.log(n))


def named_criterion(fitter: Fitter, name: str) -> Criterion:
    classes = bool(fitter.rows.outcome.classes)
    if name == "loo":
        label = "leave-one-out accuracy" if classes else "leave-one-out R²"
        loo = fitter.leave_one_out
        return Criterion(label, 1, lambda kept: float(loo(kept)[0]), lambda kept, terms, _: loo(kept, terms))
    if name == "adj_r2":
        return _from_deviance(fitter, "adjusted deviance R²" if classes else "adjusted R²", 1, fitter.adj_r2)
    if name == "cp":
        fitter.rows.require_full_model("Mallows' Cp")
        variance = fitter.dispersion(fitter.fit(np.ones_like(fitter.rows.forced)))
        return _from_deviance(
            fitter, "Mallows' Cp", -1, lambda rss, rank: rss / variance - fitter.n + 2 * (rank + 1)
        )
    cost = penalty(name, fitter.n)
    return _from_deviance(
        fitter, name.upper(), -1, lambda deviance, rank: fitter.information(deviance, rank, cost)
    )


def user_criterion(fitter: Fitter, function: UserCriterion, better: str | None) -> Criterion:
    """`function(y, X)` gets the outcome, and the model's design columns without an intercept."""
    if better not in ("max", "min"):
        raise VarsiftError('Say which way your criterion improves, with better="max" or better="min".')
    rows = fitter.rows
    design = pd.DataFrame(rows.X, columns=rows.encoding.columns[1:])

    def of(kept: Mask) -> float:
        report(0)
        value = float(function(rows.y.copy(), design.loc[:, kept[fitter.owner]]))
        if not np.isfinite(value):
            raise VarsiftError(
                f"Your criterion gave {quote(value)} for a model of {kept.sum()} terms. It must be finite."
            )
        return value

    def after(kept: Mask, terms: Ints, best_only: bool) -> Floats:
        return np.array([of(toggled(kept, term)) for term in terms])

    return Criterion("criterion", 1 if better == "max" else -1, of, after)


def _from_deviance(
    fitter: Fitter, name: str, sign: int, formula: Callable[[Floats, Ints], Floats]
) -> Criterion:
    def of(kept: Mask) -> float:
        fit = fitter.fit(kept)
        return float(formula(np.array(fit.deviance), np.array(fit.rank)))

    return Criterion(
        name, sign, of, lambda kept, terms, best_only: formula(*fitter.trials(kept, terms, best_only))
    )
