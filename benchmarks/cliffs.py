"""Tables within the limits whose cost could run away. Each runs in a process of its own, under caps."""

import resource
import signal
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np

import core as vs

from .floors import floor
from .measure import row
from .space import Shape, table_of

CAP_BYTES, CAP_SECONDS = 4 * 2**30, 90


class Cliff(NamedTuple):
    shape: Shape
    family: str
    work: Callable[[vs.Problem], object]
    target: str


CLIFFS = {
    "PAC, 20 classes": Cliff(Shape(20_000, 20, classes=20), "multinomial", vs.select, "60 s, 1,000 MB"),
    "Logistic forward": Cliff(
        Shape(200, 5_000), "logistic", lambda p: vs.select(p, "forward"), "5 s, 500 MB"
    ),
    "Logistic best subsets, limited to 1 s": Cliff(
        Shape(2_000, 400), "logistic", lambda p: vs.select(p, "best_subsets", time_limit=1), "2 s"
    ),
    "Logistic lasso, correlation 0.998": Cliff(
        Shape(300, 60, common=22), "logistic", lambda p: vs.select(p, "lasso").default, "5 s"
    ),
    "Data checks, 200 levels and 10 classes": Cliff(
        Shape(5_000, 5, 200, 10), "multinomial", lambda p: p.notices, "silent under 1 s"
    ),
}


def run(seed: int, only: str) -> None:
    row(
        "Case",
        "Rows × columns",
        "Seconds",
        "Floor, s",
        "Longest silence, s",
        "Process, MB",
        "Target",
        header=True,
    )
    for name, cliff in CLIFFS.items():
        if only in name:
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                figures = pool.submit(_measured, name, seed).result()
            row(name, f"{cliff.shape.rows:,} × {cliff.shape.numbers:,}", *figures, cliff.target)


def _measured(name: str, seed: int) -> list[str]:
    resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
    signal.alarm(CAP_SECONDS)
    shape, family, work, _ = CLIFFS[name]
    frame = table_of(np.random.default_rng(seed), shape, family).drop(columns=["unit", "w"])
    moments = [time.perf_counter()]
    with vs.progress.reporting(lambda _: moments.append(time.perf_counter())):
        work(vs.Problem(frame, "y", family=family))
    silences = np.diff([*moments, time.perf_counter()])
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    signal.alarm(0)
    least = floor(lambda: work(vs.Problem(frame, "y", family=family)))
    return [f"{silences.sum():.1f}", f"{least:.1f}", f"{silences.max():.1f}", f"{megabytes:,.0f}"]
