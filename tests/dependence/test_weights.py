"""Weights are R's: they weight the fit and every error, and n stays the number of rows."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import core as vs

from .tables import with_roles

NUMBERS = ["x0", "x1", "x2"]


def weighted(frame, **options):
    return vs.Problem(frame[[*NUMBERS, "w", "y"]], "y", weights="w", **options)


def test_a_weighted_fit_has_statsmodels_coefficients_and_hc3_errors():
    frame = with_roles(0)
    expected = sm.WLS(frame.y, sm.add_constant(frame[NUMBERS]), frame.w).fit(cov_type="HC3")
    model = weighted(frame).full
    assert model.table().estimate.tolist() == pytest.approx(expected.params.tolist())
    assert model.table().se.tolist() == pytest.approx(expected.bse.tolist())
    assert model.stats["r2"] == pytest.approx(expected.rsquared)


@pytest.mark.parametrize(
    ("target", "full", "lasso"),
    [
        (
            "lpsa",
            [2.393924, 0.7880949, -0.01325744, 0.09577528, -0.07034683],
            [1.840667, 0.6510388, -0.001540559, 0.03459746, 0],
        ),
        (
            "svi",
            [-5.470028, 0.447593, 0.04585918, -0.2749898, 1.239953],
            [-1.797751, 0.3243452, 0, 0, 0.8390807],
        ),
    ],
)
def test_weighted_fits_and_the_weighted_lasso_are_rs(target, full, lasso):
    """From lm, glm and glmnet(lambda = 0.05, thresh = 1e-16), with weights = pgg45 + 5."""
    frame = vs.SAMPLES["prostate"].table().frame
    frame = frame[["lcavol", "age", "lbph", "lcp", target]].assign(w=frame.pgg45 + 5)
    problem = vs.Problem(frame, target, weights="w")
    assert problem.full.coefficients.tolist() == pytest.approx(full, rel=1e-5)
    shrunk = vs.select(problem, "lasso", folds=None).at(0.05).coefficients
    names = problem.full.coefficients.index
    assert shrunk.reindex(names, fill_value=0).tolist() == pytest.approx(lasso, abs=1e-5)


@pytest.mark.parametrize("family", ["linear", "logistic", "multinomial"])
@pytest.mark.parametrize(("method", "at"), [("forward", 1), ("lasso", 0.02), ("pcr", 2)])
def test_whole_weights_fit_as_repeated_rows_do(family, method, at):
    frame = with_roles(1, family).assign(w=lambda frame: frame.g % 4)
    repeated = vs.Problem(frame.loc[frame.index.repeat(frame.w), [*NUMBERS, "y"]], "y", group=None)
    got, expected = (
        vs.select(p, method, folds=None).at(at).coefficients for p in (weighted(frame), repeated)
    )
    assert got.to_numpy() == pytest.approx(expected.to_numpy(), rel=1e-4, abs=1e-7)


@pytest.mark.parametrize("family", ["linear", "logistic"])
def test_the_unit_of_the_weights_changes_nothing(family):
    frame = with_roles(2, family)
    small, large = (vs.compare(weighted(frame.assign(w=frame.w * k)), repeats=1).table for k in (1, 1e4))
    pd.testing.assert_frame_equal(small, large, rtol=1e-5)


def test_the_cross_validated_error_is_weighted():
    frame, fold = with_roles(3), np.arange(150) % 5
    X, errors = sm.add_constant(frame[NUMBERS]), np.zeros(150)
    for k in range(5):
        fit = sm.WLS(frame.y[fold != k], X[fold != k], frame.w[fold != k]).fit()
        errors[fold == k] = (frame.y - fit.predict(X))[fold == k] ** 2
    table = vs.compare(weighted(frame), ["pac"], folds=fold).table
    assert table.error["full"] == pytest.approx(np.average(errors, weights=frame.w))


@pytest.mark.parametrize(
    ("weight", "words"), [(1e300, "beyond"), (np.inf, "infinite"), (0.0, "weight is 0 in 200")]
)
def test_impossible_weights_are_named(weight, words):
    with pytest.raises(vs.VarsiftError, match=words):
        vs.Problem(vs.Simulation().frame().assign(w=weight), "y", weights="w")
