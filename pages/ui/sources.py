"""Where the data comes from: an upload, a sample or the simulator."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from core import SAMPLES, Sample, Simulation

from .workspace import Upload, Workspace


def uploader(label: str, name: str, received: Callable[[Upload], object], **settings: Any) -> None:
    """Hands over the file and empties itself: the widget would forget it on a change of page anyway."""
    key = f"{name}-{st.session_state.get(name, 0)}"

    def take() -> None:
        if file := st.session_state[key]:
            st.session_state[name] = st.session_state.get(name, 0) + 1
            received(Upload(file.name, file.getvalue()))

    st.file_uploader(label, key=key, on_change=take, **settings)


def choose(space: Workspace) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        about = (
            "CSV or other delimited text, Excel or Parquet. It is held in memory for this visit, and never "
            "stored."
        )
        uploader("Upload a table: CSV, Excel or Parquet", "upload", space.load, help=about)
    sources: dict[str, Any] = {f"Your file: {space.upload.name}": space.upload} if space.upload else {}
    sources |= {sample.title: sample for sample in SAMPLES.values()}
    sources["Simulated data, with a known truth"] = (
        space.source if isinstance(space.source, Simulation) else Simulation()
    )
    current = next((i for i, source in enumerate(sources.values()) if source is space.source), None)
    key = space.key("source")
    with right, st.container(gap="xxsmall"):
        st.selectbox(
            "Or pick a sample",
            list(sources),
            current,
            key=key,
            on_change=lambda: space.load(sources[st.session_state[key]]),
        )
        if isinstance(space.source, Sample):
            st.caption(f"{space.source.description} Data: {space.source.credit}.")
    if isinstance(space.source, Simulation):
        _simulator(space, space.source)


def _simulator(space: Workspace, old: Simulation) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", border=True):
        signal = "The standard deviation of the true mean, or log odds. The noise's is 1."
        settings: dict[str, Any] = {
            "rows": st.number_input("Rows", 10, 200_000, old.rows, 50, key=space.key("rows")),
            "true": st.number_input("True variables", 0, 5_000, old.true, key=space.key("true")),
            "noise": st.number_input("Noise variables", 0, 5_000, old.noise, key=space.key("noise")),
            "correlation": st.number_input(
                "Correlation",
                0.0,
                0.99,
                min(float(old.correlation), 0.99),
                0.1,
                key=space.key("rho"),
                help="Between neighbouring columns.",
            ),
            "signal": st.number_input(
                "Signal", 0.0, 100.0, float(old.signal), 0.25, key=space.key("signal"), help=signal
            ),
            "family": st.selectbox(
                "Outcome type", old.families, old.families.index(old.family), key=space.key("type")
            ),
        }
        again = st.button("Draw again", icon=":material/casino:")
    new = replace(old, **settings, seed=old.seed + again)
    if (new.true, new.noise, new.family) != (old.true, old.noise, old.family):
        space.load(new)
        st.rerun()
    space.source = new
