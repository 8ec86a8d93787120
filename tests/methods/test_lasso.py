from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba.core.caching import NullCache
from pytest import approx
from scipy.optimize import minimize

import core as vs

from ..support import problem, random_frame, reference, seeds


@pytest.mark.parametrize("which", range(3), ids=["lasso", "elastic_net", "ridge"])
@pytest.mark.parametrize("name", reference("glmnet"))
def test_matches_glmnet(name, which):
    expected = reference("glmnet")[name]
    fit, cv = expected["fits"][which], expected["fits"][which]["cv"]
    path = vs.select(
        problem(name),
        "lasso",
        l1_ratio=fit["alpha"],
        categories="dummies",
        lambdas=cv["lambda"],
        folds=expected["foldid"],
    )
    columns = list(problem(name).full.coefficients.index)
    for lam, coefficients in zip(fit["lambda"], fit["coef"]):
        assert path.at(lam).coefficients.reindex(columns, fill_value=0).tolist() == approx(
            coefficients, rel=1e-4, abs=1e-6
        )
    assert path.cv.error.tolist()[::-1] == approx(cv["cvm"], rel=1e-6)
    assert path.cv.se.tolist()[::-1] == approx(cv["cvsd"], rel=1e-5)
    assert (path.cv_choice("min"), path.default_knob) == (cv["lambda_min"], cv["lambda_1se"])
    assert vs.select(problem(name), "lasso", folds=None).knobs[-1] == approx(expected["lasso_lambda_max"])


def test_predicts_the_lectures_car():
    expected = reference("glmnet")["mtcars_lasso"]
    path = vs.select(
        problem("mtcars_lasso"),
        "lasso",
        lambdas=expected["fits"][0]["cv"]["lambda"],
        folds=expected["foldid"],
    )
    car = pd.DataFrame({"mpg": [25], "wt": [3.0], "drat": [4.5], "qsec": [20.5]})
    assert path.at(path.cv_choice("min")).predict(car).prediction[0] == approx(76.65, abs=0.005)


@given(
    seeds,
    st.sampled_from(["linear", "logistic", "multinomial"]),
    st.sampled_from([1, 0.4, 0]),
    st.sampled_from([(90, 5), (30, 45)]),
    st.sampled_from([[], ["x0"]]),
)
def test_meets_its_optimality_conditions_at_every_lambda(seed, family, l1_ratio, shape, keep):
    task = vs.Problem(random_frame(seed, family, *shape), "y", keep=keep)
    rows, path = task.rows, vs.select(task, "lasso", l1_ratio=l1_ratio, categories="dummies", folds=None)
    Z, free = (rows.X - rows.X.mean(0)) / rows.X.std(0), ~rows.forced[rows.encoding.term_of]
    knobs = np.r_[path.knobs, path.knobs[50] * 1.01]
    predictor = path.predictor(knobs)
    for lam, stored, fitted in zip(knobs, predictor.coefficients, predictor.predict(rows)):
        beta = stored[1:] * rows.X.std(0)[:, None]
        residual = (
            rows.y[None] - fitted if family == "linear" else task.outcome_family.responses(rows) - fitted
        )
        if family == "logistic":
            residual = residual[1:]
        elif family == "multinomial":  # a coefficient for every class, summing to zero
            beta = np.c_[np.zeros(len(beta)), beta]
            beta -= beta.mean(1, keepdims=True)
        ridge = lam * (1 - l1_ratio) / (rows.y.std() if family == "linear" else 1)
        pull = Z.T @ residual.T / rows.n - ridge * beta * free[:, None]
        size = np.linalg.norm(beta, axis=1)
        inside = (size > 0) | ~free
        wanted = lam * l1_ratio * free[inside, None] * beta[inside] / size[inside, None].clip(1e-300)
        assert pull[inside] == approx(wanted, abs=1e-6)
        assert (np.linalg.norm(pull[~inside], axis=1) <= lam * l1_ratio + 1e-6).all()
        assert residual.mean(1) == approx(0, abs=1e-6)
    assert predictor.kept[0].sum() > len(keep)
    assert l1_ratio == 0 or predictor.kept[99].sum() == len(keep)


@pytest.mark.parametrize("name", ["diabetes", "pima"])
def test_relaxed_refits_what_the_lasso_chose(name):
    plain, relaxed = (vs.select(problem(name), "lasso", relaxed=r, folds=None) for r in (False, True))
    lam = plain.knobs[80]
    expected = problem(name).fit(plain.at(lam).selected).coefficients
    pd.testing.assert_series_equal(relaxed.at(lam).coefficients, expected)
    assert 2 < len(expected) < 9


def test_the_default_grid_is_geometric_and_cross_validated():
    path = vs.select(problem("diabetes"), "lasso")
    assert np.diff(np.log(path.knobs)) == approx(np.log(1e4) / 99)
    assert path.cv.knob.tolist() == path.knobs.tolist()
    assert path.at(0).coefficients.tolist() == approx(problem("diabetes").full.coefficients.tolist())
    assert path.steps.term.tolist()[:4] == ["bmi", "ltg", "map", "hdl"]


def test_only_the_fit_that_did_not_converge_says_so(monkeypatch):
    path = vs.select(problem("pima"), "lasso", folds=None, lambdas=[0.1])
    monkeypatch.setattr("core.methods.solvers.proximal_newton.MAX_STEPS", 1)
    assert "not_converged" in [notice.kind for notice in path.at(1e-4).notices]
    assert path.at(0.1).notices == ()


class Huber(NamedTuple):
    """Ridge up to a length of 0.1, and the lasso beyond it."""

    lam: float

    def value(self, length):
        return self.lam * (5 * length**2 if length < 0.1 else length - 0.05)

    def slope(self, length):
        return self.lam * np.minimum(10 * length, 1)

    def proximal(self, length, step):
        return max(length / (1 + 10 * step * self.lam), length - step * self.lam)


def test_another_penalty_needs_no_change_to_the_solver(monkeypatch):
    from core.methods.solvers import descent

    # Numba's cache must not come to name this class.
    for compiled in (descent._cycle, descent._cycle_all, descent._total_penalty, descent._total_penalties):
        monkeypatch.setattr(compiled, "_cache", NullCache())
    monkeypatch.setattr(vs.METHODS["lasso"], "penalty", lambda self, lam: Huber(lam))
    task = problem("pima")
    Z, y = (task.rows.X - task.rows.X.mean(0)) / task.rows.X.std(0), task.rows.y

    def objective(beta):
        scores = beta[0] + Z @ beta[1:]
        return np.mean(np.logaddexp(0, scores) - y * scores) + sum(map(Huber(0.03).value, np.abs(beta[1:])))

    model = vs.select(task, "lasso", folds=None, lambdas=[0.03]).at(0.03)
    assert model.effects.to_numpy() == approx(minimize(objective, np.zeros(9), tol=1e-10).x[1:], abs=1e-5)
