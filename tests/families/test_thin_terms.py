"""A category of many small levels gives a likelihood ratio that is larger than the textbook says."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats

import core as vs
from core.fitting import OneSet
from core.rows import RowSets

KINDS = ["logistic", "multinomial", "overdispersed", "cox"]


def frame_of(seed, kind, rows=240, levels=48, effect=0.0, slope=0.5):
    """`x` matters. The levels' own effects have that standard deviation."""
    rng = np.random.default_rng(seed)
    codes, x = rng.integers(levels, size=rows), rng.standard_normal(rows)
    score = slope * x + effect * rng.standard_normal(levels)[codes]
    latent = score + rng.logistic(size=rows)
    y = {
        "logistic": latent > 0,
        "multinomial": np.digitize(latent, [-0.7, 0.7]),
        "overdispersed": rng.poisson(rng.gamma(np.exp(score) / 3, 6)),
        "cox": rng.exponential(np.exp(-score)),
    }[kind]
    frame = pd.DataFrame({"town": [f"town {code}" for code in codes], "x": x, "y": 1 * y})
    return frame.assign(died=rng.random(rows) < 0.7) if kind == "cox" else frame


def problem_of(frame, kind):
    family = "poisson" if kind == "overdispersed" else kind
    return vs.Problem(frame, "y", family=family, status="died" if kind == "cox" else None, group=None)


def town_test(problem, method="backward"):
    return vs.select(problem, method).candidates(1.0, step=0).loc["town"]


def town_p(problem):
    fitter = problem.fitter
    tests = OneSet(fitter, np.array([[True, True]]), {}).tests(np.array([[True, False]]), best_only=False)
    return np.exp(tests.log_p[0, 0])


@pytest.mark.parametrize("kind", KINDS)
def test_many_small_levels_of_noise_are_seldom_significant(kind):
    p = np.array([town_p(problem_of(frame_of(seed, kind), kind)) for seed in range(60)])
    assert np.mean(p < 0.05) <= 0.1
    assert 0.35 < p.mean() < 0.7


@pytest.mark.parametrize("kind", KINDS)
def test_their_real_effects_are_found(kind):
    p = [town_p(problem_of(frame_of(seed, kind, effect=1.5), kind)) for seed in range(10)]
    assert np.mean(np.array(p) < 0.05) >= 0.8


def test_one_extreme_level_is_not_hidden():
    frame = frame_of(0, "overdispersed")
    frame.loc[frame.town == "town 1", "y"] += 300
    assert town_p(problem_of(frame, "overdispersed")) < 1e-20


@pytest.mark.parametrize(("rows", "levels"), [(40, 5), (2_000, 20)])
def test_few_or_large_levels_keep_the_textbook_test(rows, levels):
    frame = frame_of(0, "logistic", rows, levels)
    larger, smaller = (smf.logit(f"y ~ {terms}", frame).fit(disp=0) for terms in ("town + x", "x"))
    expected = stats.chi2.sf(2 * (larger.llf - smaller.llf), levels - 1)
    assert town_test(problem_of(frame, "logistic")).p == approx(expected, rel=1e-4)


def test_the_score_test_has_the_moments_of_tossed_signs():
    frame = frame_of(3, "logistic")
    problem = problem_of(frame, "logistic")
    fitted = smf.logit("y ~ x", frame).fit(disp=0).predict()
    roots = np.sqrt(fitted * (1 - fitted))[:, None]
    columns = np.c_[np.ones(len(frame)), frame.x, pd.get_dummies(frame.town, drop_first=True)]
    parts = np.linalg.qr(columns * roots).Q[:, 2:] * (frame.y.to_numpy() - fitted)[:, None] / roots
    signs = np.random.default_rng(0).choice([-1, 1], (50_000, len(frame)))
    tossed = np.square(signs @ parts).sum(1)
    scale = tossed.var() / tossed.mean() / 2
    statistic = np.square(parts.sum(0)).sum() * (1 - 1 / len(frame))
    expected = stats.chi2.sf(statistic / scale, tossed.mean() / scale)
    assert town_test(problem).p == approx(expected, rel=0.03)


@pytest.mark.parametrize("kind", KINDS)
def test_every_page_gives_the_same_p_value(kind):
    problem = problem_of(frame_of(1, kind), kind)
    p = town_test(problem).p
    assert town_test(problem, "significance").p == approx(p)
    assert vs.select(problem, "forward").steps.set_index("term").score["town"] == approx(p)
    assert vs.select(problem, "backward").steps.set_index("term").score["town"] == approx(p)


@pytest.mark.parametrize("method", ["backward", "forward"])
@pytest.mark.parametrize("kind", KINDS)
def test_each_move_is_the_best_of_all_the_checked_candidates(kind, method):
    frame = frame_of(2, kind, rows=120, levels=15, effect=1.0)
    others = {f"other{j}": frame_of(10 + j, kind, rows=120, levels=12).town for j in range(3)}
    path = vs.select(problem_of(frame.assign(**others), kind), method)
    knob = 1e-200 if method == "backward" else 1.0
    for step, move in enumerate(path.trace(knob).itertuples()):
        p = path.candidates(knob, step).query("kept" if method == "backward" else "not kept").p
        assert [p[move.term], move.score] == approx(
            [p.max() if method == "backward" else p.min()] * 2, rel=1e-3
        )


def test_half_samples_get_the_same_tests_in_a_stack_as_alone():
    problem = problem_of(frame_of(0, "logistic", rows=230, levels=8, effect=0.6), "logistic")
    rng, path = np.random.default_rng(0), vs.select(problem, "backward")
    halves = [problem.rows.take(np.sort(rng.permutation(230)[:size])) for size in range(100, 230, 8)]
    assert 0 < sum(problem.outcome_family.fitter(rows).thin.any() for rows in halves) < len(halves)
    together, alone = path.selections(RowSets(halves)), [path.selections(RowSets([rows])) for rows in halves]
    for alpha in np.geomspace(1e-3, 0.9, 60):
        assert (together.kept(alpha) == np.vstack([own.kept(alpha) for own in alone])).all()
