"""Setting rows aside. They become part of the problem, so that no page's selection sees them."""

from functools import partial
from typing import Any

import streamlit as st

from core import Analysis, inspection

from . import reading, show, widgets
from .study import table_of, test_upload, uploaded_table
from .workspace import Upload, Workspace

NONE, SHARE, COLUMN, FILE = WAYS = ("None", "A random share", "A column marks it", "A second file")
USUAL_SHARE = 0.25


def choose(space: Workspace) -> None:
    analysis = space.analysis
    test = analysis.options.get("test")
    # A way that still needs a column or a file is not yet part of the analysis.
    begun = space.views.get(f"test way {space.revision}", NONE)
    way = FILE if analysis.test_reading is not None else {float: SHARE, list: COLUMN}.get(type(test), begun)

    def change(way: str) -> None:
        space.views[f"test way {space.revision}"] = way if way in (COLUMN, FILE) else NONE
        space.do(space.analysis.with_options(test=USUAL_SHARE if way == SHARE else None))

    st.radio("Test set", WAYS, label_visibility="collapsed", **widgets.showing("test-way", way, change))
    st.caption("Test rows are kept out of every fit and selection, on every page.")
    if way == SHARE:
        percent = round(100 * analysis.options["test"])
        action = widgets.setting(
            "test-share", percent, lambda analysis, new: analysis.with_options(test=new / 100)
        )
        st.slider("Share of the rows", min(5, percent), max(50, percent), step=5, format="%d%%", **action)
    elif way == COLUMN:
        _choose_marker(space, test)
    elif way == FILE:
        _choose_file(space)


def _choose_marker(space: Workspace, test: Any) -> None:
    table = table_of(space)
    markers = inspection.test_markers(table, str(space.analysis.target))
    if not markers:
        st.caption("No column has just a few values that could mark rows.")
        return
    column, level = test or (space.views.get("marker"), None)

    def marked(analysis: Analysis, column: str | None, level: Any) -> Analysis:
        space.views["marker"] = column
        return analysis.with_options(test=None if column is None or level is None else [column, level])

    column = column if column in markers else None
    action = widgets.setting(
        "test-column", column, lambda analysis, new: marked(analysis, new, markers.get(new))
    )
    st.selectbox("Column", list(markers), None, **action)
    if column is not None:
        levels = inspection.class_levels(table, column)
        level = level if level in levels else None
        action = widgets.setting("test-level", level, lambda analysis, new: marked(analysis, column, new))
        st.selectbox("Test rows have", levels, None, **action)


def _choose_file(space: Workspace) -> None:
    def received(upload: Upload) -> None:
        space.files["incoming test"], space.stopped = upload, False

    widgets.uploader("Test file, with the same columns", "test-upload", received)
    if upload := test_upload(space):
        st.caption(f"Using {show.literal(upload.name)}")
        read = partial(uploaded_table, space, "test", upload)
        reading.offer("test", upload, read, lambda options: space.do(space.analysis.with_test_file(options)))
