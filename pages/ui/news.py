"""What stands above any page: what the last action brought about unasked, and a test file's trouble."""

from contextlib import suppress

import streamlit as st

from core import VarsiftError

from . import show
from .study import Study, test_upload
from .work import Stopped
from .workspace import State, Workspace

ICONS = {True: ":material/warning:", False: ":material/info:"}


def tell(space: Workspace) -> None:
    if space.news:
        serious = any(notice.serious for notice in space.news)
        with st.container(horizontal=True, vertical_alignment="center"):
            (st.warning if serious else st.info)(" ".join(map(show.safe, space.news)), icon=ICONS[serious])
            if space.news[0].kind == "carried_over":  # the old file is gone, so that cannot be undone
                st.button("Clear the set-up", on_click=space.go, args=[State.fresh(space.source)])
            elif space.past and any(
                notice.columns or notice.kind in ("unpinned", "remedied") for notice in space.news
            ):
                st.button("Undo that", on_click=space.undo)
            st.button("OK", key="dismiss-news", on_click=space.news.clear)
    if space.analysis.test_reading is not None:
        with suppress(VarsiftError, MemoryError, Stopped):
            _test_trouble(space, Study(space).test_trouble)


def _test_trouble(space: Workspace, trouble: str) -> None:
    if not trouble:
        return
    upload = test_upload(space)
    name = f"The test file {show.literal(upload.name)}" if upload else "The test file"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.warning(
            f"{name} is not used, so no rows are held out. {show.safe(trouble)} To give another, open "
            "**Test set** on the Compare page.",
            icon=ICONS[True],
        )
        st.button("Remove the test file", on_click=lambda: space.do(space.analysis.with_options(test=None)))
