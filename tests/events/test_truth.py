"""Defining properties, and statistical claims on tables whose truth is known."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from pytest import approx

import core as vs
from core.fitting.risk_sets import RiskSets
from core.methods import configure
from core.rows import DrawnSets

from ..support import design, seeds
from .tables import problem_of, simulated

families = pytest.mark.parametrize("family", ["poisson", "cox"])


def log_likelihood(family, frame, terms):
    X = design(frame, terms)
    if family == "poisson":
        return sm.GLM(frame.y, X, sm.families.Poisson(), exposure=frame.e).fit().llf
    model = sm.PHReg(frame.y, X[:, 1:], frame.e, ties="efron")
    return model.loglike(model.fit().params)


@families
@settings(max_examples=5)
@given(seed=seeds)
def test_best_subsets_is_brute_force(family, seed):
    frame = simulated(family, seed, n=80, ties=True, category=True)
    task = problem_of(family, frame)
    path = vs.select(task, "best_subsets")
    for size in range(1, 5):
        best = max(log_likelihood(family, frame, terms) for terms in combinations(task.terms, size))
        assert path.at(size).stats["log_lik"] == approx(best)


@families
@given(seed=seeds)
def test_the_bounds_never_pass_over_the_best_move(family, seed):
    frame = simulated(family, seed, n=20 + seed % 200, effects=(1, 0.1, 0, -0.5, 0.05, 0), category=True)
    frame.loc[0, "kind"], frame.loc[1, ["kind", "y" if family == "poisson" else "e"]] = "alone", ["none", 0]
    task = problem_of(family, frame.drop(columns="kind") if seed % 2 else frame)
    terms, kept = np.arange(len(task.terms)), np.random.default_rng(seed).random(len(task.terms)) < 0.6
    bounded = task.fitter.trials(kept, terms, best_only=True)[0]
    exact = task.outcome_family.fitter(task.rows).trials(kept, terms)[0]
    assert (bounded <= exact + 1e-6).all()
    assert bounded.min() == approx(exact.min())


@families
@pytest.mark.parametrize(
    ("method", "options"),
    [("pac", {}), ("stepwise", {}), ("backward", {"criterion": "bic"}), ("best_subsets", {})],
)
def test_stacked_searches_equal_single_ones(family, method, options):
    task = problem_of(
        family, simulated(family, 1, effects=(0.3, 0, 0.1, 0.15), dispersion=2, ties=True, category=True)
    )
    path, rng = vs.select(task, method, **options), np.random.default_rng(0)
    sets = DrawnSets(task.rows, [rng.permutation(150)[: 70 + i % 3] for i in range(24)])
    assert len(task.outcome_family.stacked_models(sets, task.rows, task.rows.forced).sets) == 24
    together = path.selections(sets)
    alone = [path._run.method.refit(path.knobs, rows).kept for rows in sets]
    assert np.array_equal(np.stack([together.kept(knob) for knob in path.knobs], axis=1), alone)


@given(seed=seeds)
def test_the_partial_likelihood_and_the_concordance_are_their_definitions(seed):
    rng = np.random.default_rng(seed)
    times, status = rng.integers(0, 8, 25).astype(float), np.r_[1, rng.integers(0, 2, 24)]
    scores = rng.integers(-3, 3, 25) * 10.0 ** rng.integers(-1, 4)  # some far beyond what exp can hold
    expected = scores @ status
    for time in np.unique(times[status == 1]):
        tied, at_risk = (times == time) & (status == 1), times >= time
        for k in range(tied.sum()):
            expected -= np.logaddexp.reduce((scores + np.log(1 - tied * k / tied.sum()))[at_risk])
    sets = RiskSets(times, status)
    assert sets.risks(scores).log_likelihood == approx(expected)
    assert sets.expected(sets.risks(scores)).sum() == approx(status.sum())
    first = (status[:, None] == 1) & ((times[:, None] < times) | ((times[:, None] == times) & (status == 0)))
    assert sets.concordance(scores) == approx((1 + np.sign(scores[:, None] - scores)[first].mean()) / 2)


@pytest.mark.parametrize(("family", "dispersion"), [("poisson", 5), ("poisson", 1), ("cox", 1)])
def test_noise_is_significant_in_a_twentieth_of_tests(family, dispersion):
    wald, ratio = [], []
    for seed in range(250):
        task = problem_of(family, simulated(family, seed, effects=[0] * 6, dispersion=dispersion))
        wald += task.full.table().p.iloc[-6:].tolist()
        ratio += configure("backward", {}, task.outcome_family)(task.rows).candidates(1, 0).p.tolist()
    assert [np.mean(np.array(p) < 0.05) for p in (wald, ratio)] == approx([0.05, 0.05], abs=0.02)


def negative_binomial(seed, n=400):
    """The variance is the mean plus its square. Only x0 matters."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, 9))
    y = rng.poisson(rng.exponential(np.exp(1 + X[:, 0])))
    return vs.Problem(pd.DataFrame(X).add_prefix("x").assign(y=y), "y", family="poisson", group=None)


def test_so_it_is_when_large_counts_vary_the_most():
    p = np.array([negative_binomial(seed).full.table().p.iloc[1:] for seed in range(120)])
    assert np.mean(p[:, 1:] < 0.05) == approx(0.05, abs=0.02)  # by Pearson's dispersion, 0.17
    assert (p[:, 0] < 1e-6).all()


def test_the_rows_are_then_weighed_by_their_expected_counts():
    task = negative_binomial(0)
    fit = sm.GLM(task.rows.y, sm.add_constant(task.rows.X), sm.families.Poisson()).fit(tol=1e-12)
    unspent = fit.mu * (1 - fit.get_influence().hat_matrix_diag)
    assert task.full.stats["dispersion"] == approx(np.square(fit.resid_response).sum() / unspent.sum())


@pytest.mark.parametrize("mistyped", [-30, -3_000])
def test_one_event_where_none_is_expected_does_not_empty_the_selection(mistyped):
    frame = simulated("poisson", 0, n=4_000, effects=(0.9, 0, -0.6, 0))
    frame.loc[(frame.y == 1).idxmax(), "x0"] = mistyped
    task = problem_of("poisson", frame)
    assert task.full.stats["dispersion"] < 3
    assert vs.select(task, "backward").at(0.001).selected == ["x0", "x2"]


def test_with_more_columns_than_rows_the_dispersion_is_still_found():
    tables = [simulated("poisson", seed, n=120, effects=[0] * 300, dispersion=5) for seed in range(20)]
    found = [problem_of("poisson", frame).fit([]).stats["dispersion"] for frame in tables]
    assert np.mean(found) == approx(5, rel=0.15)
    strong = problem_of("poisson", simulated("poisson", 0, n=120, effects=[1, -1] + [0] * 300))
    assert vs.select(strong, "forward").at(1e-4).selected == ["x0", "x1"]


@pytest.mark.parametrize(("family", "dispersion"), [("poisson", 4), ("cox", 1)])
def test_intervals_cover_the_true_ratios(family, dispersion):
    effects, covered = np.array([0.6, 0, -0.4, 0]), []
    for seed in range(300):
        table = problem_of(family, simulated(family, seed, dispersion=dispersion)).full.table().iloc[-4:]
        covered.append((table.lower < effects) & (effects < table.upper))
    assert np.mean(covered) == approx(0.95, abs=0.015)


def test_predicted_survival_and_counts_are_the_true_ones():
    new = simulated("cox", 1, n=50)
    rates = np.exp(new.iloc[:, :4] @ [0.6, 0, -0.4, 0])
    survival = problem_of("cox", simulated("cox", 0, n=20_000)).full.predict(new, [0.4, 2])
    assert survival["survival_0.4"].to_numpy() == approx(np.exp(-0.4 * rates), abs=0.02)
    assert survival["survival_2"].to_numpy() == approx(np.exp(-2 * rates), abs=0.02)
    counts = problem_of("poisson", simulated("poisson", 0, n=20_000)).full.predict(new.assign(e=3))
    assert counts.prediction.to_numpy() == approx(6 * rates, rel=0.03)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_test_of_proportional_hazards_holds_its_level_and_finds_a_change(weighted):
    options, p = {"weights": "w"} if weighted else {"exclude": ["w"]}, []
    for seed in range(200):
        frame = simulated("cox", seed, n=200).assign(w=1 + np.arange(200) % 5)
        p += vs.inspection.term_checks(problem_of("cox", frame, **options).full).p.tolist()
    assert np.mean(np.array(p) < 0.05) == approx(0.05, abs=0.02)
    frame["y"] = np.where(frame.x1 > 0, frame.y**3, frame.y)
    checks = vs.inspection.term_checks(problem_of("cox", frame, **options).full)
    assert checks.p.idxmin() == "x1" and checks.p.min() < 1e-3


@families
def test_grouped_standard_errors_are_the_jackknifes(family):
    frame = simulated(family, 3, n=240, dispersion=3, ties=True).assign(unit=np.arange(240) // 4)
    frame["x3"] = frame.groupby("unit").x3.transform("first")
    refits = [
        problem_of(family, frame[frame.unit != unit], exclude=["unit"], group=None) for unit in range(60)
    ]
    expected = np.std([task.full.coefficients for task in refits], axis=0) * np.sqrt(59)
    assert problem_of(family, frame, group="unit").full.table().se.to_numpy() == approx(expected, rel=0.05)


def test_recurring_events_of_one_patient_are_found_and_do_not_look_significant():
    p, found = [], []
    for seed in range(120):
        rng = np.random.default_rng(seed)
        frame = simulated("cox", seed, n=200, effects=[0] * 4).assign(patient=np.arange(200) // 4)
        frame.iloc[:, :4] = frame.iloc[:, :4].groupby(frame.patient).transform("first")
        frame["y"] *= np.exp(rng.standard_normal(50)).repeat(4)
        task = problem_of("cox", frame)
        p, found = p + task.full.table().p.tolist(), [*found, task.groups is not None]
    assert np.mean(found) > 0.95 and np.mean(np.array(p) < 0.05) < 0.075


@families
def test_the_verdict_finds_a_signal_and_none_in_noise(family):
    def recommended(seed, effects):
        task = problem_of(family, simulated(family, seed, effects=effects, dispersion=3))
        result = vs.compare(task, ["pac", "backward"], folds=5, repeats=1)
        return result.models[result.recommended].selected

    assert np.mean([bool(recommended(seed, [0] * 5)) for seed in range(30)]) <= 0.1
    assert np.mean([{"x0", "x2"} <= set(recommended(seed, [0.6, 0, -0.6, 0])) for seed in range(10)]) >= 0.9


@families
def test_shuffling_leaves_nothing_to_find(family):
    frame = simulated(family, 0)
    if family == "poisson":  # a variable that goes with the exposure must not seem to go with the rate
        frame["x1"] = np.log(frame.e)
    result = vs.stability(problem_of(family, frame), "significance", shuffle=True, resamples=100)
    assert result.inclusion.max() < 0.25
