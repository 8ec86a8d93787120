import pytest

import core as vs

from .driver import Visitor


@pytest.mark.parametrize(
    ("sample", "question", "method", "options"),
    [
        ("pima", "predict", "pac", {}),
        ("mtcars", "predict", "lasso", {"adaptive": True}),
        ("gbsg", "real", "significance", {"adjust": "fdr"}),
        ("gasoline", "real", "stability_selection", {}),
        ("gasoline", "wide", "pls", {}),
        ("hitters", "wide", "lasso", {}),
    ],
)
def test_a_question_opens_the_method_that_suits_the_table(sample, question, method, options):
    visitor = Visitor(sample=sample).click(vs.QUESTIONS[question])
    assert visitor.app.title[0].value == vs.METHODS[method].title and not visitor.errors
    assert visitor.analysis.recipe(visitor.analysis.model) == vs.Recipe(method, options)


def test_pls_shares_pcrs_page_and_is_there_on_a_return():
    visitor = Visitor("pcr", sample="prostate").set("selectbox", "Method", "pls")
    assert "importance in projection" in visitor.text and visitor.link["method"] == "pls"
    assert visitor.open("pac").open("pcr").app.title[0].value == "PLS"
    assert visitor.set("selectbox", "Method", "pcr").app.title[0].value == "PCR"


def test_stability_selection_shows_its_own_shares():
    visitor = Visitor("stability_selection", sample="diabetes")
    expected = vs.select(vs.SAMPLES["diabetes"].problem(), "stability_selection").shares
    shown = zip(visitor.slider["terms"], visitor.evidence()["stability"]["shares"])
    assert {term["name"]: sum(shares) for term, shares in shown} == expected.to_dict()
