"""Groups and weights on Dask, on the command line, in an analysis and on the pages."""

import io
import json

import dask.dataframe as dd
import numpy as np
import pytest

import core as vs
from core.cli import main
from pages.ui.roles import with_role

from ..pages.driver import METHOD_PAGES, Visitor
from .tables import clustered, with_roles


def test_dask_gives_the_same_weighted_and_grouped_curve():
    frame = with_roles(0).assign(w=lambda frame: frame.w.mask(frame.index < 3, 0))
    problems = [vs.Problem(data, "y", group="g", weights="w") for data in (frame, dd.from_pandas(frame, 4))]
    here, there = (vs.select(problem, "pac", folds=10) for problem in problems)
    assert there.cv.error.tolist() == pytest.approx(here.cv.error.tolist())
    assert there.at(0.01).coefficients.tolist() == pytest.approx(here.at(0.01).coefficients.tolist())
    assert "x0" in str(vs.export.paper_table(there.at(0)))
    with pytest.raises(vs.VarsiftError, match="partition"):
        vs.select(problems[1], "pac", folds=np.arange(147) % 3)
    with pytest.raises(vs.VarsiftError, match="partition"):
        vs.select(problems[1], "backward").at(0.05)


def test_dask_never_splits_a_repeating_identifier_at_random_unasked():
    parts = dd.from_pandas(clustered(0, "linear"), 3)
    with pytest.raises(vs.VarsiftError, match="“patient_id” looks like an identifier, and repeats"):
        vs.Problem(parts, "y")
    assert not vs.Problem(parts, "y", group=None).grouping


@pytest.mark.parametrize(("flags", "is_grouped"), [([], True), (["--independent"], False)])
def test_the_command_says_how_rows_are_kept_together(flags, is_grouped, capsys):
    main(["select", "sample_data/respiratory.csv", "--target", "outcome", *flags])
    assert ("444 rows from 111" in capsys.readouterr().out) == is_grouped


def test_the_commands_roles_are_the_problems(tmp_path, capsys):
    with_roles(1).to_csv(file := tmp_path / "table.csv", index=False)
    main(
        [
            "select",
            str(file),
            "--target",
            "y",
            "--method",
            "backward",
            "--group",
            "g",
            "--weights",
            "w",
            "--json",
        ]
    )
    expected = vs.select(vs.Problem(with_roles(1), "y", group="g", weights="w"), "backward").default
    assert json.loads(capsys.readouterr().out)["selected"] == expected.selected


def test_an_analysis_is_refused_if_its_group_has_gone():
    with pytest.raises(vs.VarsiftError, match="no column “g” for the group"):
        vs.Analysis("y", {"group": "g"}).problem(with_roles(0).drop(columns="g"))


def test_the_data_page_says_what_it_found_and_offers_both_ways():
    visitor = Visitor(sample="respiratory")
    assert "444 rows from 111" in visitor.text
    assert "444 rows from 111" not in visitor.click("Treat the rows as independent").text
    assert "declared independent" in Visitor(**visitor.link).text
    assert "444 rows from 111" in visitor.click("Look for groups").text


def test_taking_back_a_named_group_leaves_the_search_for_one_on():
    named = with_role(vs.Analysis("y"), "ward", "group")
    assert "group" not in with_role(named, "ward", "leave out", "group").options
    assert with_role(vs.Analysis("y"), "id", "leave out", "group").options["group"] is False


def test_the_data_page_asks_about_a_store():
    frame = clustered(0, "linear").rename(columns={"patient_id": "store"})
    visitor = (
        Visitor().upload(frame.assign(store="s" + frame.store.astype(str))).set("selectbox", "Outcome", "y")
    )
    assert "from 40 stores" in visitor.click("Yes, make it the group").text
    assert "Will the model be used" not in visitor.click("Undo").click("No").text


def test_a_set_up_whose_group_has_gone_can_be_mended():
    frame = with_roles(0)
    visitor = Visitor().upload(frame).set("selectbox", "Outcome", "y")
    visitor.space.do(visitor.analysis.with_options(group="g", weights="w"))
    assert visitor.upload(frame.drop(columns="g")).errors
    assert not visitor.click("Treat the rows as independent").errors


@pytest.mark.parametrize("family", ["linear", "multinomial"])
def test_every_tab_of_every_page_runs_on_groups_with_weights(family):
    visitor = Visitor().upload(with_roles(2, family)).set("selectbox", "Outcome", "y")
    visitor.space.do(visitor.analysis.with_options(group="g", weights="w", test=0.2))
    visitor.space.do(
        vs.Analysis.restored(visitor.analysis.stored() | {"resamples": 10, "bootstraps": 4, "folds": 3})
    )
    pages = METHOD_PAGES if family == "linear" else ["pac", "p_values", "lasso", "pcr", "decision_tree"]
    for page in ["data", *pages, "compare", "stability", "predict"]:
        for shown in visitor.open(page).every_tab():
            assert not shown.errors, page
    assert "On rows split at random" in visitor.open("compare").tab("Errors").text


def test_the_report_and_its_paragraph_say_how_rows_were_split():
    results = vs.Results(
        vs.Analysis("y", {"group": "g", "weights": "w"}),
        vs.read_table(io.StringIO(with_roles(3).to_csv(index=False))),
    )
    report = vs.export.html_report(*results.for_report())
    assert all(words in report for words in ("kept together", "cluster jackknife", "weighted by"))
    assert np.isfinite(results.predicting_model(results.in_hand).margin)
