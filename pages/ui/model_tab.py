"""The tab that shows the model itself: its table for a paper, and closer looks that are folded away."""

from dataclasses import replace
from functools import partial

import streamlit as st

from core import Analysis, VarsiftError, charts, export, inspection

from . import show, widgets
from .point import Point

BOOTSTRAPS = {None: "as many as are quick", 200: "200", 1_000: "1,000", 5_000: "5,000"}


def draw(point: Point) -> None:
    """The table comes at once, and again when the bootstrap has given its intervals."""
    model, table_place, rest = point.model, st.empty(), st.container()
    with table_place:
        show.paper_table(point.remember("quick table", partial(export.paper_table, model, 0)))
    widgets.folded("The prediction along one variable", "curve-box", partial(fitted_curve, point))
    if model.link == model.family.link:
        label = "The textbook summary, as if these variables had been chosen in advance"
        widgets.folded(label, "textbook", partial(textbook_summary, point))
    if model.family.classifiers:
        widgets.folded("Regression as a classifier", "classifier-box", partial(classifier, point))
    with rest, show.refusals("paper"):
        table = point.study.paper_table(point.recipe)
        with table_place:
            show.paper_table(table)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            show.paper_downloads(table)
            if model.regression:
                _choose_bootstraps(point.study.analysis.bootstraps)
        if model.regression and model.selected:
            show.chart(charts.forest(model, table.values), "forest")  # type: ignore[arg-type]


def _choose_bootstraps(count: int | None) -> None:
    labels = BOOTSTRAPS | ({count: f"{count:,}"} if count else {})
    counts = {label: number for number, label in labels.items()}

    def change(analysis: Analysis, label: str) -> Analysis:
        return replace(analysis, bootstraps=counts[label])

    about = "More give steadier ends to the intervals. For a paper, take 1,000 or more."
    action = widgets.setting("bootstraps", labels[count], change)
    st.selectbox("Bootstrap samples", list(counts), help=about, width=200, **action)


def textbook_summary(point: Point) -> None:
    try:
        st.code(point.remember("textbook", lambda: inspection.textbook_summary(point.model)), None)
    except VarsiftError as why_not:  # nothing is wrong: such a model just has none
        st.caption(show.safe(str(why_not)))


def fitted_curve(point: Point) -> None:
    if not point.model.selected:
        st.write("This model has no variables, so its prediction is flat.")
        return
    variables = list(point.model.encoding.variable_names)
    bent = point.model.encoding.curved
    strongest = (
        variables.index(bent[0])
        if bent
        else int(point.model.importance.reindex(variables, fill_value=0).argmax())
    )
    variable = st.selectbox("Variable", variables, strongest, key="curve-variable", width=300, **show.KEPT)
    show.chart(charts.curve(point.model, variable), "curve")


def classifier(point: Point) -> None:
    """Least squares on the selected variables, used to classify."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kinds = {"membership": "One regression per class", "pairwise": "Pairwise regressions and a vote"}
        kind = st.selectbox(
            "Classifier", list(kinds), 0, kinds.__getitem__, key="classifier", width=280, **show.KEPT
        )
        about = (
            "To win outright is to have a membership above one half, or to beat every other class in its "
            "pair."
        )
        abstain = st.toggle("Abstain when no class wins outright", key="abstain", help=about)
        row = st.number_input(
            "Training row", 1, point.study.problem.n_rows, key=f"row-{point.study.problem.n_rows}", width=130
        )
    voter = point.remember(("classifier", kind, abstain), lambda: point.model.as_classifier(kind, abstain))
    equations, verdict = inspection.classifier_workings(voter, row - 1)
    show.table(export.ResultTable(equations), "equations")
    target = (
        "1 for its class and 0 for the rest; the largest value wins"
        if kind == "membership"
        else "+1 for the first class and −1 for the second; its sign casts a vote"
    )
    st.caption(f"Each column is a least-squares equation, fitted to {target}.")
    st.markdown(show.safe(verdict))
