"""The rows that steer a selection. None is ever left out unasked."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from core import Notice, Recipe, inspection

from . import show
from .study import Study
from .workspace import Workspace

TAB = "Influential rows"
SCROLL_HERE = "<script>document.querySelector('.st-key-steering')?.scrollIntoView({block: 'center'})</script>"


def come_to(space: Workspace, method: str) -> None:
    """Have the method's page open at this tab, which lies below the charts."""
    space.views |= {f"tabs-{method}": TAB, TAB: True}


def influential_rows(study: Study, recipe: Recipe, at: float) -> None:
    problem = study.problem
    work = partial(inspection.influential_rows, problem, study.path(recipe), at)
    omissions = study.at_point("influence", recipe, work, "Finding the influential rows")
    if all(omission.selected == study.model(recipe).selected for omission in omissions):
        st.markdown("**No row steers this selection.** These come nearest.")
    with st.container(key="steering"):
        for omission in omissions:
            names = ", ".join(problem.row_names(omission.positions))
            offer(study, omission.positions, f"Without {names}: {omission.change}.", "influential")
    if study.space.views.pop(TAB, False):
        st.html(SCROLL_HERE, unsafe_allow_javascript=True)
    st.caption(
        "These rows pull hardest on this model: they are unlike the others, and are predicted badly when "
        "they are not seen. Look them up. Leave one out only if it is a mistake, or is not the kind of case "
        "that you want to predict. The report says which you left out."
    )


def offer(study: Study, positions: Sequence[int], sentence: str, place: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(show.safe(sentence), width="stretch")
        label = "Leave it out" if len(positions) == 1 else "Leave them out"
        st.button(label, key=f"skip-{place}-{positions}", on_click=_leave_out, args=[study, positions])


def _leave_out(study: Study, positions: Sequence[int]) -> None:
    space, names = study.space, study.problem.row_names(positions)
    space.do(space.analysis.without_rows(study.table, positions))
    message = f"Left out {', '.join(names)}. The Data page brings rows back."
    space.news = [Notice("remedied", message)]
