"""The lasso on whole terms, and the adaptive lasso."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from sklearn.linear_model import Lasso, Ridge

import core as vs

from ..events.tables import problem_of, simulated
from ..support import fault, problem, random_frame, seeds


def with_categories(seed, family, n=90, p=4):
    """Two categories, of which one has a level with a single row."""
    if family in ("poisson", "cox"):
        frame = simulated(family, seed, n, [0.5, -0.4] + [0] * (p - 2), category=True).rename(
            columns={"kind": "group"}
        )
    else:
        frame = random_frame(seed, family, n, p)
    return frame.assign(shop=["rare", *np.random.default_rng(seed).choice(list("pqrst"), n - 1)])


def problem_for(family, frame, **options):
    return problem_of(family, frame, **options) if "e" in frame else vs.Problem(frame, "y", **options)


def residuals(task, predictor):
    """By lambda, row and equation: what the gradient of the log likelihood sums."""
    family, rows = task.outcome_family, task.rows
    if task.family in ("poisson", "cox"):
        likelihood = family.likelihood(rows)
        return [likelihood.residuals(likelihood.evaluate(scores)[1]).T for scores in predictor.scores(rows)]
    return (family.responses(rows) - predictor.predict(rows))[:, -1 if task.family == "logistic" else 0 :].mT


@settings(max_examples=40)
@given(
    seeds,
    st.sampled_from(list(vs.FAMILIES)),
    st.sampled_from([1, 1, 0.5, 0]),
    st.sampled_from([(90, 4), (40, 50)]),
    st.sampled_from([[], ["group"]]),
)
def test_meets_its_optimality_conditions_at_every_lambda(seed, family, l1_ratio, shape, keep):
    task = problem_for(family, with_categories(seed, family, *shape), keep=keep, splines=["x0"])
    rows, path = task.rows, vs.select(task, "lasso", l1_ratio=l1_ratio, folds=None)
    predictor, centred = path.predictor(path.knobs), rows.X - rows.X.mean(0)
    blocks = [rows.encoding.term_of == term for term in range(len(task.terms))]
    bases = [np.linalg.qr(centred[:, own]).Q * np.sqrt(rows.n) for own in blocks]
    for lam, stored, residual in zip(path.knobs, predictor.coefficients, residuals(task, predictor)):
        slopes = stored[1:]
        if family == "multinomial":  # a coefficient for every class, summing to zero
            slopes = np.c_[np.zeros(len(slopes)), slopes]
            slopes -= slopes.mean(1, keepdims=True)
        for own, basis, is_kept in zip(blocks, bases, rows.forced):
            beta, pull = basis.T @ centred[:, own] @ slopes[own] / rows.n, basis.T @ residual / rows.n
            weight = lam * np.sqrt(own.sum()) * (not is_kept)
            if beta.any():
                ridge = (1 - l1_ratio) / (rows.y.std() if family == "linear" else 1)
                assert np.abs(pull - weight * beta * (l1_ratio / np.linalg.norm(beta) + ridge)).max() < 1e-6
            else:
                assert np.linalg.norm(pull) <= weight * l1_ratio + 1e-6
    assert predictor.kept[0].sum() > 2 + len(keep)
    assert l1_ratio == 0 or predictor.kept[-1].sum() == len(keep)


@pytest.mark.parametrize("family", vs.FAMILIES)
@pytest.mark.parametrize("options", [{}, {"adaptive": True}, {"l1_ratio": 0.3}], ids=str)
def test_no_spelling_or_baseline_changes_it(family, options):
    frame = with_categories(1, family, 200).assign(arm=["x", "y"] * 100)
    renamed = frame.assign(group=frame.group.replace("a", "z"), arm=frame.arm.replace("x", "z"))
    products = {"interactions": [("group", "x0"), ("arm", "x1"), ("arm", "group")]}
    tasks = (
        problem_for(family, frame, **products),
        problem_for(family, renamed, baseline={"shop": "s"}, **products),
    )
    first, second = (vs.select(task, "lasso", folds=3, **options) for task in tasks)
    assert first.knobs == approx(second.knobs)
    assert first.cv.error.to_numpy()[50:] == approx(second.cv.error.to_numpy()[50:], rel=1e-4)
    for place in (55, 75, 90):
        a, b = first.at(first.knobs[place]), second.at(second.knobs[place])
        assert a.selected == b.selected
        assert a.in_sample().means == approx(b.in_sample().means, abs=1e-5)


def test_renaming_a_level_changes_the_selection_only_by_dummies():
    frame = fault("baseline_name").frame
    tasks = [vs.Problem(each, "y") for each in (frame, frame.assign(plan=frame.plan.replace("a", "z")))]
    whole, dummies = (
        [vs.select(t, "lasso", categories=c).default.selected for t in tasks] for c in ("whole", "dummies")
    )
    assert whole[0] == whole[1] and dummies == [["x0", "x1", "x2"], ["x0", "x1", "plan"]]


@pytest.mark.parametrize("name", ["diabetes", "pima", "hitters"])
def test_with_one_column_to_each_term_it_is_the_plain_lasso(name):
    whole, dummies = (
        vs.select(vs.SAMPLES[name].problem(), "lasso", categories=c) for c in ("whole", "dummies")
    )
    assert np.array_equal(
        whole.predictor(whole.knobs).coefficients, dummies.predictor(dummies.knobs).coefficients
    )
    pd.testing.assert_frame_equal(whole.cv, dummies.cv)


@pytest.mark.parametrize("family", ["linear", "logistic"])
@pytest.mark.parametrize("adaptive", [False, True])
def test_stacked_folds_equal_single_ones_even_where_a_level_is_absent(family, adaptive):
    task = problem_for(family, with_categories(2, family, 150))
    path, folds = vs.select(task, "lasso", adaptive=adaptive, folds=5), task.folds(5)
    assert path.sets_at_once >= 5
    errors = [
        path._run.method.refit(path.knobs[60:], train).errors(test)
        for train, test in map(folds.split, folds.ids)
    ]
    assert path.cv.error.to_numpy()[60:] == approx(np.average(errors, 0, folds.sizes), rel=1e-5)


def test_a_noise_category_is_not_favoured_for_its_many_levels():
    sooner = []
    for seed in range(60):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(
            {"x": rng.normal(size=300), "shop": rng.integers(0, 25, 300), "y": rng.normal(size=300)}
        )
        path = vs.select(vs.Problem(frame, "y", categorical=["shop"], group=None), "lasso", folds=None)
        sooner.append(path.steps.term[0] == "shop")
    assert 0.5 < np.mean(sooner) < 0.85  # each enters by its F statistic, and F(24) beats F(1) 2 times in 3


@pytest.mark.parametrize("shape", [(120, 8), (40, 60)], ids=["tall", "wide"])
def test_the_adaptive_lasso_is_the_lasso_on_columns_scaled_by_a_first_fit(shape):
    frame = random_frame(3, "linear", *shape, category=False)
    X, y = frame.drop(columns="y"), frame.y
    Z = ((X - X.mean()) / X.std(ddof=0)).to_numpy()
    first = np.abs(Ridge(alpha=shape[1] if shape[1] > shape[0] else 1e-12).fit(Z, y).coef_) / y.std(ddof=0)
    path = vs.select(vs.Problem(frame, "y"), "lasso", adaptive=True, folds=None)
    for lam in path.knobs[[50, 80]]:
        expected = Lasso(lam, tol=1e-13, max_iter=10**6).fit(Z * first, y).coef_ * first / y.std(ddof=0)
        assert expected.any()
        assert path.at(lam).effects.reindex(X.columns, fill_value=0).to_numpy() == approx(expected, abs=1e-6)


def test_the_adaptive_weights_are_learned_in_each_fold():
    """Weights from all the rows would make pure noise look predictable."""
    rng = np.random.default_rng(0)
    task = vs.Problem(pd.DataFrame(rng.standard_normal((60, 301))).add_prefix("x"), "x0")
    assert vs.select(task, "lasso", adaptive=True).cv.error.min() > 0.9 * task.rows.y.var()


def test_the_adaptive_lasso_copes_with_units_separation_and_aliasing():
    frame = problem("diabetes").table.frame
    frame = frame.assign(total=frame.tc + frame.ldl)
    a, b = (
        vs.select(vs.Problem(f, "y"), "lasso", adaptive=True).default
        for f in (frame, frame.assign(y=1e6 * frame.y))
    )
    assert a.effects.to_dict() == approx(b.effects.to_dict(), rel=1e-5)
    wine = vs.select(vs.SAMPLES["wine"].problem(), "lasso", adaptive=True).default
    assert 2 < len(wine.selected) < 13 and wine.stats["r2"] > 0.9
