"""Many additions that are tested together get the tests that each gets by itself."""

import numpy as np
import pytest
from hypothesis import given, settings
from pytest import approx

import core as vs
from core.fitting import toggled
from core.fitting.robust import Jackknifed
from core.fitting.robust_moves import robust_tests

from ..support import random_frame, seeds


def messy_problem(seed, family):
    """With a total, a rare level, an indicator of one row and, for some seeds, a far value."""
    frame, rng = (
        random_frame(seed, "linear" if family in ("poisson", "cox") else family, n=90, p=6),
        np.random.default_rng(seed),
    )
    frame = frame.assign(total=frame.x0 + frame.x1, kind=rng.choice(list("abc"), 90, p=[0.6, 0.35, 0.05]))
    frame = frame.assign(
        once=np.arange(90) == 7, w=rng.uniform(0.5, 2, 90), g=rng.integers(rng.choice([8, 40]), size=90)
    )
    frame.loc[3, "x2"] *= rng.choice([1, 1e2, 1e6])
    roles = {"group": "g", "weights": "w"} if seed % 2 else {"group": None, "weights": "w", "exclude": ["g"]}
    if family in ("poisson", "cox"):
        frame["y"] = 1 + rng.poisson(np.exp(frame.y / frame.y.std()))
    if family == "cox":
        frame["died"], roles["status"] = rng.random(90) < 0.7, "died"
    return vs.Problem(frame, "y", family=family, **roles)


@pytest.mark.parametrize("family", vs.FAMILIES)
@settings(max_examples=12)
@given(seeds)
def test_together_is_as_one_by_one(family, seed):
    problem = messy_problem(seed, family)
    fitter = problem.outcome_family.fitter(problem.rows)
    kept = np.random.default_rng(seed).random(len(problem.terms)) < 0.3
    terms = np.flatnonzero(~kept)
    alone = [Jackknifed(fitter, toggled(kept, t)).tests(np.array([t]), of_dropping=True) for t in terms]
    assert np.array(robust_tests(fitter, kept, terms)) == approx(
        np.hstack(alone), rel=3e-3, abs=3e-3, nan_ok=True
    )


@pytest.mark.parametrize("family", ["linear", "logistic"])
def test_a_wide_step_refits_few_candidates_by_themselves(family, monkeypatch):
    frame = random_frame(0, family, n=60, p=100, category=False).assign(g=np.arange(60) // 2)
    problem, made = vs.Problem(frame, "y", group="g"), []
    monkeypatch.setattr(
        "core.fitting.robust_moves.Jackknifed", lambda *args: made.append(args) or Jackknifed(*args)
    )
    robust_tests(problem.outcome_family.fitter(problem.rows), np.arange(100) < 2, np.arange(2, 100))
    assert 1 <= len(made) <= 3


def test_half_samples_of_three_rows_can_be_searched():
    frame = random_frame(0, n=6, p=6, category=False).assign(w=[1, 2, 1, 3, 1, 2])
    result = vs.stability(vs.Problem(frame, "y", weights="w"), "forward", resamples=10)
    assert len(result.kept) == 10


@pytest.mark.parametrize("family", vs.FAMILIES)
@settings(max_examples=12)
@given(seeds)
def test_the_screen_keeps_the_most_significant_addition(family, seed):
    problem = messy_problem(seed, family)
    fitter, kept = problem.fitter, np.random.default_rng(seed).random(len(problem.terms)) < 0.3
    screened, exact = (robust_tests(fitter, kept, np.flatnonzero(~kept), only) for only in (True, False))
    assert np.nan_to_num(screened.log_p).min() == approx(np.nan_to_num(exact.log_p).min())


@pytest.mark.parametrize("family", ["logistic", "multinomial"])
def test_the_screen_rules_out_most_of_many_weak_additions(family):
    frame = random_frame(0, family, n=400, p=60, category=False).assign(g=np.arange(400) // 2)
    frame["y"] = np.random.default_rng(0).permutation(frame.y)
    fitter, kept = vs.Problem(frame, "y", group="g").fitter, np.arange(60) < 2
    screened, exact = (robust_tests(fitter, kept, np.arange(2, 60), only).log_p for only in (True, False))
    assert screened.argmin() == exact.argmin()
    assert np.mean(screened == 0) > 0.5
