"""A server of our own on loopback, and Chromium to drive it. The browser tests use these too."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).parent.parent
PROGRAMS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]  # lightest first
CHROMIUM = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, PROGRAMS)), None)
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
LAUNCH: dict[str, Any] = {"executable_path": CHROMIUM, "args": QUIET}
STREAMLIT = sys.executable, "-m", "streamlit", "run", "app.py"
IDLE = '[data-testid="stApp"][data-test-script-state="notRunning"]'


class Server(NamedTuple):
    url: str
    pid: int


@contextmanager
def serving(command: Sequence[str] = STREAMLIT, folder: Path = ROOT, **environment: str) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = [f"--server.port={port}", "--server.headless=true", "--logger.level=warning"]
    every_core = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    with subprocess.Popen(
        [*command, *options], cwd=folder, env=every_core | environment, stdout=subprocess.DEVNULL
    ) as process:
        try:
            for _ in range(3_000):
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                if process.poll() is not None:
                    raise RuntimeError("The server did not start.")
                time.sleep(0.02)
            yield Server(f"http://127.0.0.1:{port}", process.pid)
        finally:
            process.kill()


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(**LAUNCH)


def settle(page: Page) -> None:
    """Wait until the app has stopped running for a moment."""
    while True:
        page.wait_for_selector(f"{IDLE} h1", timeout=120_000)
        page.wait_for_timeout(350)
        if page.locator(IDLE).count():
            return


def go_to(page: Page, title: str) -> None:
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title, exact=True).click()


def slide(page: Page, share: float, track: str = "input[type=range]") -> None:
    """Move the mouse to a share of the way along the slider, with its button as it is."""
    box = page.locator(track).bounding_box()
    assert box
    page.mouse.move(box["x"] + 10 + share * (box["width"] - 20), box["y"] + box["height"] / 2, steps=8)
