"""A robust variance is only as good as the few groups that it comes from."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

import core as vs

ROWS, GROUP_SIZE = 400, 5
ROLES = {"weighted": {"weights": "w", "group": None}, "grouped": {"group": "g"}}
SIZES = {"two rows": [2], "two groups": [10], "uneven": [2, 2, 3, 5, 8, 10, 10, 15, 30, 60]}


def problem_of(seed, sizes, rows_are, family="linear", effect=0.0):
    """The levels have those sizes, beside a baseline. Only the last has the effect."""
    rng, group = np.random.default_rng(seed), np.arange(ROWS) // GROUP_SIZE
    codes = np.repeat(np.arange(len(sizes) + 1)[::-1], [*sizes[::-1], ROWS - sum(sizes)])
    shared = rng.standard_normal(ROWS)[group] * (rows_are == "grouped")
    y = rng.standard_normal(ROWS) + shared + effect * (codes == len(sizes))
    frame = pd.DataFrame({"level": np.array(list("abcdefghijk"))[codes], "y": y})
    frame = frame.assign(g=group) if rows_are == "grouped" else frame.assign(w=rng.uniform(0.5, 2, ROWS))
    if family == "cox":
        frame = frame.assign(y=np.exp(y), died=rng.random(ROWS) < 0.7)
    return vs.Problem(frame, "y", status="died" if family == "cox" else None, **ROLES[rows_are])


def p_of_level(problem):
    return vs.select(problem, "backward").candidates(1.0, step=0).p["level"]


@pytest.mark.parametrize(
    ("sizes", "rows_are", "family"),
    [
        ("two rows", "weighted", "linear"),
        ("uneven", "weighted", "linear"),
        ("two groups", "grouped", "linear"),
        ("uneven", "grouped", "linear"),
        ("two rows", "grouped", "cox"),
    ],
)
def test_rare_levels_of_noise_are_seldom_significant(sizes, rows_are, family):
    p = np.array([p_of_level(problem_of(seed, SIZES[sizes], rows_are, family)) for seed in range(100)])
    assert np.mean(p < 0.05) <= 0.08
    assert p.min() > 0.001


@pytest.mark.parametrize("rows_are", ROLES)
def test_a_real_effect_is_found_beside_rare_levels(rows_are):
    p = [p_of_level(problem_of(seed, [1, *SIZES["uneven"][1:]], rows_are, effect=3)) for seed in range(20)]
    assert np.mean(np.array(p) < 0.05) >= 0.9


def test_a_rare_levels_interval_covers():
    tables = [problem_of(seed, [10], "grouped").full.table().iloc[-1] for seed in range(100)]
    assert np.mean([row.lower < 0 < row.upper for row in tables]) >= 0.93


def test_a_rare_levels_band_covers():
    def covers(problem):
        low, high = problem.full.confidence_band(problem.rows)[:, 0]
        return low < 0 < high

    assert np.mean([covers(problem_of(seed, [10], "grouped")) for seed in range(100)]) >= 0.93


@pytest.mark.parametrize("family", ["linear", "cox"])
def test_a_level_of_one_group_is_never_significant(family):
    problem = problem_of(0, [5], "grouped", family, effect=3)
    assert min(problem.full.table().p.iloc[-1], p_of_level(problem)) > 0.3


def test_a_far_value_that_agrees_does_not_hide_an_effect():
    rng, found = np.random.default_rng(0), []
    for _ in range(20):
        x = np.r_[150, rng.standard_normal(ROWS - 1)]
        frame = pd.DataFrame({"x": x, "w": rng.uniform(0.5, 2, ROWS), "y": 2 * x + rng.standard_normal(ROWS)})
        found += vs.select(vs.Problem(frame, "y", weights="w"), "backward").default.selected
    assert len(found) == 20


def test_a_saved_model_keeps_each_coefficients_degrees_of_freedom(tmp_path):
    model = problem_of(0, SIZES["uneven"], "weighted").full
    model.save(tmp_path / "model.json")
    pd.testing.assert_frame_equal(vs.load_model(tmp_path / "model.json").table(), model.table())


def test_common_levels_have_statsmodels_wald_test():
    problem = problem_of(1, [90, 100, 110], "weighted")
    frame = pd.DataFrame(problem.rows.X, columns=list("bcd")).assign(y=problem.rows.y)
    fit = smf.wls("y ~ b + c + d", frame, weights=problem.rows.weights).fit(cov_type="HC3", use_t=True)
    assert p_of_level(problem) == approx(fit.f_pvalue, rel=0.02)


@pytest.mark.parametrize("family", ["logistic", "poisson", "multinomial"])
def test_noise_is_seldom_significant_for_three_events(family):
    rng, p = np.random.default_rng(0), []
    for _ in range(30):
        frame = (
            pd.DataFrame(rng.standard_normal((ROWS, 4))).add_prefix("x").assign(w=rng.uniform(0.5, 2, ROWS))
        )
        common = rng.integers(2, size=ROWS) * (family == "multinomial")
        frame["y"] = np.where(np.arange(ROWS) < 3, common.max() + 1, common)
        path = vs.select(vs.Problem(frame, "y", family=family, weights="w"), "backward")
        p += path.candidates(1.0, step=0).p.tolist()
    assert np.mean(np.array(p) < 0.05) <= 0.09
    assert min(p) > 0.001
