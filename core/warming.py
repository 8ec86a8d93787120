"""Compiling the inner loops before anyone waits for them."""

from .teaching import Simulation
from .validation import select

_JOBS = [
    ("linear", "pac"),
    ("linear", "lasso"),
    ("logistic", "lasso"),
    ("linear", "best_subsets"),
    ("cox", "lasso"),
]


def warm_up() -> None:
    """Small selections and data checks that between them use every compiled loop."""
    for family, method in _JOBS:
        select(Simulation(60, 2, 2, family=family).problem(), method, folds=4).prepare()
    Simulation(60, 2, 2, family="cox").problem().notices  # noqa: B018
