import os
from urllib.parse import urlparse

import pytest
from playwright.sync_api import sync_playwright

import core as vs
from benchmarks.browser import CHROMIUM, LAUNCH, serving


@pytest.fixture(scope="package")
def launcher():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "Chromium is not on PATH, and CHROMIUM is not set."
        )
    with sync_playwright() as playwright:
        yield playwright.chromium


@pytest.fixture(scope="package")
def servers_temporary_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="package")
def server(launcher, servers_temporary_folder):
    vs.warm_up()  # or the server would be busy compiling when it should be at rest
    with serving(TMPDIR=str(servers_temporary_folder)) as running:
        yield running


@pytest.fixture(scope="package")
def profile(launcher, server, tmp_path_factory):
    """It caches Streamlit's scripts, compiled. The app keeps nothing that outlasts a tab."""
    settings = {"viewport": {"width": 1366, "height": 768}, "reduced_motion": "reduce"}
    folder = tmp_path_factory.mktemp("profile")
    return launcher.launch_persistent_context(folder, base_url=server.url, **LAUNCH, **settings)


@pytest.fixture
def page(profile):
    """Fails its test on any console error, or any request to another host."""
    page, faults = profile.new_page(), []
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
    shown = page.inner_text("body")
    profile.set_offline(False)
    for tab in profile.pages:
        tab.close()
    assert "Something went wrong" not in shown
    assert faults == []
