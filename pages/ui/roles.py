"""The columns' types and roles."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from core import ROLES, Analysis, Problem, Table, inspection

from . import show
from .workspace import Workspace

CANDIDATE, KEEP, LEAVE_OUT = "candidate", "always keep", "leave out"
OPTION_OF = {CANDIDATE: "include", KEEP: "keep", LEAVE_OUT: "exclude"}
LONG_NAME = 22  # characters, from which the column of names is widened


def edit_columns(space: Workspace, table: Table, problem: Problem | None) -> None:
    analysis = space.analysis
    cache = space.cache("columns", 1, (repr(space.source), analysis.reading))
    described = cache.get("described", lambda: inspection.describe_columns(table))
    described = described[described.column != analysis.target].reset_index(drop=True)
    listed = {role: analysis.options.get(role, []) for role in ROLES}
    names, reasons = described.column, problem.left_out if problem else {}
    role = pd.Series(CANDIDATE, names.index).mask(names.isin(listed["keep"]), KEEP)
    shown = described.assign(
        type=described.type.mask(names.isin(listed["categorical"]), "category"),
        role=role.mask(names.isin([*listed["exclude"], *reasons]), LEAVE_OUT),
        note=[f"Left out: {reasons[name]}." if name in reasons else "" for name in names],
    )
    key = f"columns-{space.revision}"

    def apply() -> None:
        edited = space.analysis
        for row, edits in st.session_state[key]["edited_rows"].items():
            name, read_as = names[int(row)], described.type[int(row)]
            if "role" in edits:
                edited = _listed(
                    edited, name, {option: role == edits["role"] for role, option in OPTION_OF.items()}
                )
            if edits.get("type") in (read_as, "category"):
                edited = _listed(edited, name, {"categorical": edits["type"] != read_as})
            elif "type" in edits:
                st.toast(f"{show.literal(name)} cannot be read as a {edits['type']}.")
                space.revision += 1  # undo it on screen
        space.do(edited)

    config = st.column_config
    st.data_editor(
        shown,
        key=key,
        on_change=apply,
        hide_index=True,
        row_height=30,
        disabled=["column", "gaps", "note"],
        column_config={
            "type": config.SelectboxColumn(
                options=["number", "category", "date"],
                required=True,
                help="Whole numbers that are only labels can be made a category.",
            ),
            "role": config.SelectboxColumn(
                options=[CANDIDATE, KEEP, LEAVE_OUT],
                required=True,
                help="A method may drop a candidate, but never one that is always kept.",
            ),
            "column": config.TextColumn(width="large" if names.str.len().max() > LONG_NAME else None),
            "note": config.TextColumn(width="large" if reasons else "small"),
        },
    )
    st.caption("Double-click a type or a role to change it, or press Enter on it.")


def _listed(analysis: Analysis, name: str, wanted: Mapping[str, bool]) -> Analysis:
    """With the column in some of the roles' lists, and out of others."""
    lists = {}
    for role, is_wanted in wanted.items():
        names = analysis.options.get(role, [])
        lists[role] = (
            list(dict.fromkeys([*names, name])) if is_wanted else [other for other in names if other != name]
        )
    return analysis.with_options(**lists)
