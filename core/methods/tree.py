"""A decision tree, grown by scikit-learn and pruned by cost-complexity (Breiman et al., 1984)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..families import Family
from ..models import Model, Node, Predictor, TreeModel, Trees
from ..models.trees import gains
from ..path import Knob, Option, Path, Run
from ..problem import Problem
from ..rows import Rows
from ..support.arrays import Floats, Ints, Mask
from ..support.errors import Notice, VarsiftError, counted, quote

QUICK_CELLS = 100_000  # nested cross-validation grows over a hundred trees
HEAVY_CELLS = 5_000
BULK_ROWS = 500  # enough to find a column's quartiles
RESOLUTION = 1e-3  # of the bulk's spread: the unit in which scikit-learn gets a column
SEEDS_PER_SPREAD = np.pi**2  # no round number, or whole numbers would lie on the edge between two seeds
SINGLE_PRECISION = 1e30  # within its range


class Tree(Path):
    name = "tree"
    title = "Decision tree"
    summary = "Split the rows in two, again and again, then prune the splits that help least."
    knob = Knob("leaves", "The most leaves that the pruned tree may have.", -1, "whole", low=1)
    from_full, honours_keep = True, False
    tuning = "1se"

    @classmethod
    def offers(cls, family: Family) -> Sequence[Option]:
        return [
            Option("min_leaf", "Least rows in a leaf", "No split may leave fewer rows on a side.", 5, low=1),
            Option("max_leaves", "Grow to", "The number of leaves before any pruning.", 32, low=2, high=512),
        ]

    @classmethod
    def fits(cls, family: Family) -> bool:
        return family.tree_criterion is not None

    @classmethod
    def suits(cls, problem: Problem) -> bool:
        rows = problem.rows
        is_quick = rows.n * len(rows.encoding.variables) <= QUICK_CELLS
        return super().suits(problem) and is_quick and not rows.forced.any()

    def __init__(self, run: Run, min_leaf: int, max_leaves: int) -> None:
        super().__init__(run)
        if not self.fits(self.family):
            raise VarsiftError(
                f"A tree predicts a mean in each leaf, and {quote(self.family.outcome.name)} has none in the "
                f"{self.family.name} family, where some times are censored. Use PAC deletion or the lasso, "
                "with splines or interactions for what a tree would find."
            )
        self._min_leaf = int(min_leaf)
        self._nodes = _grow(self.family, self.rows, self._min_leaf, int(max_leaves))
        self._splits = _prune(self._nodes)

    @property
    def knobs(self) -> Floats:
        return self._splits.sum(1) + 1.0

    @property
    def is_heavy(self) -> bool:
        return self.rows.n * len(self.rows.encoding.variables) >= HEAVY_CELLS

    def predictor(self, knobs: Floats) -> Predictor:
        splits = self._splits[self.knobs.searchsorted(knobs, "right") - 1]
        return Trees.of(self.family, self._nodes, splits, len(self.rows.forced))

    def in_words(self, knob: float) -> str:
        return (
            f"a decision tree (Breiman et al., 1984) with at least {counted(self._min_leaf, 'row')} in each "
            f"leaf, pruned to a size of {knob:.0f}"
        )

    def _model(self, knob: float, **fields: Any) -> Model:
        return TreeModel.of_rule(self.rows, self.predictor(np.array([knob])), **fields)

    def _notices_at(self, knob: float) -> list[Notice]:
        if not self.rows.forced.any():
            return []
        return [Notice("keep", "A tree cannot be made to use a variable, so “always keep” has no effect.")]


def _grow(family: Family, rows: Rows, min_leaf: int, max_leaves: int) -> tuple[Node, ...]:
    from sklearn import config_context

    # scikit-learn works in single precision, with absolute tolerances: give it everything on one scale.
    # It is that of the bulk of the values, so that an outlier cannot make the rest look alike.
    bulk = np.sort(rows.values[:: max(rows.n // BULK_ROWS, 1)], axis=0)
    lower, centre, upper = bulk[len(bulk) * np.array([1, 2, 3]) // 4]
    spread = np.where(upper > lower, upper - lower, np.ptp(rows.ranges, axis=1))
    unit = RESOLUTION * np.where(spread > 0, spread, 1.0)
    X = ((rows.values - centre) / unit).clip(-SINGLE_PRECISION, SINGLE_PRECISION).astype(np.float32)
    responses, weights = family.responses(rows), family.response_weights(rows)
    orders = {j: _level_order(rows, j, responses, weights) for j in rows.encoding.levels}
    for j, order in orders.items():
        X[:, j] = np.argsort(order)[rows.values[:, j].astype(int)]

    settings = {"min_samples_leaf": min_leaf, "max_leaf_nodes": max_leaves, "random_state": _lots(X)}
    with config_context(skip_parameter_validation=True):  # the options have been checked
        tree, means, impurities = GROWERS[str(family.tree_criterion)](X, responses, weights, settings)
    variables, cuts = tree.feature.clip(-1), tree.threshold
    is_on_number = (variables >= 0) & ~np.isin(variables, list(orders))
    levels = [
        tuple(sorted(orders[j][: int(cut) + 1].tolist())) if j in orders else ()
        for j, cut in zip(variables.tolist(), cuts)
    ]
    return tuple(
        map(
            Node,
            tree.n_node_samples.tolist(),
            map(tuple, means.tolist()),
            impurities.clip(0).tolist(),
            variables.tolist(),
            np.where(is_on_number, centre[variables] + cuts * unit[variables], 0.0).tolist(),
            levels,
            tree.children_left.tolist(),
            tree.children_right.tolist(),
            (tree.weighted_n_node_samples / tree.n_node_samples).tolist(),
        )
    )


def _lots(X: Floats) -> np.random.RandomState:
    """For splits that tie. With one seed for all resamples, the same column would win and so look stable.

    The seed is a coarse total of the scaled values, so that it does not depend on their order or their units.
    """
    distances = np.minimum(np.abs(X) * RESOLUTION, 1)
    return np.random.RandomState(np.random.PCG64(int(SEEDS_PER_SPREAD * distances.sum(dtype=float))))


def _by_variance(
    X: Floats, responses: Floats, weights: Floats | None, settings: dict[str, Any]
) -> tuple[Any, Floats, Floats]:
    from sklearn.tree import DecisionTreeRegressor

    mean, sd = responses.mean(), responses.std()
    tree = (
        DecisionTreeRegressor(**settings).fit(X, (responses[0] - mean) / sd, weights, check_input=False).tree_
    )
    return tree, tree.value[:, 0] * sd + mean, tree.impurity * sd**2


def _by_poisson_deviance(
    X: Floats, responses: Floats, weights: Floats | None, settings: dict[str, Any]
) -> tuple[Any, Floats, Floats]:
    from sklearn.tree import DecisionTreeRegressor

    rate = np.average(responses[0], weights=weights)
    tree = DecisionTreeRegressor(criterion="poisson", **settings).fit(X, responses[0] / rate, weights).tree_
    return tree, tree.value[:, 0] * rate, 2 * tree.impurity * rate  # its impurity is half the deviance


def _by_gini(
    X: Floats, responses: Floats, weights: Floats | None, settings: dict[str, Any]
) -> tuple[Any, Floats, Floats]:
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(**settings).fit(X, responses.argmax(0), weights, check_input=False).tree_
    shares = np.zeros((tree.node_count, len(responses)))
    shares[:, responses.any(1)] = tree.value[:, 0]  # these rows may lack a class
    return tree, shares, tree.impurity


# By criterion: scikit-learn's tree, with each node's means and impurity in the outcome's own units.
GROWERS = {"squared_error": _by_variance, "poisson": _by_poisson_deviance, "gini": _by_gini}


def _level_order(rows: Rows, variable: int, responses: Floats, weights: Floats | None) -> Ints:
    """Levels by mean outcome, so that one split can part any good grouping of them.

    For several classes the order is along the first principal component of the levels' class shares.
    """
    codes, count = rows.values[:, variable].astype(int), len(rows.encoding.levels[variable])
    weights = np.ones(rows.n) if weights is None else weights
    sizes = np.bincount(codes, weights, count)
    sums = [np.bincount(codes, weights * (y - weights @ y / weights.sum()), count) for y in responses]
    means = np.array(sums) / np.where(sizes > 0, sizes, 1)
    first_component = np.linalg.svd(means * np.sqrt(sizes), full_matrices=False)[0][:, 0]
    return np.argsort(first_component @ means, kind="stable")


class _Link(NamedTuple):
    """Splits that are pruned together."""

    worth: float  # their mean gain
    splits: list[int]


def _prune(nodes: tuple[Node, ...]) -> Mask:
    """Weakest-link pruning: which nodes are split, from the root alone up to the whole tree.

    No split outlasts its parent, so a node takes over those links below it that are worth as much as its own.
    """
    links: dict[int, list[_Link]] = {}  # of a node's subtree, weakest first
    for i, (node, gain) in reversed(list(enumerate(zip(nodes, gains(nodes).tolist())))):
        if not node.is_leaf:
            below, splits = sorted(links.pop(node.left, []) + links.pop(node.right, [])), [i]
            while below and below[-1].worth >= gain / len(splits):
                worth, others = below.pop()
                gain, splits = gain + worth * len(others), splits + others
            links[i] = [*below, _Link(gain / len(splits), splits)]
    strongest_first = links.get(0, [])[::-1]
    prunings = np.zeros((len(strongest_first) + 1, len(nodes)), dtype=bool)
    for place, link in enumerate(strongest_first, 1):
        prunings[place, link.splits] = True
    return np.logical_or.accumulate(prunings)
