"""Work that goes on between the runs of a page, for as long as somebody wants it."""

from collections.abc import Callable
from contextlib import suppress
from threading import Lock, Thread
from time import monotonic, sleep

from core import VarsiftError, progress

from .sharing import Job
from .work import working

POLL = 0.02  # seconds


class _Unwanted(Exception):
    """Nobody is waiting for the work any more."""


class Background:
    """`work` must be able to go on after it has been abandoned. It runs in one thread at a time."""

    def __init__(self, work: Callable[[], None]) -> None:
        self._work, self._lock = work, Lock()
        self._wishes: dict[object, Callable[[], bool]] = {}  # by visitor: whether they still want it
        self._waiting: set[object] = set()  # pages that cannot be drawn without it
        self._is_running = False
        self._created = monotonic()
        self.has_ended, self.share_done, self.trouble = False, 0.0, ""

    def want(self, visitor: object, still_wanted: Callable[[], bool]) -> None:
        with self._lock:
            if self.has_ended:
                return
            self._wishes[visitor] = still_wanted
            if not self._is_running:
                self._is_running = True
                Thread(target=self._run, daemon=True).start()

    def wait_briefly(self, is_ready: Callable[[], bool], patience: float) -> None:
        """Until so many seconds after it was first asked for, so that later runs of a page do not wait."""
        while not (is_ready() or self.has_ended) and monotonic() < self._created + patience:
            sleep(POLL)

    def wait(self, is_ready: Callable[[], bool], doing: str) -> None:
        """With the page's own progress bar."""
        if is_ready():
            return
        with working(doing, doing) as keep_in_touch:
            self._waiting.add(page := object())
            try:
                self.want(page, lambda: page in self._waiting)
                while not (is_ready() or self.has_ended):
                    sleep(POLL)
                    keep_in_touch(self.share_done)
            finally:
                self._waiting.discard(page)
        if self.trouble and not is_ready():
            raise VarsiftError(self.trouble)

    def _run(self) -> None:
        job = Job()

        def advance(share: float) -> None:
            self.share_done = share
            self._check_wanted()
            job.take_turn(self._check_wanted, is_awaited=bool(self._waiting))

        with suppress(_Unwanted):
            try:
                with progress.reporting(advance):
                    self._work()
            except MemoryError:
                self._end("There is not enough memory for this. Use fewer rows or columns.")
            except _Unwanted:
                raise
            except Exception:
                self._end("Something went wrong.")
                raise
            else:
                self._end("")
            finally:
                job.finish()

    def _check_wanted(self) -> None:
        with self._lock:
            self._wishes = {visitor: wish for visitor, wish in self._wishes.items() if wish()}
            if not self._wishes:
                self._is_running = False
                raise _Unwanted

    def _end(self, trouble: str) -> None:
        with self._lock:
            self.trouble, self.has_ended, self._wishes = trouble, True, {}
