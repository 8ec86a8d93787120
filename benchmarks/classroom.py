"""Thirty visitors at once for five minutes, each with a table of their own, on a server on loopback."""

import asyncio
import io
import random
import time
from collections import defaultdict
from collections.abc import Awaitable

import numpy as np
from websockets.asyncio.client import connect

import core as vs

from .browser import STREAMLIT, serving
from .floors import floor
from .measure import resident, row
from .protocol import Visitor
from .workloads import COMPARED, SMALL

VISITORS, SECONDS, THINKING = 30, 300, (2.0, 6.0)
POLL, SLIDES = 0.25, 4
TARGET_SECONDS = 3
METHOD_PAGES = ["pac", "pac", "p_values", "best_subsets", "lasso", "pcr", "decision_tree"]


async def attend(visitor: Visitor, seed: int, times: dict[str, list[float]]) -> None:
    rng, end = random.Random(seed), time.monotonic() + SECONDS

    async def act(kind: str, action: Awaitable[None]) -> None:
        start = time.monotonic()
        await action
        times[kind].append(time.monotonic() - start)
        until = time.monotonic() + rng.uniform(*THINKING)
        while time.monotonic() < until:
            await asyncio.sleep(POLL)
            if visitor.data_of("varsift_feed").get("isWorking"):
                await visitor.poll()

    await asyncio.sleep(rng.uniform(*THINKING))
    await act("arrive", visitor.open(""))
    await visitor.set(
        "varsift_tab", {"report": {"previous": None, "to": visitor.data_of("varsift_tab")["token"]}}
    )
    await act("upload", visitor.upload("mine.csv", SMALL.csv(seed)))
    compare = "first Compare"
    while time.monotonic() < end:
        await act("open a method", visitor.open(rng.choice(METHOD_PAGES)))
        assert len(visitor.data_of("varsift_slider")["terms"]) == SMALL.columns, "It is not their own table."
        for _ in range(SLIDES):
            knob = rng.choice(visitor.data_of("varsift_slider")["frames"])["knob"]
            await act("slide", visitor.set("varsift_slider", {"knob": {"value": knob, "time": time.time()}}))
        await act(compare, visitor.open("compare"))
        compare = "Compare again"
        await act("open Data", visitor.open(""))


def run(seed: int, only: str) -> None:
    times: dict[str, list[float]] = defaultdict(list)
    errors: list[str] = []

    async def visit(url: str, own_seed: int) -> None:
        address = f"{url.replace('http', 'ws')}/_stcore/stream"
        async with connect(address, max_size=None, ping_interval=None, proxy=None) as socket:
            await attend(Visitor(socket, url, errors), own_seed, times)

    async def lecture(url: str) -> None:
        await asyncio.gather(*(visit(url, seed + i) for i in range(VISITORS)))

    without_cookies = [*STREAMLIT, "--server.enableXsrfProtection=false"]
    with serving(without_cookies) as server, resident(server.pid) as memory:
        asyncio.run(asyncio.wait_for(lecture(server.url), 3 * SECONDS))
    row("Action", "Count", "Median, s", "95% within, s", "Longest, s", header=True)
    for kind, seconds in times.items():
        median, most, longest = np.quantile(seconds, [0.5, 0.95, 1])
        missed = " (missed)" * bool(most > TARGET_SECONDS)
        row(kind, len(seconds), f"{median:.1f}", f"{most:.1f}{missed}", f"{longest:.1f}")
    print(f"\n{len(errors)} errors.", *errors[:3], f"Memory peaked at {max(memory):,.0f} MB.")
    vs.warm_up()
    problem = vs.Problem(SMALL.frame(seed), "y")
    vs.select(problem, "tree")  # which imports scikit-learn
    print(f"The floor of one first Compare is {floor(lambda: vs.compare(problem, COMPARED)):.2f} s.")
    upload = io.BytesIO(SMALL.csv(seed))
    least = floor(lambda: vs.Problem(vs.read_table(upload).frame, "y").notices)
    print(f"That of reading and checking one upload is {least:.3f} s.")
