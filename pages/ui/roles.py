"""The columns' types and roles."""

from collections.abc import Mapping
from fnmatch import fnmatchcase

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import PARTNER_ROLES, ROLES, ROW_ROLES, Analysis, Problem, Table, formatting, inspection

from . import show, widgets
from .workspace import Workspace

CANDIDATE, KEEP, LEAVE_OUT = "candidate", "always keep", "leave out"
OPTION_OF = {CANDIDATE: "include", KEEP: "keep", LEAVE_OUT: "exclude"}
ROW_OPTION_OF = {"group": "group", "time": "time", "weight": "weights"}  # one column at most has each
ABOUT_ROLES = (
    "A method may drop a candidate, but never one that is always kept. Rows of one group, or of one stretch "
    "of time, stay together in every split. A weight says how much its row counts."
)
FEW_COLUMNS = 12  # which are all in view, and need no search
LONG_NAME = 22  # characters, from which the column of names is widened


def edit_columns(space: Workspace, table: Table, problem: Problem | None) -> None:
    analysis = space.analysis
    labelled = analysis.options.get("categorical", [])
    cache = space.cache("columns", 1, (repr(space.source), analysis.reading))
    described = cache.get(labelled, lambda: inspection.describe_columns(table, labelled))
    described = described[
        ~described.column.isin([analysis.target, *map(analysis.options.get, PARTNER_ROLES)])
    ]
    bar = st.container(horizontal=True, vertical_alignment="center")
    search = _search_box(bar) if len(described) > FEW_COLUMNS else ""
    described = described.loc[_matching(described.column, search)].reset_index(drop=True)
    listed = {role: analysis.options.get(role, []) for role in ROLES}
    names, reasons = described.column, problem.left_out if problem else {}
    role = pd.Series(CANDIDATE, names.index).mask(names.isin(listed["keep"]), KEEP)
    role = role.mask(names.isin([*listed["exclude"], *reasons]), LEAVE_OUT)
    row_roles = _row_roles(analysis, problem)
    notes = {name: f"Left out: {reason}." for name, reason in reasons.items()}
    notes |= {name: "Logged." for name in analysis.options.get("log", []) if name not in notes}
    notes |= {name: f"{ROW_ROLES[ROW_OPTION_OF[role]].capitalize()}." for name, role in row_roles.items()}
    notes |= {name: f"★ True. {notes.get(name, '')}" for name in space.truth or ()}
    shown = described.assign(
        type=described.type.mask(names.isin(listed["categorical"]), "category"),
        role=[row_roles.get(name, usual) for name, usual in zip(names, role)],
        note=[notes.get(name, "") for name in names],
    )
    key = f"columns-{space.revision}-{hash(search)}"
    if search:
        with bar:
            _offer_roles(space, search, list(names), row_roles)

    def apply() -> None:
        edited = space.analysis
        for row, edits in st.session_state[key]["edited_rows"].items():
            name, read_as = names[int(row)], described.type[int(row)]
            if "role" in edits:
                edited = with_role(edited, name, edits["role"], row_roles.get(name))
            if edits.get("type") in (read_as, "category"):
                edited = _listed(edited, [name], {"categorical": edits["type"] != read_as})
            elif "type" in edits:
                st.toast(f"{show.literal(name)} cannot be read as a {edits['type']}.")
                space.revision += 1  # undo it on screen
        space.do(edited)
        if _row_roles(edited, None) != _row_roles(analysis, None):
            space.revision += 1  # another column may have lost its role, and the editor must forget that edit

    if shown.empty:
        return
    config = st.column_config
    st.data_editor(
        shown,
        key=key,
        on_change=apply,
        hide_index=True,
        row_height=30,
        disabled=["column", "description", "distribution", "values", "gaps", "note"],
        column_config={
            "distribution": config.BarChartColumn(y_min=0, y_max=1, width=130, color="#4F6BED"),
            "description": config.TextColumn(width="medium"),
            "gaps": config.NumberColumn(width=60),
            "type": config.SelectboxColumn(
                options=["number", "category", "date"],
                required=True,
                help="Whole numbers that are only labels can be made a category.",
            ),
            "role": config.SelectboxColumn(
                options=[*OPTION_OF, *ROW_OPTION_OF],
                required=True,
                help=ABOUT_ROLES,
            ),
            "column": config.TextColumn(width="large" if names.str.len().max() > LONG_NAME else None),
            "note": config.TextColumn(width="large" if notes else "small"),
        },
    )
    st.caption("Double-click a type or a role to change it, or press Enter on it.")


def _search_box(bar: DeltaGenerator) -> str:
    search = bar.text_input(
        "Search the columns",
        placeholder="Search names, to set many roles at once; * finds all",
        icon=":material/search:",
        label_visibility="collapsed",
        width=440,
        **widgets.view("column-search", ""),
    )
    return search.strip()


def _matching(names: pd.Series, search: str) -> list[bool]:
    """Those that contain any of the search's parts, in which a star stands for anything."""
    parts = [part.strip().casefold().replace("[", "[[]") for part in search.split(",") if part.strip()]
    return [any(fnmatchcase(name.casefold(), f"*{part}*") for part in parts or [""]) for name in names]


def _offer_roles(space: Workspace, search: str, names: list[str], row_roles: Mapping[str, str]) -> None:
    """A group, time or weight column keeps its role."""
    names = [name for name in names if name not in row_roles]

    def apply(role: str) -> None:
        if (
            st.session_state["column-search"].strip() != search
        ):  # these are no longer the columns that it finds
            return
        space.do(_listed(space.analysis, names, _lists_for(role)))
        space.revision += 1  # the editor must forget its own edits

    st.markdown(f"Set {formatting.counted(len(names), 'column')} to", width="content")
    for role in OPTION_OF:
        st.button(role, key=f"all-{role}", on_click=apply, args=[role], disabled=not names)


def _lists_for(role: str) -> dict[str, bool]:
    return {option: role == other for other, option in OPTION_OF.items()}


def with_role(analysis: Analysis, name: str, role: str, row_role: str | None = None) -> Analysis:
    """`row_role` is the one that it has had so far, if any."""
    analysis = _listed(analysis, [name], _lists_for(role))
    if row_role:
        option = ROW_OPTION_OF[row_role]
        was_found = analysis.options.get(option) != name  # and would be again, unless that is turned off
        analysis = analysis.with_options(**{option: False if was_found else None})
    if role in ("group", "time"):  # rows are split by only one of them
        analysis = analysis.with_options(group=None, time=None)
    return analysis.with_options(**{ROW_OPTION_OF[role]: name}) if role in ROW_OPTION_OF else analysis


def _row_roles(analysis: Analysis, problem: Problem | None) -> dict[str, str]:
    """By column, whether it was named or found."""
    options = analysis.options
    roles = {options[option]: role for role, option in ROW_OPTION_OF.items() if options.get(option)}
    if problem and problem.dependence and problem.dependence.column:
        roles[problem.dependence.column] = problem.dependence.kind
    return roles


def _listed(analysis: Analysis, names: list[str], wanted: Mapping[str, bool]) -> Analysis:
    """With the columns in some of the roles' lists, and out of others."""
    lists, changed = {}, set(names)
    for role, is_wanted in wanted.items():
        listed = analysis.options.get(role, [])
        lists[role] = (
            list(dict.fromkeys([*listed, *names])) if is_wanted else [n for n in listed if n not in changed]
        )
    return analysis.with_options(**lists)
