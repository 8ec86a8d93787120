"""A set of encoded rows: all that a problem uses, a training fold, or a resample."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..errors import VarsiftError
from ..threads import one_thread
from .dealing import Dealing
from .encoding import Encoding
from .moments import Moments
from .outcome import Outcome

BLOCK_CELLS = 800_000  # enough to repay a block's factoring, and few enough to stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Rows:
    """Offers the rows themselves and their moments, each only when asked for.

    Linear methods use nothing but the moments, so after one pass their cost does not depend on n.
    """

    encoding: Encoding
    outcome: Outcome
    forced: Mask  # the terms that are always kept
    n: int
    load: Callable[[], tuple[Floats, Floats]]  # values, with any gaps still in them, and the outcome
    summarise: Callable[[], Moments] | None = None  # a quicker way to the moments than a pass over the rows
    copies: int = 0  # rows that a bootstrap drew again
    in_memory: ClassVar[bool] = True

    @classmethod
    def of(cls, encoding: Encoding, outcome: Outcome, forced: Mask, values: Floats, y: Floats) -> "Rows":
        return cls(encoding, outcome, forced, len(y), lambda: (values, y))

    @cached_property
    def raw(self) -> tuple[Floats, Floats]:
        return self.load()

    @cached_property
    def values(self) -> Floats:
        return self.encoding.filled(self.raw[0])

    @cached_property
    def X(self) -> Floats:
        return self.encoding.design(self.values)

    @property
    def y(self) -> Floats:
        return self.raw[1]

    @cached_property
    def indicators(self) -> Floats:
        """A row of zeros and ones for each class."""
        return (self.y == np.arange(len(self.outcome.classes))[:, None]).astype(float)

    @property
    def class_sizes(self) -> Ints:
        return self.indicators.sum(1).astype(int) if self.outcome.classes else np.zeros(0, dtype=int)

    @cached_property
    def null_deviance(self) -> float:
        """Of the model with only an intercept."""
        if not self.outcome.classes:
            return float(self.moments.lengths[-1] ** 2)
        counts = self.class_sizes
        return float(-2 * counts @ np.log(np.maximum(counts, 1) / self.n))

    @property
    def n_distinct(self) -> int:
        return self.n - self.copies

    @cached_property
    def learns(self) -> bool:
        """Whether a part of these rows would encode them in its own way, by its fills or centres."""
        return bool(self.encoding.products or (self.encoding.fills and np.isnan(self.raw[0]).any()))

    @property
    def wide(self) -> bool:
        """Whether the full model would leave no residual degrees of freedom."""
        return len(self.encoding.owner) >= self.n_distinct - 1

    def require_full_model(self, who: str) -> None:
        if self.wide:
            columns = len(self.encoding.owner)
            rows = f"{self.n_distinct:,} {'distinct rows' if self.copies else 'rows'}"
            raise VarsiftError(
                f"{who} needs more rows than coefficients, but there are {rows} for {columns:,} "
                "slopes and an intercept. Forward selection, the lasso, LARS and PCR work with more terms "
                "than rows; or leave some columns out."
            )

    @cached_property
    def ranges(self) -> Floats:
        """Each variable's least and greatest value, a row each."""
        return np.array([self.values.min(0), self.values.max(0)]).T

    @cached_property
    def moments(self) -> Moments:
        """Of the design columns, with the outcome as the last column."""
        return self.summarise() if self.summarise else self.fold_moments(Dealing(self.n, 1))[0]

    def adopt(self, fold_moments: list[Moments]) -> None:
        """Take the moments from those of the folds, unless they are known already."""
        if "moments" not in vars(self):
            vars(self)["moments"] = Moments.merge(fold_moments)

    def fold_moments(self, dealing: Dealing) -> list[Moments]:
        return [moments for moments in self.moments_by(dealing) if moments]

    @one_thread()
    def moments_by(self, dealing: Dealing, offset: int = 0) -> list[Moments | None]:
        """Each fold's moments, in one pass. These rows are the dealing's from `offset` on."""
        p, count = len(self.encoding.owner), dealing.count
        size = max(BLOCK_CELLS // (p + 1), 8 * p) * count
        parts: list[list[Moments]] = [[] for _ in range(count)]
        for start in range(0, self.n, size):
            X, y = self.encoding.design(self.values[start : start + size]).T, self.y[start : start + size]
            if count == 1:
                parts[0].append(Moments.of(np.vstack([X, y]).T))
                continue
            labels = dealing.labels(offset + start, offset + start + len(y))
            order, ordered = np.argsort(labels, kind="stable"), np.empty((p + 1, len(y)))
            for source, target in zip([*X, y], ordered):
                source.take(order, out=target, mode="clip")
            for part, rows in zip(parts, np.split(ordered.T, np.cumsum(np.bincount(labels))[:-1])):
                if len(rows):
                    part.append(Moments.of(rows))
        return [Moments.merge(part) if part else None for part in parts]

    def take(self, index: Ints, encoding: Encoding | None = None, copies: int = 0) -> "Rows":
        """Some of the rows. They learn their own fills and centres, unless given another's encoding."""
        values, y = self._gather(index)
        encoding = encoding or self.encoding.learn(values)
        return Rows(encoding, self.outcome, self.forced, len(y), lambda: (values, y), copies=copies)

    def sample(self, index: Ints) -> "Rows":
        """A few of the rows in this encoding. They are in memory, even if these are not."""
        return self.take(index, self.encoding)

    def part(self, n: int, index: Callable[[], Ints], summarise: Callable[[], Moments]) -> "Rows":
        """Some of the rows, whose moments are known. They are not looked up unless they are needed."""
        return replace(self, n=n, load=lambda: self._gather(index()), summarise=summarise)

    def with_outcome(self, y: Floats, outcome: Outcome | None = None) -> "Rows":
        return Rows.of(self.encoding, outcome or self.outcome, self.forced, self.raw[0], y)

    def movable(self, kept: Mask) -> Mask:
        """The terms that may leave this model or enter it, given `keep` and the hierarchy."""
        free = ~(self.forced & kept)
        if self.encoding.products:
            child, parent = self.encoding.hierarchy.T
            free[parent[kept[child]]] = False
            free[child[~kept[parent]]] = False
        return free

    def _gather(self, index: Ints) -> tuple[Floats, Floats]:
        values = self.raw[0]
        return values.T.take(index, axis=1).T if values.flags.f_contiguous else values[index], self.y[index]
