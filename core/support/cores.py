"""A second core, for work that spends its time in arithmetic and not in the interpreter.

The process has one to spare. Whichever job asks first gets it, and the others carry on by themselves.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextvars import copy_context
from threading import Event, Lock

import pyarrow

from .progress import checkpoint, each, reporting, stage

POLL = 0.1  # seconds
_spare_core = Lock()


def each_in_pairs[T, R](work: Callable[[T], R], items: Sequence[T], is_heavy: bool) -> Iterator[R]:
    """The results of `progress.each`, in order and as they come. Heavy items are worked on two at a time."""
    at_once = 2 if is_heavy and pyarrow.cpu_count() > 1 else 1  # that count heeds OMP_NUM_THREADS
    for first in range(0, len(items), at_once):
        some = items[first : first + at_once]
        with stage(first / len(items), (first + len(some)) / len(items)):
            has_help = len(some) == 2 and _spare_core.acquire(blocking=False)
            results = _side_by_side(work, *some) if has_help else each(work, some)
        yield from results


def _side_by_side[T, R](work: Callable[[T], R], own: T, other: T) -> list[R]:
    """Only this thread reports progress. If its listener abandons the work, the helper stops too."""
    is_over = Event()

    def give_up_if_over(share: float) -> None:
        if is_over.is_set():
            raise CancelledError

    def help_out() -> R:
        try:
            with reporting(give_up_if_over):
                return work(other)
        finally:
            _spare_core.release()

    with ThreadPoolExecutor(1) as helper:
        future = helper.submit(copy_context().run, help_out)
        try:
            result = work(own)
            while not wait([future], POLL).done:
                checkpoint()
            return [result, future.result()]
        finally:
            is_over.set()
