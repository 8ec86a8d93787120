import numpy as np
import pandas as pd
import pytest
from pytest import approx

import core as vs

from ..support import fault, problem, random_frame


def test_equals_a_plain_bootstrap_loop():
    frame, rng = random_frame(4, n=80, p=5), np.random.default_rng(7)
    result = vs.stability(
        vs.Problem(frame, "y"), "pac", at=0.02, resamples=15, resampling="bootstrap", seed=7
    )
    for kept, effects in zip(result.kept.to_numpy(), result.effects.to_numpy()):
        model = vs.select(vs.Problem(frame.iloc[rng.integers(80, size=80)], "y"), "pac").at(0.02)
        assert result.kept.columns[kept].tolist() == model.selected
        assert effects[kept] == approx(model.effects.to_numpy())
    assert 0 < result.inclusion.mean() < 1
    assert result.models.share.sum() == approx(1)
    assert (result.along.diff().dropna() <= 0).all(axis=None)


@pytest.mark.parametrize("method", vs.METHODS)
def test_every_method_finds_the_strong_variable_only_on_the_real_outcome(method):
    task = problem("prostate")
    real, noise = (vs.stability(task, method, resamples=12, shuffle=shuffle) for shuffle in (False, True))
    assert real.inclusion["lcavol"] > 0.9
    assert noise.inclusion["lcavol"] <= 0.5
    assert "shuffled" in noise.summary


def test_twins_stand_in_for_each_other():
    rng = np.random.default_rng(0)
    cause, other = rng.standard_normal((2, 100))
    frame = pd.DataFrame(
        {
            "a": cause + 0.05 * rng.standard_normal(100),
            "b": cause + 0.05 * rng.standard_normal(100),
            "other": other,
        }
    )
    result = vs.stability(
        vs.Problem(frame.assign(y=(frame.a + frame.b) / 2 + other + rng.standard_normal(100)), "y"), "forward"
    )
    assert result.substitutes[["first", "second"]].to_numpy().tolist() == [["a", "b"]]
    assert result.own_share == np.mean(result.kept.eq([True, False, True]).all(axis=1))


def test_progress_rises_to_one_and_can_abandon_the_work():
    shares = []
    vs.stability(problem("pima"), resamples=5, progress=shares.append)
    assert (np.diff(shares) > -1e-12).all() and shares[-1] == approx(1)

    def stop(share):
        if share > 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        vs.stability(problem("pima"), resamples=100_000, progress=stop)


@pytest.mark.parametrize(("method", "size"), [("forward", 40), ("pac", (80 + 7 + 1) // 2)])
def test_equals_a_plain_loop_over_half_samples(method, size):
    frame, rng = random_frame(4, n=80, p=5), np.random.default_rng(7)
    result = vs.stability(vs.Problem(frame, "y"), method, at=0.05, resamples=15, seed=7)
    for kept in result.kept.to_numpy():
        model = vs.select(vs.Problem(frame.iloc[rng.permutation(80)[:size]], "y"), method).at(0.05)
        assert result.kept.columns[kept].tolist() == model.selected
    assert "15 half-samples" in result.summary


def test_half_samples_keep_the_classes_in_proportion_and_lose_none():
    frame = pd.DataFrame({"x": np.sin(np.arange(101)), "y": np.repeat(list("abc"), [80, 20, 1])})
    task = vs.Problem(frame, "y")
    half = task.rows.take(
        next(task.splitter.half_samples(task.rows, np.random.default_rng(0), for_full_model=False))
    )
    assert np.bincount(half.y.astype(int)).tolist() == [40, 10, 1]
    assert len(np.unique(half.values)) == half.n


def test_a_noise_category_does_not_look_stable():
    inclusion = vs.stability(vs.Problem(fault("noise_category"), "y"), "backward").inclusion
    assert (inclusion["x"], inclusion["shop"]) == (1, approx(0.17, abs=0.06))


def test_thirty_levels_of_noise_are_kept_about_as_often_as_the_test_allows():
    shares = []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        x, shop = rng.standard_normal(400), rng.integers(30, size=400)
        frame = pd.DataFrame({"x": x, "shop": shop, "y": x + rng.standard_normal(400)})
        task = vs.Problem(frame, "y", categorical=["shop"])
        shares.append(vs.stability(task, "backward", resamples=15).inclusion["shop"])
    assert 0.02 < np.mean(shares) < 0.1


@pytest.mark.parametrize("method", ["pac", "backward", "forward", "lasso"])
def test_pure_noise_is_seldom_called_steady(method):
    tasks = [vs.Simulation(rows=100, true=0, noise=15, seed=seed).problem() for seed in range(12)]
    assert np.mean([vs.stability(task, method, resamples=20).inclusion >= 0.8 for task in tasks]) < 0.05


def test_with_few_spare_rows_only_the_true_variables_are_steady():
    task = vs.Problem(fault("few_rows"), "y")
    inclusion = vs.stability(task, "pac").inclusion
    assert inclusion[list("ABC")].min() > 0.95 and inclusion.drop(list("ABC")).max() < 0.5
    with pytest.raises(vs.VarsiftError, match="distinct rows for 42 slopes"):
        vs.stability(task, "pac", resampling="bootstrap", resamples=3)


def test_one_spare_row_cannot_be_halved():
    with pytest.raises(vs.VarsiftError, match="only one of the 44 rows to spare"):
        vs.stability(vs.Problem(fault("few_rows").frame[:44], "y"), "pac")
