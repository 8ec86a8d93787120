"""The significance filter's adjustments, and stability selection."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.linear_model import lars_path
from statsmodels.stats.multitest import multipletests

import core as vs
from core.methods.false_picks import false_picks
from core.methods.significance import adjusted

from ..dependence.tables import clustered
from ..support import kinds, problem, random_frame

WAYS = {"holm": "holm", "fdr": "fdr_bh"}


@pytest.fixture(autouse=True)
def no_collecting(monkeypatch):
    """statsmodels collects all garbage each time that it adjusts by Holm's method."""
    monkeypatch.setattr("gc.collect", lambda: 0)


@pytest.mark.parametrize("way", WAYS)
@given(st.lists(st.sampled_from([1e-300, 0.01, 0.5, 1.0]) | st.floats(0, 1), min_size=1, max_size=12))
def test_the_adjustments_are_statsmodels(way, p):
    assert adjusted(np.array(p), way) == approx(multipletests(p, method=WAYS[way])[1])


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("sample", ["hitters", "pima", "respiratory", "gbsg", "insurance"])
def test_the_filter_keeps_what_the_adjustment_rejects(way, sample):
    always = vs.SAMPLES[sample].problem().terms[0]
    task = vs.SAMPLES[sample].problem(keep=[always])
    path = vs.select(task, "significance", adjust=way)
    p = path.candidates(0.05).p[1:]
    for alpha in (0.001, 0.05, 0.2):
        assert path.at(alpha).selected == [always, *p.index[multipletests(p, alpha, WAYS[way])[0]]]


@pytest.mark.parametrize("correlation", [0.0, 0.6])
@pytest.mark.parametrize("family", ["linear", "logistic"])
def test_false_discoveries_stay_at_their_level(correlation, family):
    shares, any_false, hits = [], [], []
    for seed in range(150):
        simulation = vs.Simulation(300, 5 * (seed % 3 > 0), 15, correlation, 1.0, family, seed)
        task = simulation.problem()
        by_fdr, by_holm = (
            simulation.score(vs.select(task, "significance", adjust=way).at(0.1).selected)
            for way in ("fdr", "holm")
        )
        shares.append(by_fdr[1] / max(sum(by_fdr), 1))
        any_false.append(by_holm[1] > 0)
        hits.append(by_fdr[0])
    assert np.mean(shares) < 0.1 + 2 * np.std(shares) / 150**0.5 and np.mean(any_false) < 0.15
    assert np.mean(hits) > 1


def test_the_headline_says_what_is_promised():
    said = {
        way: vs.select(problem("pima"), "significance", adjust=way).promise(0.1).at(0.1)
        for way in ("fdr", "holm", "none")
    }
    assert said["fdr"] == "Of these 5, at most about 0.5 are expected to be false."
    assert said["holm"] == "The chance that any of these 5 is false is at most 0.1."
    assert said["none"] == "If all 8 were useless, about 0.8 would still pass by chance."


@pytest.mark.parametrize(
    ("threshold", "picks", "candidates", "bound"),
    [
        (0.6, 25, 1000, 1.64),
        (0.75, 20, 5000, 0.0816),
        (0.9, 4, 8, 0.863),
        (1.0, 6, 19, 0.0743),
    ],
)
def test_the_bound_is_that_of_stabs(threshold, picks, candidates, bound):
    """R: stabs::stabsel_parameters(p, cutoff, q, B = 50, assumption = "unimodal")$PFER."""
    assert false_picks(threshold, picks, candidates) == approx(bound, rel=4e-3)


@pytest.mark.parametrize("shape", [(60, 900), (80, 12)], ids=["screened", "plain"])
def test_each_half_picks_the_lassos_first(shape):
    frame = vs.Simulation(shape[0], 4, shape[1], 0.6).frame()
    path = vs.select(vs.Problem(frame, "y"), "stability_selection", q=6)
    halves, agreeing = path._halves(), []
    for half, picks in zip(halves, path.own_selections.kept(0.5)):
        X, y = frame.to_numpy()[half, :-1], frame.y.to_numpy()[half]
        active = (
            lars_path((X - X.mean(0)) / X.std(0), y - y.mean(), method="lasso", max_iter=20)[2].T.round(12)
            != 0
        )
        agreeing.append(np.array_equal(picks, active[(active.sum(1) >= 6).argmax()]))
    assert np.mean(agreeing) >= 0.93  # but for paths that lose a variable just there
    assert (path.own_selections.kept(0.5).sum(1) == 6).all()
    assert all(sorted([*a, *b]) == list(range(shape[0])) for a, b in zip(halves[::2], halves[1::2]))


@pytest.mark.parametrize("correlation", [0.0, 0.6])
@pytest.mark.parametrize("true", [0, 5])
def test_on_a_wide_table_false_picks_are_within_the_bound(correlation, true):
    simulations = [vs.Simulation(150, true, 1_000 - true, correlation, 2.0, seed=seed) for seed in range(15)]
    paths = [vs.select(simulation.problem(), "stability_selection") for simulation in simulations]
    hits, false = np.mean([s.score(path.default.selected) for s, path in zip(simulations, paths)], axis=0)
    assert (
        false
        <= paths[0].false_picks(paths[0].default_knob)
        <= 1
        < paths[0].false_picks(paths[0].default_knob - 0.01)
    )
    assert hits >= 0.8 * true


@pytest.mark.parametrize("family", vs.FAMILIES)
def test_it_finds_the_truth_in_every_family_with_categories_whole(family):
    simulation = vs.Simulation(400, 3, 20, 0.3, 1.5, family)
    frame = simulation.frame().assign(shop=list("abcdefghij") * 40)
    path = vs.select(vs.Problem(frame, "y", keep=["x2"], **simulation.options), "stability_selection")
    assert set(path.default.selected) == {"x2", *simulation.truth}
    assert (path.own_selections.kept(0.5).sum(1) == path.q + 1).all()
    assert path.at(0.555).selected == path.at(0.56).selected


def test_halves_are_of_whole_groups_and_follow_the_seed():
    task = vs.Problem(clustered(0, "linear"), "y")
    path = vs.select(task, "stability_selection")
    halves = path._halves()
    assert not any(set(task.groups[a]) & set(task.groups[b]) for a, b in zip(halves[::2], halves[1::2]))
    assert path.shares.equals(vs.select(task, "stability_selection").shares)
    assert not path.shares.equals(vs.select(task, "stability_selection", seed=1).shares)


def test_it_says_when_the_picks_are_too_few_or_the_rows_are():
    assert "picks_used_up" in kinds(vs.select(problem("diabetes"), "stability_selection", q=2).default)
    with pytest.raises(vs.VarsiftError, match="needs at least 8"):
        vs.select(vs.Problem(random_frame(0, n=6), "y"), "stability_selection")


def with_five_sites(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.standard_normal((150, 2)), columns=["x", "noise"])
    frame["site"] = np.array(list("abcde"))[np.arange(150) % 5]
    return frame.assign(y=0.35 * frame.x + rng.standard_normal(150))


@pytest.mark.parametrize("baseline", "abc")
def test_a_variable_is_tested_without_its_interactions_whatever_the_baseline(baseline):
    frame = with_five_sites(1)
    task = vs.Problem(frame, "y", interactions=True, baseline={"site": baseline})
    expected = smf.ols("y ~ x + noise * site", frame).fit().pvalues["x"]
    assert vs.select(task, "significance").candidates(0.05).p["x"] == approx(expected)


def test_needless_interactions_do_not_hide_a_variable_and_noise_still_passes_at_its_level():
    tasks = (vs.Problem(with_five_sites(seed), "y", interactions=True) for seed in range(150))
    passes = pd.DataFrame(vs.select(task, "significance").candidates(0.05).p < 0.05 for task in tasks).mean()
    assert passes["x"] > 0.9
    assert passes[["noise", "site"]].mean() == approx(0.05, abs=0.03)
