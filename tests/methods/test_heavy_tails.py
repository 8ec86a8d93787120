"""Adjustments for many tests need very small p-values to hold, also where few rows carry a term."""

import numpy as np
import pandas as pd
import pytest

import core as vs


def problem_of(family, seed, effect=0.0, rows=300, carrying=4):
    """Errors are skewed. Each of 15 columns marks a few rows, and only the first can matter."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({f"rare{j}": 1 * (rng.permutation(rows) < carrying) for j in range(15)})
    frame["x"] = rng.standard_normal(rows)
    score = 0.6 * frame.x + effect * frame.rare0
    frame["y"] = {
        "linear": score + rng.lognormal(size=rows),
        "poisson": rng.poisson(rng.exponential(np.exp(1 + score))),
        "cox": rng.exponential(np.exp(-score)),
    }[family]
    if family == "cox":
        return vs.Problem(frame.assign(died=rng.random(rows) < 0.5), "y", status="died", group=None)
    return vs.Problem(frame, "y", family=family, group=None)


def by_holm(problem):
    return vs.select(problem, "significance", adjust="holm")


@pytest.mark.parametrize("family", ["linear", "poisson", "cox"])
def test_holm_seldom_lets_a_rare_column_of_noise_through(family):
    kept = [set(by_holm(problem_of(family, seed)).at(0.05).selected) for seed in range(80)]
    assert np.mean([bool(terms - {"x"}) for terms in kept]) <= 0.125
    assert np.mean(["x" in terms for terms in kept]) > 0.85


@pytest.mark.parametrize(("family", "effect"), [("linear", 6), ("poisson", 3), ("cox", 3)])
def test_a_plain_effect_on_a_few_rows_is_still_found(family, effect):
    for seed in range(5):
        assert "rare0" in by_holm(problem_of(family, seed, effect, carrying=12)).at(0.05).selected


def test_the_p_value_is_near_that_of_shuffling_the_rows():
    frame = problem_of("linear", 1, effect=3.5, carrying=6).table.frame[["rare0", "y"]]
    problem, y = vs.Problem(frame, "y", group=None), frame.y.to_numpy()
    sums = np.random.default_rng(0).choice(y, (400_000, 6)).sum(1)
    shuffled = np.mean(sums >= y @ frame.rare0)
    path = by_holm(problem)
    assert shuffled / 3 < path.candidates(0.05).p["rare0"] < 3 * shuffled
    assert vs.select(problem, "significance").candidates(0.05).p["rare0"] < shuffled / 30
    assert "“rare0”" in path.departures([])[0]


def test_columns_that_all_rows_carry_keep_the_textbook_test():
    problem = problem_of("linear", 0)
    assert by_holm(problem).candidates(0.05).p.x == vs.select(problem, "significance").candidates(0.05).p.x


def test_with_light_tails_no_test_is_said_to_differ():
    frame = problem_of("linear", 0).table.frame.assign(y=np.random.default_rng(0).uniform(size=300))
    assert by_holm(vs.Problem(frame, "y", group=None)).departures([]) == []
