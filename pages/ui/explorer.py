"""The page that every method shares."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from core import METHODS, Analysis, Option, Recipe, VarsiftError, charts

from . import links, show, slider, widgets
from .feed import feed, watch
from .panels import Panel, panels
from .point import Point
from .study import Study
from .visitors import workspace
from .workspace import Workspace

Chart = Callable[[charts.PathView], go.Figure]
CURSORS = ("trace", "coefficient-path", "cv-curve")  # the charts that follow the slider
PATIENCE = 0.8  # seconds that the slider waits for cross-validation to choose its point


def explore(*methods: str, chart: Chart | None = None, panel: tuple[str, Panel] | None = None) -> None:
    """The visitor picks one of the methods. `chart` replaces the trace, and `panel` is the first tab."""
    space = workspace()
    top, controls = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        name = _choose_method(space, methods)
    with top:
        show.heading(METHODS[name].title, METHODS[name].summary)
    offered = METHODS[name].offers(Study(space).problem.outcome_family)
    may_be_default = _take_link(space, name, offered)
    study = Study(space)
    recipe = study.lineup.recipe(name)
    with controls:
        _ask_options(recipe, [option for option in offered if option.applies(recipe.options)])
    st.session_state.open_method = name
    links.show(**space.analysis.recipe(name).options)
    _show_point(recipe.knob.name, recipe.at)

    view = study.view(recipe)
    path, slider_box, (left, right) = view.path, st.container(), st.columns(2)

    def draw(make: Chart, key: str) -> None:
        show.chart(study.remember((key, make.__name__, name, recipe.options), lambda: make(view)), key)

    with right:  # first, because the rest may have to wait for cross-validation
        draw(charts.coefficient_path, "coefficient-path")
    frames = study.slider(recipe)
    default = _default_point(study, recipe)
    if may_be_default and default is not None and recipe.at == default:
        space.amend(space.analysis.with_point(name, None))
        recipe = replace(recipe, at=None)
    # Without cross-validation the slider still works, from the middle of the path.
    at = next(k for k in (recipe.at, default, float(path.knobs[len(path.knobs) // 2])) if k is not None)
    if default is not None:
        links.show(fixed=1 if recipe.at == default else None)
        _show_point(recipe.knob.name, at)
    with left:
        draw(
            chart or (charts.cv_curve if path.tuning and default is not None else charts.score_trace), "trace"
        )
    shown_recipe = replace(recipe, at=at) if default is None else recipe
    point = Point(study, shown_recipe, view, frames, at, study.model(shown_recipe))
    refusal = study.evidence(recipe).cv_refusal if default is None else ""
    with slider_box:
        slider.live_slider(point, default, default is None and recipe.at is None and not refusal, CURSORS)
        feed(point, redraw_with_cv=default is None and not refusal)
    with controls:
        _pin_button(space, replace(recipe, at=at), default)

    if refusal:
        st.error(show.safe(refusal), icon=":material/error:")
    show.notices(point.model.notices)
    widgets.tabs(
        {label: partial(show_tab, point) for label, show_tab in panels(panel).items()}, f"tabs-{methods[0]}"
    )


def _choose_method(space: Workspace, methods: tuple[str, ...]) -> str:
    name, analysis, last_here = methods[0], space.analysis, f"method with {methods[0]}"
    if len(methods) > 1:
        suitable = None
        with suppress(VarsiftError):
            suitable = Study(space).lineup.search
        wanted = (
            links.arrived("method"),
            analysis.model,
            analysis.search,
            suitable,
            space.views.get(last_here),
        )
        name = space.views[last_here] = str(next((other for other in wanted if other in methods), name))
        titles = {other: METHODS[other].title for other in methods}
        action = widgets.setting(f"method-{methods[0]}", name, Analysis.with_model)
        st.selectbox("Method", methods, format_func=titles.__getitem__, width=210, **action)
        links.show(method=name)
    space.amend(analysis.with_model(name))
    return name


def _take_link(space: Workspace, name: str, offered: Any) -> bool:
    """A bad value is passed over. Returns whether the link's point may be only the method's own choice."""
    for option in offered:
        value = links.arrived(option.name)
        if value is not None:
            with suppress(VarsiftError):
                space.amend(space.analysis.with_method_option(name, option, value))
    at, is_fixed = links.arrived(space.analysis.recipe(name).knob.name), links.arrived("fixed")
    with suppress(VarsiftError):
        if at is not None:
            space.amend(space.analysis.with_point(name, at))
            return not is_fixed
    return False


def _show_point(knob: str, at: float | None) -> None:
    if at is not None:
        links.show(**{knob: int(at) if float(at).is_integer() and at < 1e6 else at})


def _default_point(study: Study, recipe: Recipe) -> float | None:
    """None if it needs cross-validation that is slow, or was stopped or refused."""
    path, (evidence, background) = study.path(recipe), study.gathering(recipe)
    if not path.tuning:
        return path.default_knob
    if not (evidence.cv_is_settled or study.space.stopped):
        watch(study.space, background)
        background.wait_briefly(lambda: evidence.cv_is_settled, PATIENCE)
    return None if evidence.cv is None else evidence.path.default_knob


def _ask_options(recipe: Recipe, options: list[Option]) -> None:
    """One that few need is folded away, until it has been changed."""
    folded = [option for option in options if option.is_rare and option.name not in recipe.options]
    for option in options:
        with st.popover("More", type="tertiary") if option in folded else nullcontext():
            _ask(recipe.method, option, recipe.options.get(option.name, option.default))


def _ask(method: str, option: Option, value: Any) -> None:
    def change(analysis: Analysis, new: Any) -> Analysis:
        return analysis.with_method_option(method, option, new)

    bound = partial(widgets.setting, f"{method}-{option.name}", action=change)
    if option.choices is not None:
        choices = list(option.choices)
        st.segmented_control(
            option.label,
            choices,
            format_func=option.choices.__getitem__,
            required=True,
            help=option.help,
            **bound(value),
        )
    elif isinstance(option.default, bool):
        st.toggle(option.label, help=option.help, **bound(bool(value)))
    else:
        kind: Any = type(option.low)
        high = kind(option.high) if option.high < float("inf") else None
        settings: dict[str, Any] = {} if kind is int else {"format": "%g", "step": 0.05 if high == 1 else 1.0}
        if option.default is None:  # a field can be emptied only if it starts empty
            settings |= {"value": None, "placeholder": "automatic"}
        settings |= bound(None if value is None else kind(value))
        st.number_input(option.label, kind(option.low), high, width=150, help=option.help, **settings)


def _pin_button(space: Workspace, shown: Recipe, default: float | None) -> None:
    def toggle() -> None:
        slider.take_position(shown.method)  # a click during Play brings the slider's position with it
        analysis = space.analysis
        pin = replace(shown, at=analysis.points.get(shown.method, shown.at if default is None else default))
        others = tuple(other for other in analysis.pins if other != pin)
        stopped = space.stopped
        space.do(analysis.with_pins(others if pin in analysis.pins else (*others, pin)))
        space.stopped = stopped  # a pin needs none of the work that was stopped

    pinned = shown in space.analysis.pins
    st.space("stretch")
    st.button(
        "Unpin" if pinned else "Pin",
        key="pin",
        icon=":material/keep_off:" if pinned else ":material/keep:",
        help="A pinned model stays on the Compare page, and can be exported, wherever the slider goes next.",
        on_click=toggle,
    )
