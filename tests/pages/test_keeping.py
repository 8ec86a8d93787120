"""A visitor's work stays, and what departed visitors leave is bounded."""

import gc
import io
import weakref
from time import sleep
from unittest.mock import Mock

import pandas as pd
import pytest

import core as vs
from pages.ui import cache, visitors
from pages.ui.sources import SIMULATED
from pages.ui.visitors import RESULTS_SECONDS, WORK_SECONDS, Visits
from pages.ui.workspace import State, Upload, Workspace

from ..support import random_frame
from .driver import Visitor

GAPS, POWERS = "Gaps, logs and levels", "Powers and interactions"


def set_up(visitor):
    visitor.set("selectbox", "Outcome", "x1").tab(GAPS).set("selectbox", "Gaps", "fill").tab(POWERS)
    return visitor.set("number_input", "Degree", 2).open("pac").slide(0.05).click("Pin").open("data")


def workbook(frame):
    with pd.ExcelWriter(content := io.BytesIO()) as writer:
        random_frame(1, p=2).add_prefix("other ").to_excel(writer, sheet_name="first", index=False)
        frame.to_excel(writer, sheet_name="second", index=False, startrow=2)
    return content.getvalue()


def test_the_set_up_outlasts_a_look_at_a_sample_and_a_corrected_file():
    frame = random_frame(0, p=3)
    visitor = Visitor().upload(workbook(frame), "mine.xlsx").set("selectbox", "Sheet", "second")
    analysis = set_up(visitor).analysis
    visitor.set("selectbox", "Or pick a sample", "Wine cultivars")
    assert visitor.set("selectbox", "Or pick a sample", "Your file: mine.xlsx").analysis == analysis
    assert visitor.upload(workbook(frame[:70]), "corrected.xlsx").analysis == analysis
    assert "corrected.xlsx" in visitor.sidebar and "70 of 70" in visitor.sidebar


def test_a_replaced_upload_is_freed_but_its_set_up_returns_with_it():
    frame = random_frame(0, p=3)
    visitor = set_up(Visitor().upload(frame))
    analysis, old = visitor.analysis, weakref.ref(visitor.space.source)
    assert "Upload that again" in visitor.upload(frame.add_prefix("new "), "other.csv").text
    visitor.run()
    gc.collect()
    assert old() is None
    assert visitor.upload(frame).analysis == analysis


def test_a_change_of_reading_keeps_the_outcome_and_a_header_row_stays_with_its_sheet():
    visitor = set_up(Visitor().upload(random_frame(0, p=3)))
    options = visitor.analysis.options
    visitor.set("selectbox", "Decimal mark", ".")
    assert (visitor.analysis.target, visitor.analysis.options, visitor.space.news) == ("x1", options, [])

    visitor = (
        Visitor().upload(workbook(random_frame(0, p=3)), "mine.xlsx").set("selectbox", "Sheet", "second")
    )
    visitor.set("number_input", "Header row", 3).set("selectbox", "Outcome", "x1").set(
        "selectbox", "Sheet", "first"
    )
    assert visitor.analysis.reading == {"sheet": "first"}
    assert "so the outcome is now ` other y `" in visitor.text
    assert (visitor.click("Undo that").analysis.target, visitor.analysis.reading["header"]) == ("x1", 3)


def test_a_saved_analysis_applies_to_a_later_table_whichever_is_loaded_first():
    frame = random_frame(0, p=4)
    saved = set_up(Visitor().upload(frame)).analysis
    later = frame.rename(columns={"x2": "z"})
    first = Visitor().upload(later).load_analysis(saved.to_json())
    second = Visitor().load_analysis(saved.to_json())
    assert "Upload that on the Data page" in second.text and "Pima" in second.sidebar
    for visitor in (first, second.upload(later)):
        assert (visitor.analysis.target, visitor.analysis.pins) == ("x1", saved.pins)
        assert "no longer has ` x2 `" in visitor.text and "candidates: ` z `" in visitor.text
    before = first.analysis
    assert "not a varsift analysis" in first.load_analysis("{}").text and first.analysis == before


def test_a_search_that_is_cut_short_is_neither_shared_nor_run_again(monkeypatch):
    monkeypatch.setattr("core.analysis.results.select", select := Mock(wraps=vs.select))
    monkeypatch.setattr("pages.ui.study.PUBLIC", public := cache.Cache(400))
    visitor = Visitor("best_subsets", sample="hitters", time_limit=0)
    assert "not proven" in visitor.text
    assert [call.args[1] for call in select.call_args_list].count("best_subsets") == 1
    shared = [entry.value for entry in public._entries.values()]
    assert any(isinstance(value, vs.Problem) for value in shared)
    assert not any(isinstance(value, vs.Path) for value in shared)


def test_waiting_for_a_turn_does_not_use_up_a_time_limit():
    naps = [0.6]
    problem = vs.SAMPLES["pima"].problem()
    path = vs.select(problem, "best_subsets", time_limit=0.5, progress=lambda _: naps and sleep(naps.pop()))
    assert path.proven and not naps


@pytest.mark.parametrize("options", [{}, {"l1_ratio": 0.5}])
def test_the_compiled_loops_pause_without_changing_their_answer(options, monkeypatch):
    def run():
        calls, problem = [], vs.Problem(random_frame(0, n=60, p=40), "y")
        path = vs.select(problem, "lasso", folds=None, lambdas=[0.001], progress=calls.append, **options)
        return path.at(0.001).coefficients, len(calls)

    expected, few = run()
    for solver in ("homotopy", "descent"):
        monkeypatch.setattr(f"core.methods.solvers.{solver}.WORK_AT_ONCE", 1)
    paused, many = run()
    pd.testing.assert_series_equal(paused, expected, rtol=1e-4)
    assert many > few + 10


def visit(visits, session, size=1_000):
    upload = Upload("mine.csv", bytes(size))
    space = Workspace(State.fresh(upload), files={"table": upload})
    space.cache("results", 1, None)
    return visits.begin(space, session), space


def test_a_departed_visitors_results_go_soon_and_their_work_later():
    visits, closed = Visits(), []
    (gone, space), (_, staying) = visit(visits, "gone"), visit(visits, "here")

    def sweep(now):
        visits.sweep(now, "here".__eq__, closed.append)
        return bool(space.caches), bool(space.files), gone in visits.by_token

    assert sweep(0) == (True, True, True)
    assert sweep(RESULTS_SECONDS) == sweep(WORK_SECONDS - 1) == (False, True, True)
    assert sweep(WORK_SECONDS) == (False, False, False)
    assert closed == ["gone"] and staying.caches and staying.files


def test_over_the_budget_those_who_left_first_are_forgotten(monkeypatch):
    monkeypatch.setattr(visitors, "WORK_BYTES", 250_000)
    visits, spaces = Visits(), []
    for now in range(4):
        spaces.append(visit(visits, str(now), 100_000)[1])
        visits.sweep(now, lambda session: False, lambda session: None)
    visits.sweep(100, lambda session: False, lambda session: None)
    assert [bool(space.files) for space in spaces] == [False, False, True, True]


def test_a_token_serves_once_and_removal_reaches_a_duplicated_tab():
    visits = Visits()
    (token, original), (_, stranger) = visit(visits, "open"), visit(visits, "other")
    assert visits.hand_over("a guess", lambda session: False) is None
    duplicate = visits.hand_over(token, lambda session: True)
    second = visits.begin(duplicate, "duplicate")
    assert original.files and duplicate.files
    refreshed = visits.hand_over(second, lambda session: False)
    assert not duplicate.files and visits.hand_over(second, lambda session: False) is None
    visits.begin(refreshed, "refreshed")
    visits.remove_data(refreshed)
    assert not original.files and not refreshed.files and stranger.files


def test_an_unusable_test_file_does_not_replace_one_that_works():
    frame = random_frame(0, n=90)
    visitor = Visitor().upload(frame[:60]).set("selectbox", "Outcome", "y").open("compare")
    visitor.set("radio", "Test set", "A second file").upload(frame[60:], "first.csv")
    visitor.upload(frame[70:].drop(columns="y"), "wrong.csv")
    assert visitor.space.files["test"].name == "first.csv"
    assert "was not loaded, so the test file stays" in visitor.text
    visitor.upload(frame[70:], "second.csv")
    assert visitor.space.files["test"].name == "second.csv"
    assert "This test file replaces" in visitor.text


def test_an_analysis_of_a_sample_is_applied_once_that_is_picked():
    saved = Visitor("pac", sample="prostate").slide(0.07).click("Pin").analysis
    visitor = Visitor().load_analysis(saved.to_json())
    visitor.set("selectbox", "Or pick a sample", vs.SAMPLES["prostate"].title)
    assert visitor.analysis == saved


def test_an_outcome_that_went_missing_returns_with_its_column():
    frame = random_frame(0).assign(last=lambda frame: frame.x0**2)
    visitor = set_up(Visitor().upload(frame))
    pins = visitor.analysis.pins
    assert visitor.upload(frame.rename(columns={"x1": "renamed"})).analysis.target != "x1"
    assert (visitor.upload(frame).analysis.target, visitor.analysis.pins) == ("x1", pins)


def test_a_linked_simulation_waits_while_a_sample_is_shown():
    visitor = Visitor(simulation='{"rows":123}').set(
        "selectbox", "Or pick a sample", vs.SAMPLES["mtcars"].title
    )
    assert visitor.set("selectbox", "Or pick a sample", SIMULATED).space.source.rows == 123


def test_pins_that_leave_the_comparison_can_be_brought_back():
    visitor = Visitor("pac", sample="prostate").slide(0.07).click("Pin").open("compare")
    assert "That removed 1 pinned model" in visitor.set("multiselect", "Methods", []).text
    assert len(visitor.click("Undo that").analysis.pins) == 1


def test_the_variables_of_powers_and_products_wait_while_those_are_off():
    visitor = (
        Visitor(sample="prostate")
        .tab(POWERS)
        .set("number_input", "Degree", 2)
        .set("toggle", "Interactions", True)
    )
    visitor.set("multiselect", "Powers of", ["age"]).set("multiselect", "Among", ["age", "lcp"])
    options = visitor.analysis.options
    visitor.set("number_input", "Degree", 1).set("toggle", "Interactions", False)
    assert (
        visitor.set("number_input", "Degree", 2).set("toggle", "Interactions", True).analysis.options
        == options
    )


def test_a_link_holds_the_step_that_is_shown():
    visitor = Visitor("p_values", sample="prostate").set("selectbox", "Step", 1)
    assert Visitor("p_values", **visitor.link).widget("selectbox", "Step").value == 1
