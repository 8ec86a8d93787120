import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LogisticRegression

import core as vs

from ..events.tables import gbsg, insurance
from ..support import random_frame, seeds


def test_matches_plsr():
    """R: RMSEP(plsr(octane ~ NIR, data = gasoline, validation = "LOO"))."""
    path = vs.select(vs.SAMPLES["gasoline"].problem(), "pls", scale=False, folds=60)
    assert np.sqrt(path.cv.error[1:5]).tolist() == approx([1.328167, 0.3813088, 0.2578943, 0.2411522])


@given(seeds, st.sampled_from([(60, 6), (20, 45)]), st.booleans())
def test_coefficients_and_importance_are_scikit_learns(seed, shape, scale):
    frame = random_frame(seed, "linear", *shape, category=False)
    X, path = frame.drop(columns="y"), vs.select(vs.Problem(frame, "y"), "pls", scale=scale, folds=None)
    for count in (1, 3):
        expected = PLSRegression(count, scale=scale).fit(X, frame.y)
        assert path.at(count).coefficients[1:].to_numpy() == approx(expected.coef_[0], rel=1e-6)
        explained = (expected.x_scores_**2).sum(0) * expected.y_loadings_[0] ** 2
        importance = np.sqrt(shape[1] * expected.x_weights_**2 @ explained / explained.sum())
        assert path.importance_in_projection(count).to_numpy() == approx(importance, rel=1e-6)


@pytest.mark.parametrize("family", ["logistic", "multinomial"])
def test_for_classes_the_first_component_is_that_of_their_indicators(family):
    frame = random_frame(0, family, 200, 6, category=False)
    X = frame.drop(columns="y")
    X = (X - X.mean()) / X.std()
    scores = PLSRegression(1, scale=False, tol=1e-20).fit(X, frame.y.str.get_dummies()).transform(X)
    expected = LogisticRegression(alpha=0, tol=1e-10).fit(scores, frame.y).predict_proba(scores)
    model = vs.select(vs.Problem(frame, "y"), "pls", folds=None).at(1)
    assert model.predict(frame).filter(like="p_").to_numpy() == approx(expected, abs=1e-5)


@pytest.mark.parametrize("make", [gbsg, insurance, vs.SAMPLES["hitters"].problem, vs.SAMPLES["pima"].problem])
@pytest.mark.parametrize("keeps", [False, True])
def test_all_components_give_the_full_model_and_none_the_kept_terms(make, keeps):
    task = make(keep=make().terms[: int(keeps)])
    path = vs.select(task, "pls", folds=None)
    for count, model in ((99, task.full), (0, task.fit([]))):
        assert path.at(count).stats["deviance"] == approx(model.stats["deviance"])


def test_it_finds_a_signal_in_the_least_component_long_before_pcr():
    frame = vs.Simulation(300, 0, 12, 0.7).frame()
    X = frame.iloc[:, :-1]
    frame["y"] += 30 * np.linalg.svd((X - X.mean()) / X.std(), full_matrices=False).U[:, -1]
    pls, pcr = (vs.select(vs.Problem(frame, "y"), method).explained.y for method in ("pls", "pcr"))
    assert pls[3] > 0.7 > 0.1 > pcr[11]
