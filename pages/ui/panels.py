"""The tabs under the explorer. Only the open one is drawn."""

from collections.abc import Callable
from functools import partial

import plotly.graph_objects as go
import streamlit as st

from core import charts, export, formatting, inspection

from . import links, model_tab, performance_tab, show, steering, widgets
from .point import Point

Panel = Callable[[Point], None]


def panels(own: tuple[str, Panel] | None) -> dict[str, Panel]:
    """A method may have a first tab of its own."""
    label, first = own or ("Steps", steps)
    return {
        label: first,
        "Model": model_tab.draw,
        "New rows": performance_tab.draw,
        steering.TAB: checks,
        "Code": code,
    }


def with_steps(panel: Panel) -> Panel:
    def draw(point: Point) -> None:
        panel(point)
        widgets.folded("The steps that led here", "steps", partial(steps, point))

    return draw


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


def steps_and_candidates(point: Point) -> None:
    steps(point)
    widgets.folded("Every variable's test, at any step", "candidates-box", partial(candidates, point))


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
        terms = table.index[table.kept].tolist()
        for sentence in point.remember(("departures", step), partial(point.path.departures, terms)):
            st.caption(show.safe(sentence))


def checks(point: Point) -> None:
    """On the rows that the model was fitted to."""
    family, scored = point.model.family, point.remember("scored", point.model.in_sample)
    figures = charts.fit_charts(scored, family)
    for column, figure, name in zip(st.columns(len(figures) or 1), figures, family.fit_charts):
        with column:
            if name == "residuals":
                _residuals(point, figure)
            else:
                show.chart(figure, name)
    if tests := point.remember("checks", lambda: inspection.residual_checks(point.model)):
        results = (f"{name}, {formatting.p_for_paper(p)}" for name, p in tests.items())
        st.caption(
            f"p-values against: {'; '.join(results)}. With many rows, harmless faults are significant too."
        )
    if (by_term := point.remember("term checks", lambda: inspection.term_checks(point.model))) is not None:
        st.caption(family.term_checks_meaning)
        show.table(export.term_checks_table(by_term), "term-checks", width="content")
    st.markdown("**Influential rows**")
    steering.influential_rows(point)


def _residuals(point: Point, figure: go.Figure) -> None:
    """A click on a dot names its row. The key starts afresh with other rows, whose dots are others."""
    study = point.study
    picked = show.picked_in(figure, f"residuals-{hash(repr(study.analysis.options))}")
    for row in picked[:1]:
        position = int(study.problem.positions[row])
        steering.offer(point, [position], f"That is {study.problem.row_names([position])[0]}.", "residual")
    if not picked:
        st.caption("Click a dot to see which row it is.")


def code(point: Point) -> None:
    show.text(point.study.code(point.recipe), "code", "python")
