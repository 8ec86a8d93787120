"""A Splitter divides rows into folds, half-samples, bootstrap samples, shuffles and a test set."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from numbers import Integral

import numpy as np
import pandas as pd

from ..rows import FoldAssignment, Rows
from ..support.arrays import Ints
from ..support.errors import VarsiftError, quote

type FoldSpec = int | Sequence[object] | np.ndarray | pd.Series
FOLDS = 10


class Splitter(ABC):
    """It answers with positions of rows, never with copies of them, so that many sets can be held at once."""

    is_random = True  # whether another seed gives other folds

    @abstractmethod
    def strata(self, rows: Rows) -> list[Ints]:
        """Sets of rows that every resample holds in their own proportions."""

    @abstractmethod
    def assign(self, rows: Rows, count: int, seed: int) -> FoldAssignment:
        """The rows in so many folds."""

    def folds(self, rows: Rows, folds: FoldSpec | None, seed: int) -> FoldAssignment:
        """`folds` is a count, or the user's own label for each row."""
        seeded(seed)
        if folds is None:
            folds = min(FOLDS, self.most_folds(rows))
        if not isinstance(folds, int | Integral):
            return _labelled_folds(np.asarray(folds), rows.n)
        if not 2 <= int(folds) <= self.most_folds(rows):
            raise VarsiftError(self.too_many_folds(rows, int(folds)))
        return self.assign(rows, int(folds), seed)

    def most_folds(self, rows: Rows) -> int:
        return rows.n

    def too_many_folds(self, rows: Rows, count: int) -> str:
        return f"Use from 2 folds up to {rows.n:,}, which leaves one row out, not {count}."

    def half_samples(self, rows: Rows, rng: np.random.Generator, for_full_model: bool) -> Iterator[Ints]:
        """Without end: half of the rows, without replacement (Meinshausen and Bühlmann, 2010)."""
        share, strata = spare_share(rows, for_full_model), self.strata(rows)
        # Rounding the running total keeps the overall size exact. No stratum is lost altogether.
        totals = np.rint(share * np.cumsum([len(stratum) for stratum in strata])).astype(int)
        sizes = np.maximum(np.diff(totals, prepend=0), 1)
        while True:
            yield np.concatenate([rng.permutation(stratum)[:size] for stratum, size in zip(strata, sizes)])

    def bootstrap(self, rows: Rows, rng: np.random.Generator) -> Ints:
        """As many rows as there are in each stratum, with replacement."""
        return np.concatenate([rng.choice(stratum, len(stratum)) for stratum in self.strata(rows)])

    def shuffle(self, rows: Rows, rng: np.random.Generator) -> Ints:
        """An order for the outcomes that leaves nothing to find."""
        return rng.permutation(rows.n)

    def test_set(self, units: np.ndarray, share: float, seed: int) -> Ints:
        """A share of the table's usable rows. `units` has each one's group or time, if rows have those."""
        size = max(round(checked_share(share) * len(units)), 1)
        return seeded(seed).permutation(len(units))[:size]


def spare_share(rows: Rows, for_full_model: bool) -> float:
    """Of the rows, in a half-sample.

    The full model uses up a row for each coefficient, so a method that needs it gets those rows and half of
    the spare ones.
    """
    used_up = rows.encoding.n_columns + 1 if for_full_model else 0
    if rows.n - used_up < 2:
        raise VarsiftError(
            f"The full model leaves only one of the {rows.n:,} rows to spare, so no resample can leave a "
            "row out. Leave some columns out, or use forward selection or the lasso."
        )
    return (rows.n + used_up) // 2 / rows.n


def checked_share(share: float) -> float:
    if not 0 < share < 1:
        raise VarsiftError(f"The test share must lie between 0 and 1, such as 0.25, not {share:g}.")
    return share


def seeded(seed: int) -> np.random.Generator:
    if not isinstance(seed, Integral) or seed < 0:
        raise VarsiftError(f"A seed is a whole number from 0 up, not {quote(seed)}.")
    return np.random.default_rng(seed)


def _labelled_folds(labels: np.ndarray, n: int) -> FoldAssignment:
    if labels.shape != (n,):
        what = f"{len(labels):,} labels" if labels.ndim else quote(labels)
        raise VarsiftError(f"`folds` is a count, or a label for each of the {n:,} rows used, not {what}.")
    codes = pd.factorize(labels, sort=True)[0]
    if codes.max() < 1 or codes.min() < 0:
        raise VarsiftError("The fold labels need at least two different values, and no gaps.")
    return FoldAssignment.of_labels(codes)
