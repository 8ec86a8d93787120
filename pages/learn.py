"""The lessons, which all share one layout: a question, its controls, a picture and a takeaway."""

from pathlib import Path
from typing import Any

import streamlit as st

from core import charts, teaching
from pages.ui import cache, links
from pages.ui.lesson_slider import lesson_slider

LESSONS = teaching.lessons()
NAMES = list(LESSONS)
MAX_SEED = 10**9
state = st.session_state


def choose_lesson() -> teaching.Lesson:
    if (linked := links.arrived("lesson")) in NAMES:
        state["lesson"] = linked
    if links.arrived("guess") == 1:
        state["guess"] = True
    at = NAMES.index(state.get("lesson", NAMES[0]))
    with st.container(horizontal=True, vertical_alignment="center", key="chooser"):
        name = st.selectbox(
            "Lesson",
            NAMES,
            format_func=lambda name: f"{NAMES.index(name) + 1}. {LESSONS[name].title}",
            key="lesson",
            label_visibility="collapsed",
            persist_state="session",
        )
        for label, icon, to in (("Previous", "arrow_back", at - 1), ("Next", "arrow_forward", at + 1)):
            st.button(
                label,
                icon=f":material/{icon}:",
                disabled=not 0 <= to < len(NAMES),
                on_click=lambda to=to: state.update(lesson=NAMES[to % len(NAMES)]),
            )
        about = "Open each lesson with its answer hidden, while the class guesses."
        st.toggle(
            "Guess first",
            key="guess",
            help=about,
            on_change=lambda: state.update(revealed=None),
            persist_state="session",
        )
    return LESSONS[name]


def ask(lesson: teaching.Lesson, control: teaching.Control) -> Any:
    key = f"{lesson.name}-{control.name}"
    if (linked := links.arrived(control.name)) is not None or key not in state:
        state[key] = control.read(linked)
    if control.numeric:
        lesson_slider(control, key, is_live=not lesson.is_slow(control.name))
        return state[key]
    return st.segmented_control(
        control.label,
        list(control.options),
        required=True,
        format_func=control.options.__getitem__,
        key=key,
        help=control.help,
        persist_state="session",
    )


def ask_seed(lesson: teaching.Lesson) -> int:
    key, linked = f"{lesson.name}-seed", links.arrived("seed")
    seed = state.setdefault(key, linked if type(linked) is int and 0 <= linked <= MAX_SEED else 0)
    st.button(
        "Draw again", icon=":material/casino:", on_click=state.update, args=[{key: (seed + 1) % MAX_SEED}]
    )
    return seed


def draw(scene: teaching.Scene) -> None:
    with st.container(key="picture"):
        for i, (column, chart) in enumerate(zip(st.columns(len(scene.charts)), scene.charts)):
            heading = charts.caption(chart)
            with column.container(gap=None):
                st.markdown(heading)
                st.plotly_chart(chart, key=f"chart-{i}", config={"displayModeBar": False}, alt=heading)
    st.container(key="takeaway").markdown(scene.takeaway)


st.html(Path(__file__).parent / "ui" / "lesson.css")
lesson = choose_lesson()
with st.container(key="question", gap=None):
    st.title(lesson.question, anchor=False)
    st.markdown(lesson.setting)
with st.container(horizontal=True, vertical_alignment="center", gap="medium", key="controls"):
    values = {control.name: ask(lesson, control) for control in lesson.controls}
    values |= {"seed": ask_seed(lesson)} if lesson.random else {}
    hidden = state["guess"] and state.get("revealed") != lesson.name
    if state["guess"]:  # one button of one type for both, so that the keyboard's focus stays on it
        label, revealed = ("Show the answer", lesson.name) if hidden else ("Hide", None)
        st.button(
            label,
            key="reveal",
            type="primary",
            on_click=state.update,
            args=[{"revealed": revealed}],
        )
links.show(lesson=lesson.name, **values, guess=1 if state["guess"] else None)

# Worked out even while hidden, so that it is ready by the time the class has guessed.
slow, quick = lesson.split(values)
result = cache.PUBLIC.get(("lesson", lesson.name, slow), lambda: lesson.simulate(**slow), "Simulating")
if not hidden:
    draw(result.scene(**quick))
