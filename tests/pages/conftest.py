import pytest

from pages.ui import explorer


@pytest.fixture(autouse=True)
def endless_patience(monkeypatch):
    """So that what a page shows does not depend on how quick the machine is."""
    monkeypatch.setattr(explorer, "PATIENCE", float("inf"))
