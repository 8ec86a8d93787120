import sys
from dataclasses import replace

import pytest

import core as vs

from ..support import HERE
from ..test_cases import TARGETS
from .driver import METHOD_PAGES, Visitor

RESULT_PAGES = ["compare", "stability", "predict"]
SLOW_PAGES = {  # each takes seconds, and shows nothing that the other samples do not
    "ames": ["best_subsets", "stability_selection", "p_values"],
    "page_blocks": ["best_subsets", "stability_selection", "p_values", "lasso"],
    "casp": ["stability_selection", "decision_tree"],
    "wine": ["best_subsets", "stability_selection"],
}


@pytest.mark.parametrize("sample", vs.SAMPLES)
def test_every_method_page_runs_on_every_sample(sample):
    visitor = Visitor(sample=sample)
    for page in METHOD_PAGES:
        if page in SLOW_PAGES.get(sample, ()):
            continue
        visitor.open(page)
        if (sample, page) in {
            ("wine", "lars"),
            ("insurance", "lars"),
            ("gbsg", "lars"),
            ("gbsg", "decision_tree"),
            ("gasoline", "pac"),
        }:
            assert "the lasso" in visitor.errors[0]
            continue
        assert not visitor.errors
        assert len(visitor.app.get("plotly_chart")) >= 2
        assert {term["name"] for term in visitor.slider["terms"]} == set(vs.SAMPLES[sample].problem().terms)
        assert visitor.link["sample"] == sample


@pytest.mark.parametrize(
    ("sample", "page"),
    [
        *(("hitters", page) for page in ["data", *METHOD_PAGES, *RESULT_PAGES]),
        *(("wine", page) for page in ["data", "pac", "lasso", "pcr", "decision_tree", *RESULT_PAGES]),
    ],
)
def test_every_tab(sample, page):
    visitor = Visitor(sample=sample)
    analysis = visitor.analysis
    if sample == "wine" and page != "pac":  # on all its variables, classes separate and fits are slow
        analysis = analysis.with_options(exclude=vs.SAMPLES[sample].problem().terms[3:])
    visitor.space.do(replace(analysis, resamples=10, folds=3, bootstraps=5))
    visitor.open(page)
    assert visitor.app.tabs
    for shown in visitor.every_tab():
        assert not shown.errors


@pytest.mark.parametrize("name", TARGETS)
def test_hard_cases_give_no_traceback(name):
    visitor = Visitor().upload((HERE / "cases" / f"{name}.csv").read_bytes())
    assert visitor.analysis.target == TARGETS[name]
    visitor.space.do(replace(visitor.analysis, resamples=10, folds=3, bootstraps=5))
    # A page for each kind of knob. `test_cases` runs every method on these tables.
    for page in ["data", "pac", "p_values", "lasso", "pcr", "decision_tree", *RESULT_PAGES]:
        visitor.open(page)
        for shown in visitor.every_tab() if page in ("data", "pac", "compare") else [visitor]:
            assert all("needs more rows than" in error for error in shown.errors)


def test_a_link_holds_sample_options_and_k():
    link = {"sample": "pima", "criterion": "aic", "rule": "smallest_coefficient", "k": "0.05"}
    visitor = Visitor("pac", **link)
    assert (visitor.link, visitor.slider["value"]) == (link, 0.05)
    assert visitor.open("lasso").open("pac").link == link


@pytest.mark.parametrize(
    "link", [{"k": "-Infinity"}, {"k": "x"}, {"k": "NaN"}, {"criterion": "[1]"}, {"rule": "7"}]
)
def test_a_bad_value_in_a_link_gives_the_default(link):
    assert Visitor("pac", sample="pima", **link).link == {"sample": "pima", "k": "0.01"}


def test_the_code_reproduces_the_view(monkeypatch):
    visitor = Visitor("p_values", sample="hitters", method="stepwise", alpha="0.2", alpha_exit="0.3").tab(
        "Code"
    )
    monkeypatch.setitem(sys.modules, "varsift", vs)
    exec(visitor.app.code[0].value, scope := {})
    slider = visitor.slider
    frame = slider["frames"][sum(edge < 0.2 for edge in slider["edges"]) - 1]
    assert {
        term["name"] for term, effect in zip(slider["terms"], frame["effects"]) if effect is not None
    } == set(scope["model"].selected)
    assert scope["path"].options == {"alpha_exit": 0.3}


def test_k_survives_a_change_of_options_but_a_penalty_does_not():
    assert Visitor("pac", k="0.03").set("segmented_control", "Criterion", "aic").slider["value"] == 0.03
    visitor = Visitor("p_values", criterion="aic", penalty="3").set("segmented_control", "Judge by", "bic")
    assert visitor.slider["value"] == pytest.approx(6.6438, abs=1e-4)


def test_cross_validation_offers_its_k():
    visitor = Visitor("pac", sample="diabetes").tab("New rows").unfold("cv-box")
    visitor.app.button(key="cv-1se").click()
    visitor.unfold("cv-box")
    assert visitor.slider["value"] == vs.select(vs.SAMPLES["diabetes"].problem()).cv_choice("1se")


def test_the_simulator_marks_the_truth():
    visitor = (
        Visitor()
        .set("selectbox", "Or pick a sample", "Simulated data, with a known truth")
        .click("Draw again")
    )
    assert '"seed":1' in visitor.link["simulation"]
    slider = visitor.open("lasso").slider
    assert {term["name"] for term in slider["terms"] if term["true"]} == set(vs.Simulation().truth)
    assert slider["frames"][0]["figures"][-1][:2] == ["4 of 4", "true ★ found, 12 false"]
    assert "false picks" in visitor.open("compare").app.dataframe[0].value


def test_long_names_that_begin_alike_can_be_told_apart():
    frame = vs.Simulation(noise=30).frame().add_prefix("Customer satisfaction survey question ")
    labels = [term["label"] for term in Visitor().upload(frame).open("pac").slider["terms"]]
    assert sorted(label.split("…")[1] for label in labels) == sorted(f"x{j}" for j in range(1, 35))
