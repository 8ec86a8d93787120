"""The tabs under the explorer. Only the open one is drawn."""

from collections.abc import Callable

import plotly.graph_objects as go
import streamlit as st

from core import Model, charts, export, formatting, inspection

from . import links, show, steering, widgets
from .point import Point

Panel = Callable[[Point], None]


def steps(point: Point) -> None:
    path, trace = point.path, point.model.trace
    if path.from_full and path.full_score is not None:
        st.caption(
            f"The search starts from the full model, whose {path.score_name} is {path.full_score:.7g}."
        )
    if trace.empty:
        st.write("No variable has moved at this point.")
    else:
        show.table(export.steps_table(path, point.at), "steps")
    if reason := path.stop_reason(point.at):
        st.markdown(show.safe(reason))


def candidates(point: Point) -> None:
    """For a search: every variable's test at any step."""
    trace, knob = point.model.trace, point.path.knob
    labels = [
        f"{i + 1}. Before {move.term} {'enters' if move.action == 'add' else 'leaves'}"
        for i, move in enumerate(trace.itertuples())
    ]
    labels.append("At the end")
    key, linked = f"step-{hash(tuple(labels))}", links.arrived("step")
    if linked in range(len(labels)):
        point.study.space.views[key] = int(linked)
    shown = widgets.view(key, len(trace))
    step = st.selectbox("Step", range(len(labels)), format_func=labels.__getitem__, width=300, **shown)
    links.show(step=step if step < len(trace) else None)
    table = point.remember(("candidates", step), lambda: point.path.candidates(point.at, step))
    left, right = st.columns(2)
    with left:
        show.chart(charts.candidate_thresholds(table, knob, point.at), "candidates")
    with right:
        show.table(export.candidates_table(point.path, table), "candidates")


def model_table(point: Point) -> None:
    model, problem = point.model, point.study.problem
    if not model.outcome.is_plain:
        st.markdown(show.safe(model.outcome.description))
    table = point.remember("coefficients", lambda: export.model_table(model, problem))
    show.table(table, "importance" if model.coefficients is None else "coefficients")
    if model.coefficients is None:
        return
    if model.link == "indicator":
        st.caption(
            "Coefficients are changes in probability for one unit of the data. The full logistic model's "
            "are log odds, so its intervals do not apply here."
        )
        return
    ratios = ""
    if model.family.ratio_name:
        ratios = f" A {model.family.ratio_name} is for one unit more, or for a level against its baseline."
    st.caption(
        f"Coefficients are in the data's units.{ratios} Selection makes p-values look too good, so any "
        "intervals and p-values here are the full model's, which no selection has touched."
    )
    textbook = st.expander(
        "Textbook summary, as if these variables had been chosen in advance",
        key="textbook",
        on_change="rerun",
    )
    if textbook.open:
        with textbook, show.refusals("textbook"):
            st.code(point.remember("textbook", lambda: inspection.textbook_summary(model)), None)


def cross_validation(point: Point) -> None:
    path, space = point.study.validated(point.recipe), point.study.space

    def go_to(at: float) -> None:
        is_default = at == path.default_knob
        space.do(space.analysis.with_point(point.recipe.method, None if is_default else at))

    show.chart(charts.cv_curve(point.view), "cv-curve")
    with st.container(horizontal=True):
        for rule, words in {"min": "Least error", "1se": "Simplest within one standard error"}.items():
            choice = path.cv_choice(rule)
            label = f"{words}: {path.knob.name} = {formatting.number(choice)}"
            st.button(label, key=f"cv-{rule}", on_click=go_to, args=[choice])
    st.caption(
        "The whole method is run again on each of 10 training sets. The lowest point flatters itself a "
        "little, because it was picked for being lowest: the Compare page allows for that."
    )
    show.csv_button(export.cv_table(path).csv, "cross-validation")


def fit(point: Point) -> None:
    family, scored = point.model.family, point.remember("scored", point.model.in_sample)
    figures = charts.fit_charts(scored, family)
    by_term = point.remember("term checks", lambda: inspection.term_checks(point.model))
    columns = st.columns(len(figures) + (by_term is not None))
    if by_term is not None:
        with columns[-1]:
            st.caption(family.term_checks_meaning)
            show.table(export.term_checks_table(by_term), "term-checks")
    for column, figure, name in zip(columns, figures, family.fit_charts):
        with column:
            if name == "residuals":
                _residuals(point, figure)
            else:
                show.chart(figure, name)
    tests = ""
    for name, p in point.remember("checks", lambda: inspection.residual_checks(point.model)).items():
        relation = "= " if p > formatting.SMALLEST_P else ""  # the text of a smaller one has its own
        tests += f" Test of {name}: p {relation}{formatting.p_text(p)}."
    st.caption(
        "These are the rows that the model was fitted to, so it looks better here than it will on new "
        f"ones.{tests}"
    )


def _residuals(point: Point, figure: go.Figure) -> None:
    """A click on a dot names its row. The key starts afresh with other rows, whose dots are others."""
    study = point.study
    picked = show.picked_in(figure, f"residuals-{hash(repr(study.analysis.options))}")
    for row in picked[:1]:
        position = int(study.problem.positions[row])
        steering.offer(point, [position], f"That is {study.problem.row_names([position])[0]}.", "residual")
    if not picked:
        st.caption("Click a dot to see which row it is.")


def fitted_curve(point: Point) -> None:
    if not point.model.selected:
        st.write("This model has no variables, so its prediction is flat.")
        return
    variables = list(point.model.encoding.variable_names)
    bent = [term.parents[0].name for term in point.model.encoding.derived if len(set(term.parents)) == 1]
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
            "Row", 1, point.study.problem.n_rows, key=f"row-{point.study.problem.n_rows}", width=130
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


def code(point: Point) -> None:
    st.code(point.study.code(point.recipe), "python")


def standard_panels(model: Model) -> dict[str, Panel]:
    return {
        "Steps": steps,
        "Model": model_table,
        "Cross-validation": cross_validation,
        model.family.fit_title: fit,
        "Fitted curve": fitted_curve,
        steering.TAB: lambda point: steering.influential_rows(point),
        **({"Regression as a classifier": classifier} if model.family.classifiers else {}),
        "Code": code,
    }
