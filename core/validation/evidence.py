"""What a path's own rows cannot show: its error on new rows, and how steadily it keeps each term."""

from contextlib import suppress

import numpy as np
import pandas as pd

from ..path import Path, Resampling, Selections
from ..path.resampling import HALF_SAMPLES
from ..splitting import Splitter
from ..support.errors import VarsiftError
from ..support.progress import stage

CV_SHARE = 0.15  # of the work


class Evidence:
    """All over the path's grid, or at one `point` between. It may be read while one thread gathers it.

    Stopped work is taken up again by the next `gather`.
    """

    def __init__(self, path: Path, splitter: Splitter, point: float | None = None) -> None:
        self._knobs = None if point is None else np.array([point])
        self.path, self.halves = path, Resampling(path, splitter, HALF_SAMPLES, knobs=self._knobs)
        self._own = path.own_selections
        self.cv: pd.DataFrame | None = None
        self.cv_refusal = self.halves_refusal = ""  # why there will be none

    @property
    def cv_is_settled(self) -> bool:
        return self.cv is not None or bool(self.cv_refusal)

    @property
    def selections(self) -> Selections | None:
        """Of the half-samples so far. A method that is made of half-samples shows its own."""
        return self._own or self.halves.selections

    @property
    def is_complete(self) -> bool:
        has_halves = bool(self._own or self.halves_refusal) or self.halves.done == self.halves.count
        return self.cv_is_settled and has_halves

    def gather(self) -> None:
        with stage(0, CV_SHARE), suppress(VarsiftError):
            if not self.cv_is_settled:
                self.validate()
        with stage(CV_SHARE, 1):
            try:
                if not self._own:
                    self.halves.run()
            except VarsiftError as error:
                self.halves_refusal = str(error)

    def validate(self) -> None:
        try:
            self.cv = self.path.grid_cv if self._knobs is None else self.path.cv_at(self._knobs)
        except VarsiftError as error:
            self.cv_refusal = str(error)
            raise
