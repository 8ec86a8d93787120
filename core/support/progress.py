"""Progress of long work. A listener abandons the work by raising from its callback."""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from threading import Event
from typing import NamedTuple

__all__ = ["OutOfTime", "Progress", "checkpoint", "each", "repeatable", "report", "reporting", "stage"]

Progress = Callable[[float], object]


class OutOfTime(Exception):
    """A search has met its time limit where only a repeatable result will do."""

    def __init__(self, lesser_result: object) -> None:
        self.lesser_result = lesser_result


@dataclass
class _Listener:
    callback: Progress
    done: float = 0.0  # it never goes back


class _Span(NamedTuple):
    """The stretch of the whole job that the running code stands for."""

    listener: _Listener
    start: float
    width: float

    def part(self, start: float, end: float) -> _Span:
        return _Span(self.listener, self.start + self.width * start, self.width * (end - start))


_span: ContextVar[_Span | None] = ContextVar("span", default=None)
_cut_short: ContextVar[Event | None] = ContextVar("cut_short", default=None)


@contextmanager
def reporting(progress: Progress | None) -> Iterator[None]:
    """Within the block, call `progress` now and then with the share of the work that is done."""
    token = _span.set(_Span(_Listener(progress), 0.0, 1.0) if progress else _span.get())
    try:
        yield
    finally:
        _span.reset(token)


def report(share: float) -> None:
    if span := _span.get():
        listener = span.listener
        listener.done = max(listener.done, span.start + span.width * min(share, 1.0))
        listener.callback(listener.done)


def checkpoint() -> None:
    """Give the listener a chance to abandon the work. No loop should run for long without one."""
    report(0)


@contextmanager
def stage(start: float, end: float) -> Iterator[None]:
    """Within the block, reports count toward this stretch of the enclosing work."""
    outer = _span.get()
    token = _span.set(outer.part(start, end) if outer else None)
    try:
        yield
        report(1.0)
    finally:
        _span.reset(token)


def standing_at(share: float) -> AbstractContextManager[None]:
    """Within the block, reports keep the listener in touch but do not advance the work."""
    return stage(share, share)


def each[T, R](work: Callable[[T], R], items: Collection[T]) -> list[R]:
    """`work` on every item, each an equal stage of the enclosing work."""
    results = []
    for i, item in enumerate(items):
        with stage(i / len(items), (i + 1) / len(items)):
            results.append(work(item))
    return results


def repeatable[T](work: Callable[[], T]) -> T:
    """Its result, unless a search within it meets its time limit. Then OutOfTime has the result."""
    token = _cut_short.set(cut_short := Event())
    try:
        result = work()
    finally:
        _cut_short.reset(token)
    if cut_short.is_set():
        raise OutOfTime(result)
    return result


def ran_out_of_time() -> None:
    if cut_short := _cut_short.get():
        cut_short.set()
