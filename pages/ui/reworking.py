"""Gaps, logs, splines, rare levels and baselines."""

from typing import Any

import streamlit as st

from core import Analysis, Problem

from . import widgets
from .workspace import Workspace

GAP_WAYS = {"auto": "Decide", "drop": "Drop those rows", "mark": "Mark them", "fill": "Only fill them"}
ABOUT_GAPS = (
    "Marking keeps every row: in a category a gap is a level, and a number gets its mean and an indicator. "
    "Filling gives the mean or the commonest level, and no indicator. Left to decide, varsift drops the rows "
    "while that costs at most a fifth of them, and otherwise marks the gaps."
)


def choose(space: Workspace, problem: Problem | None) -> None:
    """A set-up that is refused may be the trouble, so every choice in it can be taken back."""
    analysis, options = space.analysis, space.analysis.options
    numbers, levels = _variables(analysis, problem)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        action = widgets.setting("gaps", options.get("missing", "auto"), _with_gaps)
        st.selectbox(
            "Gaps", list(GAP_WAYS), format_func=GAP_WAYS.__getitem__, help=ABOUT_GAPS, width=170, **action
        )
        about = "Natural logs, of positive numbers. Predictions stay in the outcome's own units."
        may_log_outcome = problem and problem.outcome_family.may_be_logged
        _choose_columns(
            "log", "Logs of", [str(analysis.target)] * bool(may_log_outcome) + numbers, analysis, about
        )
        about = "Lets the line bend. The bend is a candidate of its own, and stays only with its variable."
        _choose_columns("splines", "Splines of", numbers, analysis, about)
    if levels or "merge_rare" in options or "baseline" in options:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            about = "Levels with fewer training rows than this are pooled. 0 merges none."
            action = widgets.setting(
                "merge-rare",
                options.get("merge_rare", 0),
                lambda old, new: old.with_options(merge_rare=new or None),
            )
            st.number_input("Merge levels under", 0, 10**9, help=about, width=170, **action)
            _choose_baseline(options.get("baseline", {}), levels)


def _variables(analysis: Analysis, problem: Problem | None) -> tuple[list[str], dict[str, list[Any]]]:
    """The numbers; and each category's levels, its baseline first."""
    if problem is None:
        types = {name: kind for name, kind in analysis.columns.items() if name != analysis.target}
        return [name for name, kind in types.items() if kind == "number"], {}
    variables = problem.rows.encoding.variables
    levels = {v.name: [v.baseline, *(x for x in v.levels if x != v.baseline)] for v in variables if v.levels}
    return [v.name for v in variables if not v.levels], levels


def _with_gaps(analysis: Analysis, way: str) -> Analysis:
    return analysis.with_options(missing=None if way == "auto" else way)


def _choose_columns(option: str, label: str, offered: list[str], analysis: Analysis, about: str) -> None:
    chosen = list(analysis.options.get(option, []))
    action = widgets.setting(option, chosen, lambda old, new: old.with_options(**{option: new}))
    st.multiselect(label, list(dict.fromkeys([*offered, *chosen])), placeholder="none", help=about, **action)


def _choose_baseline(chosen: dict[str, Any], levels: dict[str, list[Any]]) -> None:
    if not levels:
        if chosen:
            st.button(
                "Use the usual baselines", **widgets.clicking(lambda old: old.with_options(baseline=None))
            )
        return
    shown = widgets.view("baseline-of", next(iter(levels)), among=levels)
    name = st.selectbox("Baseline of", list(levels), width=220, **shown)

    def change(analysis: Analysis, level: Any) -> Analysis:
        return analysis.with_options(baseline={**analysis.options.get("baseline", {}), name: level})

    about = (
        "The level that the others' coefficients are measured from. It changes no ordinary fit's predictions."
    )
    action = widgets.setting(f"baseline-{hash(name)}", levels[name][0], change)
    st.selectbox("is", sorted(levels[name], key=str), help=about, width=220, **action)
