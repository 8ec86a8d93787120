"""The app in Chromium beside a bare Streamlit page with two charts, and the reader beside pandas."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import pandas as pd
import pyarrow
from playwright.sync_api import Browser, Page

import core as vs

from .browser import ROOT, STREAMLIT, chromium, go_to, serving, settle, slide
from .floors import floor
from .measure import fastest, ms, row
from .workloads import TALL

BARE = """
import numpy as np, plotly.graph_objects as go, streamlit as st

def page():
    st.title("Bare")
    k = st.slider("k", 0, 100, 50)
    for i, column in enumerate(st.columns(2)):
        column.plotly_chart(go.Figure([go.Scatter(y=np.arange(10) * j) for j in range(8)]), key=f"c{i}")
    st.dataframe({"k": [k] * 5})
    st.write(f"Value {k}.")

def other():
    page()

st.navigation([st.Page(page, title="One"), st.Page(other, title="Two")]).run()
"""
HUNDRED = '/lasso?simulation={"rows":1000,"true":10,"noise":90}'
# Sweeps the slider as a drag does, one input event a frame, and returns the frames' lengths.
SWEEP = """async (range) => {
  const times = [];
  for (let i = 0, last = await new Promise(requestAnimationFrame); i < 300; i++) {
    range.value = range.max * Math.abs(i % 200 - 100) / 100;
    range.dispatchEvent(new Event("input"));
    const now = await new Promise(requestAnimationFrame);
    times.push(now - last);
    last = now;
  }
  return times;
}"""
READ = """
import chardet, clevercsv, core, re, sys
peak = lambda: 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
before = peak()
core.read_table(sys.argv[1])
print(peak() - before)
"""


def until(page: Page, action: Callable[[], object], condition: str) -> float:
    start = time.perf_counter()
    action()
    page.wait_for_function(condition, polling=10, timeout=60_000)
    return time.perf_counter() - start


def visit(browser: Browser, command: list[str], folder: Path, ours: bool) -> tuple[float, float, float]:
    """Seconds from launch to the first chart, for a page switch, and from a release to the updated text."""
    page, start = browser.new_page(viewport={"width": 1366, "height": 768}), time.perf_counter()
    with serving(command, folder) as server:
        page.goto(server.url + "/pac" * ours)
        page.wait_for_selector(".js-plotly-plot .lines path, .js-plotly-plot .js-line", state="attached")
        launch, switches, releases = time.perf_counter() - start, [], []
        for i in range(8):
            settle(page)
            page.evaluate(
                "document.querySelectorAll('.js-plotly-plot').forEach(chart => chart.data.old = true)"
            )
            drawn = (
                "[...document.querySelectorAll('.js-plotly-plot')].filter(c => c.data && !c.data.old && "
                "c.querySelector('.js-line')).length >= 2"
            )
            title = (["p-values", "PAC deletion"] if ours else ["Two", "One"])[i % 2]
            switches.append(until(page, partial(go_to, page, title), drawn))
        text = (
            "[...document.querySelectorAll('[data-testid=stMain] [data-testid=stMarkdown]')].at(-1).innerText"
        )
        for i in range(8):
            settle(page)
            before = page.evaluate(f"window.before = {text}")
            track = "input[type=range]" if ours else "[data-testid=stSlider] [data-orientation] >> nth=-1"
            slide(page, 0.5, track)
            page.mouse.down()
            slide(page, 0.35 + 0.3 * (i % 2) + 0.01 * i, track)
            releases.append(until(page, page.mouse.up, f"{text} !== window.before"))
            assert before != page.evaluate(text)
    page.close()
    return launch, median(switches), median(releases)


def run(seed: int, only: str) -> None:
    row("What", "varsift, ms", "Beside", "ms", "Ratio", "Target", header=True)

    def beside(what: str, ours: float, peer: str, theirs: float, target: float) -> None:
        row(
            what,
            ms(ours),
            peer,
            ms(theirs),
            f"{ours / theirs:.1f}×",
            f"{target:g}×" + " (missed)" * (ours > target * theirs),
        )

    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        folder, streamlit = Path(name), list(STREAMLIT)
        (folder / "app.py").write_text(BARE)
        quiet = [
            "--server.address=127.0.0.1",
            "--browser.serverAddress=localhost",
            "--browser.gatherUsageStats=false",
        ]
        runs = [
            (visit(browser, streamlit, ROOT, True), visit(browser, streamlit + quiet, folder, False))
            for _ in range(3)
        ]
        for i, what in enumerate(
            ["Launch to first chart", "Page switch", "Slider release to updated tables"]
        ):
            beside(
                what,
                median(ours[i] for ours, _ in runs),
                "bare page",
                median(bare[i] for _, bare in runs),
                1.5,
            )
        with serving() as server:
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.goto(server.url + HUNDRED)
            page.wait_for_selector(".varsift-cursor >> nth=1", timeout=60_000)
            settle(page)
            frames = sorted(page.locator("input[type=range]").evaluate(SWEEP))
            row(
                f"Frame while dragging, 100 variables (95% within {frames[285]:.1f})",
                f"{median(frames):.1f}",
                "",
                "",
                "",
                "17 ms",
            )
        (file := folder / "tall.csv").write_bytes(TALL.csv(seed))
        peak = int(
            subprocess.run(
                [sys.executable, "-c", READ, file], cwd=ROOT, capture_output=True, check=True
            ).stdout
        )
        what = f"Reading a {TALL} CSV (peak memory {peak / file.stat().st_size:.1f}× the file)"
        for threads, label in ((2, f"{what}, two threads"), (1, "The same on one thread")):
            pyarrow.set_cpu_count(threads)
            with pd.option_context("mode.max_threads", threads):
                theirs = fastest(lambda: pd.read_csv(file))[0]
            beside(label, fastest(lambda: vs.read_table(file))[0], "`pandas.read_csv`", theirs, 2.5)
        print(f"\nThe reader's floor on one thread is {ms(floor(lambda: vs.read_table(file)))} ms.")
