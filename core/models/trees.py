"""A decision tree and its prunings."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple, Self

import numpy as np

from ..families import Family
from ..rows import Rows
from ..support.arrays import Floats, Ints, Mask
from ..terms import Encoding
from .predictor import Predictor


class Node(NamedTuple):
    size: int
    value: tuple[float, ...]  # the mean, or each class's share
    impurity: float  # the variance, the Poisson deviance or the Gini index
    variable: int = -1  # in a leaf, none
    threshold: float = 0.0  # numbers up to this go left
    levels: tuple[int, ...] = ()  # for a category, the positions of the levels that go left
    left: int = -1  # children come after their parent
    right: int = -1
    mean_weight: float = 1.0  # of its rows

    @property
    def is_leaf(self) -> bool:
        return self.variable < 0

    @property
    def total_impurity(self) -> float:
        return self.size * self.mean_weight * self.impurity


def gains(nodes: tuple[Node, ...]) -> Floats:
    """The impurity that each node's split removes."""
    total = [node.total_impurity for node in nodes]
    return np.array([0.0 if n.is_leaf else t - total[n.left] - total[n.right] for n, t in zip(nodes, total)])


@dataclass(frozen=True, eq=False)
class Trees(Predictor):
    family: Family
    nodes: tuple[Node, ...]
    splits: Mask  # by rule and node: whether that pruning still splits the node
    kept: Mask
    measure = "share explained"

    @classmethod
    def of(cls, family: Family, nodes: tuple[Node, ...], splits: Mask, terms: int) -> Self:
        return cls(family, nodes, splits, splits @ _uses(nodes, terms))

    def predict(self, rows: Rows) -> Floats:
        rows_at, reached = {0: np.arange(rows.n)}, np.zeros(rows.n, dtype=int)
        for i in np.flatnonzero(self.splits.any(0)).tolist():
            node, here = self.nodes[i], rows_at.pop(i)
            x = rows.values[:, node.variable][here]
            goes_left = np.isin(x, node.levels) if node.levels else x <= node.threshold
            rows_at[node.left], rows_at[node.right] = here[goes_left], here[~goes_left]
        for i, here in rows_at.items():
            reached[here] = i
        values = np.array([node.value for node in self.nodes])
        return values[self._answering_nodes()].swapaxes(1, 2)[:, :, reached]

    def _answering_nodes(self) -> Ints:
        """By rule and node: itself, or the ancestor at which that pruning ends."""
        parents = [0] * len(self.nodes)
        for i, node in enumerate(self.nodes):
            if not node.is_leaf:
                parents[node.left] = parents[node.right] = i
        answers = np.where(self.splits[:, parents], np.arange(len(parents)), parents)
        rules = np.arange(len(answers))[:, None]
        for _ in range(len(parents).bit_length()):  # each pass doubles the climb
            answers = answers[rules, answers]
        return answers

    def effects(self, rows: Rows) -> Floats:
        """The share of the impurity that each variable's splits remove."""
        shares = gains(self.nodes) / self.nodes[0].total_impurity
        return (self.splits * shares) @ _uses(self.nodes, self.kept.shape[1])

    def __getitem__(self, rules: slice) -> Self:
        return replace(self, splits=self.splits[rules], kept=self.kept[rules])

    def only(self, encoding: Encoding, terms: Mask) -> Self:
        is_split = self.splits[0]
        split_nodes = list(compress(self.nodes, is_split))
        reached = sorted({0, *(node.left for node in split_nodes), *(node.right for node in split_nodes)})
        new_node = {old: new for new, old in enumerate(reached)}
        new_variable = (np.cumsum(terms) - 1).tolist()

        def renumbered(i: int) -> Node:
            node = self.nodes[i]
            if not is_split[i]:
                return Node(node.size, node.value, node.impurity, mean_weight=node.mean_weight)
            variable = new_variable[node.variable]
            return node._replace(variable=variable, left=new_node[node.left], right=new_node[node.right])

        nodes = tuple(map(renumbered, reached))
        return replace(self, nodes=nodes, splits=self.splits[:1, reached], kept=self.kept[:1, terms])

    def stored(self) -> dict[str, Any]:
        return {"nodes": [node._asdict() for node in self.nodes]}


def _uses(nodes: tuple[Node, ...], terms: int) -> Mask:
    """By node and term: whether it splits on that one."""
    return np.equal.outer([node.variable for node in nodes], np.arange(terms))
