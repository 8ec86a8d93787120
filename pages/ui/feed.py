"""The slider's figures for new rows, which are worked out in the background and sent as they come."""

from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core import charts, validation

from . import hands
from .background import Background
from .point import Point
from .visitors import is_here
from .workspace import Workspace

KEY = "feed-data"
_SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")


def watch(space: Workspace, *jobs: Background) -> None:
    """Have them go on for as long as this visitor is here and looks at them."""
    context = get_script_run_ctx()
    session, space.watching = context.session_id if context else "", jobs

    def is_wanted(job: Background) -> bool:
        return job in space.watching and not space.stopped and is_here(session)

    for job in () if space.stopped else jobs:
        job.want(session, partial(is_wanted, job))


def feed(point: Point, redraw_with_cv: bool) -> None:
    """`redraw_with_cv` is for a page that was drawn without the cross-validation that it needs."""
    space, (evidence, background) = point.study.space, point.study.gathering(point.recipe)
    here, job_here = point.gathering(point.shown_at)
    slider = point.slider
    watch(space, job_here, background)

    @st.fragment
    def send() -> None:
        if redraw_with_cv and evidence.cv_is_settled:
            st.rerun()
        # This is read first, so that nothing can come after the last word.
        is_done = background.has_ended and job_here.has_ended
        data: dict[str, Any] = {
            "path": point.view.token,
            "at": point.shown_at,
            **_so_far(evidence, slider),
            "curve": None if evidence.cv is None else slider.cv_curve(evidence.cv),
            "exact": None if here is evidence else _so_far(here, slider),
            "isWorking": not (is_done or space.stopped),
            "isStopped": space.stopped and not is_done,
            "done": round(min(background.share_done, job_here.share_done), 2),
            "cvRefusal": evidence.cv_refusal or background.trouble,
            "stabilityRefusal": evidence.halves_refusal or background.trouble,
            "change": hands.last_change(point),
        }
        component = st.components.v2.component("varsift_feed", js=_SCRIPT)
        component(key=KEY, data=data, on_poll_change=_redraw_after_an_action)

    with st.container(key="feed"):
        send()


def _redraw_after_an_action() -> None:
    """The browser sends whatever happens in the same instant as a poll to the poll's fragment alone."""
    if context := get_script_run_ctx():
        state = context.session_state._state
        if any(KEY not in widget and state._widget_changed(widget) for widget in state._new_widget_state):
            st.rerun()


def _so_far(evidence: validation.Evidence, slider: charts.Slider) -> dict[str, Any]:
    cv, selections = evidence.cv, evidence.selections
    return {
        "cv": None if cv is None else slider.cv_figures(cv),
        "stability": selections and slider.stability_data(selections),
    }
