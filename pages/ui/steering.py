"""The rows that steer a selection. None is ever left out unasked."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from core import Notice, inspection

from . import show
from .point import Point
from .workspace import Workspace

TAB = "Checks"
SCROLL_HERE = "<script>document.querySelector('.st-key-steering')?.scrollIntoView({block: 'center'})</script>"


def come_to(space: Workspace, method: str) -> None:
    """Have the method's page open at this tab, which lies below the charts."""
    space.views |= {f"tabs-{method}": TAB, TAB: True}


def influential_rows(point: Point) -> None:
    study, problem = point.study, point.study.problem
    work = partial(inspection.influential_rows, problem, point.path, point.at)
    omissions = study.at_point("influence", point.recipe, work, "Finding the influential rows")
    if all(omission.selected == point.model.selected for omission in omissions):
        st.markdown("**No row steers this selection.** These come nearest.")
    with st.container(key="steering"):
        for omission in omissions:
            names = ", ".join(problem.row_names(omission.positions))
            offer(point, omission.positions, f"Without {names}: {omission.change}.", "influential")
    if study.space.views.pop(TAB, False):
        st.html(SCROLL_HERE, unsafe_allow_javascript=True)
    st.caption(
        "These rows pull hardest on this model: they are unlike the others, and are predicted badly when "
        "they are not seen. Look them up. Leave one out only if it is a mistake, or is not the kind of case "
        "that you want to predict. The report says which you left out."
    )


def offer(point: Point, positions: Sequence[int], sentence: str, place: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(show.safe(sentence), width="stretch")
        label = "Leave it out" if len(positions) == 1 else "Leave them out"
        st.button(label, key=f"skip-{place}-{positions}", on_click=_leave_out, args=[point, positions])


def _leave_out(point: Point, positions: Sequence[int]) -> None:
    study = point.study
    space, names = study.space, study.problem.row_names(positions)
    space.do(point.staying(space.analysis.without_rows(study.table, positions), point.at))
    message = f"Left out {', '.join(names)}. The Data page brings rows back."
    space.news = [Notice("remedied", message)]
