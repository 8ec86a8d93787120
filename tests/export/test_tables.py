"""Every output gives the same figures, and says only what was done."""

import io
import json
from html import escape

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import core as vs
from core import charts, export
from core.cli import main

from ..support import HERE, fault, problem, random_frame


def from_csv(table):
    return pd.read_csv(io.BytesIO(table.csv()))


@pytest.mark.parametrize("family", ["linear", "logistic"])
def test_a_csv_holds_the_screens_table_as_numbers(family):
    task = vs.Problem(random_frame(2, family, n=200), "y", test=0.3)
    path, comparison = vs.select(task), vs.compare(task, ["pac"], folds=4)
    tables = [export.accuracy_table(comparison, on_test, ["x0"]) for on_test in (False, True)]
    tables += [export.steps_table(path, 0.5)]
    report = export.html_report(task, path, 0.5, comparison, truth=["x0"])
    for table in tables:
        saved = from_csv(table)
        assert list(saved) == list(table.text) and "−" not in table.csv().decode()
        for name in table.values.select_dtypes("number"):
            shown = table.text[name].astype(str).str.replace("−", "-")
            scale = 0.01 if shown.str.endswith("%").any() else 1
            assert (scale * shown.str.strip("%<").astype(float)).tolist() == approx(
                saved[name].tolist(), rel=0.05, abs=1e-3
            )
    assert all(escape(str(cell)) in report for cell in tables[0].text.to_numpy().ravel())
    assert {"hits, of 1", "false picks"} <= set(from_csv(tables[0]))


def test_differences_and_curves_are_in_the_measure_that_they_are_named_for():
    task = problem("pima")
    saved = from_csv(export.accuracy_table(vs.compare(task, ["pac"], repeats=1)))
    assert saved["log loss above the best"].tolist() == approx(saved["log loss"] - saved["log loss"].min())
    path = vs.select(task)
    drawn = charts.cv_curve(charts.PathView(path, {})).data[0].y
    assert from_csv(export.cv_table(path))["log loss"].tolist() == approx(drawn)


def test_slopes_on_the_probability_scale_do_not_stand_beside_log_odds():
    task = problem("pima")
    path = vs.select(task, "lars")
    assert "full_estimate" not in path.default.paper_table(0)
    assert "full model" not in export.methods_paragraph(task, path)


def test_one_model_shows_one_error_under_every_method():
    task = vs.SAMPLES["mtcars"].problem()
    shown = set()
    for name, at in [("best_subsets", 10.0), ("lasso", 0.0), ("pcr", 10.0), ("backward", 1.0)]:
        slider = charts.Slider(charts.PathView(vs.select(task, name, folds=None), {}))
        shown.add(slider.frames(np.array([at]))[0]["figures"][0])
    assert shown == {("0.87", "on these rows", "", ", RMSE 2.15")}


def test_a_point_set_by_hand_is_never_said_to_be_chosen():
    task = problem("diabetes")
    for method in ("best_subsets", "pcr"):
        path = vs.select(task, method, folds=10)
        paragraph = export.methods_paragraph(task, path, path.cv_choice("min"))
        assert "chosen by" not in paragraph and "BIC" not in paragraph
    assert "chosen by cross-validation, as the point of least" in export.methods_paragraph(task, path)
    assert "chosen by BIC" in export.methods_paragraph(task, vs.select(task, "best_subsets"))


@pytest.mark.parametrize(
    ("method", "options", "at", "true", "false"),
    [
        ("stepwise", {"criterion": "aic", "alpha_exit": 0.3}, None, "on AIC", "to leave"),
        ("stepwise", {"criterion": "aic"}, 5, "penalty of 5", "AIC"),
        ("stepwise", {"alpha_exit": 0.01}, 0.1, "level of 0.1.", "0.01"),
        ("pcr", {}, 99, "10 components", "99"),
        ("lars", {}, 99, "step 10", "99"),
        ("best_subsets", {}, 99, "model of 10 terms", "99"),
        ("tree", {"max_leaves": 8}, 99, "size of 8", "99"),
        ("lasso", {"l1_ratio": 0}, 1, "ridge", "lasso"),
    ],
)
def test_the_paragraph_gives_the_settings_that_took_effect(method, options, at, true, false):
    task = problem("diabetes")
    paragraph = export.methods_paragraph(task, vs.select(task, method, folds=None, **options), at)
    assert true in paragraph and false not in paragraph.replace("1996", "")


@pytest.mark.parametrize(
    ("options", "words"),
    [({}, "half-samples"), ({"shuffle": True}, "shuffles"), ({"resampling": "bootstrap"}, "bootstrap")],
)
def test_resamples_are_called_what_they_are(options, words):
    task = problem("diabetes")
    repeats = vs.stability(task, resamples=5, **options)
    paragraph = export.methods_paragraph(task, vs.select(task), stability=repeats)
    assert f"repeated on 5 {words}" in paragraph
    assert ("bootstrap samples" in paragraph) == (words == "bootstrap")


@pytest.mark.parametrize(
    ("target", "options", "flags", "words"),
    [("y", {}, [], "control"), ("x1", {"cut": 2}, ["--cut", "2"], "high (over -0.0545)")],
)
def test_every_output_names_the_class_and_its_cut_point(target, options, flags, words, capsys):
    task = vs.Problem(table := fault("event_not_named"), target, **options)
    path = vs.select(task)
    command = ["select", str(HERE / "faults" / "event_not_named.csv"), "--target", target, *flags]
    outputs = [(main([*command, *more]), capsys.readouterr().out)[1] for more in ([], ["--json"])]
    assert json.loads(outputs[1])["event"] == path.default.outcome.event
    outputs += [
        export.methods_paragraph(task, path),
        export.html_report(task, path).rpartition("<h2>Summary")[2],
        export.r_script(path.default)[0],
        str(export.paper_table(path.default, 0)),
        export.as_markdown(export.paper_table(task.full)),
        export.safe_csv(export.with_predictions(path.default, table)).decode(),
    ]
    assert [words in output for output in outputs] == [True] * 8
