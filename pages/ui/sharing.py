"""Many visitors on one small server."""

import gc
from collections.abc import Callable
from math import log2
from threading import Lock, Thread
from time import monotonic, sleep, thread_time
from typing import ClassVar

import streamlit as st
from threadpoolctl import threadpool_limits

SHORT = 0.05  # seconds of work that need no turn
SLICE = 0.25
COLLECT_EVERY = 20


@st.cache_resource(show_spinner=False)
def prepare_server() -> None:
    threadpool_limits(1)  # visitors run side by side, and threads within each would only compete

    def collect() -> None:
        """Streamlit would do this after every run, which costs more than the run."""
        while True:
            sleep(COLLECT_EVERY)
            gc.collect()

    Thread(target=collect, daemon=True).start()


class Job:
    """Long jobs take turns, the least served first.

    Threads that all run at once spend most of their time handing over the interpreter's lock. A turn
    runs out by itself, so a job that is stuck in one long call holds up nobody.
    """

    _lock: ClassVar[Lock] = Lock()
    _waiting: ClassVar[dict["Job", tuple[int, float]]] = {}
    _turn: ClassVar[tuple["Job | None", float]] = None, 0.0  # whose, and until when

    def __init__(self) -> None:
        self._arrived, self._clock = monotonic(), thread_time()

    def take_turn(self, meanwhile: Callable[[], None]) -> None:
        if (Job._turn[0] is self and monotonic() < Job._turn[1]) or (
            served := thread_time() - self._clock
        ) < SHORT:
            return
        try:
            while True:
                with Job._lock:
                    Job._waiting[self] = int(log2(served / SHORT) / 2), self._arrived
                    if (
                        monotonic() >= Job._turn[1]
                        and min(Job._waiting, key=Job._waiting.__getitem__) is self
                    ):
                        Job._turn = self, monotonic() + SLICE
                        return
                meanwhile()
                sleep(0.02)
        finally:
            with Job._lock:
                Job._waiting.pop(self, None)

    def finish(self) -> None:
        with Job._lock:
            if Job._turn[0] is self:
                Job._turn = None, 0.0
