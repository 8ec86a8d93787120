"""The URL, which reproduces a view. It is read when a visitor arrives, and rewritten after every run."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import streamlit as st

from core import ROLES, SAMPLES, Sample, Simulation, VarsiftError

from .workspace import FROM_COMMAND, Upload, Workspace

# What a link may set, and as what.
SETUP: dict[str, Any] = dict.fromkeys(ROLES, list) | {
    "event": str | int | float,
    "family": str,
    "missing": str,
    "degree": int | dict,
    "interactions": bool | list,
    "cut": int | list,
    "cut_by": str,
    "test": float | list,
}


def arrive(space: Workspace) -> None:
    """Take the data from the link that opened the session. Pages take their own part with `arrived`."""
    if "link" in st.session_state:
        return
    st.session_state.link = link = st.query_params.to_dict()
    try:
        if link.get("data") == "upload" and not (link.get("from") == "command" and space.upload):
            space.source = None
        elif "simulation" in link:
            space.load(Simulation(**json.loads(link["simulation"])))
        elif "sample" in link:
            space.load(SAMPLES[link["sample"]])
        if "target" in link and space.source:
            space.aim_at(link["target"])
            space.options = _checked(json.loads(link.get("setup", "{}")))
    except (VarsiftError, ValueError, TypeError, KeyError, AttributeError, RecursionError):
        space.source = None
        space.picks["broken link"] = True


def arrived(name: str) -> Any:
    """A value from the opening link, the first time that it is asked for; otherwise None."""
    value = st.session_state.get("link", {}).pop(name, None)
    with suppress(TypeError, ValueError, RecursionError):
        parsed = json.loads(value)
        if isinstance(parsed, int | float):
            return parsed
    return value


def show(**state: Any) -> None:
    """Put a page's own state in the URL."""
    st.session_state.page_link = {name: value for name, value in state.items() if value is not None}


def publish(space: Workspace) -> None:
    link = _data_part(space) | st.session_state.pop("page_link", {})
    link = {
        name: v if isinstance(v, str) else json.dumps(v, separators=(",", ":")) for name, v in link.items()
    }
    st.session_state.link = {}
    if link != st.query_params.to_dict():
        st.query_params.from_dict(link)


def _data_part(space: Workspace) -> dict[str, Any]:
    source = space.source
    if not isinstance(source, Sample | Simulation):  # nothing of an upload goes in a link, not even a name
        given = isinstance(source, Upload) and source.token == FROM_COMMAND
        return {"data": "upload"} | ({"from": "command"} if given else {})
    link: dict[str, Any] = (
        {"sample": source.name} if isinstance(source, Sample) else {"simulation": asdict(source)}
    )
    own_setup = (source.target, source.options) if isinstance(source, Sample) else ("y", {})
    if (space.target, space.options) != own_setup:
        setup = {key: value for key, value in space.options.items() if not isinstance(value, Upload)}
        link |= {"target": space.target, "setup": setup} if space.target else {}
    return link


def _checked(setup: Mapping[str, Any]) -> dict[str, Any]:
    for key, value in setup.items():
        parts = list(value.values()) if isinstance(value, dict) else value
        parts = parts if isinstance(parts, list) else []
        kind = {"degree": int, "cut": int | float, "test": str | int | float}.get(key, str)
        if not isinstance(value, SETUP[key]) or not all(isinstance(part, kind) for part in parts):
            raise TypeError(key)
    if isinstance(setup.get("test"), list):
        column, level = setup["test"]
        return {**setup, "test": (column, level)}
    return dict(setup)
