"""A decision tree and its prunings."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ..arrays import Floats, Mask
from ..data.encoding import Encoding
from ..data.rows import Rows
from .base import Predictor


class Node(NamedTuple):
    size: int
    value: tuple[float, ...]  # the mean, or each class's share
    impurity: float  # the variance, or the Gini index
    variable: int = -1  # in a leaf, none
    threshold: float = 0.0  # numbers up to this go left
    levels: tuple[int, ...] = ()  # for a category, the positions of the levels that go left
    left: int = -1  # children come after their parent
    right: int = -1


@dataclass(frozen=True, eq=False)
class Trees(Predictor):
    nodes: tuple[Node, ...]
    splits: Mask  # by rule and node: whether that pruning still splits the node
    kept: Mask
    measure = "share explained"

    @classmethod
    def of(cls, nodes: tuple[Node, ...], splits: Mask, terms: int) -> Self:
        kept = np.zeros((len(splits), terms), dtype=bool)
        for node, split in zip(nodes, splits.T):
            kept[split, node.variable] = True
        return cls(nodes, splits, kept)

    def predict(self, rows: Rows) -> Floats:
        reached = np.zeros(rows.n, dtype=int)
        answers = np.zeros(self.splits.shape, dtype=int)  # the node that answers for each node's rows
        for i in np.flatnonzero(self.splits.any(0)):
            node, here = self.nodes[i], np.flatnonzero(reached == i)
            x = rows.values[here, node.variable]
            goes_left = np.isin(x, node.levels) if node.levels else x <= node.threshold
            reached[here] = np.where(goes_left, node.left, node.right)
            for child in (node.left, node.right):
                answers[:, child] = np.where(self.splits[:, i], child, answers[:, i])
        return np.array([node.value for node in self.nodes])[answers].swapaxes(1, 2)[:, :, reached]

    def effects(self, rows: Rows) -> Floats:
        """The share of the variance (for classes, Gini index) that each variable's splits remove."""
        effects, total = np.zeros(self.kept.shape), [node.size * node.impurity for node in self.nodes]
        for i, node in enumerate(self.nodes):
            effects[self.splits[:, i], node.variable] += total[i] - total[node.left] - total[node.right]
        return effects / total[0]

    def first(self) -> Self:
        return replace(self, splits=self.splits[:1], kept=self.kept[:1])

    def only(self, encoding: Encoding, terms: Mask) -> Self:
        split, moved = self.splits[0], (np.cumsum(terms) - 1).tolist()
        children = (child for node, s in zip(self.nodes, split) if s for child in (node.left, node.right))
        place = {old: new for new, old in enumerate(sorted({0, *children}))}
        nodes = tuple(
            node._replace(variable=moved[node.variable], left=place[node.left], right=place[node.right])
            if split[i]
            else Node(*node[:3])
            for i, node in enumerate(self.nodes)
            if i in place
        )
        return replace(self, nodes=nodes, splits=self.splits[:1, list(place)], kept=self.kept[:1, terms])
