"""The takeaways of the lessons on significance, PAC, noise and twins."""

import numpy as np
import pytest

from core.teaching import big_data, classics, noise, twins
from core.teaching.published import EXAMPLES
from tests.support import reference


@pytest.mark.parametrize("expected", reference("simulation"), ids=lambda case: case["n"])
def test_frequencies_agree_with_r(expected):
    result = big_data.simulate(expected["n"], seed=0)
    runs = np.array([big_data.REPEATS[expected["n"]], expected["runs"]])
    ours = {"significance_0.05": result.by_test} | {f"greedy_{k}": result.by_pac[k] for k in (0.01, 0.05)}
    for rule, shares in ours.items():
        theirs = np.array(list(expected[rule]["share_kept"].values()))
        pooled = runs @ [shares, theirs] / runs.sum()
        assert (np.abs(shares - theirs) <= 3.5 * np.sqrt(pooled * (1 - pooled) * (1 / runs).sum())).all()


def test_many_rows_make_the_test_keep_what_pac_drops():
    few, many = big_data.simulate(100, seed=1), big_data.simulate(30_000, seed=1)
    assert few.by_test[3] < 0.2 and "usually misses" in few.scene(0.01).takeaway
    assert (many.by_test[3], many.by_pac[0.01][3]) == (1, 0)
    assert "x4 in 100%" in many.scene(0.01).takeaway and "large enough" in many.scene(0.01).takeaway
    assert many.by_pac[0.001][3] > 0.9 and "too strict" in many.scene(0.001).takeaway


@pytest.mark.parametrize(
    ("example", "problem", "criterion", "same"),
    [
        ("pima_linear", "pima_linear", "adj_r2", (True, True)),
        ("pima", "pima", "aic", (True, True)),
        ("pima_loo", "pima", "loo_accuracy", (False, False)),
        ("breast_cancer", "breast_cancer", "aic", (True, True)),
        ("page_blocks", "page_blocks_5472", "aic", (True, False)),
        ("wine", "wine", "aic", (True, True)),
        ("protein", "casp", "adj_r2", (True, True)),
    ],
)
def test_classics_agree_with_r_and_explain_each_departure_from_print(example, problem, criterion, same):
    result = classics.compare(example)
    kept = [list(np.array(result.terms)[row]) for row in result.kept]
    cases = {
        (case["rule"], case["k"]): case
        for case in reference("pac")
        if (case["problem"], case["criterion"]) == (problem, criterion)
    }
    rules = ["slides"] if example == "wine" else ["slides", "greedy"]  # under separation, least losses tie
    expected = [cases[rule, k]["kept"] for rule in rules for k in classics.TOLERANCES]
    assert kept[: len(expected)] == expected
    assert kept[-1] == reference("significance")[problem]["kept_0.05"]
    assert result.full == pytest.approx(cases["slides", 0.01]["full"], rel=1e-5)
    assert (result.same_variables, result.same_criterion) == same
    assert all(same) or EXAMPLES[example].caveat
    assert EXAMPLES[example].caveat in result.scene().takeaway


@pytest.mark.parametrize("column", classics.LESSONS[1].controls[1].options)
def test_least_loss_ignores_units(column):
    result = classics.rescale(column)
    assert all((kept[1] == result.kept[1][1]).all() for kept in result.kept.values())


def test_smallest_coefficient_changes_its_mind():
    result = classics.rescale("Gluc")
    assert result.kept[1][0].sum() == 4 and result.kept[1000][0].all()
    assert "is Gluc's" in result.scene(1000).takeaway
    assert "now also keeps BP, Thick, Insul, Age" in result.scene(1000).takeaway
    assert "now" not in result.scene(1).takeaway.split()


def test_noise_improves_the_fit_and_only_honest_validation_sees_the_harm():
    clean, noisy = noise.simulate(0, seed=0), noise.simulate(40, seed=0)
    fit, after, inside, truth = noisy.errors
    assert not clean.false_picks.any() and noisy.false_picks.mean() == pytest.approx(0.05 * 40, abs=0.5)
    assert fit < clean.errors[0] - 0.05 and truth > clean.errors[3] + 0.1
    assert after < 1.02 and inside == pytest.approx(truth, abs=0.1)
    assert clean.errors[1:] == pytest.approx(1 + 4 / 95, abs=0.04)  # least squares with four parameters
    assert "hides the damage" in noisy.scene().takeaway and "near the truth" in clean.scene().takeaway


def test_twins_are_swapped_only_when_they_correlate():
    apart, close = twins.simulate(0, seed=1), twins.simulate(0.99, seed=1)
    assert (apart.shares[3] > 0.95).all() and "little to swap" in apart.scene().takeaway
    _, only_a, only_b, both = close.shares
    assert only_a[:2] == pytest.approx(0.5, abs=0.1) and only_b[:2] == pytest.approx(0.5, abs=0.1)
    assert both[2] < 0.7 and both[3] > 0.95 and "luck" in close.scene().takeaway
    assert np.corrcoef(close.slopes.T)[0, 1] < -0.95
