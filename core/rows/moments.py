"""All that least squares needs of a set of rows, in a size that does not depend on their number."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import blas

from ..support.arrays import Floats, Ints, Mask
from .square_root import square_root

ROUNDING = 1e-15  # values that differ by no more than this share of their size are one value


@dataclass(frozen=True)
class Moments:
    """The count, means and centred cross-products of some columns.

    The cross-products are held as a `root`, with `root.T @ root` equal to them. It has no more rows than
    the data or than columns, and any regression on it is the regression on the centred data.

    Weights are scaled to a mean of 1, so that n stands for their total in every formula.
    """

    n: int
    mean: Floats
    root: Floats
    mean_weight: float = 1.0  # before that scaling

    @classmethod
    def of(cls, X: Floats, y: Floats, weights: Floats | None = None) -> Moments:
        """Of some rows' design columns, and then their outcome."""
        n, first = len(y), np.append(X[0], y[0])
        mean_weight = 1.0 if weights is None else float(weights.mean())
        # Shifting by a row leaves a constant column exactly zero, and a mean of 1e12 harmless.
        block = np.empty((n, 1 + len(first)), order="F")
        block[:, 0], block[:, -1] = 1.0, y - y[0]
        np.subtract(X, X[0], out=block[:, 1:-1])
        if weights is not None:
            block *= np.sqrt(weights / mean_weight)[:, None]
        if n > len(first):  # factoring takes the column of ones out of the others, which centres them
            factor = square_root(block)
            return cls(n, first + factor[0, 1:] / factor[0, 0], factor[1:, 1:], mean_weight)
        ones, shifted = block[:, 0], block[:, 1:]
        offset = ones @ shifted / n
        centred = blas.dger(-1.0, ones, offset, a=shifted, overwrite_a=True)
        return cls(n, first + offset, centred, mean_weight)

    @classmethod
    def merge(cls, parts: Sequence[Moments]) -> Moments:
        """Of the parts' rows together. Roots are stacked and never subtracted, so no digits cancel."""
        if len(parts) == 1:
            return parts[0]
        n, totals = sum(part.n for part in parts), np.array([part.total_weight for part in parts])
        mean_weight = float(totals.sum() / n)
        shifts = np.array([part.mean for part in parts]) - parts[0].mean
        offset = totals @ shifts / totals.sum()
        between = np.sqrt(totals / mean_weight)[:, None] * (shifts - offset)
        stacked = np.vstack([*(part._root_for(mean_weight) for part in parts), between])
        root = square_root(stacked) if len(stacked) > len(offset) else stacked
        return cls(n, parts[0].mean + offset, root, mean_weight)

    @property
    def total_weight(self) -> float:
        return self.n * self.mean_weight

    def _root_for(self, mean_weight: float) -> Floats:
        return (
            self.root
            if mean_weight == self.mean_weight
            else self.root * np.sqrt(self.mean_weight / mean_weight)
        )

    @cached_property
    def lengths(self) -> Floats:
        """Each centred column's length: exactly 0 for one that varies only by rounding, or not at all."""
        lengths = np.sqrt(np.einsum("ij,ij->j", self.root, self.root))
        return lengths * varying(lengths, self.n, self.mean)

    @property
    def total_sum_of_squares(self) -> float:
        """Of the last column, the outcome, about its mean."""
        return float(self.lengths[-1] ** 2)

    @cached_property
    def unit(self) -> Floats:
        """The root's columns at unit length, one to a row: their inner products are correlations."""
        return np.divide(self.root.T, np.where(self.lengths > 0, self.lengths, np.inf)[:, None], order="C")

    @cached_property
    def sd(self) -> Floats:
        """Standard deviations with divisor n, and 1 for a constant, so that it is safe to divide by them."""
        return np.where(self.lengths > 0, self.lengths / np.sqrt(self.n), 1.0)


def varying(lengths: Floats, n: int | Ints, mean: Floats) -> Mask:
    """The centred columns that are longer than rounding would make them."""
    return lengths > ROUNDING * np.sqrt(n) * np.abs(mean)
