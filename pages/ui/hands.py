"""What a visitor does to one variable from the slider: keep it, leave it out, or look at its effect."""

from typing import NamedTuple

import streamlit as st

from core import Analysis, Snapshot, charts, describe_change

from . import roles, show
from .point import Point
from .workspace import State


class _Change(NamedTuple):
    variable: str
    role: str
    before: Snapshot
    led_to: Analysis


def set_role(point: Point, variable: str, role: str, at: float | None) -> None:
    """The point stays, even if the method would now choose another; unless it has yet to choose one."""
    space = point.study.space
    analysis = roles.with_role(space.analysis, variable, role)
    if at is None:
        space.do(analysis)
        return
    analysis = point.staying(analysis, at)
    before = _snapshot(point, at)
    space.do(analysis)
    space.views["change"] = _Change(variable, roles.OPTION_OF[role], before, analysis)


def last_change(point: Point) -> str:
    """Until anything else is done."""
    change = point.study.space.views.get("change")
    if change is None or change.led_to != point.study.space.analysis:
        return ""
    after = _snapshot(point, point.shown_at)
    return describe_change(
        change.variable, change.role, change.before, after, point.path.family.headline_name
    )


def left_out(point: Point) -> list[str]:
    """By the visitor's own choice."""
    analysis = point.study.analysis
    not_theirs = {analysis.target, *State.fresh(point.study.space.source).analysis.options.get("exclude", [])}
    columns = point.study.table.frame.columns
    return [
        name for name in analysis.options.get("exclude", []) if name in columns and name not in not_theirs
    ]


@st.dialog("Its effect", width="medium", on_dismiss=lambda: st.session_state.update(effect=None))
def show_effect(point: Point, term: str) -> None:
    model, problem = point.model, point.study.problem
    with show.refusals("effect"):
        if term not in model.selected:
            st.markdown(f"{show.literal(term)} is not in this model. This is an ordinary fit with it added.")
            model = problem.fit([*model.selected, term])
        encoding = problem.rows.encoding
        for variable, is_part in zip(encoding.variable_names, encoding.named([term])):
            if is_part:
                show.chart(charts.curve(model, variable), f"effect-{encoding.names.index(variable)}")


def _snapshot(point: Point, at: float) -> Snapshot:
    cv, model = point.gathering(at)[0].cv, point.model if at == point.at else point.path.at(at)
    headline = None if cv is None else point.slider.headline_on_new_rows(cv, at)
    return Snapshot(tuple(model.selected), point.study.problem.n_rows, headline)
