"""A lesson's slider. Unlike Streamlit's, it can act while it is dragged."""

from pathlib import Path

import streamlit as st

from core import teaching

_HTML = "<label><span></span><output></output><input type='range' min='0'></label>"
_CSS, _SCRIPT = (Path(__file__).with_suffix(ending).read_text("utf-8") for ending in (".css", ".js"))


def lesson_slider(control: teaching.Control, key: str, is_live: bool) -> None:
    """Shows and sets the session's value of `key`. If it is not live, it acts when it is let go."""
    state, values = st.session_state, list(control.options)

    def take() -> None:
        state[key] = control.read(state[f"{key}-slider"]["move"]["value"])

    data = {
        "label": control.label,
        "help": control.help,
        "values": values,
        "texts": list(control.options.values()),
        "value": state[key],
        "isLive": is_live,
    }
    component = st.components.v2.component("varsift_lesson_slider", html=_HTML, css=_CSS, js=_SCRIPT)
    component(key=f"{key}-slider", data=data, on_move_change=take)
