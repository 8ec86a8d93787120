"""Setting rows aside. They become part of the problem, so that no page's selection sees them."""

from functools import partial

import streamlit as st

from core import inspection, read_table

from . import reading, show, sources
from .study import other_table, table_of
from .workspace import Upload, Workspace

WAYS = ("None", "A random share", "A column marks it", "A second file")


def choose(space: Workspace) -> None:
    table, test = table_of(space), space.options.get("test")
    start = {float: 1, tuple: 2, Upload: 3}.get(type(test), 0)
    way = WAYS.index(st.radio("Test set", WAYS, start, key=space.key("test"), label_visibility="collapsed"))
    st.caption("Test rows are kept out of every fit and selection, on every page.")
    if way == 0:
        test = None
    elif way == 1:
        percent = min(max(round(100 * test), 5), 50) if isinstance(test, float) else 25
        test = st.slider("Share of the rows", 5, 50, percent, 5, "%d%%", key=space.key("share")) / 100
    elif way == 2:
        markers = inspection.test_markers(table, str(space.target))
        if not markers:
            st.caption("No column has just a few values that could mark rows.")
            test = None
        else:
            column, level = test if isinstance(test, tuple) and test[0] in markers else (None, None)
            column = st.selectbox(
                "Column",
                list(markers),
                None if column is None else list(markers).index(column),
                key=space.key("marker"),
            )
            test = None
            if column is not None:
                levels = inspection.class_levels(table, column)
                level = level if level in levels else markers[column]
                level = st.selectbox(
                    "Test rows have",
                    levels,
                    None if level is None else levels.index(level),
                    key=space.key(f"level-{column}"),
                )
                test = None if level is None else (column, level)
    else:
        sources.uploader(
            "Test file, with the same columns", "test-upload", lambda upload: space.set(test=upload)
        )
        test = test if isinstance(test, Upload) else None
        if test:
            st.caption(f"Using {show.literal(test.name)}")
            read = partial(other_table, test, "test", read_table)
            reading.of_second_file(test, read, lambda changed: space.set(test=changed))
    space.set(test=test)
