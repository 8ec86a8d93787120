"""Results that are worked out once, with progress and a way to stop."""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Lock
from time import monotonic
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import VarsiftError, progress

from .sharing import Job

T = TypeVar("T")
PATIENCE = 0.5  # seconds before progress is shown


class Stopped(Exception):
    """The visitor has stopped this work."""


@dataclass
class _Entry:
    lock: Lock = field(default_factory=Lock)  # thirty students who ask at once wait for one answer
    done: bool = False
    value: Any = None
    refusal: str | None = None


class Cache:
    """Keeps the results that were used last. Keys are small descriptions: data is never hashed."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, Lock()
        self._entries: OrderedDict[str, _Entry] = OrderedDict()

    def get(self, key: object, work: Callable[[], T], doing: str) -> T:
        """`doing` names the work for the visitor. A refusal is remembered like any result."""
        name = repr(key)
        with self._lock:
            entry = self._entries[name] = self._entries.pop(name, _Entry())
            while len(self._entries) > self._size:
                self._entries.popitem(last=False)
        if not entry.done:
            with _shown(name, doing) as keep_in_touch:
                while not entry.lock.acquire(timeout=0.1):
                    keep_in_touch()
                try:
                    if not entry.done:
                        entry.value, entry.done = work(), True
                except VarsiftError as error:
                    entry.refusal, entry.done = str(error), True
                finally:
                    entry.lock.release()
        if entry.refusal:
            raise VarsiftError(entry.refusal)
        return entry.value


# For all visitors: only what does not depend on an upload may go here.
PUBLIC = Cache(400)

_slot: ContextVar[DeltaGenerator | None] = ContextVar("slot", default=None)


def private(name: str, size: int, scope: object) -> Cache:
    """One of this visitor's own caches. It is emptied whenever the scope changes."""
    held = st.session_state.get(f"cache-{name}")
    if held is None or held[0] != scope:
        st.session_state[f"cache-{name}"] = held = scope, Cache(size)
    return held[1]


def reserve_progress_slot() -> None:
    _slot.set(st.container(key="working").empty())


@contextmanager
def _shown(name: str, doing: str) -> Iterator[Callable[[], None]]:
    """Gives a function to call while waiting, which ends the run if the visitor has moved on."""
    if st.session_state.get("stopped") == name:
        raise Stopped
    if (slot := _slot.get()) is None:  # within other work, which shows the progress
        yield lambda: progress.report(0)
        return
    box, job, due, done, bar = slot.container(gap="xsmall"), Job(), monotonic() + PATIENCE, 0.0, None

    def keep_in_touch() -> None:
        nonlocal due, bar
        if monotonic() > due:
            due = monotonic() + PATIENCE
            if bar is None:
                row = box.container(horizontal=True, vertical_alignment="center")
                bar, stop = row.empty(), {"stopped": name}
                row.button("Stop", key=f"stop-{hash(name)}", on_click=st.session_state.update, args=[stop])
            bar.progress(done)

    def advance(share: float) -> None:
        nonlocal done
        done = min(max(share, done), 1.0)
        keep_in_touch()
        job.take_turn(keep_in_touch)

    token = _slot.set(None)
    try:
        with box, st.spinner(f"{doing}…"), progress.reporting(advance):
            yield keep_in_touch
    finally:
        job.finish()
        _slot.reset(token)
        slot.empty()
