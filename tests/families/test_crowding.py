"""With many slopes for its rows, a model's likelihood ratios are larger than the textbook says."""

import io

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx

import core as vs
from core.rows import RowSets

FAMILIES = ["logistic", "multinomial", "cox"]


def problem_of(family, seed, rows=200, columns=40, slope=1.0):
    """Only x0 matters."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.standard_normal((rows, columns))).add_prefix("x")
    score = slope * frame.x0
    if family == "cox":
        frame = frame.assign(y=rng.exponential(np.exp(-score)), died=rng.random(rows) < 0.5)
        return vs.Problem(frame, "y", status="died", group=None)
    cuts = [0.5] if family == "logistic" else [-0.7, 0.7]
    frame["y"] = np.digitize(score + rng.logistic(size=rows), cuts)
    return vs.Problem(frame, "y", family=family, group=None)


def p_values(problem, method):
    return vs.select(problem, method).candidates(1.0, step=0).p.to_numpy()


@pytest.mark.parametrize("family", FAMILIES)
def test_noise_is_significant_in_about_a_twentieth_of_tests(family):
    problems = [problem_of(family, seed) for seed in range(20)]
    for method in ("backward", "significance"):
        p = np.array([p_values(problem, method) for problem in problems])
        assert 0.02 < np.mean(p[:, 1:] < 0.05) < 0.07
        assert np.mean(p[:, 0] < 0.05) > 0.9


def test_the_standard_errors_grow_by_what_the_model_says():
    problem = problem_of("logistic", 0)
    textbook = sm.Logit(problem.rows.y, sm.add_constant(problem.rows.X)).fit(disp=0)
    model, crowding = problem.full, 1 / (1 - 40 / (-2 * textbook.llf))
    assert model.stats["crowding"] == approx(crowding)
    assert model.table().se.to_numpy() == approx(textbook.bse * crowding**0.5, rel=1e-5)
    assert model.table().p.to_numpy()[1:] == approx(p_values(problem, "significance"))
    assert f"{crowding**0.5 - 1:.0%} larger" in str(model.notices[-1])
    assert f"{crowding**0.5:.4f}" in vs.export.r_script(model)[0]
    assert vs.load_model(io.StringIO(model.to_json())).table().equals(model.table())
    assert "Sur et al." in vs.export.methods_paragraph(problem, vs.select(problem))


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("rows", "columns"), [(50, 5), (1_000, 20)])
def test_few_slopes_or_many_rows_keep_the_textbook_tests(family, rows, columns):
    assert "crowding" not in problem_of(family, 0, rows, columns).full.stats


@pytest.mark.parametrize(("slope", "promises"), [(1, True), (30, False)])
def test_the_filter_promises_nothing_if_the_crowded_model_separates(slope, promises):
    path = vs.select(problem_of("logistic", 0, slope=slope), "significance", adjust="fdr")
    assert ("too few" not in path.promise(0.05).at(0.05)) == promises


@pytest.mark.parametrize("family", FAMILIES)
def test_half_samples_get_the_same_tests_in_a_stack_as_alone(family):
    problem = problem_of(family, 0, columns=14)
    rng, path = np.random.default_rng(0), vs.select(problem, "backward")
    halves = [problem.rows.take(np.sort(rng.permutation(200)[:size])) for size in range(100, 200, 8)]
    together, alone = path.selections(RowSets(halves)), [path.selections(RowSets([rows])) for rows in halves]
    for alpha in np.geomspace(1e-3, 0.9, 60):
        assert (together.kept(alpha) == np.vstack([own.kept(alpha) for own in alone])).all()
