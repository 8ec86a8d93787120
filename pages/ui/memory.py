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


class Memory:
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
            with _shown(name, doing):
                while not entry.lock.acquire(timeout=0.1):
                    progress.report(0)
                try:
                    if not entry.done:
                        entry.value = work()
                except VarsiftError as error:
                    entry.refusal = str(error)
                finally:
                    entry.lock.release()
                entry.done = True
        if entry.refusal:
            raise VarsiftError(entry.refusal)
        return entry.value


# For all visitors: only what does not depend on an upload may go here.
PUBLIC = Memory(400)

_slot: ContextVar[DeltaGenerator | None] = ContextVar("slot", default=None)


def private(name: str, size: int, scope: object) -> Memory:
    """One of this visitor's own memories. It is emptied whenever the scope changes."""
    held = st.session_state.get(f"memory-{name}")
    if held is None or held[0] != scope:
        st.session_state[f"memory-{name}"] = held = scope, Memory(size)
    return held[1]


def reserve_progress_slot() -> None:
    _slot.set(st.container(key="working").empty())


@contextmanager
def _shown(name: str, doing: str) -> Iterator[None]:
    if st.session_state.get("stopped") == name:
        raise Stopped
    if (slot := _slot.get()) is None:  # within other work, or outside a run of the page, as for a download
        yield
        return
    box, due, bar = slot.container(gap="xsmall"), monotonic() + PATIENCE, None

    def tick(share: float) -> None:
        """Any call to Streamlit also ends the work, if the visitor has moved on."""
        nonlocal due, bar
        if monotonic() > due:
            due = monotonic() + 0.2
            if bar is None:
                row = box.container(horizontal=True, vertical_alignment="center")
                bar = row.empty()
                row.button(
                    "Stop",
                    key=f"stop-{hash(name)}",
                    on_click=st.session_state.update,
                    args=[{"stopped": name}],
                )
            bar.progress(max(share, 0.0))

    token = _slot.set(None)
    try:
        with box, st.spinner(f"{doing}…"), progress.reporting(tick):
            yield
    finally:
        _slot.reset(token)
        slot.empty()
