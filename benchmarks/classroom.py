"""Thirty visitors at once for five minutes, on a server of our own on loopback.

Each speaks Streamlit's protocol over a WebSocket, so that the cores are left to the server.
"""

import asyncio
import json
import random
import tempfile
import time
from collections import defaultdict
from typing import Any

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

import core as vs
from pages.ui.server import SWEEP_SECONDS
from pages.ui.visitors import RESULTS_SECONDS

from .browser import Server, chromium, go_to, serving, settle
from .measure import resident, row
from .workloads import TALL

VISITORS, SECONDS, THINKING = 30, 300, (2.0, 6.0)
METHOD_PAGES = ["pac", "pac", "p_values", "best_subsets", "lasso", "pcr", "decision_tree"]


class Visitor:
    def __init__(self, socket: ClientConnection, times: dict[str, list[float]], errors: list[str]) -> None:
        self.socket, self.times, self.errors, self.page = socket, times, errors, ""
        self.elements: dict[str, Any] = {}

    async def act(self, kind: str, page: str | None = None, widget: str | None = None, **value: str) -> None:
        """Ask for a run, and wait until it has finished."""
        self.page = self.page if page is None else page
        message, start = BackMsg(), time.perf_counter()
        message.rerun_script.page_name = self.page
        if widget:
            message.rerun_script.widget_states.widgets.add(id=widget, **value)
        await self.socket.send(message.SerializeToString())
        while (reply := ForwardMsg.FromString(await self.socket.recv(decode=False))).WhichOneof(
            "type"
        ) != "script_finished":
            element = reply.delta.new_element
            if name := element.WhichOneof("type"):
                label = element.selectbox.label or element.bidi_component.component_name
                self.elements[label] = getattr(element, name)
            if name == "exception" or (name == "alert" and element.alert.format == element.alert.ERROR):
                self.errors.append(str(element))
        self.times[kind].append(time.perf_counter() - start)


async def attend(url: str, rng: random.Random, times: dict[str, list[float]], errors: list[str]) -> None:
    end = time.monotonic() + SECONDS

    async def think() -> bool:
        await asyncio.sleep(rng.uniform(*THINKING))
        return time.monotonic() < end

    async with connect(
        f"{url.replace('http', 'ws')}/_stcore/stream", max_size=None, ping_interval=None, proxy=None
    ) as socket:
        visitor = Visitor(socket, times, errors)
        while await think():
            await visitor.act("open Data", "")
            await think()
            sample = rng.choice(list(vs.SAMPLES.values()))
            await visitor.act(
                "change sample", None, visitor.elements["Or pick a sample"].id, string_value=sample.title
            )
            await think()
            await visitor.act("open a method", rng.choice(METHOD_PAGES))
            for _ in range(4):
                await think()
                slider = visitor.elements["varsift_slider"]
                knob = rng.choice(json.loads(slider.json)["frames"])["knob"]
                await visitor.act(
                    "slide",
                    None,
                    slider.id,
                    json_value=json.dumps({"knob": {"value": knob, "time": time.time()}}),
                )
            await think()
            await visitor.act("compare", "compare")


def upload(url: str, seed: int) -> None:
    """The samples' results are kept for all, so only an upload shows whether memory comes back."""
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        TALL.frame(seed).round(5).to_csv(file := f"{folder}/tall.csv", index=False)
        page = browser.new_page()
        page.goto(url)
        page.get_by_test_id("stMain").locator("input[type=file]").set_input_files(file)
        page.get_by_text("100,000 of 100,000 rows used").wait_for(timeout=60_000)
        for title in ("PAC deletion", "Lasso path", "Compare"):
            go_to(page, title)
            settle(page)
        page.close()


def run(seed: int, only: str) -> None:
    times: dict[str, list[float]] = defaultdict(list)
    errors: list[str] = []

    async def lecture(url: str) -> None:
        await asyncio.wait_for(
            asyncio.gather(*(attend(url, random.Random(seed + i), times, errors) for i in range(VISITORS))),
            2 * SECONDS,
        )

    def megabytes_after_leaving(server: Server) -> float:
        time.sleep(RESULTS_SECONDS + 3 * SWEEP_SECONDS)
        return psutil.Process(server.pid).memory_info().rss / 1e6

    with serving() as server:
        with resident(server.pid) as memory:
            asyncio.run(lecture(server.url))
        after = megabytes_after_leaving(server)
        with resident(server.pid) as uploading:
            upload(server.url, seed)
        at_last = megabytes_after_leaving(server)
    row("Action", "Count", "Median, s", "95% within, s", "Longest, s", header=True)
    for kind, seconds in {**times, "all": [t for some in times.values() for t in some]}.items():
        row(kind, len(seconds), *(f"{t:.2f}" for t in np.quantile(seconds, [0.5, 0.95, 1])))
    print(f"\n{len(errors)} errors.", *errors[:3])
    print(f"Memory peaked at {max(memory):,.0f} MB, and was {after:,.0f} MB once all had left.")
    print(f"A {TALL} upload then took it to {max(uploading):,.0f} MB, and to {at_last:,.0f} MB on leaving.")
