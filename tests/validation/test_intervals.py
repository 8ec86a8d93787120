"""Prediction intervals of selected models, checked on new rows whose outcomes are known."""

import io

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import core as vs

from ..support import fault, random_frame


def coverage(method, rows, columns, seed, true=3, skewed=False):
    frame = vs.Simulation(rows + 400, true, columns - true, seed=seed).frame()
    if skewed:
        frame["y"] += 3 * np.random.default_rng(seed).exponential(size=len(frame))
    predicted = vs.select(vs.Problem(frame[:rows], "y"), method).default.predict(frame[rows:])
    return frame.y[rows:].between(predicted.lower, predicted.upper).mean()


@pytest.mark.parametrize("method", ["forward", "lasso", "pcr", "tree"])
@pytest.mark.parametrize("shape", [(60, 200), (300, 10)])
def test_intervals_cover_95_percent_of_new_rows(method, shape):
    assert 0.92 < np.mean([coverage(method, *shape, seed) for seed in range(20)]) < 0.98


@pytest.mark.parametrize(
    ("rows", "columns", "world"), [(60, 200, {"true": 0}), (200, 10, {"skewed": True}), (12, 4, {})]
)
def test_so_they_do_on_noise_skewed_errors_and_a_handful_of_rows(rows, columns, world):
    assert 0.92 < np.mean([coverage("forward", rows, columns, seed, **world) for seed in range(30)]) < 0.99


def test_the_margin_is_a_quantile_of_a_plain_loops_errors_and_the_textbook_is_the_floor():
    frame, labels = random_frame(2, n=120, p=4), np.arange(120) % 5
    task, errors = vs.Problem(frame, "y"), []
    for fold in range(5):
        held = frame[labels == fold]
        model = vs.select(vs.Problem(frame[labels != fold], "y"), "forward").at(0.3)
        errors += (held.y - model.predict(held).prediction).abs().tolist()
    margin = sorted(errors)[114]  # 0.95 × 121, rounded up

    model = vs.select(task, "forward", folds=labels).at(0.3)
    new = pd.concat([frame[:5], frame[:5].assign(**{x: frame[x] * 50 for x in ("x0", "x1", "x2", "x3")})])
    ours, textbook = model.predict(new), task.fit(model.selected).predict(new)
    assert model.margin == approx(margin)
    expected = np.maximum(textbook.upper - textbook.prediction, margin)
    assert (ours.upper - ours.prediction).tolist() == approx(expected.tolist())
    assert expected.max() > margin


def test_a_model_that_cannot_be_cross_validated_gives_no_interval_and_says_so():
    frame = fault("few_rows").frame[:46]
    model = vs.select(vs.Problem(frame, "y"), "pac").default
    for predicted in (model.predict(frame), vs.load_model(io.StringIO(model.to_json())).predict(frame)):
        assert predicted.prediction.notna().all() and predicted.lower.isna().all()
        assert "no interval" in predicted["flags"][0]
