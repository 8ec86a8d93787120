"""Notices as a to-do list, the rows that steer a selection, and the columns at a glance."""

import numpy as np
import pandas as pd
import pytest

import core as vs

from ..families.test_thin_terms import KINDS, frame_of, problem_of
from ..pages.driver import Visitor
from ..support import kinds
from .tables import houses

SHAPES = {"skewed_outcome", "skewed", "bend", "influential"}


def skewed_frame(seed, family, shape):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"x": rng.lognormal(0, 0.8, 500), "z": rng.normal(size=500), "w": rng.lognormal(0, 0.8, 500)}
    )
    signal = {"straight": frame.x / 2, "log": 2 * np.log(frame.x), "bent": frame.z**2, "noise": 0 * frame.x}[
        shape
    ]
    y = 10 + signal + (rng.normal(size=500) if family == "linear" else rng.logistic(size=500))
    return frame.assign(y=y if family == "linear" else y > y.median())


@pytest.mark.parametrize("family", ["linear", "logistic"])
@pytest.mark.parametrize(("shape", "kind", "column"), [("log", "skewed", "x"), ("bent", "bend", "z")])
def test_a_clear_shape_is_found_and_its_remedy_settles_it(family, shape, kind, column):
    found = 0
    for seed in range(10):
        problem = vs.Problem(skewed_frame(seed, family, shape), "y")
        advised = [
            notice for notice in problem.notices if notice.kind == kind and notice.columns == (column,)
        ]
        found += len(advised)
        assert not advised or kind not in kinds(vs.Problem(problem.table, "y", **advised[0].remedy.options))
    assert found >= 9


@pytest.mark.parametrize("family", ["linear", "logistic"])
@pytest.mark.parametrize("shape", ["straight", "noise"])
def test_no_shape_is_advised_where_the_line_is_right(family, shape):
    alarms = [
        bool(SHAPES & set(kinds(vs.Problem(skewed_frame(seed, family, shape), "y")))) for seed in range(100)
    ]
    assert np.mean(alarms) <= 0.02


@pytest.mark.parametrize("kind", KINDS)
def test_a_mistyped_value_is_named_and_not_taken_for_a_bend(kind):
    frame = frame_of(0, kind, rows=1_000, levels=30, slope=1.5)
    assert "influential" not in kinds(problem_of(frame, kind))
    row = frame.x.where(frame.get("died", frame.x > 0)).idxmax()
    frame.loc[row, "x"] *= -100
    notices = {notice.kind: notice for notice in problem_of(frame, kind).notices}
    assert notices["influential"].message.startswith("1 row may steer")
    assert notices["influential"].message.endswith(f"row {row + 1}.")
    assert "bend" not in notices


def test_an_outcome_that_is_skewed_only_by_a_predictor_is_not_logged():
    frame = skewed_frame(0, "linear", "noise")
    assert "skewed_outcome" not in kinds(vs.Problem(frame.assign(y=frame.y + 5 * frame.x), "y"))
    assert "skewed_outcome" in kinds(vs.Problem(houses(), "y"))


def test_too_few_events_come_first_and_a_kind_stands_once():
    frame = vs.Simulation(rows=600, true=3, noise=30).frame()
    rare = {f"rare{j}": np.where(frame.index == j, "odd", "usual") for j in range(6)}
    notices = vs.Problem(frame.assign(**rare, y=frame.y > frame.y.quantile(0.87)), "y").notices
    assert (notices[0].kind, notices[0].serious) == ("few_rows", True)
    (merged,) = (notice for notice in notices if notice.kind == "rare_level")
    assert merged.columns == tuple(rare)


def test_ames_becomes_a_good_model_by_the_notices_buttons():
    visitor = Visitor().upload(vs.SAMPLES["ames"].file.read_bytes())
    for label in ("Log the outcome", "Merge rare levels", "Log them"):
        visitor.click(label)
    assert "2,930 of 2,930 rows used" in visitor.sidebar
    problem = visitor.analysis.problem(vs.SAMPLES["ames"].table())
    comparison = vs.compare(problem, ["pac"])
    assert comparison.table.mae["pac"] < 15_500
    assert comparison.models["pac"].predict(problem.table).prediction.notna().all()
    assert visitor.click("Undo that").analysis.options["log"] == ["price"]


@pytest.mark.parametrize("method", ["pac", "lasso", "tree"])
def test_prediction_starts_from_a_typical_house(method):
    visitor = Visitor("predict", sample="ames", analysis=f'{{"model":"{method}"}}')
    assert 120_000 < float(visitor.app.metric[0].value.replace(",", "")) < 220_000


def with_a_steering_row():
    frame = vs.Simulation(rows=120, true=2, noise=4, correlation=0).frame()
    frame = frame.assign(fluke=np.random.default_rng(5).normal(size=120), id=range(500, 620))
    frame.loc[40, ["fluke", "y"]] = 12, 14
    return frame


def test_the_row_that_steers_is_named_with_what_is_selected_without_it():
    problem = vs.Problem(with_a_steering_row(), "y")
    path = vs.select(problem)
    assert "fluke" in path.default.selected and "row 41 (“id 540”)" in str(problem.notices[0])
    omissions = vs.inspection.influential_rows(problem, path, 0.01)
    assert "“fluke” drops out" in next(o.change for o in omissions if o.positions == [40])
    for omission in omissions:
        assert (
            omission.selected
            == vs.select(vs.Problem(problem.table, "y", skip_rows=omission.positions)).default.selected
        )


def test_a_row_is_left_out_only_when_asked_and_can_be_brought_back():
    visitor = (
        Visitor().upload(with_a_steering_row()).set("selectbox", "Outcome", "y").open("pac").tab("Checks")
    )
    assert "120 of 120" in visitor.sidebar
    assert visitor.click("Leave it out").analysis.options == {"skip_rows": [40]}
    assert "Left out by you: row 41" in visitor.open("data").text
    assert "120 of 120" in visitor.click("Bring them back").sidebar


def test_each_choice_on_the_data_page_reaches_the_problem_and_a_bad_one_can_be_taken_back():
    visitor = Visitor().upload(houses()).tab("Gaps, logs and levels")
    visitor.set("multiselect", "Logs of", ["y", "noise"])
    assert "cannot be logged" in visitor.errors[0]
    visitor.set("multiselect", "Logs of", ["y"]).set("multiselect", "Splines of", ["age"])
    visitor.set("number_input", "Merge levels under", 10).set("selectbox", "is", "south")
    assert visitor.analysis.options == {
        "log": ["y"],
        "splines": ["age"],
        "merge_rare": 10,
        "baseline": {"zone": "south"},
    }
    assert not visitor.set("selectbox", "Treat it as", "cut").errors  # the log waits
    for shown in visitor.click("Undo").open("pac").every_tab():
        assert not shown.errors


def test_a_distribution_shows_a_far_code_and_a_rare_level():
    heights, summary = vs.inspection.distribution(pd.Series([*np.arange(5000) % 50, -999]))
    assert heights[0] > 0 == heights[1] and summary == "−999 to 49"
    assert vs.inspection.distribution(pd.Series([*"aaab", None])) == ([1, 0.33], "2 levels; the rarest has 1")
    assert vs.inspection.distribution(pd.Series([1, 1, 3])).heights == [1, 0, 0.5]


def test_no_remedy_is_offered_that_would_do_nothing_or_harm():
    assert "rare_level" not in kinds(vs.Problem(houses()[3:], "y", merge_rare=30, baseline={"zone": "dock"}))
    frame = vs.Simulation().frame()
    (copies,) = vs.Problem(pd.concat([frame, frame[:3]]), "y").notices  # their labels are the originals' too
    assert (copies.kind, copies.remedy) == ("copies", None)


def test_leaving_a_row_out_gives_what_was_promised():
    visitor = Visitor("lasso", sample="hitters", tab="Checks")
    problem = vs.SAMPLES["hitters"].problem()
    omissions = vs.inspection.influential_rows(problem, vs.select(problem, "lasso"), visitor.slider["value"])
    promised = next(omission for omission in omissions if len(omission.positions) == 1)
    results = vs.Results(visitor.click("Leave it out").analysis, problem.table)
    assert results.predicting_model(results.in_hand).selected == promised.selected
