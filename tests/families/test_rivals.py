"""Of many models that each add a column, few are fitted, and the best is never missed."""

import numpy as np
import pytest
from hypothesis import given
from pytest import approx

import core as vs
from core.fitting import rivals

from ..support import seeds

FAMILIES = ["logistic", "poisson", "cox"]


def wide_problem(family, seed):
    return vs.Simulation(40, 3, 42, family=family, seed=seed).problem()


def fitter_of(problem):
    return problem.outcome_family.fitter(problem.rows)


@pytest.mark.parametrize("family", FAMILIES)
@given(seeds)
def test_no_bound_is_too_high_and_the_best_moves_are_exact(family, seed):
    problem = wide_problem(family, seed)
    terms = np.arange(len(problem.terms))
    kept = terms < seed % 6
    bounds = fitter_of(problem).trials(kept, terms, best_only=True)[0]
    exact = fitter_of(problem).trials(kept, terms)[0]
    assert exact.min() < 1e-3 or (bounds <= exact + 1e-4).all()
    for side in (kept, ~kept):
        assert bounds[side].min(initial=np.inf) == approx(exact[side].min(initial=np.inf), abs=1e-4)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_shared_first_step_rules_out_most(family, monkeypatch):
    stacked, maximise_all = [], rivals.maximise_all

    def counting(likelihood, Z, *others, **options):
        stacked.append(len(Z))
        return maximise_all(likelihood, Z, *others, **options)

    monkeypatch.setattr(rivals, "maximise_all", counting)
    terms = np.arange(45)
    fitter_of(wide_problem(family, 0)).trials(terms < 2, terms[2:], best_only=True)
    assert 0 < sum(stacked) < 20


def test_a_nearly_aliased_column_is_not_ruled_out():
    rng = np.random.default_rng(5)
    frame = vs.Simulation(60, 3, 67).frame()
    first, second = frame.columns.drop("y")[:2]
    hidden = rng.standard_normal(60)
    frame = frame.assign(**{second: frame[first] + 3e-7 * hidden}, y=rng.poisson(np.exp(2 + hidden)))
    terms = np.arange(70)
    fitter = fitter_of(vs.Problem(frame, "y", family="poisson"))
    assert fitter.trials(terms == 0, terms[1:], best_only=True)[0].argmin() == 0
