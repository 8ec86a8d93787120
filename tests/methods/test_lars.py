import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import core as vs

from ..support import kinds, problem, random_frame, reference, seeds


@pytest.mark.parametrize("kind", ["lar", "lasso"])
@pytest.mark.parametrize("name", reference("lars"))
def test_matches_r(name, kind):
    expected, columns = reference("lars")[name][kind], reference("lars")[name]["columns"]
    path = vs.select(problem(name), "lars", lasso=kind == "lasso")
    assert [("+" if s.action == "add" else "-") + s.term for s in path.steps.itertuples()] == expected[
        "actions"
    ]
    assert len(path.knobs) == len(expected["coef"])
    for step, coefficients in enumerate(expected["coef"]):
        model = path.at(step)
        assert model.coefficients.reindex(columns, fill_value=0).tolist() == approx(coefficients, abs=1e-9)
        assert model.coefficients["(Intercept)"] == approx(expected["intercept"][step])
        assert model.stats["rss"] == approx(expected["rss"][step])


@given(seeds, st.booleans(), st.sampled_from([[], ["x1"]]))
def test_keeps_active_correlations_tied_and_ends_at_least_squares(seed, lasso, keep):
    task = vs.Problem(random_frame(seed, p=10), "y", keep=keep)
    path = vs.select(task, "lars", lasso=lasso, folds=None)
    X, columns = (
        pd.DataFrame(task.rows.X, columns=task.full.coefficients.index[1:]),
        task.full.coefficients.index[1:],
    )
    for step in path.knobs[:-1] + 0.5:
        model = path.at(step)
        correlations = X.corrwith(pd.Series(task.rows.y - model.in_sample().means[0])).abs()
        active = (model.coefficients.reindex(columns, fill_value=0) != 0) & ~columns.isin(keep)
        assert correlations[active].to_numpy() == approx(correlations.max(), rel=1e-5)
        assert path.correlations(np.array([step])).iloc[0].to_numpy() == approx(
            correlations.to_numpy(), abs=1e-7
        )
    assert path.at(path.knobs[-1]).coefficients.tolist() == approx(task.full.coefficients.tolist(), rel=1e-6)


@given(seeds, st.booleans())
def test_ends_at_least_squares_among_many_ties(seed, lasso):
    frame = pd.DataFrame(np.random.default_rng(seed).integers(0, 2, (12, 8))).add_prefix("x")
    task = vs.Problem(frame.assign(x7=frame.x7 + frame.x0), "x7", family="linear")
    path = vs.select(task, "lars", lasso=lasso, folds=None)
    assert path.at(path.knobs[-1]).stats["rss"] == approx(task.full.stats["rss"], abs=1e-9)


def test_two_classes_fit_the_indicator_and_three_are_refused():
    model = vs.select(problem("pima"), "lars").at(8)
    assert kinds(model) == ["indicator"]
    assert model.coefficients.tolist() == approx(problem("pima_linear").full.coefficients.tolist())
    assert model.predict(vs.SAMPLES["pima"].table()).p_1.between(0, 1).all()
    with pytest.raises(vs.VarsiftError, match="Use the lasso"):
        vs.select(problem("abalone_sex"), "lars")
