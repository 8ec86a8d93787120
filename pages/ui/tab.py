"""A new session takes over the workspace of the one that this browser's tab had before."""

from pathlib import Path

import streamlit as st

from . import links
from .visitors import VISITS, is_here
from .workspace import Workspace

_SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")


def recover(space: Workspace) -> bool:
    """Returns whether the page can be drawn. One that needs an upload waits for the tab's answer."""
    state = st.session_state
    heard = state.get("handed_over", False)
    waiting = not heard and links.needs_upload(state.arrival)
    component = st.components.v2.component("varsift_tab", js=_SCRIPT)
    with st.container(key="tab"):
        data = {"token": state.token, "heard": heard, "waiting": waiting}
        report = component(key="tab-report", data=data, on_report_change=lambda: None).get("report")
    if heard or not report or report["to"] != state.token or report["previous"] == state.token:
        return not waiting
    # Any use of `state` may end this run for a newer one. So there is none while the workspace is in transit.
    link, state.handed_over = state.arrival, True
    if earlier := VISITS.hand_over(str(report["previous"]), is_here):
        linked = space.present
        is_other_link = link != earlier.link and links.names_data(link) and linked.source is not None
        space.become(earlier)
        if is_other_link:
            space.go(linked)
            state.link = dict(link)  # its tab, for one, was set in the workspace that has just been replaced
    st.rerun()  # to tell the tab, which then keeps the new token
    return False
