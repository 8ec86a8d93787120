"""The URL, a view of the analysis. It is read when a visitor arrives, and rewritten after every run."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core import SAMPLES, Analysis, Notice, Sample, Simulation, VarsiftError

from .visitors import FROM_COMMAND
from .workspace import State, Upload, Workspace

LOST = (
    "Your uploaded file is gone: it is held only for the browser tab that uploaded it, and for two hours "
    "after that closes. On the Data page, upload it again or pick a sample."
)
BROKEN = (
    "This link is damaged, or names data that varsift does not have. On the Data page, pick a sample or "
    "upload a file."
)
NO_TEST_FILE = (
    "This link's test set was an uploaded file, which a link cannot hold. No rows are held out here."
)
DATA_PARTS = ("data", "from", "sample", "simulation", "target", "setup", "analysis", "test")
OF_THE_TABLE = ("columns", "separator", "test_reading")  # fields of an analysis that no link holds
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, RecursionError)


def arrive(space: Workspace) -> None:
    """Take the data from the link that opened the session. Pages take their own part with `arrived`."""
    state, context = st.session_state, get_script_run_ctx()
    state.page_link = {}
    if "link" in state:
        if context and context.is_history_navigation:  # Back changes the lesson, but undoes nothing
            state.link = {name: value for name, value in st.query_params.items() if name == "lesson"}
        return
    state.arrival = link = st.query_params.to_dict()
    state.link = dict(link)
    if link.get("data") == "upload":
        if not (link.get("from") == "command" and isinstance(space.source, Upload)):
            space.present, space.absence = State.fresh(None), LOST
    elif names_data(link):
        try:
            space.present = state_of(link)
        except _MALFORMED:
            space.present, space.absence = State.fresh(None), BROKEN
        if "test" in link:
            space.news = [Notice("no_test_file", NO_TEST_FILE, serious=True)]


def names_data(link: Mapping[str, str]) -> bool:
    return "sample" in link or "simulation" in link


def needs_upload(link: Mapping[str, str]) -> bool:
    return link.get("data") == "upload" or "test" in link


def arrived(name: str) -> Any:
    """A value from the opening link, the first time that it is asked for; otherwise None."""
    value = st.session_state.get("link", {}).pop(name, None)
    with suppress(*_MALFORMED):
        parsed = json.loads(value)
        if isinstance(parsed, int | float):
            return parsed
    return value


def show(**parts: Any) -> None:
    """Put a page's own state in the URL."""
    st.session_state.page_link |= {name: value for name, value in parts.items() if value is not None}


def publish_data(space: Workspace, method: str | None) -> None:
    """Before the page, which may compute for minutes while its address is copied or refreshed."""
    if space.source is not None:
        shown = st.query_params.to_dict()
        own = {name: value for name, value in shown.items() if name not in DATA_PARTS}
        _write(space, link_to(space.present, method) | own)


def publish(space: Workspace, method: str | None) -> None:
    """`method` is the one whose page is open, and which has put its own settings in the URL."""
    state = st.session_state
    if space.source is None:  # so that a refresh says the same again
        data = {name: value for name, value in state.arrival.items() if name in DATA_PARTS}
    else:
        data = link_to(space.present, method)
    own = sorted(state.page_link.items(), key=lambda part: part[0] != "tab")
    state.link = {}
    _write(space, _as_text(data | dict(own)))


def _write(space: Workspace, link: dict[str, str]) -> None:
    space.link = link
    if link != st.query_params.to_dict():
        st.query_params.from_dict(link)


def link_to(state: State, method: str | None = None) -> dict[str, str]:
    source, analysis = state
    if not isinstance(source, Sample | Simulation):  # nothing of an upload goes in a link, not even a name
        is_given = isinstance(source, Upload) and source.token == FROM_COMMAND
        return {"data": "upload", "from": "command"} if is_given else {"data": "upload"}
    link: dict[str, Any] = (
        {"sample": source.name} if isinstance(source, Sample) else {"simulation": asdict(source)}
    )
    fresh = State.fresh(source).analysis
    if (analysis.target, analysis.options) != (fresh.target, fresh.options):
        link |= {"target": analysis.target, "setup": analysis.options}
    if analysis.test_reading is not None:
        link["test"] = "file"
    stored = (_without(analysis, method) if method else analysis).stored()
    if rest := {name: v for name, v in stored.items() if name not in ("target", "options", *OF_THE_TABLE)}:
        link["analysis"] = rest
    return _as_text(link)


def state_of(link: Mapping[str, str]) -> State:
    source = Simulation(**json.loads(link["simulation"])) if "simulation" in link else SAMPLES[link["sample"]]
    stored = State.fresh(source).analysis.stored() | json.loads(link.get("analysis", "{}"))
    if "target" in link:
        stored |= {"target": link["target"], "options": json.loads(link.get("setup", "{}"))}
    if stored.keys() & {"reading", *OF_THE_TABLE}:
        raise VarsiftError(BROKEN)
    return State(source, Analysis.restored(stored))


def _without(analysis: Analysis, method: str) -> Analysis:
    methods = {name: options for name, options in analysis.methods.items() if name != method}
    search = None if analysis.search == method else analysis.search
    return replace(analysis.with_point(method, None), methods=methods, model=None, search=search)


def _as_text(link: Mapping[str, Any]) -> dict[str, str]:
    return {
        name: v if isinstance(v, str) else json.dumps(v, separators=(",", ":")) for name, v in link.items()
    }
