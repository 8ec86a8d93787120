"""Runs on every rerun: the frame around whichever page is open."""

from contextlib import suppress
from pathlib import Path

import streamlit as st

from core import VarsiftError
from pages.ui import cache, links, sharing, show
from pages.ui.study import Study
from pages.ui.workspace import Workspace, workspace

UI = Path(__file__).parent / "ui"
PAGES = {
    "": [("data", "Data", "table")],
    "Methods": [
        ("pac", "PAC deletion", "filter_alt"),
        ("p_values", "p-values", "rule"),
        ("best_subsets", "Best subsets", "trophy"),
        ("lasso", "Lasso path", "compress"),
        ("lars", "LARS", "moving"),
        ("pcr", "PCR", "scatter_plot"),
        ("decision_tree", "Tree", "account_tree"),
    ],
    "Results": [
        ("compare", "Compare", "balance"),
        ("stability", "Stability", "repeat"),
        ("predict", "Predict and export", "output"),
    ],
    "Learn": [("learn", "Lessons", "school")],
}


def summary(space: Workspace) -> str:
    if space.source is None:
        return "No data"
    lines = [show.literal(space.name)]
    with suppress(VarsiftError, MemoryError, cache.Stopped):
        problem = Study(space).problem
        lines.append(f"Outcome {show.literal(problem.target)}, {problem.family}")
        lines.append(f"{problem.n_rows:,} of {len(problem.table.frame):,} rows used")
        lines += [f"{problem.test_rows.n:,} test rows held out"] if problem.test_rows else []
    return "  \n".join(lines)


st.set_page_config(page_icon=str(UI / "icon.svg"), layout="wide", initial_sidebar_state=236)
st.logo(str(UI / "logo.svg"), icon_image=str(UI / "icon.svg"))
st.html(UI / "page.css")
page = st.navigation(
    {
        section: [
            st.Page(f"{file}.py", title=title, icon=f":material/{icon}:", default=file == "data")
            for file, title, icon in pages
        ]
        for section, pages in PAGES.items()
    },
    expanded=True,
)
st.set_page_config(f"{page.title} · varsift")
sharing.prepare_server()
space = workspace()
links.arrive(space)
body, status = st.container(gap="xsmall"), st.sidebar.empty()
cache.reserve_progress_slot()
status.caption(summary(space))
with body, show.refusals():
    try:
        page.run()
    except cache.Stopped:
        st.info("Stopped. Change a setting, or run it again.", icon=":material/pause_circle:")
        st.button("Run again", on_click=st.session_state.update, args=[{"stopped": None}])
status.caption(summary(space))
links.publish(space)
