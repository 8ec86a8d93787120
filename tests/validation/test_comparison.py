import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

import core as vs
from core.rows.assignment import STRETCH, FoldAssignment

from ..support import problem, random_frame

LABELS = np.arange(120) % 5


def holed(family):
    frame = random_frame(2, family, n=120, p=4)
    return frame.assign(x1=frame.x1.mask(frame.index % 7 == 0))


def row_errors(model, held):
    predictions = model.predict(held)
    if not model.family.classes:
        return (predictions.prediction - held.y) ** 2
    return -2 * np.log(
        np.clip([row[f"p_{y}"] for y, (_, row) in zip(held.y, predictions.iterrows())], 1e-5, 1 - 1e-5)
    )


SETUPS = [("linear", {}), ("logistic", {}), ("linear", {"missing": "fill", "degree": 2})]
QUICK_METHODS = [method for method in vs.METHODS if method != "stability_selection"]


@pytest.mark.parametrize(
    ("method", "family", "options"),
    [
        ("stability_selection", *SETUPS[0]),
        *((method, *setup) for method in QUICK_METHODS for setup in SETUPS),
    ],
)
def test_folds_equal_a_plain_loop_that_rebuilds_the_problem(method, family, options, monkeypatch):
    monkeypatch.setattr("core.path.path.interval_margin", lambda *_: 0.0)  # no intervals are needed
    frame = holed(family) if options else random_frame(2, family, n=120, p=4)
    whole = vs.Problem(frame, "y", **options)
    result, cv = vs.compare(whole, [method], folds=LABELS), vs.select(whole, method, folds=LABELS).cv
    points, curve = cv.iloc[[0, len(cv) // 2, -1]], 0
    for fold in range(5):
        train, held = frame[fold != LABELS], frame[fold == LABELS]
        path = vs.select(vs.Problem(train, "y", **options), method, folds=LABELS[fold != LABELS])
        assert result.assessments[method].errors[fold, 0] == approx(
            np.mean(row_errors(path.default, held)), rel=1e-5
        )
        curve += np.array([np.mean(row_errors(path.at(knob), held)) for knob in points.knob]) / 5
    assert points.error.tolist() == approx(curve, rel=1e-5)
    assert result.table.error[method] == approx(result.assessments[method].errors.mean())


@pytest.mark.parametrize(
    ("shape", "methods"),
    [
        (
            (100, 50),
            ["pac", "significance", "backward", "forward", "stepwise", "lasso", "lars", "pcr", "tree"],
        ),
        ((60, 500), ["forward", "stepwise", "lasso", "lars", "pcr"]),
        ((100, 20), ["best_subsets"]),
    ],
)
def test_nothing_predicts_pure_noise(shape, methods):
    results = []
    for seed in range(6):
        frame = pd.DataFrame(np.random.default_rng(seed).standard_normal((shape[0], shape[1] + 1)))
        results.append(vs.compare(vs.Problem(frame, "0"), methods, folds=5))
    assert (np.mean([result.table.r2[methods] for result in results], axis=0) < 0).all()
    assert sum("Nothing clearly beats the intercept" in result.verdict for result in results) >= 5


def test_prostate_gives_the_published_test_errors():
    methods = {"two": ("best_subsets", {"at": 2}), "pcr": ("pcr", {"at": 7})}
    result = vs.compare(vs.SAMPLES["prostate"].problem(), methods, test="train")
    assert result.problem.n_rows == 67
    assert result.test.error[["full", "two", "pcr"]].round(3).tolist() == [0.521, 0.492, 0.448]


def test_mtcars_gives_the_published_hold_out_error():
    cars = problem("mtcars_pcr").table.frame
    result = vs.compare(vs.Problem(cars[:25], "hp"), {"pcr": ("pcr", {"at": 2})}, test=cars[25:])
    assert result.test.rmse["pcr"] == approx(56.86549)


def test_test_rows_reach_no_fit():
    frame = random_frame(0, n=200)
    task = vs.Problem(frame, "y", test=0.25)
    spoiled = vs.Problem(frame.assign(y=frame.y.where(task.used, 1e6)), "y", test=0.25)
    assert (task.n_rows, task.test_rows.n) == (150, 50)
    pd.testing.assert_frame_equal(*(vs.compare(t).table.drop(columns="test_error") for t in (task, spoiled)))


def test_measures_are_averaged_within_folds():
    frame = random_frame(2, "logistic", n=120, p=4)
    table, areas, right = vs.compare(vs.Problem(frame, "y"), [], folds=LABELS).table, [], []
    for fold in range(5):
        predictions = vs.Problem(frame[fold != LABELS], "y").full.predict(held := frame[fold == LABELS])
        areas.append(roc_auc_score(held.y == "v", predictions.p_v))
        right.append(np.mean(predictions.prediction == held.y))
    assert (table.auc["full"], table.accuracy["full"]) == approx((np.mean(areas), np.mean(right)))
    assert table.auc["intercept"] == 0.5


def test_a_method_that_cannot_run_does_not_sink_the_others():
    result = vs.compare(vs.Simulation(rows=40, true=2, noise=60, signal=4).problem(), ["pac", "lasso"])
    assert "needs more rows" in result.table.note["pac"]
    assert result.table.error.notna().to_dict() == {
        "pac": False,
        "lasso": True,
        "full": False,
        "intercept": True,
    }
    assert "“lasso”" in result.verdict
    assert list(result.grid) == ["lasso"]


def test_the_verdict_names_the_simplest_model_that_is_as_good():
    methods = {"loose": ("pac", {"at": 0.9}), "right": ("best_subsets", {"at": 4}), "lasso": "lasso"}
    result = vs.compare(vs.Simulation(rows=1000, signal=2).problem(), methods)
    assert result.table.as_good[["loose", "right", "intercept"]].tolist() == [False, True, False]
    assert "“right”, with 4 variables" in result.verdict
    assert result.consensus.nlargest(4).index.sort_values().tolist() == sorted(vs.Simulation().truth)


def test_regression_classifiers_are_compared_out_of_sample():
    vote = {"classifier": "pairwise", "abstain": True}
    table = vs.compare(vs.SAMPLES["wine"].problem(), {"vote": ("pac", vote), "logit": "pac"}, folds=3).table
    assert np.isnan(table.error["vote"])
    assert 0.85 < table.accuracy["vote"] <= 1 - table.abstained["vote"]


def test_folds_are_seeded_balanced_and_stratified():
    classes = np.repeat([0.0, 1.0], [90, 10])
    labels = (
        vs.Problem(pd.DataFrame({"x": np.sin(np.arange(100)), "y": classes}), "y")
        .folds()
        .assignment.labels(0, 100)
    )
    assert np.bincount(labels, classes).tolist() == [1] * 10
    long = FoldAssignment(2 * STRETCH + 5, 7, seed=3)
    assert np.bincount(long.labels(0, long.n)).tolist() == long.sizes.tolist()
    assert (
        long.labels(STRETCH - 4, STRETCH + 4).tolist()
        == long.labels(0, long.n)[STRETCH - 4 : STRETCH + 4].tolist()
    )
    assert long.labels(0, 50).tolist() != FoldAssignment(long.n, 7, seed=4).labels(0, 50).tolist()


@pytest.mark.parametrize("folds", [1, 443, [1, 2], [1] * 442, "ten"])
def test_bad_folds_are_refused(folds):
    with pytest.raises(vs.VarsiftError, match="fold"):
        vs.select(problem("diabetes"), "pac", folds=folds)


@pytest.mark.parametrize("seed", range(8))
def test_a_skewed_outcome_does_not_hide_a_strong_signal(seed):
    rng = np.random.default_rng(seed)
    x = np.exp(1.5 * rng.normal(size=200))
    frame = pd.DataFrame({"x": x, "z": rng.normal(size=200), "y": x + rng.normal(size=200)})
    assert not vs.compare(vs.Problem(frame, "y"), ["pac"]).table.as_good["intercept"]


def test_fold_labels_follow_their_rows():
    frame = holed("linear")
    labels, shuffled = pd.Series(LABELS), frame.sample(frac=1, random_state=0)
    expected = vs.select(vs.Problem(frame.dropna(), "y"), folds=LABELS[frame.x1.notna()]).cv
    for rows, folds in ((frame, LABELS), (shuffled, labels)):
        pd.testing.assert_frame_equal(vs.select(vs.Problem(rows, "y"), folds=folds).cv, expected)


def test_an_option_that_does_not_apply_sinks_only_its_method():
    table = vs.compare(problem("diabetes"), {"a": "backward", "b": ("pac", {"criterion": "aic"})}).table
    assert (table.note["a"], "cannot be “aic”" in table.note["b"]) == ("", True)
    with pytest.raises(vs.VarsiftError, match="has a test set already"):
        vs.compare(vs.SAMPLES["prostate"].problem(test="train"), test=0.2)
