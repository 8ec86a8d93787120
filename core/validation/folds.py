"""Folds of a set of rows, and the cross-validation curve of any method."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..data.moments import Moments
from ..data.rows import Rows
from ..errors import VarsiftError, quote
from ..methods import Run
from ..progress import each

FoldSpec = int | Sequence[object] | np.ndarray | pd.Series
FOLDS = 10


class Folds:
    """Rows split into folds. Nested cross-validation leaves one out and splits the rest the same way."""

    def __init__(self, rows: Rows, folds: FoldSpec | None = None, seed: int = 0) -> None:
        self._all = rows
        self.labels = _labels(rows, min(FOLDS, rows.n) if folds is None else folds, seed)
        self._sizes = np.bincount(self.labels)
        self.ids = list(range(len(self._sizes)))
        self._moments: list[Moments] = []
        # Merging the folds' moments pays when they are smaller than their rows, and all in one encoding.
        self._merges = rows.encoding.typical is None and self._sizes.min() > len(rows.encoding.owner) + 1
        if self._merges and "moments" not in vars(rows):
            vars(rows)["moments"] = self._merged(self.ids)  # one pass serves the whole, too

    @property
    def sizes(self) -> Ints:
        return self._sizes[self.ids]

    def split(self, fold: int) -> tuple[Rows, Rows]:
        """The training rows, and the fold itself as they would encode it."""
        train = self._part([other for other in self.ids if other != fold])
        return train, self._part([fold], train)

    def without(self, fold: int) -> "Folds":
        inner = object.__new__(Folds)
        vars(inner).update(vars(self), ids=[other for other in self.ids if other != fold])
        if len(inner.ids) < 2:
            raise VarsiftError("Tuning inside the folds needs at least 3 of them.")
        return inner

    def _part(self, ids: list[int], train: Rows | None = None) -> Rows:
        def index() -> Ints:
            return np.flatnonzero(np.isin(self.labels, ids))

        if not self._merges:
            return self._all.take(index(), train and train.encoding)
        return self._all.part(int(self._sizes[ids].sum()), index, lambda: self._merged(ids))

    def _merged(self, ids: list[int]) -> Moments:
        if not self._moments:
            self._moments += self._all.moments_by(self.labels, len(self._sizes))
        return Moments.merge([self._moments[fold] for fold in ids])


def cv_curve(run: Run, folds: Folds, knobs: Floats) -> pd.DataFrame:
    """Run the whole method on each training set, and score its models at these knobs on the fold left out."""

    def errors(fold: int) -> Floats:
        train, test = folds.split(fold)
        try:
            return run(train).predictor(knobs).errors(test)
        except VarsiftError as error:
            raise VarsiftError(
                f"Cross-validation cannot run on a training set of {train.n:,} rows. {error}"
            ) from error

    error, se = mean_and_se(np.array(each(errors, folds.ids)), folds.sizes)
    return pd.DataFrame({"knob": knobs, "error": error, "se": se})


def mean_and_se(by_fold: Floats, sizes: Ints) -> tuple[Floats, Floats]:
    """Over folds (axis 0), weighted by their sizes, as glmnet does."""
    weights = sizes / sizes.sum()
    mean = weights @ by_fold
    return mean, np.sqrt(weights @ (by_fold - mean) ** 2 / (len(sizes) - 1))


def _labels(rows: Rows, folds: FoldSpec, seed: int) -> Ints:
    if isinstance(folds, int | Integral):
        if not 2 <= folds <= rows.n:
            raise VarsiftError(f"Use from 2 folds up to {rows.n:,}, which leaves one row out, not {folds}.")
        order = np.random.default_rng(seed).permutation(rows.n)
        if rows.outcome.classes:  # dealing the rows out class by class stratifies them
            order = order[np.argsort(rows.y[order], kind="stable")]
        labels = np.empty(rows.n, dtype=np.min_scalar_type(int(folds)))
        labels[order] = np.arange(rows.n) % int(folds)
        return labels
    if np.shape(folds) != (rows.n,):
        given = f"{len(folds):,} labels" if np.ndim(folds) else quote(folds)
        raise VarsiftError(
            f"`folds` is a count, or a label for each of the {rows.n:,} rows used, not {given}."
        )
    codes, distinct = pd.factorize(np.asarray(folds), sort=True)
    if len(distinct) < 2 or codes.min() < 0:
        raise VarsiftError("The fold labels need at least two different values, and no gaps.")
    return codes.astype(np.min_scalar_type(len(distinct)))
