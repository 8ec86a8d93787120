"""Where the data comes from: an upload, a sample or the simulator; and how a file is read."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from core import FAMILIES, SAMPLES, Sample, Simulation, VarsiftError

from . import show
from .study import table_of
from .workspace import Upload, Workspace

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", "whitespace": "spaces or tabs"}
ENCODINGS = (
    "utf-8",
    "utf-16",
    "cp1252",
    "cp1250",
    "cp1251",
    "iso-8859-15",
    "mac-roman",
    "shift_jis",
    "gb18030",
)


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
                "Outcome type", FAMILIES, FAMILIES.index(old.family), key=space.key("type")
            ),
        }
        again = st.button("Draw again", icon=":material/casino:")
    new = replace(old, **settings, seed=old.seed + again)
    if (new.true, new.noise, new.family) != (old.true, old.noise, old.family):
        space.load(new)
        st.rerun()
    space.source = new


def reading_options(space: Workspace) -> None:
    """Shown even when the file cannot be read, since one of them may be the cure."""
    used = None
    with suppress(VarsiftError):
        used = table_of(space).reading
    found: dict[str, Any] = vars(used) if used else {}
    said = {
        "separator": SEPARATORS.get(found.get("separator") or ""),
        "decimal": {".": "point", ",": "comma"}.get(found.get("decimal") or ""),
        "encoding": found.get("encoding"),
        "header": found.get("header"),
    }
    facts = [f"{name} {value}" for name, value in said.items() if value and name != "header"]
    facts += [f"sheet {show.literal(used.sheet)} of {len(used.sheets)}"] if used and used.sheet else []
    facts += (
        []
        if said["header"] is None
        else [f"header in row {said['header']}" if said["header"] else "no header"]
    )
    if used:
        space.picks["sheets"] = used.sheets
    sheets = space.picks.get("sheets", ())
    choices: dict[str, tuple[str, dict[str, str]]] = {
        "sheet": ("Sheet", {name: name for name in sheets}),
        "separator": ("Separator", {} if sheets else SEPARATORS),
        "decimal": ("Decimal mark", {".": "point", ",": "comma"}),
        "encoding": ("Encoding", {} if sheets else {name: name for name in ENCODINGS}),
    }

    def change(name: str, key: str) -> None:
        value = st.session_state[key]
        space.reading = {k: v for k, v in (space.reading | {name: value}).items() if v not in (None, [])}
        if name != "missing":  # the columns may be others now
            space.aim_at(None)

    def bound(name: str) -> dict[str, Any]:
        key = space.key(f"reading-{name}")
        st.session_state.setdefault(key, space.reading.get(name, [] if name == "missing" else None))
        return {"key": key, "on_change": change, "args": (name, key)}

    title = f"Read with {', '.join(facts)}" if facts else "How the file is read"
    with (
        st.expander(title, expanded=not used or bool(space.reading), icon=":material/tune:"),
        st.container(horizontal=True),
    ):
        for name, (label, options) in choices.items():
            if options:
                st.selectbox(
                    label, list(options), None, options.__getitem__, placeholder="detect", **bound(name)
                )
        st.number_input(
            "Header row",
            0,
            None,
            None,
            placeholder="detect",
            help="0 if there is no header.",
            **bound("header"),
        )
        codes = list(
            dict.fromkeys([*space.reading.get("missing", ()), "-999", "-99", "-9", "-1", "999", "9999"])
        )
        about = "Empty cells, NA, ? and the like always count as missing. Type any other code."
        st.multiselect(
            "Codes for missing",
            codes,
            accept_new_options=True,
            placeholder="the usual ones",
            help=about,
            **bound("missing"),
        )
