"""Three questions that people bring, and the method that suits each on a given table."""

from typing import NamedTuple

from ..inspection import series_of
from ..problem import Problem
from .recipe import Recipe

QUESTIONS = {
    "predict": "Predict well with few variables",
    "real": "Find which are real",
    "wide": "Cope with more columns than rows",
}
# Rows, or events, for each slope: to delete from the full model safely, and to trust its tests.
FOR_DELETION, FOR_TESTS = 10, 3


class Answer(NamedTuple):
    recipe: Recipe
    why: str


def answer(question: str, problem: Problem) -> Answer:
    rows = problem.rows
    independent = min(problem.outcome_family.effective_rows(rows)[0], rows.n_groups)
    per_slope = independent / rows.encoding.n_columns
    if question == "predict" and per_slope >= FOR_DELETION:
        return Answer(Recipe("pac"), "PAC deletion drops variables while the model stays almost as good.")
    if question == "predict":
        why = "With few rows for each variable, the adaptive lasso overfits less than deleting does."
        return Answer(Recipe("lasso", {"adaptive": True}), why)
    if question == "real" and per_slope >= FOR_TESTS:
        why = "The significance filter with the false discovery rate says how many of its picks may be false."
        return Answer(Recipe("significance", {"adjust": "fdr"}), why)
    if question == "real":
        why = "With too few rows to test every variable, stability selection still bounds its false picks."
        return Answer(Recipe("stability_selection"), why)
    if series_of(rows):
        return Answer(Recipe("pls"), "The columns are a series, such as a spectrum. PLS blends them all.")
    return Answer(Recipe("lasso"), "The lasso needs no full model, and keeps only some of the columns.")
