"""“Read with…”: how a file was read, and the options that change that."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from core import CODE_PAGES, Reading, Table, VarsiftError

from . import show, widgets
from .visitors import workspace
from .work import Stopped
from .workspace import Upload

DECIMAL_MARKS = {".": "point", ",": "comma"}
COMMON_CODES = ("-999", "-99", "-9", "-1", "999", "9999")
SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", "whitespace": "spaces or tabs"}
ENCODINGS = {name: name for name in ("utf-8", "utf-16", "iso-8859-15", "mac-roman")}
ENCODINGS |= {page: f"{alphabet} ({page})" for page, alphabet in CODE_PAGES.items()}
MEANINGS = {"missing": "a gap", "real": "a real value"}


def offer(
    purpose: str, upload: Upload, read: Callable[[], Table], change: Callable[[dict[str, Any]], object]
) -> None:
    """Shown even when the file cannot be read, since one of the options may be the cure."""
    options, views, table, used = upload.reading, workspace().views, None, None
    with suppress(VarsiftError, Stopped):
        table = read()
        used = table.reading
        views[f"sheets of {purpose}"] = upload.token, used.sheets
    token, sheets = views.get(f"sheets of {purpose}", ("", ()))
    sheets = sheets if token == upload.token else ()
    is_text = used.format == "text" if used else not sheets
    choices: dict[str, tuple[str, dict[str, str]]] = {
        "sheet": ("Sheet", {sheet: sheet for sheet in sheets}),
        "separator": ("Separator", SEPARATORS if is_text else {}),
        "decimal": ("Decimal mark", DECIMAL_MARKS),
        "encoding": ("Encoding", ENCODINGS if is_text or (used and used.encoding) else {}),
    }

    def changed(option: str, value: Any) -> None:
        merged = {**options, option: value}
        if option == "sheet":  # a header's row belongs to its sheet
            merged["header"] = None
        change({name: value for name, value in merged.items() if value not in (None, [], {})})

    def bound(option: str) -> dict[str, Any]:
        value = options.get(option, [] if option in ("missing", "numbers") else None)
        return widgets.showing(f"reading-{option}-{purpose}", value, partial(changed, option))

    facts = _facts(used) if used else []
    title = f"Read with {', '.join(facts)}" if facts else "How the file is read"
    box = st.expander(title, expanded=not used or bool(options), icon=":material/tune:")
    with box, st.container(horizontal=True):
        for option, (label, values) in choices.items():
            if option in options:  # a saved analysis may have one that is not offered
                values = {options[option]: options[option]} | values
            if values:
                st.selectbox(
                    label, list(values), None, values.__getitem__, placeholder="detect", **bound(option)
                )
        if not used or used.header is not None:  # other formats store their columns' names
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
        if numbers := options.get("numbers"):
            st.multiselect("Numbers, despite leading zeros", numbers, **bound("numbers"))
    if table:
        with box:
            _codes_by_column(purpose, table, options.get("codes", {}), partial(changed, "codes"))


def _codes_by_column(
    purpose: str, table: Table, codes: dict[str, Any], change: Callable[[Any], None]
) -> None:
    def declare() -> None:
        name, cell, meaning = (
            st.session_state[f"code-{part}-{purpose}"] for part in ("column", "cell", "is")
        )
        if cell.strip():
            change(codes | {name: codes.get(name, {}) | {cell.strip(): meaning}})

    def withdraw(name: str, cell: str) -> None:
        rest = codes | {name: {other: what for other, what in codes[name].items() if other != cell}}
        change({column: own for column, own in rest.items() if own})

    with (
        st.form(f"codes-{purpose}", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.selectbox("In the column", table.frame.columns, key=f"code-column-{purpose}", width=240)
        st.text_input("the cell", key=f"code-cell-{purpose}", placeholder="-1 or NA", width=120)
        st.selectbox(
            "stands for", list(MEANINGS), 0, MEANINGS.__getitem__, key=f"code-is-{purpose}", width=150
        )
        st.form_submit_button("Set", on_click=declare)
    with st.container(horizontal=True):
        for name, own in codes.items():
            for cell, meaning in own.items():
                label = f"{show.literal(name)}: {show.literal(cell)} is {MEANINGS[meaning]}"
                key = f"code-{purpose}-{name, cell}"
                st.button(label, key, "Withdraw it", withdraw, (name, cell), icon=":material/close:")


def _facts(used: Reading) -> list[str]:
    header = f"header in row {used.header}" if used.header else "no header"
    facts = [
        used.separator and f"separator {SEPARATORS[used.separator]}",
        used.decimal and f"decimal {DECIMAL_MARKS[used.decimal]}",
        used.encoding and f"encoding {used.encoding}",
        used.sheet and f"sheet {show.literal(used.sheet)}",
        None if used.header is None else header,
        f"{' '.join(map(show.literal, used.missing))} for missing" if used.missing else None,
    ]
    return [fact for fact in facts if fact]
