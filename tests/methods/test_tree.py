import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from pytest import approx
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import core as vs

from ..support import random_frame, seeds


@pytest.mark.parametrize("family", ["linear", "logistic", "multinomial"])
def test_prunings_match_scikit_learn(family):
    frame = random_frame(3, family, n=1500, p=4, category=False)
    X, y = frame.iloc[:, :-1], frame.y.to_numpy(float if family == "linear" else str)
    path = vs.select(vs.Problem(frame, "y"), "tree", min_leaf=40, max_leaves=12, folds=None)
    grower = DecisionTreeRegressor if family == "linear" else DecisionTreeClassifier
    settings = {"min_samples_leaf": 40, "max_leaf_nodes": 12, "random_state": 0}
    alphas = grower(**settings).cost_complexity_pruning_path(X, y).ccp_alphas
    assert len(alphas) == len(path.knobs) > 5
    for alpha in alphas:
        tree = grower(ccp_alpha=alpha * (1 + 1e-9), **settings).fit(X, y)
        model = path.at(tree.get_n_leaves())
        expected = tree.predict(X)[:, None] if family == "linear" else tree.predict_proba(X)
        assert approx(expected) == model.in_sample().means.T
        assert model.selected == list(X.columns[tree.feature_importances_ > 0])
        assert model.coefficients is None
    assert path.at(12).importance.sum() == approx(path.at(12).stats["r2"]) or family != "linear"


def test_one_split_can_part_any_grouping_of_levels():
    level = np.array(list("abcd"))[np.arange(80) % 4]
    frame = pd.DataFrame({"level": level, "y": 10.0 * np.isin(level, ["a", "c"]) + np.sin(np.arange(80))})
    model = vs.select(vs.Problem(frame, "y"), "tree").default
    assert model.predict(frame[:4]).prediction.tolist() == approx([10, 0, 10, 0], abs=0.1)


def test_a_huge_offset_survives_single_precision():
    frame = pd.DataFrame({"stamp": 1.7e12 + np.arange(100), "y": (np.arange(100) >= 37) * 1e-9})
    model = vs.select(vs.Problem(frame, "y", family="linear"), "tree").at(2)
    assert model.predict(frame).prediction.tolist() == approx(frame.y.tolist(), abs=1e-15)


def test_variables_drop_as_their_last_split_goes():
    path = vs.select(vs.SAMPLES["hitters"].problem(), "tree")
    assert set(path.steps.action) == {"drop"}
    assert set(path.steps.term) == set(path.at(32).selected)
    assert path.at(1).selected == []


def test_an_outlier_does_not_hide_the_other_values():
    x = np.r_[-99_999_999, np.linspace(0, 1, 200)]
    model = vs.select(
        vs.Problem(pd.DataFrame({"x": x, "y": 5 * (x > 0.5) + 0.01 * np.sin(99 * x)}), "y"), "tree"
    ).at(2)
    assert model.stats["r2"] > 0.99


@given(seeds)
def test_tied_splits_never_outlast_their_parents(seed):
    frame = pd.DataFrame(np.random.default_rng(seed).integers(3, size=(60, 4)) * 0.1).add_prefix("x")
    path = vs.select(vs.Problem(frame, "x3", family="linear"), "tree", min_leaf=1, folds=2)
    trees = path.predictor(path.knobs)
    for i, node in enumerate(trees.nodes):
        if not node.is_leaf:
            assert (trees.splits[:, [node.left, node.right]] <= trees.splits[:, [i]]).all()
