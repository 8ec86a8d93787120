"""The page that every method shares."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from core import METHODS, Knob, Option, VarsiftError, charts

from . import links, show
from .panels import Panel, Point, standard_panels
from .slider import live_slider
from .study import Study
from .workspace import Recipe, Setting, Workspace, workspace

Chart = Callable[[charts.PathView], go.Figure]


def explore(*methods: str, chart: Chart | None = None, panels: Mapping[str, Panel] | None = None) -> None:
    """The visitor picks one of the methods. `chart` replaces the trace, and `panels` lead the tabs."""
    space = workspace()
    top, controls = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        name = _choose_method(space, methods)
    with top:
        show.heading(METHODS[name].title, METHODS[name].summary)
    study, setting = Study(space), space.settings[name]
    with controls:
        recipe = _choose_options(study, name)
    in_link = ({"method": name} if len(methods) > 1 else {}) | recipe.options
    links.show(**in_link)

    view = study.view(recipe)
    path, slider, (left, right) = view.path, st.container(), st.columns(2)

    def draw(make: Chart, key: str) -> None:
        show.chart(study.remember((key, name, recipe.options), lambda: make(view)), key)

    with right:  # first, because the rest may have to wait for cross-validation
        draw(charts.coefficient_path, "coefficient-path")
    try:
        default, failure = study.default_point(recipe), None
    except VarsiftError as error:
        default, failure = float(view.knobs[len(view.knobs) // 2]), error
    _settle_knob(setting, path.knob, default)
    recipe = replace(recipe, at=default if failure and setting.knob is None else setting.knob)
    at = default if recipe.at is None else recipe.at
    links.show(**in_link, **{path.knob.name: int(at) if at.is_integer() and at < 1e6 else at})
    with left:
        draw(chart or (charts.cv_curve if path.tuning and not failure else charts.score_trace), "trace")
    point = Point(study, recipe, view, at, study.model(recipe))
    warning = " ".join(str(notice) for notice in point.model.notices if notice.serious)
    with slider:
        live_slider(
            view, setting, default, _marks(point, default), ["trace", "coefficient-path", "cv-curve"], warning
        )
    with controls:
        _pin_button(space, recipe, path.knob.name, at)

    space.last_method = name
    if failure:
        st.warning(show.safe(failure), icon=":material/warning:")
    show.notices(point.model.notices)
    shown = {**(panels or {}), **standard_panels(point.model)}
    for tab, panel in zip(st.tabs(list(shown), key=f"tabs-{methods[0]}", on_change="rerun"), shown.values()):
        if tab.open:
            with tab, show.refusals():
                panel(point)


def _choose_method(space: Workspace, methods: tuple[str, ...]) -> str:
    if len(methods) == 1:
        return methods[0]
    linked, suitable = links.arrived("method"), methods[0]
    if linked in methods:
        st.session_state["search"] = linked
    with suppress(VarsiftError):
        problem = Study(space).problem
        suitable = next((name for name in methods if METHODS[name].suits(problem)), suitable)
    st.session_state.setdefault("search", suitable)
    titles = {name: METHODS[name].title for name in methods}
    return st.selectbox(
        "Method", methods, format_func=titles.__getitem__, key="search", width=210, **show.KEPT
    )


def _choose_options(study: Study, name: str) -> Recipe:
    setting, offered = study.space.settings[name], METHODS[name].offers(study.problem.outcome_family)
    linked = {option.name: links.arrived(option.name) for option in offered}
    setting.options |= {name: value for name, value in linked.items() if value is not None}
    current = study.recipe(name).options
    key = study.space.key(f"{name}-{study.problem.family}")
    setting.options = {o.name: _ask(o, current.get(o.name, o.default), f"{key}-{o.name}") for o in offered}
    return study.recipe(name)


def _ask(option: Option, value: Any, key: str) -> Any:
    common: dict[str, Any] = {"key": key, "help": option.help}
    if option.choices is not None:
        return st.segmented_control(
            option.label,
            list(option.choices),
            default=value,
            format_func=option.choices.__getitem__,
            required=True,
            **common,
        )
    if isinstance(option.default, bool):
        return st.toggle(option.label, bool(value), **common)
    kind: Any = type(option.low)
    low: Any = option.low
    high: Any = kind(option.high) if option.high < float("inf") else None
    digits: dict[str, Any] = {} if kind is int else {"format": "%g", "step": 0.05 if high == 1 else 1.0}
    if option.default is None:  # a field can be emptied only if it starts empty
        st.session_state.setdefault(key, None if value is None else kind(value))
        return st.number_input(option.label, low, high, None, width=150, **digits, **common)
    return st.number_input(option.label, low, high, kind(value), width=150, **digits, **common)


def _settle_knob(setting: Setting, knob: Knob, default: float) -> None:
    """A chosen point survives a change of options only if the knob and its default do, as k does."""
    if setting.anchor not in (None, (knob, default)):
        setting.knob = None
    setting.anchor = knob, default
    with suppress(VarsiftError):
        linked = knob.check(links.arrived(knob.name))
        setting.knob = None if linked == default else linked


def _marks(point: Point, default: float) -> dict[str, float]:
    path = point.path
    marks = {} if path.tuning else {"default": default}
    if point.study.has_validated(point.recipe):
        marks |= {"least CV error": path.cv_choice("min"), "within one s.e.": path.cv_choice("1se")}
    return marks


def _pin_button(space: Workspace, recipe: Recipe, knob: str, at: float) -> None:
    label = replace(recipe, at=at).label(knob)
    pinned = label in space.pins

    def toggle() -> None:
        if space.pins.pop(label, None) is None:
            space.pins[label] = replace(recipe, at=at)

    st.space("stretch")
    st.button(
        "Unpin" if pinned else "Pin",
        key="pin",
        icon=":material/keep_off:" if pinned else ":material/keep:",
        help="A pinned model stays on the Compare page, and can be exported, wherever the slider goes next.",
        on_click=toggle,
    )
