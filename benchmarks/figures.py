"""How soon the slider has its error on new rows and its stability, on a server that is new to the sample."""

from contextlib import suppress
from time import perf_counter

from playwright.sync_api import Page

import core as vs

from .browser import chromium, go_to, serving, settle
from .floors import floor
from .measure import row

PAGES = {
    "PAC deletion": "pac",
    "p-values": "backward",
    "Best subsets": "best_subsets",
    "Lasso path": "lasso",
    "LARS": "lars",
    "PCR and PLS": "pcr",
    "Tree": "tree",
}
SMALL_TABLE, SMALL_TARGET, LARGE_TARGET = 1_000, 1.0, 5.0  # rows; seconds
MOST_SECONDS = 30
# From the first frame in which the variables are on screen until the last half-sample is.
SECONDS_TO_BOTH = """async (most) => {
  const view = () => document.querySelector("[class*=st-key-slider-] [data-testid^=stBidi]")?.shadowRoot;
  const refused = () => document.querySelector("[data-testid=stAlertContentError]");
  while (!view()?.querySelector("[data-term]") && !refused()) await new Promise(requestAnimationFrame);
  const start = performance.now();
  const seconds = () => (performance.now() - start) / 1000;
  const isWorking = () => view()?.querySelector(".stop:not([hidden])");
  while (isWorking() && seconds() < most) await new Promise(requestAnimationFrame);
  return view() ? seconds() : null;
}"""


def seconds_to_both(page: Page, title: str) -> float | None:
    go_to(page, "Data")
    settle(page)
    go_to(page, title)
    return page.evaluate(SECONDS_TO_BOTH, MOST_SECONDS)


def floor_of_both(problem: vs.Problem, method: str) -> str:
    """On one core. If the work is cut short, it is that of the part that was done."""
    path = vs.select(problem, "forward" if method == "backward" and problem.rows.wide else method, folds=None)
    evidence, deadline = vs.validation.Evidence(path, problem.splitter), perf_counter() + MOST_SECONDS

    def stop_in_time(share: float) -> None:
        if perf_counter() > deadline:
            raise TimeoutError

    def gather() -> None:
        with suppress(TimeoutError), vs.progress.reporting(stop_in_time):
            evidence.gather()

    seconds = floor(gather)
    return f"{seconds:.1f}" if evidence.is_complete else f"over {seconds:.0f}"


def cell(seconds: float | None, problem: vs.Problem, method: str) -> str:
    if seconds is None:
        return ""
    shown = f"over {MOST_SECONDS}" if seconds >= MOST_SECONDS else f"{seconds:.1f}"
    target = SMALL_TARGET if problem.n_rows < SMALL_TABLE else LARGE_TARGET
    return shown if round(seconds, 1) <= target else f"**{shown}** (floor {floor_of_both(problem, method)})"


def run(seed: int, only: str) -> None:
    vs.warm_up()
    row("Sample", "Rows × variables", *PAGES, header=True)
    with serving() as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        for family in ("linear", "logistic"):  # so that the libraries are loaded
            page.goto(f'{server.url}/?simulation={{"family":"{family}","true":2,"noise":2}}')
            for title in PAGES:
                seconds_to_both(page, title)
        for name, sample in vs.SAMPLES.items():
            if only not in name:
                continue
            problem = sample.problem()
            page.goto(f"{server.url}/?sample={name}")
            times = [seconds_to_both(page, title) for title in PAGES]
            go_to(page, "Data")  # so that the server rests while floors are measured
            cells = [cell(seconds, problem, method) for seconds, method in zip(times, PAGES.values())]
            row(name, f"{problem.n_rows:,} × {len(problem.terms)}", *cells)
