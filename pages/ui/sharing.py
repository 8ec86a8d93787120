"""Many visitors on one small server."""

from collections.abc import Callable
from math import log
from threading import Condition
from time import monotonic, thread_time
from typing import ClassVar

import streamlit as st
from threadpoolctl import threadpool_limits

SHORT = 0.05  # seconds of work that need no turn
SLICE, PATIENCE = 0.25, 0.4  # seconds: of a turn, and between a waiting job's signs of life
BAND = 4  # jobs that have been served within this factor go in their order of arrival
UNAWAITED_BANDS = 2


@st.cache_resource(show_spinner=False)
def prepare_server() -> None:
    threadpool_limits(1)  # visitors run side by side, and threads within each would only compete


class Job:
    """Long jobs take turns, the least served first.

    Threads that all run at once spend most of their time handing over the interpreter's lock. A turn
    runs out by itself, so a job that is stuck in one long call holds up nobody.
    """

    _change: ClassVar[Condition] = Condition()  # waiting jobs sleep, since each look would cost a handover
    _waiting: ClassVar[dict[Job, tuple[int, float]]] = {}
    _turn: ClassVar[tuple[Job | None, float]] = None, 0.0  # whose, and until when

    def __init__(self) -> None:
        self._arrived, self._clock = monotonic(), thread_time()

    def take_turn(self, meanwhile: Callable[[], None], is_awaited: bool = True) -> None:
        """Returns when the job may go on. `meanwhile` is called as it waits, and may raise to give up.

        A job that no page is waiting for counts as if it had been served more.
        """
        holder, until = Job._turn
        served = thread_time() - self._clock
        if served < SHORT or (holder is self and monotonic() < until):
            return
        band = int(log(served / SHORT, BAND)) + (0 if is_awaited else UNAWAITED_BANDS)
        try:
            while not self._claim((band, self._arrived)):
                meanwhile()
        finally:
            with Job._change:
                Job._waiting.pop(self, None)
                Job._change.notify_all()

    def _claim(self, place: tuple[int, float]) -> bool:
        """Waits for its turn, but only for so long."""
        give_up = monotonic() + PATIENCE
        with Job._change:
            Job._waiting[self] = place
            while True:
                now, is_next = monotonic(), min(Job._waiting, key=Job._waiting.__getitem__) is self
                if is_next and now >= Job._turn[1]:
                    Job._turn = self, now + SLICE
                    return True
                if now >= give_up:
                    return False
                Job._change.wait((min(Job._turn[1], give_up) if is_next else give_up) - now)

    def finish(self) -> None:
        with Job._change:
            if Job._turn[0] is self:
                Job._turn = None, 0.0
                Job._change.notify_all()
