"""Widgets that show the workspace, and change it only when the visitor acts on them."""

from collections.abc import Callable, Container, Sequence
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core import Analysis

from . import links, show
from .visitors import workspace
from .workspace import Action, Upload

Panels = dict[str, Callable[[], None]]  # by label


def showing(key: str, value: Any, changed: Callable[[Any], object]) -> dict[str, Any]:
    """The arguments that make a widget show the value, whatever it held. Give the widget no default."""
    state = st.session_state
    unsent = state.setdefault("unsent", set())
    # A browser that is still loading a widget's code misses its value. So it is repeated until they act.
    if key in unsent or key not in state or state[key] != value or not state.get("has_acted"):
        state[key] = value
        unsent.add(key)

    def on_change() -> None:
        state.has_acted = True
        changed(state[key])

    return {"key": key, "on_change": on_change}


def all_sent() -> None:
    """Call it at the end of a run. A run that is cut short may never tell the browser a widget's value."""
    st.session_state.unsent = set()


def setting(key: str, value: Any, action: Action) -> dict[str, Any]:
    """For a part of the analysis."""
    space = workspace()
    return showing(key, value, lambda new: space.do(action(space.analysis, new)))


def clicking(action: Callable[[Analysis], Analysis]) -> dict[str, Any]:
    """For a button that changes the analysis."""
    space = workspace()
    return {"on_click": lambda: space.do(action(space.analysis))}


def view(key: str, default: Any, among: Container[Any] | None = None) -> dict[str, Any]:
    """For what is entered on a page and changes no result. It outlasts a refresh, if it is `among` those."""
    space = workspace()
    if among is not None and space.views.get(key) not in among:
        space.views.pop(key, None)
    return showing(key, space.views.get(key, default), lambda new: space.views.update({key: new}))


def including(choices: Sequence[int], value: int) -> list[int]:
    """A link or a file may hold a number that the page does not offer."""
    return sorted({*choices, value})


def tabs(panels: Panels, key: str) -> None:
    """Only the open one is drawn. It is part of the page's link, and is open again on a return."""
    labels, views, linked = list(panels), workspace().views, links.arrived("tab")
    if linked in labels:
        views[key] = linked
    containers = st.tabs(labels, **view(key, labels[0], labels))
    label = views.get(key, labels[0])
    links.show(tab=None if label == labels[0] else label)
    with containers[labels.index(label)], show.refusals("tab"):
        panels[label]()


def folded(label: str, key: str, draw: Callable[[], object]) -> None:
    """What few need. It is worked out only while it is open."""
    box = st.expander(label, key=key, on_change="rerun")
    if box.open:
        with box, show.refusals(key):
            draw()


def uploader(label: str, name: str, received: Callable[[Upload], object], **settings: Any) -> None:
    """Hands over the file and empties itself, so that Streamlit keeps no copy."""
    key = f"{name}-{st.session_state.get(name, 0)}"

    def take() -> None:
        file, context = st.session_state[key], get_script_run_ctx()
        if file and context:
            st.session_state[name] = st.session_state.get(name, 0) + 1
            received(Upload(file.name, file.getvalue()))
            context.uploaded_file_mgr.remove_session_files(context.session_id)
            file.close()

    st.file_uploader(label, key=key, on_change=take, **settings)
