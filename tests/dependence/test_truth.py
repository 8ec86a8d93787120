"""By simulation, with no options: tests hold their level, and noise is no finding."""

import numpy as np
import pandas as pd
import pytest

import core as vs

from .tables import COLUMNS, clustered, drifting

CASES = [(make, family) for make in (clustered, drifting) for family in ("linear", "logistic")]


@pytest.mark.parametrize(("make", "family"), CASES)
def test_noise_is_significant_in_about_one_test_in_twenty(make, family):
    p = [vs.Problem(make(seed, family), "y").full.table().p[COLUMNS] for seed in range(200)]
    assert 0.03 <= np.mean(np.array(p) < 0.05) <= 0.09


@pytest.mark.parametrize(("make", "family"), CASES)
def test_the_verdict_seldom_claims_a_signal_in_noise(make, family):
    verdicts = [vs.compare(vs.Problem(make(seed, family), "y"), ["pac"], repeats=1) for seed in range(30)]
    assert np.mean([verdict.recommended != "intercept" for verdict in verdicts]) <= 0.1


@pytest.mark.parametrize("family", ["linear", "logistic"])
def test_independent_rows_with_an_id_or_a_date_are_seldom_grouped(family):
    tables = [make(seed, family, 0.0) for make in (clustered, drifting) for seed in range(150)]
    assert np.mean([vs.Problem(table, "y").groups is not None for table in tables]) < 0.03


def test_no_sample_but_the_trial_is_grouped():
    assert [name for name, sample in vs.SAMPLES.items() if sample.problem().grouping] == ["respiratory"]


def pigs(seed):
    """Thirty of them, each weighed five times. Nothing in the table tells their weights."""
    rng = np.random.default_rng(seed)
    traits = pd.DataFrame({"Pig": 4600 + 3 * np.arange(30), "a": rng.random(30), "b": rng.random(30)})
    rows = traits.assign(y=rng.standard_normal(30)).loc[np.arange(30).repeat(5)].reset_index(drop=True)
    return rows.assign(y=rows.y + 0.5 * rng.standard_normal(150), week=np.tile(np.arange(5), 30))


def test_units_are_found_by_their_layout_under_any_name():
    problems = [vs.Problem(pigs(seed), "y") for seed in range(100)]
    assert all("“Pig”" in problem.grouping and "Pig" not in problem.terms for problem in problems)
    assert np.mean([problem.full.table().p[["a", "b"]] < 0.05 for problem in problems]) < 0.09


def test_a_table_that_is_sorted_by_a_predictor_is_not_grouped():
    frame = pigs(0).rename(columns={"Pig": "dose"})
    assert not vs.Problem(frame.assign(a=frame.dose // 20, b=1 / frame.dose), "y").grouping


def test_growth_within_each_unit_does_not_hide_the_units():
    frame = pigs(0)
    assert "“Pig”" in vs.Problem(frame.assign(y=frame.y + 10 * frame.week), "y").grouping
