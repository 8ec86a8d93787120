"""By simulation, with no options: tests hold their level, and noise is no finding."""

import numpy as np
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
