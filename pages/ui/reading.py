"""“Read with…”: how a file was read, and the options that change that."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from core import Reading, Table, VarsiftError

from . import show
from .study import table_of
from .workspace import Upload, Workspace

DECIMAL_MARKS = {".": "point", ",": "comma"}
COMMON_CODES = ("-999", "-99", "-9", "-1", "999", "9999")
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


def of_main_file(space: Workspace) -> None:
    def change(options: dict[str, Any]) -> None:
        other_columns = {**options, "missing": ()} != {**space.reading, "missing": ()}
        space.reading = options
        if other_columns:
            space.aim_at(None)

    assert isinstance(space.source, Upload)
    _offer(space.key(space.source.token), space.reading, lambda: table_of(space), change)


def of_second_file(
    upload: Upload, read: Callable[[], Table], replace_with: Callable[[Upload], object]
) -> None:
    _offer(upload.token, upload.reading, read, lambda options: replace_with(replace(upload, reading=options)))


def _offer(
    name: str,
    options: Mapping[str, Any],
    read: Callable[[], Table],
    change: Callable[[dict[str, Any]], object],
) -> None:
    """Shown even when the file cannot be read, since one of the options may be the cure."""
    used, sheets_key = None, f"sheets-{name.partition('-')[0]}"
    with suppress(VarsiftError):
        used = read().reading
        st.session_state[sheets_key] = used.sheets
    sheets = st.session_state.get(sheets_key, ())
    choices: dict[str, tuple[str, dict[str, str]]] = {
        "sheet": ("Sheet", {sheet: sheet for sheet in sheets}),
        "separator": ("Separator", {} if sheets else SEPARATORS),
        "decimal": ("Decimal mark", DECIMAL_MARKS),
        "encoding": ("Encoding", {} if sheets else {encoding: encoding for encoding in ENCODINGS}),
    }

    def changed(option: str, key: str) -> None:
        merged = {**options, option: st.session_state[key]}
        change({option: value for option, value in merged.items() if value not in (None, [])})

    def bound(option: str) -> dict[str, Any]:
        key = f"reading-{option}-{name}"
        st.session_state.setdefault(key, options.get(option, [] if option == "missing" else None))
        return {"key": key, "on_change": changed, "args": (option, key)}

    facts = _facts(used) if used else []
    title = f"Read with {', '.join(facts)}" if facts else "How the file is read"
    with (
        st.expander(title, expanded=not used or bool(options), icon=":material/tune:"),
        st.container(horizontal=True),
    ):
        for option, (label, values) in choices.items():
            if values:
                st.selectbox(
                    label, list(values), None, values.__getitem__, placeholder="detect", **bound(option)
                )
        about = "0 if there is no header."
        st.number_input("Header row", 0, None, None, placeholder="detect", help=about, **bound("header"))
        st.multiselect(
            "Codes for missing",
            list(dict.fromkeys([*options.get("missing", ()), *COMMON_CODES])),
            accept_new_options=True,
            placeholder="the usual ones",
            help="Empty cells, NA, ? and the like always count as missing. Type any other code.",
            **bound("missing"),
        )


def _facts(used: Reading) -> list[str]:
    header = f"header in row {used.header}" if used.header else "no header"
    facts = [
        used.separator and f"separator {SEPARATORS[used.separator]}",
        used.decimal and f"decimal {DECIMAL_MARKS[used.decimal]}",
        used.encoding and f"encoding {used.encoding}",
        used.sheet and f"sheet {show.literal(used.sheet)} of {len(used.sheets)}",
        None if used.header is None else header,
        f"{' '.join(map(show.literal, used.missing))} for missing" if used.missing else None,
    ]
    return [fact for fact in facts if fact]
