from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import core as vs
from core.fitting.sweep import Sweep
from core.fitting.tails import log_p_chi2, log_p_f
from core.rows import Moments

from ..support import kinds, problem, r_name, random_frame, reference, refit, seeds

STATS = ("df_residual", "log_lik", "aic", "bic", "deviance", "r2", "adj_r2", "sigma", "f", "null_deviance")
COLUMNS = {
    "estimate": "estimate",
    "se": "se",
    "statistic": "statistic",
    "lower95": "lower",
    "upper95": "upper",
}


@pytest.mark.parametrize("name", reference("summaries"))
def test_summaries_match_r(name):
    expected = reference("summaries")[name]
    if name == "employee_lecture":
        task = problem("employee_dummies")
        model = task.fit([term for term in task.terms if "UX" not in term])
        assert round(model.stats["r2"], 3) == 0.961
    else:
        model = problem(name).full
    table, theirs = (
        model.table().rename(index=r_name),
        pd.DataFrame(expected["coefficients"]).set_index("column"),
    )
    assert table.index[table.estimate.isna()].tolist() == expected["aliased"]
    for column, ours in COLUMNS.items():  # R takes a logistic fit's errors from the iteration before the last
        tolerance = 1e-3 if model.family.classes and column != "estimate" else 1e-7
        assert table[ours].dropna().to_dict() == approx(
            theirs[column].rename(r_name).to_dict(), rel=tolerance, abs=1e-4 * (tolerance > 1e-7)
        )
    assert table.p.dropna().tolist() == approx(theirs.p.tolist(), abs=1e-5)
    assert {key: model.stats[key] for key in STATS if key in expected} == approx(
        {key: expected[key] for key in STATS if key in expected}
    )
    if "press" in expected:
        loo = model.family.fitter(model.rows).leave_one_out(model.training()[1])[0]
        assert (1 - loo) * model.family.null_deviance(model.rows) == approx(expected["press"])


def test_multinomial_matches_nnet():
    expected, task = reference("multinomial")["abalone_sex"], problem("abalone_sex")
    model = task.full
    assert list(model.family.classes) == expected["classes"]
    assert model.coefficients.T.to_numpy() == approx(np.array(expected["coef"]), abs=1e-4)
    for key in ("deviance", "aic", "bic", "parameters"):
        assert model.stats[key] == approx(expected[key])
    assert np.mean(model.predict(task.table).prediction == task.table.frame.Sex) == approx(
        expected["accuracy"]
    )
    for term, aic in expected["aic_without"].items():
        assert task.fit([other for other in task.terms if other != term]).stats["aic"] == approx(aic)


def test_separation_is_named_only_where_it_is():
    wine = vs.SAMPLES["wine"].problem()
    assert "separation" in kinds(wine)
    assert np.isinf(wine.full.coefficients).any(axis=None)
    assert kinds(wine.fit(["Alcohol"])) == []
    assert kinds(problem("page_blocks_5472").full) == []  # has fitted probabilities of 0 and 1, but a maximum


@given(seeds, st.sampled_from(["logistic", "multinomial"]))
def test_bounded_trials_never_exceed_the_truth_and_find_the_best(seed, family):
    frame = random_frame(seed, family, n=400, p=6)
    task, kept = vs.Problem(frame, "y"), np.random.default_rng(seed).random(7) < 0.5
    bounds, ranks = task.fitter.trials(kept, np.arange(7), best_only=True)
    exact = np.array(
        [refit(frame, np.array(task.terms)[kept ^ (np.arange(7) == t)].tolist())[0] for t in range(7)]
    )
    assert (bounds <= exact + 1e-6).all()
    for rank in set(ranks):
        assert bounds[ranks <= rank].min() == approx(exact[ranks <= rank].min())


@given(seeds, st.sampled_from(["logistic", "multinomial"]))
def test_a_larger_models_trials_bound_only_the_models_within_it(seed, family):
    frame, rng = random_frame(seed, family, n=200, p=6), np.random.default_rng(seed)
    frame.loc[0, "x0"] = 1e6  # beside a far value there are no other bounds
    task, kept, terms = vs.Problem(frame, "y"), np.ones(7, dtype=bool), np.arange(7)
    for term in rng.integers(7, size=5):
        bounds = task.fitter.trials(kept, terms[kept], best_only=True)[0]
        exact = task.outcome_family.fitter(task.rows).trials(kept, terms[kept])[0]
        assert (bounds <= exact + 1e-6).all()
        assert bounds.min() == approx(exact.min())
        kept = kept ^ (terms == term)


@given(seeds)
def test_the_sweep_agrees_with_least_squares_after_any_moves(seed):
    rng = np.random.default_rng(seed)
    vectors = rng.standard_normal((9, 20))
    vectors[2], vectors[6], vectors[7] = vectors[0] + vectors[4], vectors[2] - vectors[5], 0
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    sweep, wanted = Sweep(vectors), np.zeros(8, dtype=bool)

    def rss(columns):
        A = vectors[:-1][columns].T
        return np.sum((vectors[-1] - A @ np.linalg.lstsq(A, vectors[-1], rcond=1e-9)[0]) ** 2)

    for j in rng.integers(8, size=30):
        wanted = wanted ^ (np.arange(8) == j)
        sweep.move_to(wanted)
        ranks = [np.linalg.matrix_rank(vectors[:i] * wanted[:i, None], 1e-9) if i else 0 for i in range(9)]
        assert sweep.inside[:-1].tolist() == (np.diff(ranks) > 0).tolist()  # the later column is aliased
        changes = sweep.changes(np.arange(8), ~wanted)[0]
        assert changes == approx(
            [abs(rss(wanted ^ (np.arange(8) == i)) - rss(wanted)) for i in range(8)], abs=1e-10
        )


@given(seeds, st.sampled_from([5, 30]))
def test_terms_of_several_aliased_columns_move_as_least_squares_says(seed, dimensions):
    rng = np.random.default_rng(seed)
    vectors, ends = rng.standard_normal((13, dimensions)), np.array([3, 5, 9, 12])
    vectors[2], vectors[4], vectors[7] = vectors[0] - vectors[1], vectors[0] + vectors[9], vectors[3]
    vectors[6] = 0
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    starts, sweep, kept = np.r_[0, ends[:-1]], Sweep(vectors), np.zeros(4, dtype=bool)

    def rss_and_rank(terms):
        A = vectors[:-1][terms.repeat(ends - starts)].T
        slopes, _, rank, _ = np.linalg.lstsq(A, vectors[-1], rcond=1e-9)
        return np.array([np.sum((vectors[-1] - A @ slopes) ** 2), rank])

    for term in rng.integers(4, size=12):
        kept = kept ^ (np.arange(4) == term)
        sweep.move_to(kept.repeat(ends - starts))
        ours = np.where(kept, sweep.rises_together(starts, ends), sweep.falls_together(starts, ends)).T
        exact = [abs(rss_and_rank(kept ^ (np.arange(4) == t)) - rss_and_rank(kept)) for t in range(4)]
        assert ours == approx(np.array(exact), abs=1e-9)


@given(seeds)
def test_moments_merge_to_those_of_all_the_rows(seed):
    rng = np.random.default_rng(seed)
    X = np.c_[rng.standard_normal((200, 3)) + 1e9, np.full(200, 0.1), np.arange(200) < 9]
    merged = Moments.merge(
        [
            Moments.of(part[:, :-1], part[:, -1])
            for part in np.split(X, np.sort(rng.choice(range(1, 200), 4, False)))
        ]
    )
    centred = (X - X[0]) - (X - X[0]).mean(0)
    assert merged.root.T @ merged.root == approx(centred.T @ centred, rel=1e-6, abs=1e-4)
    assert merged.lengths[3] == 0


def test_an_ill_conditioned_fit_keeps_its_digits():
    x = np.arange(1, 41) / 40
    frame = pd.DataFrame({f"p{k}": x**k for k in range(1, 9)}).assign(y=np.sin(7 * x))
    A = np.array([[Fraction(v) for v in row] for row in np.c_[np.ones(40), frame.to_numpy()]])
    exact = A.T @ A
    for k in range(9):  # Gauss-Jordan elimination in rational arithmetic
        exact[k] /= exact[k, k]
        exact[np.arange(10) != k] -= np.outer(exact[np.arange(10) != k, k], exact[k])
    assert vs.Problem(frame, "y").full.coefficients.tolist() == approx(
        [float(v) for v in exact[:9, 9]], rel=1e-7
    )


def test_log_p_values_beyond_underflow():
    # R: pchisq(c(2000, 5e4), c(1, 7), lower.tail = FALSE, log.p = TRUE), and pf likewise.
    assert log_p_chi2(np.array([2000.0, 5e4]), np.array([1, 7])) == approx(
        [-1004.02674196, -24975.8842958], rel=1e-8
    )
    assert log_p_f(np.array([3000.0, 900.0]), np.array([1, 5]), np.array([100_000, 2000])) == approx(
        [-1482.15464336, -1169.12709379], rel=1e-8
    )


def residual_p_values(noise, tables=300, n=150):
    rng, results = np.random.default_rng(0), []
    for _ in range(tables):
        x = rng.uniform(1, 5, n)
        model = vs.Problem(pd.DataFrame({"x": x, "y": 3 * x + noise(rng, x)}), "y").full
        results.append(model.family.residual_checks(model.in_sample()))
    return pd.DataFrame(results)


def test_residual_checks_hold_their_level_and_find_what_they_test():
    sound = residual_p_values(lambda rng, x: rng.normal(size=len(x)))
    assert (sound < 0.05).mean().to_dict() == approx({"normality": 0.05, "constant spread": 0.05}, abs=0.03)
    skewed = (residual_p_values(lambda rng, x: rng.exponential(size=len(x)), 30) < 0.05).mean()
    assert skewed["normality"] == 1 and skewed["constant spread"] < 0.25
    assert (residual_p_values(lambda rng, x: rng.normal(0, x), 30)["constant spread"] < 0.05).mean() > 0.9
    assert residual_p_values(lambda rng, x: 0, 1).empty
