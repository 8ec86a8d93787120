"""One progress bar and one Stop for all that a run of a page does.

A click makes Streamlit end the run at its next drawing, so the bar is redrawn often.
The run that follows a Stop starts no long work, and shows what is already known.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from time import monotonic

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import progress

from .sharing import Job

REDRAW = 0.2  # seconds


class Stopped(Exception):
    """The visitor has stopped this work."""


@dataclass
class _Run:
    bar: DeltaGenerator
    stopped: bool
    busy: bool = False


_run: ContextVar[_Run | None] = ContextVar("run", default=None)


@contextmanager
def stoppable(stopped: bool, stop: Callable[[], None]) -> Iterator[None]:
    """The style sheet shows the bar and its button only once there has been work for half a second."""
    with st.container(key="working", horizontal=True, vertical_alignment="center"):
        bar = st.empty()
        st.button("Stop", key="stop", on_click=stop)
    token = _run.set(_Run(bar, stopped))
    try:
        yield
    finally:
        _run.reset(token)
        bar.empty()


@contextmanager
def working(name: str, doing: str) -> Iterator[Callable[..., None]]:
    """Gives a function to call while waiting, which ends the run if the visitor has moved on.

    It may be told how far the awaited work has got.
    """
    run = _run.get()
    if run is None or run.busy:  # within other work, which shows the progress
        yield lambda share=0: progress.checkpoint()
        return
    if run.stopped and (doing or name == st.session_state.get("unfinished")):
        raise Stopped
    job, due, done = Job(), 0.0, 0.0

    def keep_in_touch(share: float = 0.0) -> None:
        nonlocal due, done
        done = max(done, share)
        if monotonic() >= due:
            due = monotonic() + REDRAW
            run.bar.progress(done, f"{doing or 'Working'}…")

    def advance(share: float) -> None:
        keep_in_touch(share)
        job.take_turn(keep_in_touch)

    if not run.stopped:
        st.session_state.unfinished = name
    run.busy = True
    try:
        keep_in_touch()
        with progress.reporting(advance):
            yield keep_in_touch
    finally:
        job.finish()
        run.busy = False
