"""Runs on every rerun: the frame around whichever page is open."""

from functools import partial
from pathlib import Path

import streamlit as st

from core import export
from pages.ui import intake, links, news, sharing, show, sidebar, tab, widgets, work
from pages.ui.visitors import workspace
from pages.ui.workspace import Workspace

UI = Path(__file__).parent / "ui"
PAGES = {
    "": [("data", "Data", "table")],
    "Methods": [
        ("pac", "PAC deletion", "filter_alt"),
        ("p_values", "p-values", "rule"),
        ("best_subsets", "Best subsets", "trophy"),
        ("lasso", "Lasso path", "compress"),
        ("stability_selection", "Stability selection", "verified"),
        ("lars", "LARS", "moving"),
        ("pcr", "PCR and PLS", "scatter_plot"),
        ("decision_tree", "Tree", "account_tree"),
    ],
    "Results": [
        ("compare", "Compare", "balance"),
        ("stability", "Stability", "repeat"),
        ("predict", "Predict and export", "output"),
    ],
    "Learn": [("learn", "Lessons", "school")],
}


def draw(space: Workspace) -> None:
    if st.session_state.get("page") != page.title:
        if "page" in st.session_state:  # they have been read
            space.news = []
        st.session_state.page, space.stopped, space.watching = page.title, False, ()
        st.session_state.open_method = st.session_state.effect = None
        st.session_state.has_acted = False
    links.publish_data(space, st.session_state.open_method)
    st.session_state.open_method = None
    with st.container(key="take-away"):
        st.html(f"<script>{export.TAKE_AWAY.script}</script>", unsafe_allow_javascript=True)
    top, body = st.container(gap="xsmall", key="news"), st.container(gap="xsmall")
    with st.sidebar:
        controls, status = st.container(), st.empty()
    with work.stoppable(space.stopped, partial(setattr, space, "stopped", True)):
        with top, show.refusals("intake"):
            intake.complete(space)
        with controls:
            sidebar.controls(space)
        status.caption(sidebar.summary(space))
        with top:
            news.tell(space)
        with body, show.refusals():
            page.run()
    links.publish(space, st.session_state.open_method)
    widgets.all_sent()


st.set_page_config(page_icon=str(UI / "icon.svg"), layout="wide", initial_sidebar_state=236)
st.logo(str(UI / "logo.svg"), icon_image=str(UI / "icon.svg"))
st.html(UI / "page.css")
st.html(f"<style>{export.TAKE_AWAY.style}</style>")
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
links.arrive(workspace())
if tab.recover(workspace()):
    draw(workspace())
