"""Powers and interactions."""

from typing import Any

import streamlit as st

from core import MAX_DEGREE, Analysis, Problem

from . import widgets
from .visitors import workspace
from .workspace import Workspace


def choose(space: Workspace, problem: Problem | None) -> None:
    options = space.analysis.options
    if problem:
        names = list(problem.rows.encoding.variable_names)
        numbers = [variable.name for variable in problem.rows.encoding.variables if not variable.levels]
    else:  # too many products may be the trouble, so choosing fewer must be possible
        types = {name: kind for name, kind in space.analysis.columns.items() if name != space.analysis.target}
        names, numbers = list(types), [name for name, kind in types.items() if kind == "number"]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _choose_powers(options.get("degree", 1), numbers)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _choose_interactions(options.get("interactions", False), names)


def _choose_powers(setting: Any, numbers: list[str]) -> None:
    views = workspace().views  # the choice of variables waits there while the degree is 1
    curved = list(setting) if isinstance(setting, dict) else []
    if setting == 1:
        curved = [name for name in views.get("curved", []) if name in numbers]
    degree = max(setting.values(), default=1) if isinstance(setting, dict) else setting

    def changed(analysis: Analysis, degree: int, curved: list[str]) -> Analysis:
        views["curved"] = curved
        return analysis.with_options(degree=(dict.fromkeys(curved, degree) or degree) if degree > 1 else None)

    about = "2 adds squares as candidates, 3 cubes too. A power stays only with the lower ones."
    action = widgets.setting("degree", degree, lambda analysis, new: changed(analysis, new, curved))
    st.number_input("Degree", 1, MAX_DEGREE, help=about, width=140, **action)
    offered = [name for name in curved if name in numbers]
    action = widgets.setting("curved", offered, lambda analysis, new: changed(analysis, degree, new))
    placeholder = "none that is a candidate" if curved else "every numeric variable"
    st.multiselect("Powers of", numbers, placeholder=placeholder, disabled=degree == 1, **action)


def _choose_interactions(setting: Any, names: list[str]) -> None:
    views = workspace().views
    among = setting if isinstance(setting, list) else []
    if not setting:
        among = [name for name in views.get("among", []) if name in names]

    def switched(analysis: Analysis, on: bool) -> Analysis:
        views["among"] = among
        return analysis.with_options(interactions=(among or True) if on else None)

    about = "Adds the product of each pair as a candidate. It stays only with both of its variables."
    action = widgets.setting("pairs", bool(setting), switched)
    st.toggle("Interactions", help=about, width=140, **action)
    offered = [name for name in among if name in names]
    action = widgets.setting(
        "among", offered, lambda analysis, new: analysis.with_options(interactions=new or True)
    )
    placeholder = "none that is a candidate" if among else "all the variables"
    st.multiselect("Among", names, placeholder=placeholder, disabled=not setting, **action)
