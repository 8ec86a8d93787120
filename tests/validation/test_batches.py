"""A method on many row sets at once gives what it gives on each by itself."""

from itertools import islice

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import core as vs
from core.methods import configure
from core.methods.stepwise import Backward
from core.path import Knob, Selections
from core.rows import DrawnSets
from core.validation import Resampling

from ..support import seeds

SEARCHES = [
    ("pac", {}),
    ("backward", {}),
    ("backward", {"criterion": "bic"}),
    ("forward", {"max_terms": 3}),
    ("stepwise", {"alpha_exit": 0.2}),
    ("stepwise", {"criterion": "aic"}),
]
SETUPS = [{}, {"keep": ["b"]}, {"weights": "w"}, {"interactions": ["a", "b"]}, {"missing": "fill"}]


def task_of(seed, classes, setup):
    rng, n = np.random.default_rng(seed), 260
    frame = pd.DataFrame(rng.standard_normal((n, 4)) + rng.standard_normal((n, 1)), columns=list("abcd"))
    frame["shop"] = rng.choice(list("pqr"), n)
    frame["y"] = frame.a - 0.3 * frame.c + 0.5 * (frame.shop == "q") + 2 * rng.standard_normal(n)
    if classes:
        frame["y"] = pd.qcut(frame.y, classes, labels=list("xyz")[:classes])
    if "weights" in setup:
        frame["w"] = rng.uniform(0.5, 2, n)
    if "missing" in setup:
        frame.loc[::9, "d"] = np.nan
    return vs.Problem(frame, "y", **setup)


def halves(task, count, for_full_model=True):
    draws = task.splitter.half_samples(task.rows, np.random.default_rng(0), for_full_model)
    return DrawnSets(task.rows, list(islice(draws, count)))


def one_by_one(task, method, options, sets, knobs):
    return [configure(method, options, task.outcome_family)(rows).predictor(knobs) for rows in sets]


@given(seeds, st.sampled_from(SEARCHES), st.sampled_from([0, 2, 3]), st.sampled_from(SETUPS))
def test_a_stacked_search_keeps_what_each_set_would(seed, search, classes, setup):
    task, (method, options) = task_of(seed, classes, setup), search
    path, sets = vs.select(task, method, **options), halves(task, 6)
    stacked = task.outcome_family.stacked_models(sets, task.rows, task.rows.forced)
    assert len(stacked.sets) == 6
    if not path.needs_only_deviances:
        assert path.sets_at_once == 1
        return
    selections = path.selections(sets)
    expected = np.array([rules.kept for rules in one_by_one(task, method, options, sets, path.knobs)])
    assert (np.stack([selections.kept(knob) for knob in path.knobs], axis=1) == expected).all()
    assert selections.shares(path.knobs) == approx(expected.mean(0))


@pytest.mark.parametrize("method", ["pac", "forward", "best_subsets"])
@pytest.mark.parametrize("usual_count", [3, 1e5, 1e7])
def test_counts_of_any_size_stack_beside_a_level_with_no_events(method, usual_count):
    rng, n = np.random.default_rng(0), 200
    frame = pd.DataFrame({"a": rng.standard_normal(n), "b": rng.standard_normal(n)})
    frame["shop"] = rng.choice(list("pqr"), n)
    frame["y"] = rng.poisson(usual_count * rng.lognormal(frame.a / 2, 0.3)) * (frame.shop != "p")
    task = vs.Problem(frame, "y", family="poisson")
    path, sets = vs.select(task, method), halves(task, 4)
    assert path.sets_at_once > 4
    selections = path.selections(sets)
    expected = np.array([rules.kept for rules in one_by_one(task, method, {}, sets, path.knobs)])
    assert (np.stack([selections.kept(knob) for knob in path.knobs], axis=1) == expected).all()


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("setup", SETUPS)
def test_stacked_best_subsets_are_each_sets_own(classes, setup):
    task = task_of(2, classes, setup)
    path, sets = vs.select(task, "best_subsets"), halves(task, 6)
    assert path.sets_at_once > 6
    selections = path.selections(sets)
    expected = np.array([rules.kept for rules in one_by_one(task, "best_subsets", {}, sets, path.knobs)])
    assert (np.stack([selections.kept(knob) for knob in path.knobs], axis=1) == expected).all()


@pytest.mark.parametrize("family", ["linear", "logistic"])
def test_sets_that_lack_a_level_or_nearly_alias_a_column_are_answered_too(family):
    rng = np.random.default_rng(3)
    frame = pd.DataFrame(rng.standard_normal((200, 3)), columns=list("abc"))
    frame["shop"] = np.r_[["rare"] * 2, rng.choice(list("pq"), 198)]
    frame["sum"] = (frame.a + frame.b).round(4) + 3 * (frame.index == 7)  # wherever that row is not drawn
    frame["y"] = (frame.a + rng.standard_normal(200) > 0).astype(int)
    task = vs.Problem(frame, "y", family=family)
    path, sets = vs.select(task, "backward"), halves(task, 20)
    assert 0 < len(task.outcome_family.stacked_models(sets, task.rows, task.rows.forced).sets) < 20
    knobs = np.array([0.01, 0.2, 0.6])
    expected = np.array([rules.kept for rules in one_by_one(task, "backward", {}, sets, knobs)])
    assert (np.stack([path.selections(sets).kept(knob) for knob in knobs], axis=1) == expected).all()


def redundant_task(seed):
    """A total, a copy in other units, nested categories, and two that share a level."""
    rng, n = np.random.default_rng(seed), 160
    frame = pd.DataFrame(rng.standard_normal((n, 3)), columns=list("abc"))
    frame = frame.assign(total=frame.a + frame.b, inches=frame.c / 2.54, town=rng.choice(list("pqrst"), n))
    frame["region"] = np.where(frame.town < "r", "north", "south")
    has_garage = rng.random(n) < 0.8
    for name in ("roof", "door"):
        frame[name] = np.where(has_garage, rng.choice(list("uv"), n), "none")
    frame = frame[rng.permutation(frame.columns)]
    frame["y"] = frame.a + frame.c / 2 + has_garage + (frame.town == "q") + rng.standard_normal(n)
    return vs.Problem(frame, "y")


@given(seeds, st.sampled_from(SEARCHES))
def test_exactly_redundant_columns_are_stacked_too(seed, search):
    task, (method, options) = redundant_task(seed), search
    path, sets = vs.select(task, method, **options), halves(task, 6)
    assert len(task.outcome_family.stacked_models(sets, task.rows, task.rows.forced).sets) == 6
    selections = path.selections(sets)
    expected = np.array([rules.kept for rules in one_by_one(task, method, options, sets, path.knobs)])
    assert (np.stack([selections.kept(knob) for knob in path.knobs], axis=1) == expected).all()


@given(seeds)
def test_a_stacks_trials_are_those_of_plain_least_squares(seed):
    task = redundant_task(seed)
    sets, term_of = halves(task, 4), task.rows.encoding.term_of
    kept = np.random.default_rng(seed).random(len(task.terms)) < 0.7
    models = task.outcome_family.stacked_models(sets, task.rows, kept)
    for rows, *by_term in zip(sets, *models.trials(np.ones_like(models.kept), best_only=False), strict=True):
        for term, (deviance, rank) in enumerate(zip(*by_term)):
            X = np.c_[np.ones(rows.n), rows.X[:, kept[term_of] != (term_of == term)]]
            coefficients, _, columns, _ = np.linalg.lstsq(X, rows.y, rcond=1e-9)
            assert (deviance, rank) == approx((((rows.y - X @ coefficients) ** 2).sum(), columns - 1))


def test_routes_that_meet_share_one_model(monkeypatch):
    task, seen = redundant_task(0), []
    path, choices = vs.select(task, "backward", criterion="aic"), Backward.choices

    def spy(self, origins, models):
        seen.append(np.c_[models.sets, models.kept])
        return choices(self, origins, models)

    monkeypatch.setattr(Backward, "choices", spy)
    path.selections(halves(task, 6))
    assert max(map(len, seen)) > 6
    assert all(len(np.unique(level, axis=0)) == len(level) for level in seen[1:4])


@pytest.mark.parametrize("sample", ["pima", "breast_cancer", "wine"])
@pytest.mark.parametrize("method", ["pac", "forward"])
def test_real_tables_agree_even_where_the_classes_separate(sample, method):
    task = vs.SAMPLES[sample].problem()
    path, sets = vs.select(task, method), halves(task, 12)
    expected = np.array([rules.kept for rules in one_by_one(task, method, {}, sets, path.knobs)])
    found = np.stack([path.selections(sets).kept(knob) for knob in path.knobs[:1]], axis=1)
    assert (found == expected[:, :1]).all()
    assert path.selections(sets).shares(path.knobs) == approx(expected.mean(0))


@pytest.mark.parametrize(("classes", "options"), [(2, {}), (3, {}), (2, {"l1_ratio": 0.4})])
@pytest.mark.parametrize("setup", SETUPS[:3])
def test_stacked_lassos_are_each_sets_own(classes, options, setup):
    task = task_of(1, classes, setup)
    path = vs.select(task, "lasso", folds=None, **options)
    sets = DrawnSets(task.rows, [np.arange(start, 200 + 2 * start) for start in range(5)])
    for together, alone in zip(
        path.predictors(sets, path.knobs), one_by_one(task, "lasso", options, sets, path.knobs)
    ):
        assert together.coefficients == approx(alone.coefficients, abs=1e-5)


@given(seeds, st.sampled_from([1, -1]))
def test_selections_give_back_their_grid_and_step_between_its_points(seed, sparser):
    rng, knob = np.random.default_rng(seed), Knob("k", "", sparser, "smooth")
    knobs, kept = np.sort(rng.random(7)), rng.random((5, 7, 3)) < 0.5
    selections = Selections.joined([Selections.of_grid(knob, knobs, own) for own in kept])
    at = rng.uniform(-0.2, 1.2)
    nearest = kept[:, np.abs(knobs - at).argmin()]
    assert (selections.kept(at) == nearest).all()
    assert selections.shares(knobs) == approx(kept.mean(0))
    starts, shares = selections.steps(1)
    assert np.r_[0, shares][starts.searchsorted(sparser * at, "right")] == approx(nearest[:, 1].mean())


def test_stopped_resampling_goes_on_from_where_it_was():
    task = vs.SAMPLES["prostate"].problem()
    resampling = Resampling(vs.select(task, "lasso"), task.splitter, 30)

    def stop(share):
        if share > 0.5:
            raise InterruptedError

    with pytest.raises(InterruptedError), vs.progress.reporting(stop):
        resampling.run()
    assert 10 < resampling.selections.count < 20
    knob = resampling.path.knobs[80]
    assert (resampling.run().kept(knob) == vs.stability(task, "lasso", at=knob, resamples=30).kept).all(
        axis=None
    )


def test_an_elastic_net_fits_each_set_on_its_own_scale_however_many_it_is_given():
    task = task_of(1, 0, {})
    path, sets = vs.select(task, "lasso", l1_ratio=0.3), halves(task, 5)
    knobs = path.knobs[40::20]
    expected = one_by_one(task, "lasso", {"l1_ratio": 0.3}, sets, knobs)
    for rules, own in zip(path.predictors(sets, knobs), expected, strict=True):
        assert rules.coefficients == approx(own.coefficients, abs=1e-7)
