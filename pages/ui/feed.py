"""The slider's figures for new rows, which are worked out in the background and sent as they come."""

from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core import Recipe

from . import hands
from .panels import Point
from .study import Study
from .visitors import is_here

_SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")


def watch(study: Study, recipe: Recipe) -> None:
    """Have the path's evidence gathered for as long as this visitor is here and looks at it."""
    space, context = study.space, get_script_run_ctx()
    session = context.session_id if context else ""
    background = space.watching = study.gathering(recipe)[1]
    if not space.stopped:
        background.want(
            session, lambda: space.watching is background and not space.stopped and is_here(session)
        )


def feed(point: Point, redraw_with_cv: bool) -> None:
    """`redraw_with_cv` is for a page that was drawn without the cross-validation that it needs."""
    space, (evidence, background) = point.study.space, point.study.gathering(point.recipe)
    watch(point.study, point.recipe)

    @st.fragment
    def send() -> None:
        if redraw_with_cv and evidence.cv_is_settled:
            st.rerun()
        is_done = background.has_ended  # first, so that nothing can arrive after the last word
        cv, selections = evidence.cv, evidence.halves.selections
        data: dict[str, Any] = {
            "path": point.view.token,
            "cv": None if cv is None else point.slider.cv_data(cv),
            "stability": selections and point.slider.stability_data(selections),
            "isWorking": not (is_done or space.stopped),
            "isStopped": space.stopped and not is_done,
            "done": round(background.share_done, 2),
            "cvRefusal": evidence.cv_refusal or background.trouble,
            "stabilityRefusal": evidence.halves_refusal or background.trouble,
            "change": hands.last_change(point),
        }
        component = st.components.v2.component("varsift_feed", js=_SCRIPT)
        component(key="feed-data", data=data, on_poll_change=lambda: None)

    with st.container(key="feed"):
        send()
