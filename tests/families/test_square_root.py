import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from core.rows import Moments

from ..support import seeds


@given(seeds, st.sampled_from([0, 1e-9, 1e-6, 1e-3]), st.sampled_from([1, 3, 12]))
def test_the_root_keeps_what_nearly_aliased_columns_add_to_the_others(seed, gap, count):
    rng = np.random.default_rng(seed)
    free, own = rng.standard_normal((80, 15)), gap * rng.standard_normal((80, count))
    X = np.c_[free, free @ rng.integers(-2, 3, (15, count)) + own, np.full(80, 7.0)]
    order, y = rng.permutation(X.shape[1]), rng.standard_normal(80)
    root = Moments.of(X[:, order], y).root
    centred = np.c_[X[:, order], y] - np.r_[X.mean(0)[order], y.mean()]
    assert approx(np.linalg.svd(centred).S, rel=1e-8, abs=1e-11) == np.linalg.svd(root).S
    assert root.T @ root == approx(centred.T @ centred, abs=1e-8)
    assert not root[:, order.argmax()].any()
