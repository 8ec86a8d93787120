"""What one maximum-likelihood fit has to say for itself: statistics, uncertainty and notices."""

from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from ..arrays import Floats, Mask
from ..data.rows import Rows
from ..errors import Notice, listing, quote
from .aliasing import combinations
from .fitter import Fit, Fitter
from .tails import p_value

UNBOUNDED = Notice(
    "separation",
    "This model separates the classes, so some of its coefficients have no finite value. Their sizes mean "
    "nothing.",
    serious=True,
)


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """Of a fit's coefficients, in the stored basis. Arrays run over the intercept, then the columns."""

    root: Floats  # times its transpose, the covariance
    aliased: Mask
    escape: Floats  # the direction in which coefficients run to infinity: zero without separation

    @classmethod
    def of(cls, fitter: Fitter, kept: Mask) -> "Uncertainty":
        fit = fitter.fit(kept)
        used = np.r_[True, kept[fitter.owner]]
        escape = np.zeros_like(fit.coefficients) if fit.escape is None else fit.escape
        return cls(fitter.covariance_root(kept)[used], ~np.r_[True, fit.estimable][used], escape[used])


def separating(fitter: Fitter, fit: Fit) -> Mask:
    """The terms that have a coefficient with no finite value."""
    columns: Any = [] if fit.escape is None else fit.escape[1:].any(1)
    return np.isin(np.arange(len(fitter.rows.forced)), fitter.owner[np.flatnonzero(columns)])


def fit_statistics(fitter: Fitter, fit: Fit) -> dict[str, float]:
    """On R's scale: a linear model's AIC and BIC count its error variance."""
    n, deviance, rank = fitter.n, np.array([fit.deviance]), np.array([fit.rank])
    statistic, log_p = fitter.test(fitter.null_deviance - deviance, rank, deviance, rank)
    stats = error_statistics(fitter.rows, fit.deviance, fitter.null_deviance) | {
        "adj_r2": fitter.adj_r2(deviance, rank)[0],
        "log_lik": -fitter.information(deviance, rank, 0)[0] / 2,
        "aic": fitter.information(deviance, rank, 2)[0],
        "bic": fitter.information(deviance, rank, np.log(n))[0],
        "parameters": fit.rank + fitter.equations,
        "df_residual": (n - 1) * fitter.equations - fit.rank,
    }
    if not fitter.rows.outcome.classes:
        stats["sigma"] = np.sqrt(fitter.dispersion(fit))
        stats |= {"f": statistic[0], "f_p": p_value(log_p)[0]} if fit.rank else {}
    return {name: np.asarray(value).item() for name, value in stats.items()}


def error_statistics(rows: Rows, deviance: float, null_deviance: float) -> dict[str, float]:
    """Those that need no count of parameters, so that they suit any model."""
    shared = {"n": rows.n, "deviance": deviance, "r2": 1 - deviance / null_deviance}
    if rows.outcome.classes:
        return shared | {"null_deviance": null_deviance, "log_loss": deviance / (2 * rows.n)}
    return shared | {"rss": deviance, "rmse": (deviance / rows.n) ** 0.5}


def fit_notices(fitter: Fitter, kept: Mask) -> list[Notice]:
    rows, fit = fitter.rows, fitter.fit(kept)
    terms, target = rows.encoding.terms, quote(rows.outcome.name)
    notices = _dependencies(fitter, kept)
    if culprits := tuple(compress(terms, separating(fitter, fit))):
        which = "every row's class" if fit.deviance < 1e-3 else "the class of some rows"
        verb, their = ("separates", "it has") if len(culprits) == 1 else ("together separate", "they have")
        message = (
            f"{listing(culprits)} {verb} the outcome {target}: {which} can be told without error. So {their} "
            "no finite coefficient or Wald p-value. Likelihood-ratio tests and penalised fits still work."
        )
        notices.append(Notice("separation", message, culprits, serious=True))
    elif fit.deviance < 1e-14 * fitter.null_deviance:
        message = (
            f"The fit is perfect: {target} is an exact function of {listing(compress(terms, kept))}, so "
            "p-values mean nothing. Leave out any column that was computed from the outcome."
        )
        notices.append(Notice("perfect_fit", message, tuple(compress(terms, kept)), serious=True))
    return notices


def _dependencies(fitter: Fitter, kept: Mask, most: int = 5) -> list[Notice]:
    """Name each aliased column, and the terms that it is a combination of."""
    rows, owner, estimable = fitter.rows, fitter.owner, fitter.fit(kept).estimable
    terms, aliased = rows.encoding.terms, np.flatnonzero(kept[owner] & ~estimable)
    weights = combinations(rows, kept[owner], estimable)[:most]
    notices = []
    for j, weight in zip(aliased, weights):
        sources = tuple(terms[t] for t in np.unique(owner[weight != 0]))
        cause = f"is an exact combination of {listing(sources)}" if sources else "is constant in these rows"
        message = f"{quote(rows.encoding.columns[1 + j])} {cause}, so it has no coefficient of its own"
        notices.append(
            Notice("aliased", message + (" beside them." if sources else "."), (terms[owner[j]], *sources))
        )
    if len(aliased) > most:
        rest = [rows.encoding.columns[1 + j] for j in aliased[most:]]
        notices.append(
            Notice("aliased", f"So too {listing(rest)}: they are redundant, and have no coefficient.")
        )
    return notices
