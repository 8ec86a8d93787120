import io
import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.linear_model import RidgeClassifier
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier

import core as vs
from core import inspection
from core.models import model_file

from .support import HERE, case, design, problem, random_frame, seeds

KINDS = {
    "linear": ("linear", {}, lambda p: vs.select(p, "backward").at(0.9)),
    "empty": ("linear", {}, lambda p: p.fit([])),
    "logistic": ("logistic", {"missing": "fill"}, lambda p: p.full),
    "multinomial": ("multinomial", {}, lambda p: p.full),
    "cut": ("linear", {"cut": 3}, lambda p: p.fit(["x0"])),
    "polynomial": ("linear", {"degree": 3, "interactions": True}, lambda p: p.fit(["x0^3", "group:x1"])),
    "lasso": ("linear", {"degree": 2}, lambda p: vs.select(p, "lasso").at(0.01)),
    "lars": ("logistic", {}, lambda p: vs.select(p, "lars").at(2.5)),
    "tree": ("multinomial", {}, lambda p: vs.select(p, "tree").at(12)),
    "membership": ("multinomial", {}, lambda p: p.full.as_classifier("membership", abstain=True)),
    "pairwise": ("multinomial", {}, lambda p: p.full.as_classifier("pairwise")),
}


def made(kind):
    family, options, make = KINDS[kind]
    frame = random_frame(5, family, n=150, p=3)
    return frame, make(vs.Problem(frame, "y", **options))


@pytest.mark.parametrize("kind", KINDS)
def test_predictions_survive_saving_shuffled_columns_and_single_rows(kind, tmp_path):
    frame, model = made(kind)
    model.save(tmp_path / "m.json")
    loaded, expected = vs.load_model(tmp_path / "m.json"), model.predict(frame)
    pd.testing.assert_frame_equal(loaded.predict(frame.iloc[:, ::-1]), expected, check_exact=True)
    pd.testing.assert_frame_equal(loaded.predict(frame[7:8]), expected[7:8], rtol=1e-12)
    pd.testing.assert_frame_equal(loaded.trace, model.trace, check_dtype=False, check_index_type=False)
    assert (loaded.selected, loaded.stats, loaded.notices) == (model.selected, model.stats, model.notices)
    assert loaded.to_json() == model.to_json()
    assert loaded.predict(frame[:0]).empty


@pytest.mark.parametrize("kind", KINDS)
def test_files_of_version_1_still_open(kind):
    rows = pd.read_csv(HERE / "models" / "rows.csv")
    expected = json.loads((HERE / "models" / "predictions.json").read_text())[kind]
    predictions = vs.load_model(HERE / "models" / f"v1-{kind}.json").predict(rows)
    for column, values in expected.items():
        assert predictions[column].astype(object).where(predictions[column].notna(), None).tolist() == approx(
            values
        )


def test_a_model_file_does_not_grow_with_the_rows():
    small, large = (len(vs.Problem(random_frame(0, n=n, p=3), "y").full.to_json()) for n in (50, 5000))
    assert large == approx(small, rel=0.05)


def test_separated_and_aliased_fits_survive_saving():
    for task in (case("quasi_separation", "failed"), case("redundant_columns", "cost")):
        pd.testing.assert_frame_equal(
            vs.load_model(io.StringIO(task.full.to_json())).table(), task.full.table()
        )


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: "[]", "not a varsift model"),
        (lambda text: "[" * 100_000, "not a varsift model"),
        (lambda text: text.replace('"x0"', '"x9"'), "damaged"),
        (lambda text: text.replace('"version": 2', '"version": 3'), r"newer format \(version 3\).*Upgrade"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(damage, words):
    with pytest.raises(vs.VarsiftError, match=words):
        vs.load_model(io.StringIO(damage(made("linear")[1].to_json())))


@given(st.sampled_from(["polynomial", "tree"]), st.data())
def test_parts_that_do_not_fit_are_refused_even_under_a_right_checksum(kind, data):
    document = json.loads((HERE / "models" / f"v1-{kind}.json").read_text())
    part = data.draw(st.sampled_from(["outcome", "variables", "kept", "predictor", "trace"]))
    document["model"][part] = data.draw(st.sampled_from([None, 3, "x", [[0] * 99], {"kind": "tree"}]))
    document["checksum"] = model_file._checksum(document["model"])
    with pytest.raises(vs.VarsiftError, match="damaged"):
        vs.load_model(io.StringIO(json.dumps(document)))


@given(seeds)
def test_intervals_match_statsmodels(seed):
    frame = random_frame(seed)
    X = design(frame, frame.columns[:-1])
    expected = sm.OLS(frame.y[:60].to_numpy(), X[:60]).fit().get_prediction(X[60:]).summary_frame()
    predictions = vs.Problem(frame[:60], "y").full.predict(frame[60:])
    assert predictions.iloc[:, :3].to_numpy() == approx(
        expected[["mean", "obs_ci_lower", "obs_ci_upper"]].to_numpy()
    )
    assert predictions.index.equals(frame.index[60:])


def test_rows_are_flagged_but_never_lost():
    frame = random_frame(0, p=3)
    model = vs.Problem(frame, "y").fit(["x0", "group"])
    new = frame[:6].astype({"x0": object}).set_axis([9, 9, 3, 1, 0, 2])
    new.iloc[0, 0], new.iloc[1, 1], new.iloc[2, 0], new.iloc[3, 2], new.iloc[4, 0] = (
        None,
        "z",
        1e6,
        None,
        "oops",
    )
    new.iloc[5, 1] = f" {new.iloc[5, 1].upper()} "
    result = model.predict(new)
    assert result.index.equals(new.index)
    assert result.prediction.isna().tolist() == [True, True, False, False, True, False]
    flags = [
        "“x0” is missing",
        "“group” has the unseen level “z”",
        "“x0” is far outside",
        "",
        "“x0” is missing",
        "",
    ]
    assert [flag.partition(" its training")[0] for flag in result["flags"]] == flags
    with pytest.raises(vs.VarsiftError, match="lack “group”"):
        model.predict(frame[["x0"]])


@pytest.mark.parametrize(
    ("kind", "wrapper"), [("membership", OneVsRestClassifier), ("pairwise", OneVsOneClassifier)]
)
def test_regression_classifiers_match_scikit_learn(kind, wrapper):
    task = problem("abalone_sex")
    frame, terms = task.table.frame, ["Length", "Height", "WholeWeight", "Rings"]
    expected = (
        wrapper(RidgeClassifier(alpha=0)).fit(frame[terms], frame.Sex.to_numpy(str)).predict(frame[terms])
    )
    assert task.fit(terms).as_classifier(kind).predict(frame).prediction.tolist() == expected.tolist()
    careful = task.fit(terms).as_classifier(kind, abstain=True).predict(frame)
    top = careful.iloc[:, 1:-1].max(axis=1)
    assert careful.prediction.isna().tolist() == (top < (0.5 if kind == "membership" else 2)).tolist()
    assert careful.prediction.isna().any()


@pytest.mark.parametrize("kind", ["linear", "logistic", "multinomial", "polynomial", "empty"])
def test_the_textbook_summary_is_of_the_same_fit(kind):
    model = made(kind)[1]
    assert f"{model.stats['log_lik']:#.5g}" in inspection.textbook_summary(model)


def test_the_textbook_summary_survives_a_huge_offset():
    assert "0.962" in inspection.textbook_summary(case("huge_offset", "level").full)


def test_effects_are_standardised_coefficients():
    task = problem("diabetes")
    frame = task.table.frame
    expected = task.full.coefficients[1:] * frame.drop(columns="y").std() / frame.y.std()
    assert task.full.effects.to_dict() == approx(expected.to_dict())
    assert task.full.importance.tolist() == approx(np.abs(task.full.effects).tolist())
