"""Folds of a set of rows, and the cross-validation curve of any method."""

from collections.abc import Callable
from copy import copy

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..data.dealing import Dealing, FoldSpec
from ..data.moments import Moments
from ..data.rows import Rows
from ..errors import VarsiftError
from ..methods import Run
from ..path import Path
from ..progress import each
from ..threads import one_thread


class Folds:
    """Rows split into folds. Nested cross-validation leaves one out and splits the rest the same way."""

    def __init__(self, rows: Rows, folds: FoldSpec | None = None, seed: int = 0) -> None:
        self._all = rows
        self.dealing = Dealing.of(rows.n, folds, seed, rows.y if rows.outcome.classes else None)
        self._sizes, self.ids = self.dealing.sizes, list(range(self.dealing.count))
        # Merging the folds' moments pays when they are smaller than their rows, and all in one encoding.
        pays = rows.encoding.typical is None and self._sizes.min() > len(rows.encoding.owner) + 1
        self._moments = rows.fold_moments(self.dealing) if pays or not rows.in_memory else None
        self._held: dict[int, Rows] = {}
        if self._moments:
            rows.adopt(self._moments)  # one pass serves the whole, too

    @property
    def sizes(self) -> Ints:
        return self._sizes[self.ids]

    def split(self, fold: int) -> tuple[Rows, Rows]:
        """The training rows, and the fold itself as they would encode it."""
        train = self._part([other for other in self.ids if other != fold])
        if not self._moments:
            return train, self._part([fold], train)
        return train, self._held.setdefault(fold, self._part([fold]))  # every method scores the same rows

    def without(self, fold: int) -> "Folds":
        if len(self.ids) < 3:
            raise VarsiftError("Tuning inside the folds needs at least 3 of them.")
        inner = copy(self)
        inner.ids = [other for other in self.ids if other != fold]
        return inner

    def _part(self, ids: list[int], train: Rows | None = None) -> Rows:
        def index() -> Ints:
            return np.flatnonzero(np.isin(self.dealing.labels(0, self._all.n), ids))

        if not (moments := self._moments):
            return self._all.take(index(), train.encoding if train else None)
        return self._all.part(
            int(self._sizes[ids].sum()), index, lambda: Moments.merge([moments[i] for i in ids])
        )


def with_folds(run: Run, rows: Rows, folds: Callable[[], Folds]) -> Path:
    """The method's path on the rows, able to cross-validate itself if it is asked to."""
    path = run(rows)
    path.cross_validate = lambda: cv_curve(run, folds(), path.knobs)
    return path


@one_thread()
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
