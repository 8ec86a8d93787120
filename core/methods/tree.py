"""A decision tree, grown by scikit-learn and pruned by cost-complexity."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..data.outcome import Outcome
from ..data.rows import Rows
from ..errors import Notice
from ..path import Knob, Option, Path, Run
from ..predictors import Node, Predictor, Trees

QUICK_CELLS = 100_000  # nested cross-validation grows over a hundred trees


class Tree(Path):
    name = "tree"
    title = "Decision tree"
    summary = "Split the rows in two, again and again, then prune the splits that help least."
    knob = Knob("leaves", "The most leaves that the pruned tree may have.", -1, "whole", low=1)
    from_full = True
    tuning = "1se"

    @classmethod
    def offers(cls, outcome: Outcome) -> Sequence[Option]:
        return [
            Option("min_leaf", "Least rows in a leaf", "No split may leave fewer rows on a side.", 5, low=1),
            Option("max_leaves", "Grow to", "The number of leaves before any pruning.", 32, low=2, high=512),
        ]

    @classmethod
    def suits(cls, rows: Rows) -> bool:
        return rows.n * len(rows.encoding.variables) <= QUICK_CELLS and not rows.forced.any()

    def __init__(self, run: Run, min_leaf: int, max_leaves: int) -> None:
        super().__init__(run)
        rows = self.rows
        self._nodes = _grow(rows, int(min_leaf), int(max_leaves))
        self._splits = _prune(self._nodes)[::-1]
        if rows.forced.any():
            self.notices.append(
                Notice("keep", "A tree cannot be made to use a variable, so “always keep” has no effect.")
            )

    @property
    def knobs(self) -> Floats:
        return self._splits.sum(1) + 1.0

    def predictor(self, knobs: Floats) -> Predictor:
        splits = self._splits[self.knobs.searchsorted(knobs, "right") - 1]
        return Trees.of(self._nodes, splits, len(self.rows.forced))


def _grow(rows: Rows, min_leaf: int, max_leaves: int) -> tuple[Node, ...]:
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    classes = len(rows.outcome.classes)
    # scikit-learn works in single precision, with absolute tolerances: give it everything on one scale.
    # It is that of the bulk of the values, so that an outlier cannot make the rest look alike.
    lower, centre, upper = np.quantile(rows.values[:: max(rows.n // 500, 1)], [0.25, 0.5, 0.75], axis=0)
    unit = 1e-3 * np.where(upper > lower, upper - lower, np.ptp(rows.ranges, axis=1)).clip(1e-200)
    X = ((rows.values - centre) / unit).clip(-1e30, 1e30).astype(np.float32)
    mean, sd = (0.0, 1.0) if classes else (rows.y.mean(), rows.y.std())
    orders = {j: _level_order(rows, j) for j in rows.encoding.levels}
    for j, order in orders.items():
        X[:, j] = np.argsort(order)[rows.values[:, j].astype(int)]
    grower = DecisionTreeClassifier if classes else DecisionTreeRegressor
    tree = (
        grower(min_samples_leaf=min_leaf, max_leaf_nodes=max_leaves, random_state=0)
        .fit(X, (rows.y - mean) / sd)
        .tree_
    )
    values = np.zeros((tree.node_count, classes or 1))
    values[:, np.unique(rows.y).astype(int) if classes else [0]] = tree.value[:, 0] * sd + mean
    nodes = []
    for i, (j, threshold) in enumerate(zip(tree.feature.tolist(), tree.threshold)):
        node = Node(
            int(tree.n_node_samples[i]), tuple(values[i].tolist()), float(max(tree.impurity[i], 0) * sd**2)
        )
        if j >= 0:
            node = node._replace(
                variable=j, left=int(tree.children_left[i]), right=int(tree.children_right[i])
            )
            if j in orders:
                node = node._replace(levels=tuple(sorted(orders[j][: int(threshold) + 1].tolist())))
            else:
                node = node._replace(threshold=float(centre[j] + threshold * unit[j]))
        nodes.append(node)
    return tuple(nodes)


def _level_order(rows: Rows, variable: int) -> Ints:
    """Levels by mean outcome, so that one split can part any good grouping of them.

    For several classes the order is along the first principal component of the levels' class shares.
    """
    codes, count = rows.values[:, variable].astype(int), len(rows.encoding.levels[variable])
    outcomes = rows.indicators if rows.outcome.classes else rows.y[None]
    sizes = np.maximum(np.bincount(codes, minlength=count), 1)
    means = np.array([np.bincount(codes, y - y.mean(), count) for y in outcomes]) / sizes
    return np.argsort(
        np.linalg.svd(means * np.sqrt(sizes), full_matrices=False)[0][:, 0] @ means, kind="stable"
    )


def _prune(nodes: tuple[Node, ...]) -> Mask:
    """Weakest-link pruning: which nodes are split, from the whole tree down to its root alone."""
    below = np.eye(len(nodes))  # each node's subtree
    gains = np.zeros(len(nodes))
    for i, node in reversed(list(enumerate(nodes))):
        if node.variable >= 0:
            below[i] += below[node.left] + below[node.right]
            gains[i] = node.size * node.impurity - sum(
                nodes[c].size * nodes[c].impurity for c in (node.left, node.right)
            )
    prunings = [np.array([node.variable >= 0 for node in nodes])]
    while (split := prunings[-1]).any():
        worth = np.where(split, below @ (gains * split) / np.maximum(below @ split, 1), np.inf)
        prunings.append(split & (below[worth.argmin()] == 0))
    return np.array(prunings)
