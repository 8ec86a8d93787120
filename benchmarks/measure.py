"""Clocks, memory gauges and table rows."""

import threading
import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import psutil


def fastest[T](work: Callable[[], T], budget: float = 3.0) -> tuple[float, T]:
    """The least time of up to 15 runs, and the result."""
    times: list[float] = []
    while len(times) < 15 and sum(times) < budget:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def allocated(work: Callable[[], object]) -> float:
    """The most megabytes that Python and NumPy hold at once for the work."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


@contextmanager
def resident(pid: int) -> Iterator[list[float]]:
    """Samples of a process's resident megabytes, taken until the block ends."""
    samples, done, process = [0.0], threading.Event(), psutil.Process(pid)

    def watch() -> None:
        while not done.wait(0.01):
            try:
                samples.append(process.memory_info().rss / 1e6)
            except psutil.NoSuchProcess:
                return

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield samples
    finally:
        done.set()


def ms(seconds: float) -> str:
    return f"{1e3 * seconds:,.0f}" if seconds >= 0.01 else f"{1e3 * seconds:.1f}"


def row(*cells: Any, header: bool = False) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    if header:
        row(*["---"] * len(cells))
