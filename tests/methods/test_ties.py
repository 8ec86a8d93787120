"""When several models fit equally well, the data choose among them, and the columns' order does not."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from statsmodels.multivariate.cancorr import CanCorr

import core as vs
from core.methods.solvers import by_size

from ..support import design, random_frame, seeds

SEARCHES = [
    ("pac", 0.01, {}),
    ("backward", 0.05, {}),
    ("backward", 2, {"criterion": "aic"}),
    ("forward", 0.05, {}),
    ("stepwise", 0.05, {}),
    ("best_subsets", 4, {}),
]


def separated(seed, classes=2, n=36):
    """Two columns tell the class, another nearly does, and the rest are noise."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.standard_normal((n, 5))).add_prefix("x")
    signal = frame.x1 + frame.x2
    frame["x3"] = signal + 0.2 * frame.x3
    frame["site"] = rng.permutation(np.array(list("abc"))[np.arange(n) % 3])
    return frame.assign(y=pd.qcut(signal, classes, labels=list("uvw")[:classes]).astype(str))


@pytest.mark.parametrize(("method", "at", "options"), SEARCHES)
@pytest.mark.parametrize(("classes", "weights"), [(2, None), (3, None), (2, "w")])
def test_the_order_of_the_columns_changes_neither_the_model_nor_its_stability(
    method, at, options, classes, weights
):
    frame = separated(classes, classes)
    if weights:
        frame["w"] = 1 + np.arange(len(frame)) % 3
    first, second = (
        vs.stability(vs.Problem(table, "y", weights=weights), method, at=at, resamples=5, **options)
        for table in (frame, frame.iloc[:, ::-1])
    )
    assert set(first.model.selected) == set(second.model.selected)
    assert first.inclusion.to_dict() == second.inclusion.to_dict()


@pytest.mark.parametrize(("method", "at", "options"), [*SEARCHES[:5], ("stepwise", 2, {"criterion": "aic"})])
@pytest.mark.parametrize("truth", ["total", "ground"])
@pytest.mark.parametrize("family", ["linear", "logistic"])
def test_among_a_total_and_its_parts_the_true_one_is_found_in_any_order(method, at, options, truth, family):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.standard_normal((400, 3)), columns=["ground", "upper", "attic"])
    frame["total"] = frame.sum(axis=1)
    y = 2 * frame[truth] + rng.standard_normal(400)
    first, second = (
        vs.stability(
            vs.Problem(table.assign(y=y if family == "linear" else y > 0), "y"),
            method,
            at=at,
            resamples=8,
            **options,
        )
        for table in (frame, frame.iloc[:, ::-1])
    )
    assert first.inclusion.to_dict() == second.inclusion.to_dict()
    assert first.inclusion[truth] == 1 and first.inclusion.sum() < 2


@pytest.mark.parametrize("family", ["linear", "multinomial"])
@settings(max_examples=5)
@given(seeds)
def test_with_weights_a_region_adds_nothing_to_its_towns_in_any_order(family, seed):
    rng = np.random.default_rng(seed)
    town = rng.choice(list("abcde"), 300)
    frame = pd.DataFrame({"region": np.where(town < "c", "north", "south"), "town": town})
    y = (town == "a") + (town < "c") + 2 * rng.standard_normal(300)
    frame = frame.assign(y=y if family == "linear" else pd.qcut(y, 3, list("uvw")), w=rng.uniform(1, 2, 300))
    first, second = (
        vs.select(vs.Problem(table, "y", weights="w"), "backward").candidates(0.05, step=0).sort_index()
        for table in (frame, frame.iloc[:, ::-1])
    )
    assert first.df.tolist() == [0, 3 if family == "linear" else 6] and first.p.region == 1
    assert first.p.tolist() == approx(second.p.tolist(), rel=1e-5)


def test_noise_does_not_look_stable_for_being_the_last_column():
    frame = vs.SAMPLES["wine"].table().frame
    noise = pd.DataFrame(np.random.default_rng(0).standard_normal((len(frame), 2)), columns=["a", "b"])
    problem = vs.Problem(frame.join(noise), "Class", family="multinomial")
    result = vs.stability(problem, "backward", resamples=20)
    assert result.inclusion[["a", "b"]].max() < 0.1
    assert result.inclusion["Flavanoids"] > 0.7


def test_a_tree_shares_its_first_split_between_columns_that_are_as_good():
    rng = np.random.default_rng(0)
    is_large = np.arange(60) % 2
    frame = pd.DataFrame({name: 5 * is_large + rng.random(60) for name in ("length", "width")})
    problem = vs.Problem(frame.assign(y=np.array(["small", "large"])[is_large]), "y")
    assert vs.stability(problem, "tree", at=2, resamples=60).inclusion.tolist() == approx([0.5, 0.5], abs=0.2)


@given(seeds)
def test_a_trees_ties_do_not_depend_on_the_units_or_the_order_of_the_rows(seed):
    frame = pd.DataFrame(np.random.default_rng(seed).integers(4, size=(40, 5))).add_prefix("x")
    other = (0.37 * frame + 11).assign(x4=frame.x4)[::-1]
    first, second = (
        vs.select(vs.Problem(table, "x4", family="multinomial"), "tree", min_leaf=1, folds=None).at(8)
        for table in (frame, other)
    )
    assert first.importance.to_dict() == approx(second.importance.to_dict())


@pytest.mark.parametrize("method", ["forward", "backward", "significance"])
def test_robust_tests_find_nothing_in_the_rounding_of_a_perfect_fit(method):
    for seed in range(4):
        frame = pd.DataFrame(np.random.default_rng(seed).standard_normal((40, 8))).add_prefix("x")
        frame = frame.assign(y=frame.x0 + frame.x1, w=1 + np.arange(40) % 3)
        assert vs.select(vs.Problem(frame, "y", weights="w"), method).at(0.3).selected == ["x0", "x1"]


@given(seeds)
def test_a_strength_is_the_mean_squared_canonical_correlation_with_the_classes(seed):
    frame = random_frame(seed, "multinomial")
    classes = design(frame, ["y"])[:, 1:]
    columns = [design(frame, [term])[:, 1:] for term in frame.columns[:-1]]
    expected = [np.sum(CanCorr(classes, own).cancorr ** 2) / own.shape[1] for own in columns]
    assert vs.Problem(frame, "y").fitter.strengths == approx(expected, abs=1e-7)


@settings(max_examples=8)
@given(seeds, st.sampled_from([2, 3]), st.sampled_from([[], ["x0"], ["site"]]), st.booleans())
def test_best_subsets_of_separated_classes_equal_brute_force(seed, classes, keep, has_bend):
    frame = separated(seed, classes).drop(columns="x4")
    problem = vs.Problem(frame, "y", keep=keep, splines=["x1"] * has_bend)
    path = vs.select(problem, "best_subsets", folds=None)
    assert path.proven and by_size.suits(problem.fitter)
    assert path.knobs.tolist() == list(range(len(keep), len(problem.terms) + 1))
    for size in path.knobs.astype(int):
        models = [set(terms) for terms in combinations(problem.terms, size)]
        models = [
            terms for terms in models if terms >= {*keep} and ("x1" in terms or "bend(x1)" not in terms)
        ]
        kept = path.subsets(np.array([size]))[0]
        least = min(problem.fitter.fit(np.isin(problem.terms, list(terms))).deviance for terms in models)
        assert set(np.array(problem.terms)[kept]) in models
        assert problem.fitter.fit(kept).deviance == approx(least, abs=1e-6)


def test_a_size_with_too_many_models_is_left_to_branch_and_bound(monkeypatch):
    problem = vs.Problem(separated(0), "y")
    expected = vs.select(problem, "best_subsets", folds=None)
    monkeypatch.setattr(by_size, "MAX_OF_ONE_SIZE", 1)
    path = vs.select(problem, "best_subsets", folds=None)
    assert path.proven
    assert path.scores(path.knobs) == approx(expected.scores(expected.knobs))
