import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import core as vs

from ..support import problem, random_frame, reference, said, seeds


@pytest.mark.parametrize("name", [name for name in reference("pcr") if name != "mtcars_holdout"])
def test_matches_pls(name):
    expected, task = reference("pcr")[name], problem(name.removesuffix("_unscaled"))
    path = vs.select(task, "pcr", scale=expected["scale"], folds=expected["foldid"])
    assert np.sqrt(path.cv.error[1:]).tolist() == approx(expected["rmsep_cv"][1:])
    assert (100 * path.explained.X.diff()[1:]).tolist() == approx(expected["x_variance_percent"])
    for components, coefficients in enumerate(expected["coef"], 1):
        assert path.at(components).coefficients.tolist() == approx(coefficients)
    leave_one_out = vs.select(task, "pcr", scale=expected["scale"], folds=task.n_rows)
    assert np.sqrt(leave_one_out.cv.error).tolist() == approx(expected["rmsep_loo"])


def test_the_lectures_example():
    cars = problem("mtcars_pcr")
    path = vs.select(cars, "pcr", folds=reference("pcr")["mtcars_pcr"]["foldid"])
    assert np.sqrt(path.cv.error[:3]).round(2).tolist() == [68.52, 43.30, 34.25]
    assert path.default_knob == 2
    assert path.default.selected == cars.terms
    assert "keeps every variable" in said(path.default)
    assert vs.select(cars, "pcr", folds=32).cv.error[0] ** 0.5 == approx(69.66, abs=0.005)


@given(
    seeds,
    st.sampled_from(["linear", "logistic", "multinomial"]),
    st.sampled_from([[], ["group"]]),
    st.booleans(),
)
def test_all_components_give_the_full_model_and_none_the_kept_terms(seed, family, keep, scale):
    task = vs.Problem(random_frame(seed, family), "y", keep=keep)
    path = vs.select(task, "pcr", scale=scale, folds=None)
    for components, model in ((path.knobs[-1], task.full), (0, task.fit([]))):
        assert path.at(components).coefficients.to_numpy() == approx(
            model.coefficients.to_numpy(), rel=1e-5, abs=1e-7
        )


def test_two_classes_match_a_scikit_learn_pipeline():
    rows = problem("pima").rows
    pipeline = make_pipeline(StandardScaler(), PCA(3), LogisticRegression(alpha=0, tol=1e-10)).fit(
        rows.X, rows.y
    )
    path = vs.select(problem("pima"), "pcr", folds=None)
    assert approx(pipeline.predict_proba(rows.X), abs=1e-6) == path.at(3).in_sample().means.T
    assert path.loadings.iloc[:, :3].T.to_numpy() == approx(pipeline[1].components_)


def test_unscaled_components_follow_the_units_as_scikit_learns_do():
    frame = random_frame(2, p=5, category=False)
    X, task = frame.drop(columns="y"), vs.Problem(frame, "y")
    expected = make_pipeline(PCA(2), LinearRegression()).fit(X, frame.y).predict(X)
    unscaled, scaled = (vs.select(task, "pcr", scale=scale).at(2).predict(frame) for scale in (False, True))
    assert unscaled.prediction.to_numpy() == approx(expected)
    assert scaled.prediction.to_numpy() != approx(expected, abs=0.1)
