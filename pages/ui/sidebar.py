"""What every page has beside it: undo and redo, the analysis file, and what is loaded."""

from contextlib import suppress

import streamlit as st

from core import VarsiftError

from . import show, widgets
from .study import Study
from .visitors import remove_my_data
from .work import Stopped
from .workspace import State, Workspace

MAX_ANALYSIS_MB = 10


def controls(space: Workspace) -> None:
    with st.container(horizontal=True, gap="xsmall", key="history"):
        st.button(
            "Undo",
            key="undo",
            icon=":material/undo:",
            help="Undo",
            on_click=space.undo,
            disabled=not space.past,
        )
        st.button(
            "Redo",
            key="redo",
            icon=":material/redo:",
            help="Redo",
            on_click=space.redo,
            disabled=not space.future,
        )
        with st.popover("Analysis", width="stretch"):
            _analysis_menu(space)


def _analysis_menu(space: Workspace) -> None:
    analysis = space.analysis
    show.download(
        "Save the analysis", analysis.to_json, "varsift-analysis.json", disabled=space.source is None
    )
    st.caption(
        "Every choice that you have made, and no rows. It also applies to a later table like this one."
    )
    widgets.uploader(
        "Load an analysis",
        "analysis-upload",
        lambda file: space.files.update(analysis=file),
        max_upload_size=MAX_ANALYSIS_MB,
    )
    with st.container(horizontal=True):
        fresh = State.fresh(space.source)
        st.button(
            "Start afresh",
            icon=":material/restart_alt:",
            on_click=space.go,
            args=[fresh],
            help="Clear the set-up, and keep the data.",
        )
        about = "Clear your files and all that was made of them from the server, now. This cannot be undone."
        st.button("Remove my data", icon=":material/delete:", on_click=remove_my_data, help=about)


def summary(space: Workspace) -> str:
    if space.source is None:
        return "No data"
    lines = [show.literal(space.name)]
    with suppress(VarsiftError, MemoryError, Stopped):
        problem = Study(space).problem
        lines.append(
            f"Outcome {show.literal(problem.target)}, {problem.family}"
            + ", logged" * problem.outcome_family.outcome.logged
        )
        lines.append(f"{problem.n_rows:,} of {len(problem.table.frame):,} rows used")
        if problem.dependence:
            lines.append(f"From {problem.rows.n_groups:,} {show.safe(problem.dependence.what)}")
        if problem.weights:
            lines.append(f"Weighted by {show.literal(problem.weights)}")
        if problem.test_rows:
            lines.append(f"{problem.test_rows.n:,} test rows held out")
    return "  \n".join(lines)
