"""Problems, paths and models are values: they travel, and one question never changes another's answer."""

import gc
import pickle
import weakref

import joblib
import pandas as pd
import pytest

import core as vs

from .support import random_frame

METHODS = [*((name, {}) for name in vs.METHODS), ("lasso", {"l1_ratio": 0.5}), ("pac", {"criterion": "loo"})]


def copied(value):
    return pickle.loads(pickle.dumps(value))


def assert_same(model, expected, frame):
    assert (model.selected, model.description, model.notices) == (
        expected.selected,
        expected.description,
        expected.notices,
    )
    pd.testing.assert_frame_equal(model.predict(frame), expected.predict(frame), atol=1e-6)


@pytest.mark.parametrize(("method", "options"), METHODS)
@pytest.mark.parametrize("family", ["linear", "logistic"])
def test_problem_path_and_model_pickle(family, method, options):
    frame = random_frame(2, family, p=3)
    problem = vs.Problem(frame, "y", keep=["x1"], degree={"x0": 2}, missing="fill", test=0.2)
    path = vs.select(problem, method, folds=3, **options)
    assert problem.notices == copied(problem).notices
    assert_same(copied(path.default), path.default, frame)  # before its intervals are worked out
    assert_same(copied(path).default, path.default, frame)
    assert_same(vs.select(copied(problem), method, folds=3, **options).default, path.default, frame)


def test_joblib_carries_them_even_as_read_only_memory():
    frame = random_frame(2, n=300, p=5)
    paths = [vs.select(vs.Problem(frame, "y"), method, folds=3) for method in ("pac", "stepwise")]
    models = joblib.Parallel(2, max_nbytes=1)(joblib.delayed(vs.Path.at)(path, 0.02) for path in paths)
    for model, path in zip(models, paths):
        assert_same(model, path.at(0.02), frame)


@pytest.mark.parametrize(("method", "options"), METHODS)
def test_asking_changes_no_other_answer(method, options):
    frame = random_frame(2, "logistic", p=3)
    problem = vs.Problem(frame, "y")
    asked, untouched = (vs.select(problem, method, folds=None, **options) for _ in range(2))
    asked.at(asked.cv_choice("min")), asked.at(asked.knobs[0]), asked.steps
    assert_same(asked.default, untouched.default, frame)
    assert (asked.cv is None) == (untouched.cv is None)
    assert vs.export.methods_paragraph(problem, asked) == vs.export.methods_paragraph(problem, untouched)


@pytest.mark.parametrize("method", vs.METHODS)
def test_a_path_is_freed_without_the_cycle_collector(method):
    gc.disable()
    try:
        path = vs.select(vs.Problem(random_frame(0, "logistic"), "y"), method, folds=3)
        assert path.default.description
        held = weakref.ref(path)
        del path
        assert held() is None
    finally:
        gc.enable()
