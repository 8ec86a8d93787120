from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from pytest import approx

import core as vs
from core.validation.verdict import Verdict

from ..support import fault, problem, random_frame, seeds

SIZES = np.full(10, 20)


@given(seeds)
def test_a_model_with_less_error_than_an_as_good_one_is_as_good(seed):
    rng = np.random.default_rng(seed)
    means = {"a": 1, "b": 1.1, "c": 1.2, "d": 1.05, "intercept": rng.uniform(1, 2)}
    errors = {name: mean * rng.lognormal(0, rng.uniform(0, 0.5), (10, 3)) for name, mean in means.items()}
    terms = {name: list("vwxyz")[: rng.integers(1, 5)] for name in means} | {"intercept": []}
    verdict = Verdict(errors, SIZES, terms)
    ranked = verdict.as_good[sorted(errors, key=lambda name: errors[name].mean())]
    assert ranked.tolist() == sorted(ranked, reverse=True) and ranked.iloc[0]
    assert len(terms[verdict.recommended]) == min(len(terms[name]) for name in ranked.index[ranked])


def test_an_erratic_model_gets_no_more_tolerance_than_a_steady_one():
    swing = np.resize([1.0, -1.0], (10, 1))
    errors = {"best": 10 + 0 * swing, "steady": 10.5 + 0.3 * swing, "erratic": 11 + 4 * swing}
    errors |= {"full": 10.6 + 0.3 * swing, "intercept": 30 + swing}
    terms = {"best": "abcd", "steady": "ab", "erratic": "abc", "full": "abcde", "intercept": ""}
    assert Verdict(errors, SIZES, terms).recommended == "best"


def test_when_the_repeats_disagree_both_are_named():
    errors = {"small": np.tile([10.0, 10, 10.2], (10, 1)), "large": np.full((10, 3), 10.0)}
    terms = {"small": "a", "large": "ab", "intercept": ""}
    verdict = Verdict(errors | {"intercept": np.full((10, 3), 20.0)}, SIZES, terms)
    assert "close call between “small” and “large”: 1 of 3" in str(verdict)


def test_an_empty_tree_is_the_intercept():
    result = vs.compare(vs.Problem(fault("verdict_empty_tree"), "y"), ["pac", "lasso", "tree"])
    assert (result.recommended, result.table["size"]["tree"]) == ("intercept", 0)
    assert result.verdict.startswith("Nothing clearly beats the intercept")


def test_two_routes_to_one_model_do_not_differ():
    methods = {"all": ("pcr", {"at": 10}), "end": ("lars", {"at": 99})}
    result = vs.compare(problem("diabetes"), methods, repeats=1)
    assert result.table.difference[["all", "end", "full"]].tolist() == [0, 0, 0]
    assert result.recommended == "all"


def test_the_verdict_on_hitters_does_not_hang_on_the_seed():
    task = vs.SAMPLES["hitters"].problem()
    verdicts = Counter(vs.compare(task, seed=seed).recommended for seed in range(10))
    assert verdicts.most_common(1)[0][1] >= 9


def test_only_small_tables_dealt_at_random_are_repeated():
    small, large = (vs.Problem(random_frame(0, n=n), "y") for n in (60, 1_000))
    attempts = [(small, None), (large, None), (small, np.arange(60) % 3), (small, 60)]
    assert [vs.compare(task, ["pac"], folds=folds).repeats for task, folds in attempts] == [5, 1, 1, 1]
    with pytest.raises(vs.VarsiftError, match="only one way"):
        vs.compare(small, folds=60, repeats=2)


def test_repeats_average_the_errors_and_begin_with_the_seeds_own_folds():
    task = problem("prostate")
    once, thrice = (vs.compare(task, ["pac"], repeats=repeats) for repeats in (1, 3))
    by_repeat = thrice.assessments["pac"].errors.T
    assert by_repeat[0].tolist() == once.assessments["pac"].errors[:, 0].tolist() != by_repeat[1].tolist()
    assert thrice.table.error["pac"] == approx(by_repeat.mean(), rel=0.02)  # folds differ in size by a row


def test_lars_is_not_compared_on_classes_unless_asked_for():
    task = vs.Problem(random_frame(0, "logistic", p=2), "y")
    assert "lars" not in vs.compare(task, folds=3, repeats=1).table.index
    assert not vs.METHODS["lars"].suits(task)
    assert vs.compare(task, ["lars"], folds=3).table.note["lars"] == ""
