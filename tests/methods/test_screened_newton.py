"""A wide table's path is followed on a few of its columns, and must be the path on all of them."""

import numpy as np
import pytest

import core as vs
from benchmarks.space import Shape, table_of
from core.methods import configure
from core.methods.solvers import screened_newton


def wide_problem(family, **options):
    """x0 tells nothing by itself, but cancels the noise in x1: no screen at the start would hold it."""
    frame = table_of(np.random.default_rng(0), Shape(50, 150, levels=4), family).drop(columns=["unit", "w"])
    noise = np.random.default_rng(1).standard_normal(len(frame))
    frame = frame.assign(x0=noise, x1=frame.x0 + noise)
    return vs.Problem(frame, "y", family=family, status="status" if family == "cox" else None, **options)


@pytest.mark.parametrize("family", vs.FAMILIES)
@pytest.mark.parametrize(("options", "keep"), [({}, []), ({"l1_ratio": 0.8, "adaptive": True}, ["x9"])])
def test_a_screened_path_equals_that_on_all_the_columns(family, options, keep, monkeypatch):
    problem = wide_problem(family, keep=keep)

    def coefficients():
        path = configure("lasso", options, problem.outcome_family)(problem.rows)
        return path.predictor(path.knobs[50:]).coefficients

    expected, overlooked = coefficients(), []
    solve_within = screened_newton.ScreenedNewton._solve_within

    def watched(solver, screen, lambdas):
        overlooked.append(np.count_nonzero(expected.any((0, 2))) > screen.sum())
        return solve_within(solver, screen, lambdas)

    monkeypatch.setattr(screened_newton.ScreenedNewton, "_solve_within", watched)
    for name, value in {"LEAST_GROUPS": 0, "SHARE": 0.01, "PER_MEMBER": 1}.items():
        monkeypatch.setattr(screened_newton, name, value)
    assert coefficients() == pytest.approx(expected, abs=1e-5)
    assert any(overlooked)  # so the check had columns to find
