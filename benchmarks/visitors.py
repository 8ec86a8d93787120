"""In Chromium: how soon Stop ends the work, and what 200 visitors who upload and leave cost the server."""

import time

import psutil
from playwright.sync_api import Browser, Page

import core as vs
from pages.ui.server import SWEEP_SECONDS
from pages.ui.visitors import RESULTS_SECONDS

from .browser import Server, chromium, go_to, serving
from .floors import floor
from .measure import resident, row
from .workloads import Workload

VISITORS, UPLOAD = 200, Workload(20_000, 25)
AT_REST = 0.2  # of a core
LONG_JOBS = {
    "Lasso path": [Workload(1_400, 1_390), Workload(3_000, 400, 2)],
    "LARS": [Workload(1_400, 1_390)],
    "Best subsets": [Workload(1_000, 150, effects=0)],
    "Compare": [Workload(5_000, 40, 2)],
    "Stability": [Workload(20_000, 60, 2)],
    "Tree": [Workload(100_000, 40)],
}


def upload(page: Page, server: Server, content: bytes) -> None:
    page.goto(server.url)
    page.locator("input[type=file]").set_input_files(
        {"name": "mine.csv", "mimeType": "text/csv", "buffer": content}
    )
    page.get_by_test_id("stSidebarUserContent").get_by_text("mine.csv").wait_for(timeout=120_000)


def seconds_to_stop(page: Page, server: Server, title: str) -> tuple[float, float]:
    """From opening the page until the button shows, and from its click until the server is at rest."""
    stop, process = page.get_by_role("button", name="Stop", exact=True).first, psutil.Process(server.pid)
    page.get_by_role("tab", name="Columns").wait_for(timeout=120_000)
    start = time.perf_counter()
    go_to(page, title)
    stop.wait_for()
    shown = time.perf_counter() - start
    page.wait_for_timeout(1_500)
    stop.dispatch_event("click")  # at once, since the page's button may be giving way to the slider's
    start = time.perf_counter()
    while process.cpu_percent(0.1) > 100 * AT_REST:
        pass
    return shown, time.perf_counter() - start - 0.1


def stops(browser: Browser, seed: int) -> None:
    row("Page", "Rows × columns", "Stop shows after, s", "At rest after its click, s", header=True)
    with serving() as server:
        for title, workloads in LONG_JOBS.items():
            for workload in workloads:
                with browser.new_context() as context:
                    upload(page := context.new_page(), server, workload.csv(seed))
                    row(title, workload, *(f"{s:.1f}" for s in seconds_to_stop(page, server, title)))
    problem = vs.Problem(LONG_JOBS["Tree"][0].frame(seed), "y")
    print(f"\nOne tree spends {floor(lambda: vs.select(problem, 'tree', folds=None)):.1f} s in scikit-learn.")


def departures(browser: Browser, seed: int) -> None:
    content = UPLOAD.csv(seed)
    with serving() as server, browser.new_context() as context:
        process = psutil.Process(server.pid)
        with resident(server.pid) as memory:
            for visitor in range(VISITORS):
                with context.new_page() as page:  # a new tab is a new visitor
                    upload(page, server, content)
                    go_to(page, "PAC deletion")
                    page.locator("[data-term]").first.wait_for()
                if not visitor:
                    first = process.memory_info().rss / 1e6
        time.sleep(RESULTS_SECONDS + 3 * SWEEP_SECONDS)
        last = process.memory_info().rss / 1e6
    print(f"\n{VISITORS} visitors each uploaded {len(content) / 1e6:.1f} MB, opened PAC deletion and left.")
    print(
        f"Memory was {first:,.0f} MB after the first, {max(memory):,.0f} MB at its peak, "
        f"and {last:,.0f} MB after all."
    )


def run(seed: int, only: str) -> None:
    with chromium() as browser:
        for part in (stops, departures):
            if only in part.__name__:
                part(browser, seed)
