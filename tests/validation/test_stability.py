import numpy as np
import pandas as pd
import pytest
from pytest import approx

import core as vs

from ..support import problem, random_frame


def test_equals_a_plain_bootstrap_loop():
    frame, rng = random_frame(4, n=80, p=5), np.random.default_rng(7)
    result = vs.stability(vs.Problem(frame, "y"), "pac", at=0.02, resamples=15, seed=7)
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
