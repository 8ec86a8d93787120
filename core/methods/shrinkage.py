"""What the shrinking methods share: design columns on one scale, with the `keep` terms taken out."""

import numpy as np

from ..fitting.sweep import ALIASED
from ..rows import Rows
from ..support.arrays import Floats, Ints


class Partialled:
    """The columns and the outcome, as residuals from the always-kept columns, which are never shrunk."""

    def __init__(self, rows: Rows) -> None:
        self.moments = moments = rows.moments
        self.forced = rows.forced[rows.encoding.term_of]
        self.lengths = moments.sd * np.sqrt(rows.n)
        vectors = moments.unit
        self._shares = np.zeros((len(vectors), 0))  # of each vector, on the always-kept ones
        if self.forced.any():
            kept = vectors[:-1][self.forced]
            self._shares = vectors @ np.linalg.pinv(kept, rcond=ALIASED)
            vectors = vectors - self._shares @ kept
            vectors[np.vecdot(vectors, vectors) < ALIASED**2] = 0
        self.vectors, self.y = vectors[:-1], vectors[-1]  # of unit length before the partialling
        self.rank = min(int(self.vectors.any(1).sum()), rows.n_distinct - 1)

    def coefficients(self, beta: Floats, columns: Ints | slice = slice(None)) -> Floats:
        """From rows of coefficients of `y` on some of the `vectors` to whole models as a Fit has them."""
        coefficients = np.zeros((len(beta), len(self.vectors) + 1, 1))
        coefficients[:, 0] = self.moments.mean[-1]
        slopes, to_units = coefficients[:, 1:, 0], self.lengths[-1] / self.lengths[:-1]
        slopes[:, columns] = beta * to_units[columns]
        of_forced = self._shares[-1] - beta @ self._shares[:-1][columns]
        slopes[:, self.forced] = of_forced * to_units[self.forced]
        return coefficients


def interpolated(knots: Floats, rows: Floats, at: Floats) -> Floats:
    """Linearly between rows given at ascending knots, and constant beyond the ends."""
    position = np.interp(at, knots, np.arange(len(knots)))
    below = position.astype(int)
    result, share = rows[below], position - below
    if share.any():
        result += share[:, None] * (rows[np.minimum(below + 1, len(rows) - 1)] - result)
    return result
