import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

import core as vs

from ..support import kinds, problem, random_frame, reference, refit, seeds

WAYS = {"backward": "backward", "forward": "forward", "both_from_empty": "stepwise"}


@pytest.mark.parametrize("name", reference("pvalue_selection"))
def test_p_value_searches_match_r(name):
    expected = reference("pvalue_selection")[name]
    for run in expected["runs"]:
        model = vs.select(problem(name), run["direction"]).at(run["alpha"])
        assert model.selected == run["kept"]
        assert list(zip(model.trace.action, model.trace.term)) == [
            (s["action"], s["term"]) for s in run["steps"]
        ]
        assert model.trace.score.tolist() == approx(
            [max(s["p"], 1e-300) for s in run["steps"]], rel=1e-5, abs=0
        )
    tests, full = (
        vs.select(problem(name), "backward").candidates(0.05, 0),
        pd.DataFrame(expected["full_model_tests"]),
    )
    assert tests.df.tolist() == full.df.tolist()
    assert tests.statistic.tolist() == approx(full.statistic.tolist(), rel=1e-6, abs=1e-7)
    assert (tests.log10_p * np.log(10)).tolist() == approx(full.log_p.tolist(), rel=1e-5)


@pytest.mark.parametrize("name", reference("stepwise_ic"))
def test_information_criteria_match_step(name):
    for run in reference("stepwise_ic")[name]:
        if run["way"] in WAYS:
            model = vs.select(problem(name), WAYS[run["way"]], criterion=run["criterion"]).default
            assert [f"{'+' if s.action == 'add' else '-'} {s.term}" for s in model.trace.itertuples()] == run[
                "moves"
            ]
            assert model.trace.score.tolist() == approx(run["values"])
            assert model.selected == run["kept"]


@pytest.mark.parametrize("name", [name for name in reference("significance") if name != "wine"])
def test_significance_filter_matches_r(name):
    expected, path = reference("significance")[name], vs.select(problem(name, dummies=True), "significance")
    p = path.candidates(0.05).p
    for column, wald in expected["wald_p"].items():
        # R takes its standard errors from the iteration before the last.
        assert np.log(p[column.replace(" ", ".")]) == approx(np.log(max(wald, 1e-300)), rel=2e-3)
    for alpha in (0.05, 0.01):
        assert path.at(alpha).selected == [column.replace(" ", ".") for column in expected[f"kept_{alpha}"]]


@given(seeds, st.sampled_from(["linear", "logistic", "multinomial"]), st.floats(0.001, 0.9))
def test_stepwise_by_p_equals_a_plain_loop(seed, family, alpha):
    frame = random_frame(seed, family)
    terms, kept = list(frame.columns[:-1]), []

    def p(term):
        others = [other for other in kept if other != term]
        (small, few), (large, many) = refit(frame, others), refit(frame, [*others, term])
        if family != "linear":
            return stats.chi2.sf(small - large, many - few)
        df = len(frame) - 1 - many
        return stats.f.sf((small - large) / (many - few) / (large / df), many - few, df)

    while (out := [t for t in terms if t not in kept]) and p(best := min(out, key=p)) < alpha:
        kept.append(best)
        while p(worst := max(kept, key=p)) > alpha:
            kept.remove(worst)
    assert set(vs.select(vs.Problem(frame, "y"), "stepwise").at(alpha).selected) == set(kept)


@given(
    seeds, st.sampled_from(list(WAYS.values())), st.sampled_from(["linear", "logistic"]), st.floats(0.01, 20)
)
def test_any_penalty_equals_a_plain_loop(seed, method, family, penalty):
    frame = random_frame(seed, family)
    terms = set(frame.columns[:-1])

    def value(subset):
        deviance, slopes = refit(frame, sorted(subset))
        return (len(frame) * np.log(deviance) if family == "linear" else deviance) + penalty * slopes

    kept = terms if method == "backward" else set()
    while True:
        movable = {"backward": kept, "forward": terms - kept, "stepwise": terms}[method]
        if (best := min([kept, *(kept ^ {term} for term in movable)], key=value)) == kept:
            break
        kept = best
    assert set(vs.select(vs.Problem(frame, "y"), method, criterion="aic").at(penalty).selected) == kept


@pytest.mark.parametrize("criterion", ["p", "bic"])
def test_steps_lead_from_each_model_to_the_next(criterion):
    path = vs.select(problem("mtcars"), "stepwise", criterion=criterion)
    assert "drop" in set(path.steps.action)
    kept = set()
    for knob, steps in path.steps.groupby("knob", sort=False):
        kept ^= set(steps.term[steps.groupby("term").term.transform("size") % 2 == 1])
        assert set(path.at(knob * (1 - 1e-9 * path.knob.sparser)).selected) == kept
    assert len(kept) == 10


def test_exit_level():
    cancer = problem("breast_cancer")
    assert "drop" in set(vs.select(cancer, "stepwise").at(0.15).trace.action)
    never = vs.select(cancer, "stepwise", alpha_exit=1.0).at(0.15)
    assert never.selected == vs.select(cancer, "forward").at(0.15).selected


def test_max_terms_stops_the_search_and_says_so():
    model = vs.select(problem("hitters"), "forward", max_terms=2).default
    assert (model.selected, kinds(model)) == (["Hits", "CRBI"], ["max_terms"])


def test_every_candidate_has_its_fate():
    path = vs.select(problem("diabetes"), "forward")
    assert path.candidates(0.05, 0).fate["bmi"] == "enters next"
    assert path.candidates(0.05, 0).fate["ltg"] == "out for now: another is stronger"
    assert set(path.candidates(0.05).fate) == {"stays: earns its place", "out: too weak"}
    assert "was refused" in path.stop_reason(0.05)


@pytest.mark.parametrize("method", ["backward", "forward"])
@given(seeds)
def test_each_move_beside_complete_separation_is_the_best_and_has_its_own_p_value(method, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({f"c{j}": rng.choice(list("abcde"), 60) for j in range(3)})
    frame["x"] = rng.standard_normal(60)
    task = vs.Problem(frame.assign(y=3 * frame.c2.isin(list("abc")) + frame.x > 1.5), "y")
    kept = np.full(4, method == "backward")
    for step in vs.select(task, method, folds=None).steps.itertuples():
        deviance, rank = task.fitter.fit(kept)[:2]
        deviances, ranks = task.fitter.trials(kept, np.arange(4))
        crowding = task.fitter.inference.crowding(np.maximum(deviances, deviance), np.maximum(ranks, rank))
        p = stats.chi2.sf(np.abs(deviances - deviance).round(6) / crowding, np.abs(ranks - rank).clip(1))
        term, best = task.terms.index(step.term), p[kept].max() if method == "backward" else p[~kept].min()
        assert [step.score, best] == approx([p[term]] * 2, rel=1e-3)
        kept[term] ^= True
