"""Far values, constants that rounding disturbs, empty cells and separation."""

import io

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit

import core as vs
from core.fitting.newton import maximise
from core.rows import DrawnSets

from ..support import case, fault, kinds, random_frame, seeds


@pytest.mark.parametrize("far", [1e4, 1e6, 1e9, 1e12, 1e20, 1e37])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_far_value_on_its_own_side_changes_nothing(far, sign):
    frame = fault("far_value").frame.copy()
    frame.loc[0, ["x", "y"]] = sign * far, int(sign > 0)
    task = vs.Problem(frame, "y")
    assert task.full.table().loc["x", ["estimate", "se"]].tolist() == approx([1.891630, 0.228091], abs=1e-6)
    rest = sm.Logit(frame.y[1:], sm.add_constant(frame[["x", "z"]][1:])).fit(disp=0)
    assert task.full.predict(frame[1:]).p_1.tolist() == approx(rest.predict(), abs=1e-7)
    assert kinds(task) == kinds(task.full) == []
    for method in ("pac", "forward", "significance", "best_subsets"):
        assert vs.select(task, method).default.selected == ["x", "z"]
    assert "separation" not in kinds(vs.select(task, "pcr", folds=None).at(2))


@pytest.mark.parametrize("family", ["logistic", "poisson", "cox"])
@pytest.mark.parametrize(("n", "others"), [(3_000, 2), (900, 20)])  # many candidates are fitted together
@pytest.mark.parametrize("far", [1_800, 20_000])
def test_one_mistyped_value_does_not_hide_the_strongest_variable(family, n, others, far):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.standard_normal((n, 1 + others))).add_prefix("x")
    score, options = 1.5 * frame.x0 + 1.2 * frame.x1, {"family": family}
    if family == "cox":
        frame = frame.assign(y=rng.exponential(np.exp(-score)), died=rng.random(n) < 0.9)
        row, options["status"] = frame.y.idxmax(), "died"
    else:
        frame["y"] = rng.poisson(np.exp(score / 2)) if family == "poisson" else rng.binomial(1, expit(score))
        row = frame.y.idxmin()
    frame.loc[row, "x0"] = -far  # on its own side, so it changes no fit
    task = vs.Problem(frame, "y", group=None, **options)
    path = vs.select(task, "forward", max_terms=1)
    assert path.default.selected == ["x0"]
    assert path.selections(DrawnSets(task.rows, [np.arange(n)] * 4)).kept(0.05)[:, 0].all()


def test_a_far_value_does_not_hide_or_join_a_real_separation():
    frame = case("quasi_separation", "failed").table.frame.copy()
    frame.loc[((frame.failed == "yes") & (frame.alarm == frame.alarm.min())).idxmax(), "load"] = 1e9
    estimates = vs.Problem(frame, "failed").full.coefficients
    assert estimates.index[np.isinf(estimates)].tolist() == ["alarm"]


def test_a_far_value_among_several_classes():
    frame = random_frame(3, "multinomial", n=300, p=2, category=False)
    rest = vs.Problem(frame[1:], "y").full
    frame.loc[0, "x0"] = 1e11
    frame.loc[0, "y"] = rest.predict(frame[:1]).prediction[0]
    assert vs.Problem(frame, "y").full.coefficients.to_numpy() == approx(rest.coefficients.to_numpy())


@pytest.mark.parametrize("options", [{}, {"interactions": True}])
def test_a_filled_constant_is_constant(options):
    frame = fault("filled_constant").frame
    errors = [
        vs.compare(vs.Problem(rows, "y", missing="fill", **options), ["pcr", "lasso"], repeats=1).table.error
        for rows in (frame, frame.assign(dose=frame.dose - 0.1))
    ]
    assert errors[0].tolist() == approx(errors[1].tolist())
    assert options or errors[0]["full"] == approx(1.27, abs=0.02)


def test_so_is_a_column_that_varies_only_by_rounding():
    frame = random_frame(0, n=100, p=2).assign(dose=np.resize([0.3, 0.1 + 0.2], 100))
    assert vs.Problem(frame, "y").left_out == {"dose": "it is constant"}
    frame.loc[0, "dose"] = 1.0  # now it is constant only in one training set
    assert vs.compare(vs.Problem(frame, "y"), ["pcr"]).table.error.max() < 10


@pytest.mark.parametrize(("method", "at"), [("pac", 0.01), ("lasso", 1e-4), ("pcr", 99)])
@pytest.mark.parametrize("clay", ["clay", "zinc"])
def test_a_pair_of_levels_never_seen_together_is_not_predicted(method, at, clay):
    frame = fault("unseen_combination").frame.replace("clay", clay)
    model = vs.select(vs.Problem(frame, "y", interactions=True), method).at(at)
    for kept in (model, vs.load_model(io.StringIO(model.to_json()))):
        unseen = kept.predict(fault("unseen_combination_new")).iloc[0]
        assert unseen.drop("flags").isna().all() and "combination of “soil” and “water”" in unseen["flags"]
        assert set(kept.predict(frame)["flags"]) == {""}


def test_without_their_interaction_the_pair_can_be_estimated():
    model = vs.Problem(fault("unseen_combination"), "y").full
    assert model.predict(fault("unseen_combination_new")).prediction.notna().all()


def test_a_row_that_breaks_an_exact_sum_is_not_predicted():
    task = case("redundant_columns", "cost")
    rows = task.table.frame[:2].assign(total=lambda frame: frame.total + np.array([0.001, 5]))
    assert task.full.predict(rows).prediction.isna().tolist() == [False, True]


@pytest.mark.parametrize("rare", ["_first", "zlast"])
@pytest.mark.parametrize(
    ("method", "options", "at"), [("backward", {}, 1), ("pcr", {}, 99), ("lasso", {"relaxed": True}, 1e-5)]
)
def test_three_separated_rows_hardly_change_a_terms_effect(rare, method, options, at):
    frame = random_frame(5, "logistic", n=600, p=2)
    frame.loc[frame.index[frame.y == "u"][:3], "group"] = rare
    model = vs.select(vs.Problem(frame, "y"), method, folds=None, **options).at(at)
    without = vs.Problem(frame[frame.group != rare], "y").full
    assert "separation" in kinds(model)
    assert model.effects.to_dict() == approx(without.effects.to_dict(), abs=0.05)


def test_a_term_that_separates_many_rows_keeps_a_large_effect_of_the_right_sign():
    effects = case("quasi_separation", "failed").full.effects
    assert effects.idxmax() == "alarm" and effects["alarm"] < 3
    lone = pd.DataFrame({"flag": [1] + [0] * 99, "y": [0] + [0, 0, 0, 0, 0, 0, 0, 0, 1] * 11})
    assert -0.1 < vs.Problem(lone, "y").full.effects["flag"] <= 1e-9


@pytest.mark.parametrize("family", ["logistic", "multinomial", "poisson"])
@pytest.mark.parametrize("seed", range(4))
def test_beside_a_separated_fit_no_bound_is_too_high_and_the_best_move_is_exact(family, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.standard_normal((150, 8))).add_prefix("x")
    frame["y"] = np.digitize(frame.x0 + rng.logistic(size=150), [0] if family == "logistic" else [-1, 1])
    frame["rare"] = frame.index.isin(frame.index[frame.y == 0][:4]).astype(float)
    problem = vs.Problem(frame, "y", family=family)
    kept, terms = np.arange(9) >= 3 * (seed % 2), np.arange(9)
    quick, thorough = (problem.outcome_family.fitter(problem.rows) for _ in range(2))
    assert quick.fit(kept).separation
    bounds, exact = quick.trials(kept, terms, best_only=True)[0], thorough.trials(kept, terms)[0]
    assert (bounds <= exact + 1e-6).all() and (bounds < exact - 1e-3).any()
    assert bounds[kept].min() == pytest.approx(exact[kept].min())


def skewed_table(seed, family):
    """Few rows, strong effects and long tails, where Newton's method promises least reliably."""
    rng = np.random.default_rng(seed)
    n = rng.integers(40, 300)
    X = rng.standard_normal((n, 6)) + rng.standard_normal((n, 1))
    X[:, :2], X[:, 2] = np.exp(X[:, :2]), X[:, 2] > 2
    scores = X @ (rng.standard_normal(6) * rng.uniform(0, 2)) + rng.logistic(size=n)
    cuts = np.quantile(scores, [0.6] if family == "logistic" else [0.3, 0.7])
    return vs.Problem(pd.DataFrame(X).add_prefix("x").assign(y=np.digitize(scores, cuts)), "y", family=family)


@given(seeds, st.sampled_from(["logistic", "multinomial", "poisson"]))
def test_a_fit_that_is_given_up_could_not_have_won(seed, family):
    problem = skewed_table(seed, family)
    kept, terms = np.random.default_rng(seed).random(len(problem.terms)) < 0.7, np.arange(len(problem.terms))
    quick, thorough = (problem.outcome_family.fitter(problem.rows) for _ in range(2))
    bounds, exact = quick.trials(kept, terms, best_only=True)[0], thorough.trials(kept, terms)[0]
    assert (bounds <= exact + 1e-4).all()
    for moves in (kept, ~kept):
        assert bounds[moves].min(initial=np.inf) == pytest.approx(exact[moves].min(initial=np.inf), abs=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_a_start_that_is_certain_of_some_rows_and_wrong_still_reaches_the_optimum(seed):
    rng = np.random.default_rng(seed)
    x, rare = rng.standard_normal(600), np.arange(600) < 3
    y = np.r_[0, 0, 1, rng.random(597) < expit(3 * x[3:])]
    problem = vs.Problem(pd.DataFrame({"x": x, "rare": rare * 1.0, "y": y}), "y")
    likelihood, Z = problem.outcome_family.likelihood(problem.rows), np.array([np.ones(600), x, rare])
    for certainty in (-30, -40, -60, -90):
        found = maximise(likelihood, Z, np.array([[0.0], [3.0], [certainty]]))
        assert found.deviance == pytest.approx(problem.full.stats["deviance"])


def test_a_flat_hessian_cannot_throw_a_coefficient_out_of_range():
    x, rare = np.random.default_rng(0).standard_normal(200), (np.arange(200) < 3) * 1.0
    frame = pd.DataFrame({"x": x, "rare": rare, "y": np.r_[0, 0, 0, np.arange(197) % 2]})
    problem = vs.Problem(frame, "y")
    likelihood, Z = problem.outcome_family.likelihood(problem.rows), np.array([np.ones(200), x, rare])
    found = maximise(likelihood, Z, np.zeros((3, 1)), nearby_hessian=np.diag([50, 50, 1e-13]))
    assert found.separation is not None and np.abs(found.coefficients).max() < 100
    assert found.deviance == pytest.approx(problem.full.stats["deviance"])
