"""Saying how the rows are kept together, with a way to change that."""

import streamlit as st

from core import Notice, Problem

from . import roles, show
from .workspace import Workspace

ICON = ":material/groups:"
QUESTION = "maybe_group"  # the kind of notice


def tell(space: Workspace, problem: Problem) -> None:
    analysis = space.analysis
    if problem.weights:
        st.markdown(f"Rows are weighted by {show.literal(problem.weights)}.")
    if problem.grouping:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(show.safe(problem.grouping), icon=ICON)
            _independence_button(space)
    elif False in (analysis.options.get("group"), analysis.options.get("time")):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("The rows are declared independent.", width="content")
            st.button(
                "Look for groups",
                type="tertiary",
                help="Look for an identifier that repeats, a drift in time and copied rows.",
                on_click=lambda: space.do(space.analysis.with_options(group=None, time=None)),
            )


def ask(space: Workspace, notices: list[Notice]) -> None:
    """Where only the visitor can know whether a column is the group."""
    for notice in notices:
        if notice.kind == QUESTION:
            _ask_about(space, notice.columns[0], notice)


def _ask_about(space: Workspace, name: str, notice: Notice) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.warning(show.safe(notice), icon=ICON)
        st.button(
            "Yes, make it the group",
            key=f"group-{name}",
            on_click=lambda: space.do(roles.with_role(space.analysis, name, "group")),
        )
        _independence_button(space, "No", key=f"no-group-{name}")


def offer_way_out(space: Workspace) -> None:
    """For a set-up that is refused. The column at fault may no longer be in the table of roles."""
    options = space.analysis.options
    if options.get("group") or options.get("time"):
        _independence_button(space)
    if options.get("weights"):
        st.button("Use no weights", on_click=lambda: space.do(space.analysis.with_options(weights=None)))


def _independence_button(
    space: Workspace, label: str = "Treat the rows as independent", key: str | None = None
) -> None:
    st.button(label, key=key, on_click=lambda: space.do(space.analysis.with_options(group=False, time=False)))
