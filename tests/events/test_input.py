"""How counts and times are found and read, and what is said of bad ones."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import core as vs

from ..support import kinds, random_frame, said
from .tables import gbsg, gbsg_frame, problem_of, simulated

families = pytest.mark.parametrize("family", ["poisson", "cox"])


def with_cell(family, column, value):
    frame = simulated(family, 0).astype({column: object if isinstance(value, str) else float})
    frame.loc[3, column] = value
    return frame


@pytest.mark.parametrize(
    ("family", "frame", "options", "message"),
    [
        ("poisson", with_cell("poisson", "y", -2), {}, "count, “y”, is negative in 1 row, such as −2"),
        ("poisson", with_cell("poisson", "y", 2.5), {}, "not a whole number in 1 row, such as 2.5"),
        ("poisson", with_cell("poisson", "e", -1), {}, "exposure, “e”, is negative in 1 row"),
        ("poisson", simulated("poisson", 0).assign(y=0), {}, "no events"),
        ("poisson", simulated("poisson", 0).assign(e=0), {}, "“e” has nothing in 150 rows"),
        ("poisson", simulated("poisson", 0).assign(e=["a", "b"] * 75), {}, "does not hold numbers"),
        ("poisson", simulated("poisson", 0).assign(y=["a", "b"] * 75), {}, "Counts are numbers"),
        ("poisson", simulated("poisson", 0), {"family": "linear"}, "is for the poisson family"),
        ("poisson", simulated("poisson", 0), {"cut": 3}, "not for an outcome that is cut"),
        ("poisson", simulated("poisson", 0), {"keep": ["e"]}, "cannot be the exposure and have another role"),
        ("poisson", simulated("poisson", 0), {"status": "x0"}, "is for the cox family"),
        ("poisson", simulated("poisson", 0), {"log": ["y"]}, "Only an outcome that is fitted as a quantity"),
        ("cox", with_cell("cox", "y", -0.5), {}, "time, “y”, is negative in 1 row"),
        ("cox", simulated("cox", 0).assign(e=0), {}, "There are no events"),
        ("cox", simulated("cox", 0).assign(e="alive"), {}, "There are no events"),
        ("cox", with_cell("cox", "e", 2), {}, "more than two values: “0”, “1” and “2”. Choose the one"),
        ("cox", simulated("cox", 0), {"event": 2}, "“e” is never “2”"),
        ("cox", simulated("cox", 0).assign(e=np.arange(150)), {}, "has 150 different values"),
        ("cox", simulated("cox", 0).assign(y=pd.date_range("2020", periods=150)), {}, "Subtract each row's"),
    ],
)
def test_bad_input_is_named(family, frame, options, message):
    with pytest.raises(vs.VarsiftError, match=message):
        problem_of(family, frame, **options)


def test_a_time_needs_its_status():
    with pytest.raises(vs.VarsiftError, match="needs a status"):
        vs.Problem(gbsg_frame(), "rfstime", family="cox")


@pytest.mark.parametrize(
    ("family", "values", "message"),
    [("poisson", [0, np.nan], "2 rows with no exposure"), ("cox", [np.nan, np.nan], "2 rows with no “e”")],
)
def test_rows_with_no_exposure_or_status_are_left_out_and_counted(family, values, message):
    frame = simulated(family, 0).astype({"e": float})
    frame.loc[:1, "e"] = values
    task = problem_of(family, frame)
    assert message in said(task) and "e" not in task.terms and "missing" not in kinds(task)
    assert task.full.coefficients.tolist() == approx(problem_of(family, frame[2:]).full.coefficients.tolist())


@pytest.mark.parametrize(
    ("name", "censored", "event", "is_in_doubt"),
    [
        ("status", 1, 2, False),
        ("died", False, True, False),
        ("relapse", "no", "yes", False),
        ("vital", "Living", "Deceased", False),
        ("OS_STATUS", "0:LIVING", "1:DECEASED", False),
        ("outcome", "no event", "event", False),
        ("state", "stayed", "left", False),
        ("state", "remission", "relapse", False),
        ("CNSR", 1, 0, False),
        ("censored", "yes", "no", False),
        ("cens", 0, 1, True),
        ("end", "A", "B", True),
    ],
)
def test_the_event_is_read_from_the_status_and_its_name(name, censored, event, is_in_doubt):
    frame = gbsg_frame()
    frame[name] = frame.pop("status").map({0: censored, 1: event})
    task = vs.Problem(frame, "rfstime", status=name)
    assert task.full.coefficients.tolist() == approx(gbsg().full.coefficients.tolist())
    assert "299 had the event" in task.tally and "387 were censored" in task.tally
    assert ("which_event" in kinds(task)) == is_in_doubt
    assert "which_event" not in kinds(vs.Problem(frame, "rfstime", status=name, event=event))


def test_other_statuses_are_censored_and_durations_are_numbers():
    frame = gbsg_frame()
    frame["status"] = np.where(frame.status == 1, "cancer", np.where(frame.age > 60, "other cause", "alive"))
    frame["rfstime"] = pd.to_timedelta(frame.rfstime, "D")
    task = vs.Problem(frame, "rfstime", status="status", event="cancer")
    pd.testing.assert_frame_equal(task.full.table(), gbsg().full.table())


def test_no_row_need_be_censored():
    task = problem_of("cox", simulated("cox", 0).assign(e=1))
    assert "none was censored" in task.tally and "giveaway" not in kinds(task)
    assert vs.stability(task, resamples=20).inclusion["x0"] > 0.9
    assert "x0" in vs.select(task, "lasso").default.selected


@families
@pytest.mark.parametrize("empty", ["a", "c"])
def test_a_level_with_no_events_is_named_and_the_rest_still_show(family, empty):
    frame = simulated(family, 0, category=True)
    frame.loc[frame.kind == empty, "y" if family == "poisson" else "e"] = 0
    task = problem_of(family, frame)
    assert f"There are no events where “kind” is “{empty}”" in said(task)
    assert task.full.coefficients["kind=c"] == (np.inf if empty == "a" else -np.inf)
    without = problem_of(family, frame[frame.kind != empty]).full
    assert task.full.coefficients["x0"] == approx(without.coefficients["x0"])
    assert np.isfinite(task.full.table().se["x0"])
    assert np.isfinite(vs.compare(task, ["pac", "lasso", "pcr"], folds=3, repeats=1).table.error).all()


def test_a_column_that_orders_the_times_perfectly_is_named():
    frame = simulated("cox", 0, n=400)
    task = problem_of("cox", frame.assign(months=frame.y * 12))
    assert task.notices[0].columns == ("months",) and task.notices[0].kind == "giveaway"
    assert vs.select(task).default.selected == ["months"]
    assert task.full.stats["concordance"] == approx(1, abs=1e-3)


@pytest.mark.parametrize("factor", [1e-9, 1e9])
@families
def test_the_units_of_exposure_and_time_do_not_matter(family, factor):
    frame, column = simulated(family, 0), "e" if family == "poisson" else "y"
    plain, scaled = (problem_of(family, f) for f in (frame, frame.assign(**{column: frame[column] * factor})))
    for method in ("pac", "lasso"):
        effects = [vs.select(task, method).default.effects.to_dict() for task in (plain, scaled)]
        assert effects[1] == approx(effects[0], rel=1e-5)


def test_counts_in_the_millions_converge():
    frame = simulated("poisson", 0)
    frame["y"] = np.random.default_rng(0).poisson(1e7 * frame.e * np.exp(0.3 * frame.x0))
    task = problem_of("poisson", frame)
    assert task.full.coefficients["x0"] == approx(0.3, abs=1e-4) and task.full.stats["dispersion"] < 1.3
    assert "not_converged" not in kinds(vs.select(task, "lasso").default)


def advice(frame, target):
    return {n.kind: n.remedy for n in vs.Problem(frame, target).notices if n.kind in ("counts", "survival")}


def test_counts_are_found_with_their_exposure():
    frame = vs.SAMPLES["insurance"].table().frame
    assert advice(frame, "Claims")["counts"].options == {"family": "poisson", "exposure": "Holders"}
    nameless = frame.set_axis(list("abcde"), axis=1)
    assert advice(nameless, "e")["counts"].options["exposure"] == "d"
    assert advice(nameless.drop(columns="d"), "e")["counts"].options["exposure"] is None


@pytest.mark.parametrize("target", ["rfstime", "status"])
def test_a_time_beside_a_status_is_found_from_either(target):
    table = vs.SAMPLES["gbsg"].table()
    analysis = vs.Analysis(target).with_remedy(advice(table, target)["survival"], table)
    task = analysis.problem(table)
    assert (task.family, task.target, task.terms) == ("cox", "rfstime", gbsg().terms)


@pytest.mark.parametrize("name", sorted(vs.SAMPLES.keys() - {"insurance", "gbsg", "abalone"}))
def test_other_outcomes_are_not_taken_for_counts_or_times(name):
    assert not advice(vs.SAMPLES[name].table(), vs.SAMPLES[name].target)


def test_ratings_and_rounded_measurements_are_not_taken_for_counts():
    frame = random_frame(0, n=300)
    assert not advice(frame.assign(y=(3 + frame.y).round().clip(1, 5)), "y")
    assert not advice(frame.assign(y=(170 + 9 * frame.y).round()), "y")


def test_a_status_with_competing_events_is_noticed_and_then_asks_which_is_the_event():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"time": rng.exponential(size=90), "status": np.arange(90) % 3, "x": rng.random(90)})
    [notice] = [notice for notice in vs.Problem(frame, "time").notices if notice.kind == "survival"]
    with pytest.raises(vs.VarsiftError, match="Choose the one that is the event"):
        vs.Problem(frame, "time", **notice.remedy.options)
