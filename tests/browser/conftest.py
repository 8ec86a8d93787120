import os
from urllib.parse import urlparse

import pytest

from benchmarks.browser import CHROMIUM, chromium, serving


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "Chromium is not on PATH, and CHROMIUM is not set."
        )
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def url(browser):
    with serving() as server:
        yield server.url


@pytest.fixture
def page(browser, url):
    """Fails its test on any console error, or any request to another host."""
    context, faults = browser.new_context(viewport={"width": 1366, "height": 768}, base_url=url), []
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(str(error)))
    # On a link to a page, Streamlit itself first tries that page's path as the server's root.
    page.on(
        "console",
        lambda m: m.type == "error" and "/_stcore/" not in m.location["url"] and faults.append(m.text),
    )
    page.on(
        "request",
        lambda r: (
            r.url.startswith("http") and urlparse(r.url).hostname != "127.0.0.1" and faults.append(r.url)
        ),
    )
    yield page
    assert "Something went wrong" not in page.inner_text("body")
    context.close()
    assert faults == []
