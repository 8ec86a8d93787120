"""Other sets of rows that the data might have been: half-samples, bootstrap samples and shuffles."""

import numpy as np

from ..arrays import Ints
from ..errors import VarsiftError
from .rows import Rows


def half_sample(rows: Rows, rng: np.random.Generator, for_full_model: bool) -> Rows:
    """Half of the rows, without replacement, and with the classes in proportion.

    The full model uses up a row for each coefficient, so a method that needs it gets those rows and half of
    the spare ones.
    """
    used_up = len(rows.encoding.owner) + 1 if for_full_model else 0
    if rows.n - used_up < 2:
        raise VarsiftError(
            f"The full model leaves only one of the {rows.n:,} rows to spare, so no resample can leave a row "
            "out. Leave some columns out, or use forward selection or the lasso."
        )
    strata = _strata(rows)
    # Rounding the running total keeps the overall size exact. No class is lost altogether.
    share = (rows.n + used_up) // 2 / rows.n
    totals = np.rint(share * np.cumsum([len(stratum) for stratum in strata])).astype(int)
    sizes = np.maximum(np.diff(totals, prepend=0), 1)
    return rows.take(np.concatenate([rng.permutation(s)[:size] for s, size in zip(strata, sizes)]))


def bootstrap_sample(rows: Rows, rng: np.random.Generator) -> Rows:
    """As many rows as there are in each class, with replacement."""
    index = np.concatenate([s[rng.integers(len(s), size=len(s))] for s in _strata(rows)])
    return rows.take(index, copies=len(index) - len(np.unique(index)))


def shuffled(rows: Rows, rng: np.random.Generator) -> Rows:
    """All the rows, with the outcome in a random order, which leaves nothing to find."""
    return rows.with_outcome(rng.permutation(rows.y))


def _strata(rows: Rows) -> list[Ints]:
    return [np.flatnonzero(members) for members in rows.indicators] or [np.arange(rows.n)]
