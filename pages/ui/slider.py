"""The live slider. It holds every frame of a path, so the browser answers a drag by itself."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from core import VarsiftError

from . import hands, roles
from .point import Point
from .visitors import workspace

_FOLDER = Path(__file__).parent / "explorer_view"
_SCRIPTS = ("helpers", "scale", "variables", "menu", "slider")  # joined in this order into one module
_FILES = {
    "html": (_FOLDER / "slider.html").read_text("utf-8"),
    "css": (_FOLDER / "slider.css").read_text("utf-8"),
    "js": "\n".join((_FOLDER / f"{name}.js").read_text("utf-8") for name in _SCRIPTS),
}


def live_slider(point: Point, default: float | None, is_choosing: bool, cursors: Sequence[str]) -> None:
    """`is_choosing` is whether the point stands in for cross-validation's. `cursors` are charts' keys."""
    path, state = point.path, st.session_state
    state.default_point, shown_effect = default, state.get("effect")
    data: dict[str, Any] = point.slider.packed | {
        "value": point.shown_at,
        "default": None if path.tuning else default,
        "isChoosing": is_choosing,
        "cursors": cursors,
        "warning": " ".join(str(notice) for notice in point.model.notices if notice.serious),
        "showsEffect": shown_effect in point.study.problem.terms,
        "leftOut": hands.left_out(point),
    }
    if path.knob.kind == "smooth" and data["value"] not in point.view.knobs:
        data["exact"] = point.slider.frames(np.array([data["value"]]))[0]
    component = st.components.v2.component("varsift_slider", **_FILES)  # type: ignore[arg-type]
    component(
        key=f"slider-{path.name}",
        data=data,
        on_knob_change=partial(take_position, path.name),
        on_order_change=partial(_take_order, point, is_choosing),
    )
    if data["showsEffect"]:
        hands.show_effect(point, str(shown_effect))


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


def _take_order(point: Point, is_choosing: bool) -> None:
    method, space = point.recipe.method, point.study.space
    take_position(method)
    order = st.session_state[f"slider-{method}"].get("order") or {}
    action = order.get("action")
    if action in roles.OPTION_OF and order["term"] in point.study.table.frame:
        has_point = not is_choosing or method in space.analysis.points
        hands.set_role(
            point, order["term"], action, point.path.knob.check(order["at"]) if has_point else None
        )
    elif action == "effect":
        st.session_state.effect = order["term"]
    elif action in ("stop", "go on"):
        space.stopped = action == "stop"
    elif action == "undo" and hands.last_change(point):  # and not again, on a double click
        space.undo()
