"""Stating the problem: the outcome, the columns' roles, and extra terms."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from core import FAMILIES, ROLES, Problem, Table, VarsiftError, inspection

from . import show
from .cache import private
from .workspace import Workspace

CANDIDATE, KEEP, LEAVE_OUT = "candidate", "always keep", "leave out"
LONG_NAME = 22  # characters, from which the column of names is widened


def _about(space: Workspace, table: Table, key: object, work: Callable[[], Any]) -> Any:
    return private("columns", 8, (repr(space.source), dict(space.reading))).get(
        key, work, "Looking at the columns"
    )


def choose_outcome(space: Workspace, table: Table) -> None:
    names = table.frame.columns.tolist()
    if space.target not in names:
        space.aim_at(inspection.guess_target(table))
    target, options = str(space.target), space.options
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = space.key("target")
        about = "The column that the others should explain."
        st.selectbox(
            "Outcome",
            names,
            names.index(target),
            key=key,
            help=about,
            width=min(max(260, 70 + 7 * len(target)), 480),
            on_change=lambda: space.aim_at(st.session_state[key]),
        )
        kinds: dict[str | None, str] = {None: "Decide from the values"}
        kinds |= {name: family.title for name, family in FAMILIES.items()}
        kinds |= {"cut": "Cut the numbers into classes"}
        current = "cut" if "cut" in options else options.get("family")
        about = (
            "The family of regression. By default two values are classes, more labels are too, and other "
            "numbers are a quantity."
        )
        kind = st.selectbox(
            "Treat it as",
            list(kinds),
            list(kinds).index(current) if current in kinds else 0,
            kinds.__getitem__,
            key=space.key("family"),
            help=about,
            width=260,
        )
        levels, event = [], None
        if kind != "cut":
            levels = _about(
                space, table, ("events", target, kind), lambda: inspection.event_choices(table, target, kind)
            )
        if levels:
            start = levels.index(options["event"]) if options.get("event") in levels else len(levels) - 1
            about = "The class whose probability is modelled, against all the others."
            event = st.selectbox("Event", levels, start, key=space.key("event"), help=about, width=200)
            event = None if event == levels[-1] and "event" not in options else event
        cut, cut_by = _choose_cuts(space) if kind == "cut" else (None, None)
    space.set(family=None if kind == "cut" else kind, event=event, cut=cut, cut_by=cut_by)


def _choose_cuts(space: Workspace) -> tuple[int | list[float], str | None]:
    cut = space.options.get("cut", 3)
    ways = {"counts": "equal counts", "widths": "equal widths", "points": "my own cut points"}
    start = 2 if isinstance(cut, list) else int(space.options.get("cut_by") == "widths")
    way = st.selectbox("By", list(ways), start, ways.__getitem__, key=space.key("cut-by"), width=190)
    if way != "points":
        count = st.number_input(
            "Classes",
            2,
            20,
            min(max(cut, 2), 20) if isinstance(cut, int) else 3,
            key=space.key("cut"),
            width=130,
        )
        return count, None if way == "counts" else way
    about = (
        "Separated by spaces. A value equal to a cut point goes in the lower class. Until you give some, "
        "there are three classes of equal counts."
    )
    typed = st.text_input(
        "Cut points",
        " ".join(map(str, cut)) if isinstance(cut, list) else "",
        key=space.key("points"),
        help=about,
        width=190,
    )
    try:
        return [float(point.strip(",;")) for point in typed.split()] or 3, None
    except ValueError:
        raise VarsiftError(
            "Write the cut points as numbers with spaces between them, such as 10 20.5."
        ) from None


def edit_columns(space: Workspace, table: Table, problem: Problem | None) -> None:
    described: pd.DataFrame = _about(space, table, "described", lambda: inspection.describe_columns(table))
    described = described[described.column != space.target].reset_index(drop=True)
    lists = {key: list(space.options.get(key, ())) for key in ROLES}
    names, reasons = described.column, problem.left_out if problem else {}
    role = pd.Series(CANDIDATE, names.index).mask(names.isin(lists["keep"]), KEEP)
    shown = described.assign(
        type=described.type.mask(names.isin(lists["categorical"]), "category"),
        role=role.mask(names.isin([*lists["exclude"], *reasons]), LEAVE_OUT),
        note=[f"Left out: {reasons[name]}." if name in reasons else "" for name in names],
    )
    key = space.key(f"columns-{space.picks.get('column edits', 0)}")

    def apply() -> None:
        for row, edits in st.session_state[key]["edited_rows"].items():
            name, wanted = names[int(row)], {}
            if "role" in edits:
                wanted = {
                    "exclude": edits["role"] == LEAVE_OUT,
                    "keep": edits["role"] == KEEP,
                    "include": edits["role"] == CANDIDATE,
                }
            if "type" in edits:
                differs = edits["type"] != described.type[int(row)]  # from the type that was read
                wanted["categorical"] = differs and edits["type"] == "category"
                if differs and not wanted["categorical"]:
                    st.toast(f"{show.literal(name)} cannot be read as a {edits['type']}.")
                    space.picks["column edits"] = space.picks.get("column edits", 0) + 1  # undo it on screen
            for option, member in wanted.items():
                others = [other for other in lists[option] if other != name]
                lists[option] = [*others, name] if member else others
        space.set(**lists)
        _keep_products_valid(space)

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


def choose_terms(space: Workspace, table: Table) -> None:
    options = space.options
    ways = {None: "Drop the rows that have one", "fill": "Fill with the mean or the commonest level"}
    about = "Each training fold learns its own fill, so the accuracy shown stays honest."
    missing = st.radio(
        "Gaps in the variables",
        list(ways),
        int(options.get("missing") == "fill"),
        ways.__getitem__,
        key=space.key("gaps"),
        help=about,
        horizontal=True,
    )
    described = _about(space, table, "described", lambda: inspection.describe_columns(table))
    described = described[~described.column.isin([space.target, *options.get("exclude", ())])]
    numeric = described.column[
        (described.type == "number") & ~described.column.isin(options.get("categorical", ()))
    ].tolist()
    degree, pairs = options.get("degree", 1), options.get("interactions", False)
    curved = [name for name in degree if name in numeric] if isinstance(degree, dict) else []
    with st.container(horizontal=True, vertical_alignment="bottom"):
        start = max(degree.values(), default=1) if isinstance(degree, dict) else degree
        about = "2 adds squares as candidates, 3 cubes too. A power stays only with the lower ones."
        degree = st.number_input(
            "Degree", 1, 10, min(max(start, 1), 10), key=space.key("degree"), help=about, width=140
        )
        curved = st.multiselect(
            "Powers of",
            numeric,
            curved,
            placeholder="every numeric variable",
            key=space.key("curved"),
            disabled=degree == 1,
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        about = "Adds the product of each pair as a candidate. It stays only with both of its variables."
        among = [name for name in pairs if name in set(described.column)] if isinstance(pairs, list) else []
        pairs = st.toggle("Interactions", bool(pairs), key=space.key("pairs"), help=about, width=140)
        among = st.multiselect(
            "Among",
            described.column.tolist(),
            among,
            placeholder="all the variables",
            key=space.key("among"),
            disabled=not pairs,
        )
    space.set(
        missing=missing,
        degree=(dict.fromkeys(curved, degree) or degree) if degree > 1 else None,
        interactions=(among or True) if pairs else None,
    )


def _keep_products_valid(space: Workspace) -> None:
    """A column that is left out has no powers or interactions, and a category has no powers."""
    out, labels = (set(space.options.get(key, ())) for key in ("exclude", "categorical"))
    if isinstance(degree := space.options.get("degree"), dict):
        space.set(degree={name: power for name, power in degree.items() if name not in out | labels})
    if isinstance(pairs := space.options.get("interactions"), list):
        space.set(interactions=[name for name in pairs if name not in out])
