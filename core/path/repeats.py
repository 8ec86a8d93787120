"""One point of a path, on other samples of the rows: all that the paper table needs of the selection."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..models import LinearPredictor, Predictor
from ..rows import Rows
from ..splitting import Splitter
from ..support.arrays import Floats
from .resampling import HALF_SAMPLES, Repeatable, Resampling

MANY_BOOTSTRAPS, FEW_BOOTSTRAPS = 1_000, 200
QUICK_WORK = 200_000  # rows times columns squared: a fit of no more takes about a millisecond


@dataclass(frozen=True, eq=False)
class Repeats:
    path: Repeatable
    splitter: Splitter
    point: float
    is_shrunk: bool  # if so, each sample's terms are refitted
    is_quick: bool  # whether the method costs about as much as a few fits

    @property
    def usual_bootstraps(self) -> int:
        rows = self.path.rows
        is_small = rows.n * rows.encoding.n_columns**2 <= QUICK_WORK
        return MANY_BOOTSTRAPS if self.is_quick and is_small else FEW_BOOTSTRAPS

    def stability(self) -> Floats:
        """By term: the share of the half-samples that keep it."""
        halves = Resampling(self.path, self.splitter, HALF_SAMPLES, knobs=np.array([self.point]))
        return (self.path.own_selections or halves.run()).kept(self.point).mean(0)

    def bootstrap(self, count: int) -> Floats:
        """Slopes in the data's units: by sample on which the method could run, column and equation."""
        resampling = Resampling(self.path, self.splitter, count, "bootstrap")
        return np.array(resampling.each_model(self.point, self._slopes))

    def _slopes(self, rows: Rows, predictor: Predictor) -> Floats:
        """Infinite if it separates. NaN where these rows lack a level or its baseline."""
        assert isinstance(predictor, LinearPredictor)
        encoding, wanted = rows.encoding, self.path.rows.encoding
        kept, family = encoding.with_parents(predictor.kept[0]), predictor.family
        if self.is_shrunk:
            predictor = LinearPredictor.of_fits(family, family.fitter(rows), [kept])
        slopes = predictor.in_data_units(encoding)[1:]
        slopes[~kept[encoding.term_of]] = 0.0
        shares = np.add.reduceat(rows.moments.mean[:-1], encoding.starts)
        lacks_baseline = np.isin(np.arange(len(shares)), list(encoding.levels)) & np.isclose(shares, 1)
        unknown = (rows.moments.lengths[:-1] == 0) | lacks_baseline[encoding.term_of]
        slopes[unknown] = np.nan
        if encoding.columns != wanted.columns:  # it has merged other levels
            return pd.DataFrame(slopes, encoding.columns[1:]).reindex(wanted.columns[1:]).to_numpy()
        return slopes
