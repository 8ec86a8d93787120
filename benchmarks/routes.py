"""Tables that nothing was tuned to, from a CSV file to the result: by API, command line and page."""

import logging
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from streamlit.testing.v1 import AppTest

import core as vs
from core import export
from pages.ui.visitors import VISITS
from pages.ui.workspace import State, Upload, Workspace

from .browser import ROOT
from .measure import allocated, fastest, ms, row
from .workloads import COMPARED, Workload

PAGES = {"stepwise": "p_values", "tree": "decision_tree"}


class Case(NamedTuple):
    name: str
    workload: Workload
    method: str = "pac"
    change: Callable[[pd.DataFrame], pd.DataFrame] = lambda frame: frame
    options: tuple[tuple[str, Any], ...] = ()
    then: Callable[[vs.Problem, vs.Path], object] | None = None  # with a page of its own, and no command
    page: str | None = None


def many_levels(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(
        **{f"x{j}": "L" + (frame[f"x{j}"].rank() % 40).astype(int).astype(str) for j in (1, 4, 7)}
    )


def gaps(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.mask(np.random.default_rng(0).random(frame.shape) < 0.01)


def messy(frame: pd.DataFrame) -> pd.DataFrame:
    return gaps(many_levels(frame).drop(columns="y").assign(x2=np.exp(frame.x2))).assign(
        y=np.exp(frame.y / 3)
    )


def in_groups(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(unit=frame.index // 5, w=np.exp(frame.x1 / 4))


def with_status(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(y=frame.y.abs(), status=frame.y > 0)


def ill_conditioned(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(**{f"x{j}": (3 + frame.x0 / 3) ** j for j in range(2, 8)})


def report(problem: vs.Problem, path: vs.Path) -> str:
    methods = [name for name in COMPARED if vs.METHODS[name].suits(problem)]
    return export.html_report(
        problem, path, path.default_knob, vs.compare(problem, methods), vs.stability(problem, resamples=100)
    )


USUAL = Workload(3_000, 35)
CASES = [
    Case("PAC", USUAL),
    Case("PAC, 3 categories of 40 levels", USUAL, change=many_levels),
    Case("Stepwise, correlation 0.95", USUAL._replace(correlation=0.95), "stepwise"),
    Case(
        "Best subsets, correlation 0.95, `keep`",
        USUAL._replace(correlation=0.95),
        "best_subsets",
        options=(("keep", ["x1", "x2"]),),
    ),
    Case("Lasso, gaps filled", USUAL, "lasso", gaps, (("missing", "fill"),)),
    Case(
        "PAC, marked gaps, logs, a spline, merged levels",
        USUAL,
        change=messy,
        options=(("log", ["y", "x2"]), ("splines", ["x3"]), ("merge_rare", 75)),
    ),
    Case("Data checks", USUAL, change=messy, then=lambda problem, path: problem.notices, page="data"),
    Case("LARS, ill-conditioned", USUAL, "lars", ill_conditioned),
    Case(
        "PAC, degree 2 and interactions", Workload(3_000, 12), options=(("degree", 2), ("interactions", True))
    ),
    Case("Logistic PCR", USUAL._replace(classes=2), "pcr"),
    Case("Multinomial lasso", Workload(1_000, 15, 3), "lasso", options=(("family", "multinomial"),)),
    Case("Tree", USUAL, "tree"),
    Case(
        "Logistic PAC, grouped and weighted",
        USUAL._replace(classes=2),
        change=in_groups,
        options=(("group", "unit"), ("weights", "w")),
    ),
    Case("Poisson stepwise", USUAL._replace(events="counts"), "stepwise", options=(("family", "poisson"),)),
    Case(
        "Cox lasso",
        Workload(1_000, 35, events="times"),
        "lasso",
        with_status,
        (("family", "cox"), ("status", "status")),
    ),
    Case("Stability selection", Workload(100, 2_000), "stability_selection"),
    Case(
        "Stability, 100 resamples",
        USUAL,
        then=lambda problem, path: vs.stability(problem, resamples=100).effects,
        page="stability",
    ),
    Case(
        "Predict every row",
        USUAL,
        then=lambda problem, path: path.default.predict(problem.table),
        page="predict:Upload rows",
    ),
    Case("Report, with comparison and stability", USUAL, then=report, page="predict:Export"),
]


def by_api(case: Case, file: Path) -> object:
    problem = vs.Problem(vs.read_table(file), "y", **dict(case.options))
    path = vs.select(problem, case.method)
    return case.then(problem, path) if case.then else path.default


def by_command(case: Case, file: Path) -> object:
    flags = [
        word
        for name, v in case.options
        for word in [
            f"--{name.replace('_', '-')}",
            *(v if isinstance(v, list) else [] if v is True else [str(v)]),
        ]
    ]
    command = [sys.executable, "-m", "core", "select", file, "--target", "y", "--method", case.method, *flags]
    return subprocess.run(command, cwd=ROOT, check=True, capture_output=True)


def by_page(case: Case, file: Path) -> float:
    """The server's side of a first visit to the page, with the file uploaded but not yet read."""
    app = AppTest.from_file(str(ROOT / "pages" / "shell.py"), default_timeout=600).run()
    page, _, tab = (case.page or PAGES.get(case.method, case.method)).partition(":")
    upload = Upload(file.name, file.read_bytes())
    state = State(upload, vs.Analysis("y", dict(case.options)).with_model(case.method))
    space = Workspace(state, files={"table": upload, "rows": upload}, views={"predict-tabs": tab})
    VISITS.by_token[app.session_state["token"]].space.become(space)
    seconds, _ = fastest(app.switch_page(f"{page}.py").run, budget=1e-9)
    assert not app.exception and not app.error, case.name
    return seconds


def run(seed: int, only: str) -> None:
    logging.disable(logging.WARNING)  # Streamlit remarks on being driven without a server
    row("Case", "Rows × columns", "API, ms", "MB", "Command, ms", "Page, ms", header=True)
    with tempfile.TemporaryDirectory() as folder:
        for case in (case for case in CASES if only in case.name):
            for workload in (case.workload, case.workload._replace(rows=10 * case.workload.rows)):
                case.change(workload.frame(seed)).to_csv(file := Path(folder) / "table.csv", index=False)
                api = partial(by_api, case, file)
                seconds = fastest(api, budget=2)[0]
                command = "" if case.then else ms(fastest(partial(by_command, case, file), budget=1.5)[0])
                row(
                    case.name,
                    workload,
                    ms(seconds),
                    f"{allocated(api):.0f}",
                    command,
                    ms(by_page(case, file)),
                )
