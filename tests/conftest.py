import os
import sys

# Test workers share the cores, and small matrices gain nothing from threads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    max_examples=25,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_main_module(monkeypatch):
    """Streamlit makes a page the main module, and a Dask worker that started later would run it."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
