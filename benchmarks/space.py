"""Every method on every kind of table, under a cap on time: a search for cliffs and for long silences."""

import os
import time
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

import core as vs

from .measure import resident, row

CAP_SECONDS = 2.0
LONG_SILENCE, MUCH_MEMORY = 1.0, 500  # seconds without a report of progress; and megabytes
CLASSES = {"logistic": 2, "multinomial": 3}
DEPENDENCE: dict[str, dict[str, str | None]] = {
    "plain": {"group": None},
    "grouped": {"group": "unit"},
    "weighted": {"group": None, "weights": "w"},
}


class Shape(NamedTuple):
    rows: int
    numbers: int
    levels: int = 0
    classes: int = 0
    common: float = 0.0  # the standard deviation of a part that all the numbers share


SHAPES = {
    "tall": Shape(2_000, 20),
    "tall × 10": Shape(20_000, 20),
    "wide": Shape(100, 500),
    "wide × 10": Shape(100, 5_000),
    "100 levels": Shape(2_000, 8, levels=100),
    "12 classes": Shape(2_000, 20, classes=12),
}


class _Capped(Exception):
    pass


def run(seed: int, only: str) -> None:
    vs.warm_up()
    row("Rows are", "Shape", "Method", *vs.FAMILIES, header=True)
    for (dependence, options), (label, shape) in product(DEPENDENCE.items(), SHAPES.items()):
        if only not in f"{dependence} {label}":
            continue
        families = ["multinomial"] if shape.classes else vs.FAMILIES
        frames = {family: table_of(np.random.default_rng(seed), shape, family) for family in families}
        for method in vs.METHODS:
            cells = {family: _timed(frame, family, method, options) for family, frame in frames.items()}
            row(dependence, label, method, *(cells.get(family, "") for family in vs.FAMILIES))


def table_of(rng: np.random.Generator, shape: Shape, family: str) -> pd.DataFrame:
    n, X = shape.rows, rng.standard_normal((shape.rows, shape.numbers))
    frame = pd.DataFrame(X).add_prefix("x").assign(unit=np.arange(n) // 4, w=rng.uniform(0.5, 2, n))
    score = X[:, :4] @ [0.6, -0.5, 0.4, 0.3]
    if shape.common:
        frame.iloc[:, : shape.numbers] += shape.common * rng.standard_normal((n, 1))
    if shape.levels:
        frame["site"] = np.char.add("s", (rng.permutation(n) % shape.levels).astype(str))
    if family in CLASSES:
        count = shape.classes or CLASSES[family]
        return frame.assign(
            y=(np.outer(score, np.linspace(-1, 1, count)) + rng.gumbel(size=(n, count))).argmax(1)
        )
    if family == "cox":
        return frame.assign(y=rng.exponential(np.exp(-score)), status=rng.random(n) < 0.7)
    return frame.assign(
        y=rng.poisson(np.exp(score)) if family == "poisson" else score + rng.standard_normal(n)
    )


def _timed(frame: pd.DataFrame, family: str, method: str, options: dict) -> str:
    """Milliseconds to the default model, or how far it had come at the cap."""
    roles = {"status": "status"} if family == "cox" else {}
    unused = [name for name in ("unit", "w") if name not in options.values()]
    moments, shares = [time.perf_counter()], [0.0]

    def listen(share: float) -> None:
        moments.append(time.perf_counter())
        shares.append(share)
        if moments[-1] - moments[0] > CAP_SECONDS:
            raise _Capped

    with resident(os.getpid()) as memory:
        try:
            with vs.progress.reporting(listen):
                problem = vs.Problem(frame, "y", family=family, exclude=unused, time=None, **roles, **options)
                _ = vs.select(problem, method).default
            cell = f"{1e3 * (time.perf_counter() - moments[0]):,.0f}"
        except vs.VarsiftError:
            cell = "refused"
        except _Capped:
            cell = f"capped at {shares[-1]:.0%}"
    silence, growth = np.diff([*moments, time.perf_counter()]).max(), max(memory) - min(memory[1:], default=0)
    return (
        cell
        + f", silent {silence:.1f} s" * bool(silence > LONG_SILENCE)
        + f", {growth:,.0f} MB" * (growth > MUCH_MEMORY)
    )
