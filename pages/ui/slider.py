"""The live slider. It holds every frame of a path, so the browser answers a drag by itself."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from core import VarsiftError, charts

from .visitors import workspace

_FILES = {kind: Path(__file__).with_suffix(f".{kind}").read_text("utf-8") for kind in ("html", "css", "js")}


def live_slider(
    view: charts.PathView,
    at: float,
    default: float | None,
    marks: Mapping[str, float],
    cursors: Sequence[str],
    warning: str,
) -> None:
    """`marks` are points that are a click away, and `cursors` are charts' keys."""
    method = view.path.name
    st.session_state.default_point = default
    data: dict[str, Any] = view.slider | {
        "value": at,
        "marks": list(marks.items()),
        "cursors": cursors,
        "warning": warning,
        "path": view.token,
    }
    if view.path.knob.kind == "smooth" and at not in view.knobs:
        data["exact"] = view.frames(np.array([at]))[0]
    component = st.components.v2.component(
        "varsift_slider", html=_FILES["html"], css=_FILES["css"], js=_FILES["js"]
    )
    component(key=f"slider-{method}", data=data, on_knob_change=partial(take_position, method))


def take_position(method: str) -> None:
    """Make the slider's last move part of the analysis, unless that has been done."""
    state, space = st.session_state, workspace()
    move = (state.get(f"slider-{method}") or {}).get("knob")
    if not move or move == state.get(f"taken-{method}"):
        return
    state[f"taken-{method}"], stopped = move, space.stopped
    with suppress(VarsiftError):  # it may be a late move on another knob
        at = None if move["value"] == state.default_point else move["value"]
        space.do(space.analysis.with_point(method, at))
    space.stopped = stopped  # sliding needs none of the work that was stopped
