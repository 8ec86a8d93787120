"""Where the data comes from: an upload, a sample or the simulator."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from core import SAMPLES, Notice, Sample, Simulation, VarsiftError

from . import intake, reading, show, widgets
from .study import table_of, uploaded_table
from .workspace import State, Upload, Workspace

SIMULATED = "Simulated data, with a known truth"
PASTED = "pasted.tsv"


def choose(space: Workspace) -> None:
    def received(upload: Upload) -> None:
        space.files["incoming"], space.stopped = upload, False

    left, right = st.columns(2, gap="medium")
    with left, st.container(key="uploading"):
        about = (
            "CSV or other delimited text, Excel, Parquet, SPSS, Stata, SAS or ARFF; also in a zip or gzip. "
            "It is held in memory, and never written to disk."
        )
        widgets.uploader("Upload a table: CSV, Excel, SPSS, Stata…", "upload", received, help=about)
        _offer_pasting(received)
    upload = space.files.get("table")
    sources: dict[str, Any] = {f"Your file: {upload.name}": upload} if upload else {}
    sources |= {sample.title: sample for sample in SAMPLES.values()}
    last_simulation = space.views.get("simulation", Simulation())
    sources[SIMULATED] = space.source if isinstance(space.source, Simulation) else last_simulation
    current = next((label for label, source in sources.items() if source == space.source), None)
    with right, st.container(gap="xxsmall"):
        action = widgets.showing("source", current, lambda label: space.show(sources[label]))
        st.selectbox("Or pick a sample", list(sources), **action)
        if isinstance(space.source, Sample):
            st.caption(f"{space.source.description} Data: {space.source.credit}.")
    if "incoming" in space.files:
        _refused(space, space.files["incoming"])
    if isinstance(space.source, Simulation):
        _simulator(space, space.source)
    elif isinstance(space.source, Upload):
        shown = replace(space.source, reading=dict(space.analysis.reading))
        reading.offer(
            "table",
            shown,
            partial(table_of, space),
            lambda options: space.do(space.analysis.with_reading(options)),
        )


def _offer_pasting(received: Callable[[Upload], None]) -> None:
    def take() -> None:
        if text := st.session_state["pasted"]:
            received(Upload(PASTED, text.encode()))
        st.session_state["pasted"], st.session_state["paste-box"] = "", False

    with (
        st.popover("Or paste one", type="tertiary", key="paste-box", on_change="rerun"),
        st.form("paste", border=False),
    ):
        st.text_area("Cells from a spreadsheet, with their header", key="pasted", height=180, width=420)
        st.form_submit_button("Read it", on_click=take)


def _refused(space: Workspace, upload: Upload) -> None:
    """A file that could not be taken in waits here, since another way of reading it may succeed."""
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"{show.literal(upload.name)} was not loaded, and nothing has changed.", width="stretch"
            )
            st.button("Dismiss", on_click=intake.turn_away, args=[space])
        with show.refusals("incoming"):
            intake.incoming_table(space)
        read = partial(uploaded_table, space, "incoming", upload)
        reading.offer(
            "incoming",
            upload,
            read,
            lambda options: space.files.update(incoming=replace(upload, reading=options)),
        )


def _simulator(space: Workspace, simulation: Simulation) -> None:
    def change(name: str, value: Any) -> None:
        try:
            changed = replace(simulation, **{name: value})
        except VarsiftError as error:
            space.news = [Notice("refused", str(error), serious=True)]
            return
        analysis = space.analysis
        if changed.options != simulation.options:  # the outcome has gained or lost a second column
            unset = dict.fromkeys([*simulation.options, "family", "event", "cut", "cut_by"])
            analysis = analysis.with_target(changed.target).with_options(**unset | changed.options)
        space.go(State(changed, analysis))

    def bound(name: str, kind: Callable[[Any], Any] = int) -> dict[str, Any]:
        return widgets.showing(f"simulation-{name}", kind(getattr(simulation, name)), partial(change, name))

    with st.container(horizontal=True, vertical_alignment="bottom", border=True):
        st.number_input("Rows", 10, step=50, **bound("rows"))
        st.number_input("True variables", 0, **bound("true"))
        st.number_input("Noise variables", 0, **bound("noise"))
        st.number_input(
            "Correlation",
            0.0,
            1.0,
            step=0.1,
            help="Between neighbouring columns.",
            **bound("correlation", float),
        )
        about = "The standard deviation of the true mean, log odds or log rate. The noise's is 1."
        st.number_input("Signal", 0.0, 100.0, step=0.25, help=about, **bound("signal", float))
        st.selectbox("Outcome type", simulation.families, **bound("family", str))
        st.button("Draw again", icon=":material/casino:", on_click=change, args=("seed", simulation.seed + 1))
