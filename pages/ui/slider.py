"""The live slider. It holds every frame of a path, so the browser answers a drag by itself."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from core import charts

from .workspace import Setting

_FILES = {kind: Path(__file__).with_suffix(f".{kind}").read_text("utf-8") for kind in ("html", "css", "js")}


def live_slider(
    view: charts.PathView,
    setting: Setting,
    default: float,
    marks: Mapping[str, float],
    cursors: Sequence[str],
    warning: str,
) -> None:
    """Writes to `setting.knob`. `marks` are points that are a click away, and `cursors` are charts' keys."""
    key = f"slider-{view.path.name}"

    def moved() -> None:
        value = st.session_state[key]["knob"]["value"]
        setting.knob = None if value == default else view.path.knob.check(value)

    value = default if setting.knob is None else setting.knob
    data: dict[str, Any] = view.slider | {
        "value": value,
        "marks": list(marks.items()),
        "cursors": cursors,
        "warning": warning,
        "path": view.token,
    }
    if view.path.knob.kind == "smooth" and value not in view.knobs:
        data["exact"] = view.frames(np.array([value]))[0]
    component = st.components.v2.component(
        "varsift_slider", html=_FILES["html"], css=_FILES["css"], js=_FILES["js"]
    )
    component(key=key, data=data, on_knob_change=moved)
