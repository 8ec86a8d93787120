"""What the server does besides drawing pages."""

import asyncio
import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Thread
from time import monotonic

from starlette.formparsers import MultiPartParser
from streamlit import config, net_util
from streamlit.runtime import Runtime

from core import warm_up

from .visitors import VISITS, is_here

SWEEP_SECONDS = 10
FIRST_PAGE_SECONDS = 3
LOCAL_HOSTS = ["localhost", "127.0.0.1"]


@asynccontextmanager
async def housekeeping(app: object) -> AsyncIterator[None]:
    """For as long as the server runs."""
    MultiPartParser.spool_max_size = 0  # or an upload of over 1 MB would pass through a temporary file
    stay_local()
    gc.freeze()  # the libraries' objects, which every collection would look through. No visitor has come yet
    tasks = [asyncio.create_task(_sweep()), asyncio.create_task(_warm_up_after_first_page())]
    yield
    for task in tasks:
        task.cancel()


def stay_local() -> None:
    # To judge a strange origin, as behind a proxy, Streamlit would ask an outside service for our address.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    if hosts := config.get_option("server.allowedHosts"):  # naming others must not lock out this machine
        config.set_option("server.allowedHosts", list(dict.fromkeys([*hosts, *LOCAL_HOSTS])))


async def _sweep() -> None:
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        runtime = Runtime.instance()
        VISITS.sweep(monotonic(), is_here, runtime.close_session)
        runtime.media_file_mgr.remove_orphaned_files()  # downloads that were made
        gc.collect()  # Streamlit would do this after every run, which costs more than the run


async def _warm_up_after_first_page() -> None:
    while not VISITS.by_token:
        await asyncio.sleep(1)
    await asyncio.sleep(FIRST_PAGE_SECONDS)
    Thread(target=warm_up, daemon=True).start()
