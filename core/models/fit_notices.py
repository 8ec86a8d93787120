"""What a maximum-likelihood fit has to say for itself."""

from itertools import compress

import numpy as np

from ..families import Family
from ..fitting import Fitter
from ..fitting.combinations import combinations
from ..fitting.robust import untestable
from ..support.arrays import Mask
from ..support.errors import Notice, listing, quote

PERFECT = 1e-14  # of the null deviance
MAX_NAMED = 5  # aliased columns that get a notice of their own
UNBOUNDED = Notice(
    "separation",
    "This model separates the outcome: for some rows it makes no error at all. So some of its coefficients "
    "have no finite value, and their sizes mean nothing.",
    serious=True,
)


def fit_notices(family: Family, fitter: Fitter, kept: Mask) -> list[Notice]:
    fit, names = fitter.fit(kept), fitter.rows.encoding.names
    notices = _dependencies(fitter, kept)
    if separating := tuple(compress(names, fitter.separating(kept))):
        have = "has" if len(separating) == 1 else "have"
        message = (
            f"{family.separation_cause(fitter, kept)} So {listing(separating)} {have} no finite coefficient "
            "or Wald p-value. Likelihood-ratio tests and penalised fits still work."
        )
        notices.append(Notice("separation", message, separating, serious=True))
    elif fit.deviance < PERFECT * fitter.null_deviance:
        terms = tuple(compress(names, kept))
        message = (
            f"The fit is perfect: {quote(family.outcome.name)} is an exact function of {listing(terms)}, "
            "so p-values mean nothing. Leave out any column that was computed from the outcome."
        )
        notices.append(Notice("perfect_fit", message, terms, serious=True))
    if fit.deviance > 0 and (crowding := fitter.crowding(fit)) > 1:
        message = (
            f"With {fit.rank:,} slopes for so few rows, the textbook's tests would take noise for a signal. "
            f"So the standard errors have been made {crowding**0.5 - 1:.0%} larger."
        )
        notices.append(Notice("crowded", message))
    return notices


def untestable_notices(fitter: Fitter, terms: Mask) -> list[Notice]:
    """Why some of the terms, or all, have no p-value."""
    rows = fitter.rows
    if rows.are_exchangeable:
        return []
    if not rows.in_memory:
        message = (
            "With weights or groups, standard errors need the rows themselves, which a partitioned table "
            "does not offer. So this model has no tests."
        )
        return [Notice("no_tests", message)]
    names = tuple(compress(rows.encoding.names, terms & untestable(fitter)))
    if not names:
        return []
    message = (
        f"There is no p-value for {listing(names)}: {rows.n_groups:,} groups are too few to test so many "
        "coefficients together. Merge levels, or judge by cross-validation."
    )
    return [Notice("untestable", message, names, serious=True)]


def _dependencies(fitter: Fitter, kept: Mask) -> list[Notice]:
    """Name each aliased column, and the terms that it is a combination of."""
    encoding, term_of, estimable = fitter.rows.encoding, fitter.term_of, fitter.fit(kept).estimable
    aliased = np.flatnonzero(kept[term_of] & ~estimable)
    notices = []
    for j, weights in zip(aliased[:MAX_NAMED], combinations(fitter.rows, kept[term_of], estimable)):
        column = quote(encoding.columns[1 + j])
        sources = tuple(encoding.names[t] for t in np.unique(term_of[weights != 0]))
        if sources:
            message = (
                f"{column} is an exact combination of {listing(sources)}, so it has no coefficient of its "
                "own beside them."
            )
        else:
            message = f"{column} is constant in these rows, so it has no coefficient of its own."
        notices.append(Notice("aliased", message, (encoding.names[term_of[j]], *sources)))
    if rest := [encoding.columns[1 + j] for j in aliased[MAX_NAMED:]]:
        notices.append(
            Notice(
                "aliased",
                f"So too {listing(rest)}: they are redundant, and have no coefficient.",
                tuple(encoding.names[t] for t in np.unique(term_of[aliased[MAX_NAMED:]])),
            )
        )
    return notices
