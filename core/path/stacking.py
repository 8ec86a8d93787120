"""Paths of subsets whose search can run on a stack of folds or resamples at once."""

from abc import abstractmethod
from collections.abc import Iterator

import numpy as np

from ..fitting import Batch
from ..models import LinearPredictor, Predictor
from ..rows import Rows, RowSets
from ..rows.row_sets import LEAST_STACK
from ..support.arrays import Floats, Ints
from ..support.progress import each, stage
from .selections import Selections
from .subsets import SubsetPath


class StackingPath(SubsetPath):
    def selections(self, sets: RowSets, knobs: Floats | None = None) -> Selections:
        """The sets that can be stacked are searched together, and any others one by one."""
        stacked, together = None, np.zeros(0, dtype=int)
        if self._is_worth_stacking(sets) and len(suited := self._suited_to_a_stack(sets)):
            stacked = self._stacked(sets if len(suited) == len(sets) else RowSets([sets[i] for i in suited]))
            together = suited[stacked.sets] if stacked else together
        alone, parts = np.setdiff1d(np.arange(len(sets)), together), []
        with stage(0, len(together) / len(sets)):
            if stacked and len(together):
                parts.append(self._selections(stacked, knobs))
        with stage(len(together) / len(sets), 1):
            parts += each(lambda i: self._alone_on(sets[i], knobs), alone.tolist())
        return Selections.joined(parts, [place for place in (together, *alone[:, None]) if len(place)])

    def predictors(self, sets: RowSets, knobs: Floats) -> Iterator[Predictor]:
        if not self._is_worth_stacking(sets):
            yield from super().predictors(sets, knobs)
            return
        selections = self.selections(sets, knobs)
        for rows, subsets in zip(sets, np.stack([selections.kept(knob) for knob in knobs], axis=1)):
            yield LinearPredictor.of_fits(self.family, self.family.fitter(rows), list(subsets))

    def _is_worth_stacking(self, sets: RowSets) -> bool:
        return min(len(sets), self.sets_at_once) >= LEAST_STACK

    def _suited_to_a_stack(self, sets: RowSets) -> Ints:
        """The positions of those that need nothing but deviances."""
        return np.arange(len(sets))

    @abstractmethod
    def _stacked(self, sets: RowSets) -> Batch | None:
        """The model that it starts from, on each of the sets that it can search together."""

    @abstractmethod
    def _selections(self, origins: Batch, knobs: Floats | None) -> Selections:
        """From those models."""

    @abstractmethod
    def _alone_on(self, rows: Rows, knobs: Floats | None) -> Selections: ...
