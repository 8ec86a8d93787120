"""Choosing the outcome, and what kind it is."""

from functools import partial
from typing import Any

import streamlit as st

from core import FAMILIES, MAX_CLASSES, PARTNER_ROLES, Analysis, Notice, Table, formatting, inspection

from . import show, widgets
from .workspace import Workspace

USUAL_CUT = 3
CUT_WAYS = {"counts": "equal counts", "widths": "equal widths", "points": "my own cut points"}
ABOUT_PARTNERS = {
    "exposure": "How much was at risk in each row, such as years or policyholders. The model is of rates.",
    "status": "The column that says whether each time ended in the event, or was cut short (censored).",
}


def choose(space: Workspace, table: Table) -> None:
    target, options = str(space.analysis.target), space.analysis.options
    kinds = {"auto": "Decide from the values"} | {name: family.title for name, family in FAMILIES.items()}
    kinds["cut"] = "Cut the numbers into classes"
    implied = (name for name, family in FAMILIES.items() if family.partner_role in options)
    kind = "cut" if "cut" in options else options.get("family", next(implied, "auto"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        about = table.descriptions.get(target)
        st.selectbox(
            "Outcome",
            table.frame.columns.tolist(),
            help=show.literal(about) if about else "The column that the others should explain.",
            width=min(max(220, 70 + 7 * len(target)), 480),
            **widgets.showing("target", target, partial(_change_target, space)),
        )
        about = (
            "The family of regression. By default two values are classes, more labels are too, and other "
            "numbers are a quantity."
        )
        action = widgets.setting("family", kind, partial(_with_kind, table))
        st.selectbox(
            "Treat it as", list(kinds), format_func=kinds.__getitem__, help=about, width=230, **action
        )
        if kind in FAMILIES and (role := FAMILIES[kind].partner_role):
            _choose_partner(role, options.get(role), inspection.partner_choices(table, target, role))
        if kind == "cut":
            _choose_cuts(space)
        else:
            _choose_event(options, *inspection.event_choices(table, target, options))
        cache = space.cache("outcome", 1, (repr(space.source), space.analysis.reading))
        heights, summary = cache.get(target, partial(inspection.distribution, table.frame[target]))
        if len(heights) > 2:  # two classes are counted in the line below
            show.bars(heights, summary)


def _change_target(space: Workspace, target: str) -> None:
    before = space.analysis
    space.do(before.with_target(target))
    if before.pins or before.points:
        message = f"Your pins and slider positions for {formatting.quote(before.target)} will return with it."
        space.news = [Notice("set_aside", message, (str(before.target),))]


def _with_kind(table: Table, analysis: Analysis, kind: str) -> Analysis:
    options: dict[str, Any] = dict.fromkeys(["family", "cut", "cut_by", "event", *PARTNER_ROLES])
    if kind == "cut":
        options["cut"] = USUAL_CUT
    elif kind in FAMILIES:
        options["family"], family = kind, FAMILIES[kind]
        if family.partner_role:
            options[family.partner_role] = family.likely_partner(table.frame, str(analysis.target))
    return analysis.with_options(**options)


def _choose_partner(role: str, chosen: str | None, names: list[str]) -> None:
    def change(analysis: Analysis, name: str) -> Analysis:
        return analysis.with_options(**{role: name or None, "event": None})

    st.selectbox(
        role.capitalize(),
        list(dict.fromkeys(["", *names, chosen or ""])),
        format_func=lambda name: name or "(none)",
        help=ABOUT_PARTNERS[role],
        width=150,
        **widgets.setting(role, chosen or "", change),
    )


def _choose_event(options: Any, levels: list[Any], usual: Any) -> None:
    if levels:
        event = options.get("event", usual)
        action = widgets.setting(
            "event", event if event in levels else None, lambda a, new: a.with_options(event=new)
        )
        about = "The class whose probability is modelled, against all the others."
        if "status" in options:
            about = "The status that means that the event happened. Any other means censored."
        st.selectbox(
            "Event",
            levels,
            help=about,
            placeholder="choose",
            width=min(90 + 8 * max(len(str(level)) for level in levels), 200),
            **action,
        )


def _choose_cuts(space: Workspace) -> None:
    options = space.analysis.options
    cut = options["cut"]
    # Until some points are typed, that way is not yet part of the analysis.
    begun = f"cut points {space.revision}"
    way = "points" if isinstance(cut, list) or space.views.get(begun) else options.get("cut_by", "counts")

    def change_way(analysis: Analysis, way: str) -> Analysis:
        space.views[begun] = way == "points"
        count = cut if isinstance(cut, int) and way != "points" else USUAL_CUT
        return analysis.with_options(cut=count, cut_by=way if way == "widths" else None)

    def change_points(typed: str) -> None:
        try:
            points = [float(point.strip(",;")) for point in typed.split()]
            space.do(Analysis.restored(space.analysis.with_options(cut=points or USUAL_CUT).stored()))
        except ValueError:
            message = "Write the cut points as numbers with spaces between them, such as 10 20.5."
            space.news = [Notice("refused", message, serious=True)]

    action = widgets.setting("cut-by", way, change_way)
    st.selectbox("By", list(CUT_WAYS), format_func=CUT_WAYS.__getitem__, width=190, **action)
    if way != "points":
        st.number_input(
            "Classes",
            2,
            MAX_CLASSES,
            width=130,
            **widgets.setting("cut", cut, lambda a, new: a.with_options(cut=new)),
        )
        return
    about = (
        "Separated by spaces. A value equal to a cut point goes in the lower class. Until you give some, "
        "there are three classes of equal counts."
    )
    typed = " ".join(f"{point:.12g}" for point in cut) if isinstance(cut, list) else ""
    st.text_input("Cut points", help=about, width=190, **widgets.showing("cut-points", typed, change_points))
