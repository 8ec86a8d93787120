"""The best model so far of each size, and greedy ways to find good ones quickly."""

from collections.abc import Iterator

import numpy as np

from ..fitting import Fitter, toggled
from ..support.arrays import Ints, Mask
from ..support.progress import standing_at

TIE = 1e-9  # of a deviance. A column and its copy in other units differ by less


class Leaders:
    """Its arrays run over the number of terms. Long work yields after each step, so that it can be left."""

    def __init__(self, fitter: Fitter) -> None:
        self._fitter, terms = fitter, len(fitter.rows.forced)
        self._slack = 0.0 if fitter.rows.wide else fitter.precision  # which needs the full model
        self.deviances = np.full(terms + 1, np.inf)
        self.models = np.zeros((terms + 1, terms), dtype=bool)

    @property
    def free(self) -> Ints:
        """The terms that are not always kept. The strongest come first, and so win any tie."""
        strongest_first = np.argsort(-self._fitter.strengths, stable=True)
        return strongest_first[~self._fitter.rows.forced[strongest_first]]

    @property
    def have_separated(self) -> bool:
        return bool(self.deviances.min() == 0)

    def step(self, kept: Mask, adding: bool) -> Mask | None:
        """Record and return the best model with one term more, or one fewer, if there is any."""
        fitter = self._fitter
        terms = np.flatnonzero(fitter.addable(kept) if adding else fitter.rows.droppable(kept))
        if not len(terms):
            return None
        with standing_at(0):
            deviances = fitter.trials(kept, terms, best_only=True)[0]
        preference = -fitter.strengths[terms] if adding else fitter.strengths[terms]
        is_best = deviances <= deviances.min() * (1 + TIE)
        after = toggled(kept, terms[np.where(is_best, preference, np.inf).argmin()])
        self.record(after, float(deviances.min()))
        return after

    def walk(self, start: Mask, adding: bool) -> Iterator[Mask]:
        """The models of forward selection, or of backward elimination."""
        self.record(start, self._fitter.fit(start).deviance)
        kept: Mask | None = start
        while kept is not None:
            yield kept
            kept = self.step(kept, adding)

    def exchange(self) -> Iterator[Mask]:
        """Add a term to each leader and then drop one, and the reverse, until no leader changes.

        It is a cheap form of sequential replacement (Miller, 2002, "Subset selection in regression").
        """
        tried_at = np.full(len(self.deviances), np.inf)
        while (is_new := self.deviances < tried_at).any():
            size = is_new.argmax()
            kept, tried_at[size] = self.models[size].copy(), self.deviances[size]
            for adding in (True, False):
                yield kept
                if (between := self.step(kept, adding)) is not None:
                    self.step(between, not adding)

    def extend_separated(self) -> None:
        """Beyond the smallest model that separates completely, all tie. So add the strongest terms to it."""
        if not self.have_separated:
            return
        smallest = int(self.deviances.argmin())
        kept = self.models[smallest]
        for size in range(smallest + 1, len(self.deviances)):
            addable = self._fitter.rows.addable(kept)
            kept = toggled(kept, int(np.where(addable, self._fitter.strengths, -np.inf).argmax()))
            self.deviances[size], self.models[size] = 0.0, kept

    def record(self, kept: Mask, deviance: float) -> None:
        size = kept.sum()
        if deviance < self.deviances[size] * (1 - TIE) - self._slack:
            self.deviances[size], self.models[size] = deviance, kept
