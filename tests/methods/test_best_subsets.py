from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import core as vs
from core import charts
from core.methods.solvers import branch_and_bound

from ..support import kinds, problem, random_frame, reference, refit, seeds


@pytest.mark.parametrize("name", reference("best_subsets"))
def test_matches_leaps(name):
    expected, columns = reference("best_subsets")[name], problem(name, dummies=True)
    path = vs.select(columns, "best_subsets", criterion="cp")
    for size in expected["sizes"]:
        model = path.at(size["size"])
        assert model.selected == size["columns"]
        assert [model.stats[key] for key in ("rss", "adj_r2", "bic")] == approx(
            [size[key] for key in ("rss", "adj_r2", "bic")]
        )
    assert path.scores(path.knobs)[1:] == approx([size["cp"] for size in expected["sizes"]])
    for criterion, size in expected["best_size"].items():
        assert len(vs.select(columns, "best_subsets", criterion=criterion).default.selected) == size


@given(
    seeds,
    st.sampled_from([("linear", 6), ("logistic", 4), ("multinomial", 3)]),
    st.sampled_from([[], ["x1"], ["group"]]),
)
def test_equals_brute_force(seed, shape, keep):
    frame = random_frame(seed, shape[0], p=shape[1])
    path = vs.select(vs.Problem(frame, "y", keep=keep), "best_subsets")
    free = [term for term in frame.columns[:-1] if term not in keep]
    assert path.knobs.tolist() == list(range(len(keep), len(frame.columns)))
    for extra in range(len(free) + 1):
        best = min(refit(frame, [*keep, *terms])[0] for terms in combinations(free, extra))
        assert path.at(len(keep) + extra).stats["deviance"] == approx(best)


@given(seeds)
def test_equals_brute_force_under_the_hierarchy(seed):
    frame = random_frame(seed, p=2)
    curved = vs.Problem(
        frame.assign(y=frame.y + (frame.x0 / frame.x0.std()) ** 2), "y", degree=2, interactions=True
    )
    path, best = vs.select(curved, "best_subsets"), {}
    for size in range(len(curved.terms) + 1):
        for terms in combinations(curved.terms, size):
            if all(part in terms for term in terms for part in term.removesuffix("^2").split(":")):
                best[size] = min(best.get(size, np.inf), curved.fit(terms).stats["rss"])
    assert [path.at(size).stats["rss"] for size in best] == approx(list(best.values()))


def test_a_redundant_column_can_be_the_best():
    rng = np.random.default_rng(0)
    shift = rng.integers(3, size=90)
    frame = pd.DataFrame({"day": shift == 0, "late": shift == 1, "night": shift == 2}).astype(int)
    frame = frame.assign(other=rng.standard_normal(90), y=3 * frame.night + rng.standard_normal(90))
    assert vs.select(vs.Problem(frame, "y"), "best_subsets").default.selected == ["night"]


def test_a_hopeless_search_stops_and_says_so():
    frame = pd.DataFrame(np.random.default_rng(0).standard_normal((300, 91))).add_prefix("x")
    shares = []
    path = vs.select(vs.Problem(frame, "x90"), "best_subsets", time_limit=0.2, progress=shares.append)
    assert kinds(path.default) == ["not_proven"]
    assert len(path.knobs) == 91
    assert shares[-1] == 1
    on_resample = path._run.method(path.rows.take(np.arange(200)))
    assert "its limit of 0.02 seconds" in on_resample.default.notices[-1].message


def test_an_unfinished_search_has_the_greedy_models_and_better(monkeypatch):
    task = vs.teaching.Simulation(60, 10, 12, correlation=0.9).problem()
    task = vs.Problem(task.table.frame.assign(copy=task.table.frame.x1 + task.table.frame.x2), "y")
    # The exact search ends before it has begun.
    monkeypatch.setattr(branch_and_bound, "advance_by_fitter", lambda search, *_: search.depth.fill(-1))
    path = vs.select(task, "best_subsets", folds=None)
    ours = np.array([task.fitter.fit(kept).deviance for kept in path.subsets(path.knobs)])
    greedy = np.full(len(ours), np.inf)
    for method in ("forward", "backward"):
        other = vs.select(task, method, folds=None)
        for kept in other.subsets(other.knobs):
            greedy[kept.sum()] = min(greedy[kept.sum()], task.fitter.fit(kept).deviance)
    assert (ours <= greedy * (1 + 1e-9)).all()
    assert (ours < 0.995 * greedy)[np.isfinite(greedy)].any()


@given(seeds, st.sampled_from([[], ["x3"]]), st.sampled_from([0, 1e-6, 1e-3]))
def test_a_wide_search_equals_brute_force_when_only_a_pair_of_near_copies_predicts(seed, keep, gap):
    rng = np.random.default_rng(seed)
    X, hidden = rng.standard_normal((7, 9)), rng.standard_normal(7)
    X[:, 8] = X[:, 5] + gap * hidden
    y = hidden + 0.05 * rng.standard_normal(7)
    path = vs.select(vs.Problem(pd.DataFrame(X).add_prefix("x").assign(y=y), "y", keep=keep), "best_subsets")

    def rss(columns):
        design = np.c_[np.ones(7), X[:, list(columns)]]
        return np.sum((y - design @ np.linalg.lstsq(design, y, rcond=1e-10)[0]) ** 2)

    assert path.proven and len(path.knobs) == 4
    for size in path.knobs.astype(int):
        least = min(rss(own) for own in combinations(range(9), size) if not keep or 3 in own)
        assert rss(int(name[1:]) for name in path.at(size).selected) == approx(least, rel=1e-3)


def test_the_trace_names_moves_above_a_falling_line_and_clear_of_the_full_model():
    frame = random_frame(0, n=200, p=5, category=False)
    task = vs.Problem(frame.assign(y=frame.y + 20 * frame.x0 / frame.x0.std()), "y")
    view = charts.PathView(vs.select(task, "best_subsets", folds=None), charts.term_colours(task))
    labels = {label.text: label for label in charts.score_trace(view).layout.annotations}
    assert labels["x0"].yanchor == "bottom"
    assert [text for text, label in labels.items() if label.x == 5] == ["full model"]


@pytest.mark.parametrize("family", ["logistic", "poisson", "cox"])
def test_bounds_on_several_deletions_spare_most_fits_and_lose_no_winner(family):
    task = vs.teaching.Simulation(1_500, 2, 7, correlation=0.6, family=family).problem()
    path, least = vs.select(task, "best_subsets", folds=None), []
    assert len(path.fitter._fits) < 90
    for size in range(10):
        models = (np.isin(np.arange(9), terms) for terms in combinations(range(9), size))
        least.append(min(task.fitter.fit(kept).deviance for kept in models))
    assert [path.fitter.fit(kept).deviance for kept in path.subsets(path.knobs)] == approx(least)
