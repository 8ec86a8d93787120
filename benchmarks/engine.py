"""The engine beside its peers, from a DataFrame to the finished result, with the answers compared."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import core as vs

from .floors import floor
from .measure import allocated, fastest, ms, row
from .workloads import (
    CATEGORIES,
    COUNTS,
    LOGISTIC,
    SMALL,
    TALL,
    TIMES,
    WIDE,
    WIDE_LOGISTIC,
    Workload,
    folds,
    lambdas,
)

HERE = Path(__file__).parent
PEER_SECONDS = 300
LINEAR = ["pac", "significance", "backward", "forward", "stepwise", "lasso", "lars", "pcr"]


class Task(NamedTuple):
    name: str
    workload: Workload
    work: Callable[[pd.DataFrame], Callable[[], Any]]  # prepares, outside the clock, what is timed
    answer: Callable[[Any], Any]
    peer: str  # its label, a colon, and its name in peers.R or peers.py
    target: float
    tolerance: float = 1e-6


def selecting(
    method: str, cv: bool = False, family: str | None = None, **options: Any
) -> Callable[[pd.DataFrame], Callable[[], Any]]:
    def prepare(frame: pd.DataFrame) -> Callable[[], Any]:
        more: dict[str, Any] = {"folds": folds(frame) if cv else None} | (
            {"lambdas": lambdas(frame)} if method == "lasso" else {}
        )
        roles: dict[str, Any] = {"family": family, "categorical": frame.select_dtypes(int).columns}
        if family == "cox":
            frame, roles["status"] = frame.assign(y=frame.y.abs(), status=frame.y > 0), "status"
        return lambda: vs.select(vs.Problem(frame, "y", **roles), method, **options | more)

    return prepare


def numbered(terms: Any) -> list[int]:
    return [int(term[1:]) for term in terms]


def first_ten(path: vs.Path) -> list[int]:
    return sorted(numbered(path.steps.term[-10:] if path.from_full else path.steps.term[:10]))


def least_error(path: Any) -> float:
    return path.cv.error.min()


def rss(path: vs.Path) -> Any:
    return path.predictor(path.knobs[1:]).errors(path.rows) * path.rows.n


def gone_before_the_last(result: vs.Stability) -> Any:
    """By term, in what share of the resamples. At k = 0.99 only the last is left."""
    return 1 - result.selections.kept(0.99).mean(0)


# Some peers do not rescale the columns inside each fold, or stop sooner: hence the looser tolerances.
TASKS = [
    Task("PAC", TALL, selecting("pac"), first_ten, "leaps:backward", 8),
    Task("Backward", TALL, selecting("backward"), first_ten, "leaps:backward", 8),
    Task("Forward", TALL, selecting("forward"), first_ten, "leaps:forward", 8),
    Task(
        "PAC on 1,000 half-samples",
        SMALL,
        lambda f: lambda: vs.stability(vs.Problem(f, "y"), resamples=1_000),
        gone_before_the_last,
        "leaps:resamples",
        3,
        0.1,  # the two draw different half-samples
    ),
    Task("Forward, 50 steps", WIDE, selecting("forward", max_terms=50), first_ten, "leaps:forward", 200),
    Task("Best subsets", Workload(1_000, 40), selecting("best_subsets"), rss, "leaps:subsets", 350),
    Task("Lasso, 10-fold CV", SMALL, selecting("lasso", True), least_error, "adelie:adelie", 2, 2e-3),
    Task("Lasso, 10-fold CV", SMALL, selecting("lasso", True), least_error, "cv.glmnet:lasso", 6, 2e-3),
    Task("Lasso, 10-fold CV", TALL, selecting("lasso", True), least_error, "LassoCV:lasso_cv", 12, 2e-3),
    Task("Lasso, 10-fold CV", WIDE, selecting("lasso", True), least_error, "cv.glmnet:lasso", 2, 2e-3),
    Task(
        "Group lasso, 10-fold CV",
        CATEGORIES,
        selecting("lasso", True),
        least_error,
        "adelie:adelie_groups",
        2,
        2e-3,
    ),
    Task(
        "Stability selection",
        WIDE,
        selecting("stability_selection", q=20),
        lambda path: sorted(numbered(path.shares.nlargest(2).index)),
        "stabs:stabsel",
        3,
    ),
    Task("PLS, 10-fold CV", TALL, selecting("pls", True, scale=False), least_error, "ikpls:ikpls", 2),
    Task("LARS", TALL, selecting("lars"), first_ten, "lars_path:lars_path", 1),
    Task("LARS", WIDE, selecting("lars"), first_ten, "lars_path:lars_path", 1.5),
    Task(
        "PCR, 10-fold CV",
        TALL,
        selecting("pcr", True, scale=False),
        least_error,
        "PCA per fold:pca_per_fold",
        8,
    ),
    Task(
        "Logistic backward by AIC",
        LOGISTIC,
        selecting("backward", criterion="aic"),
        lambda path: numbered(path.default.trace.term),
        "statsmodels loop:statsmodels_loop",
        100,
    ),
    Task(
        "Logistic lasso, 10-fold CV",
        LOGISTIC,
        selecting("lasso", True),
        least_error,
        "adelie:adelie",
        2,
        2e-3,
    ),
    Task(
        "Logistic lasso, 10-fold CV",
        LOGISTIC,
        selecting("lasso", True),
        least_error,
        "cv.glmnet:logistic_lasso",
        3,
        2e-3,
    ),
    Task(
        "Logistic lasso, 10-fold CV",
        WIDE_LOGISTIC,
        selecting("lasso", True),
        least_error,
        "cv.glmnet:logistic_lasso",
        2,
        2e-3,
    ),
    *(
        Task(
            f"{name} backward by AIC",
            workload,
            selecting("backward", family=name.lower(), criterion="aic"),
            lambda path: numbered(path.default.selected),
            f"step:{name.lower()}_step",
            target,
        )
        for name, workload, target in [("Poisson", COUNTS, 300), ("Cox", TIMES, 100)]
    ),
    *(
        Task(
            f"{name} lasso, 10-fold CV",
            workload,
            selecting("lasso", True, name.lower()),
            least_error,
            f"cv.glmnet:{name.lower()}_lasso",
            2,
            2e-3,
        )
        for name, workload in [("Poisson", COUNTS), ("Cox", TIMES)]
    ),
    Task(
        "PAC by exact leave-one-out",
        Workload(768, 8, 2, 4),
        selecting("pac", criterion="loo"),
        lambda path: path.steps.score[:-1] * 768,
        "glm.fit refits:loo",
        300,
    ),
    Task(
        "Multinomial PAC, 4 classes",
        Workload(5_000, 20, 4),
        selecting("pac", family="multinomial"),
        lambda path: numbered(path.steps.term),
        "MNLogit loop:statsmodels_loop",
        30,
    ),
    Task(
        "Tree, 10-fold CV",
        Workload(5_000, 20),
        selecting("tree", True),
        lambda path: path.at(32).stats["r2"],
        "its scikit-learn fits:tree_fits",
        0.67,
    ),
    Task(
        "Compare 8 methods, nested CV",
        TALL,
        lambda f: lambda: vs.compare(vs.Problem(f, "y"), LINEAR, folds=folds(f)).table,
        lambda table: table.error["lasso"],
        "one LassoCV:lasso_cv",
        1,
        1e-2,
    ),
]


def time_peer(name: str, frame: pd.DataFrame) -> list[float] | str:
    """Seconds, megabytes and the answer; or why there are none."""
    python = os.environ.get(f"{name.split('_')[0].upper()}_PYTHON", sys.executable)  # adelie's, or ikpls's
    in_python = f"def {name}(" in (HERE / "peers.py").read_text()
    command: list[Any] = (
        [python, HERE / "peers.py"] if in_python else [os.environ.get("RSCRIPT", "Rscript"), HERE / "peers.R"]
    )
    with tempfile.NamedTemporaryFile() as file:
        np.concatenate(
            [[len(frame), frame.shape[1] - 1], frame.to_numpy().ravel("F"), lambdas(frame)]
        ).tofile(file.name)
        try:
            result = subprocess.run(
                [*command, name, file.name], capture_output=True, text=True, timeout=PEER_SECONDS
            )
        except subprocess.TimeoutExpired:
            return f"over {PEER_SECONDS} s"
        except FileNotFoundError:
            return "not installed"
    if result.returncode:
        return (
            "not installed"
            if "no package called" in result.stderr or "No module" in result.stderr
            else "failed"
        )
    return [float(word) for word in result.stdout.split()]


def run(seed: int, only: str) -> None:
    row(
        "Task",
        "Rows × columns",
        "varsift, ms",
        "MB",
        "Peer",
        "ms",
        "MB",
        "Speed-up",
        "Target",
        "Same answer",
        header=True,
    )
    for task in (task for task in TASKS if only in task.name):
        frame, (label, name) = task.workload.frame(seed), task.peer.split(":")
        work = task.work(frame)
        megabytes = (work(), allocated(work))[1]  # the first run may compile
        seconds, result = fastest(work)
        ours = partial(row, task.name, task.workload, ms(seconds), f"{megabytes:.0f}", label)
        if isinstance(peer := time_peer(name, frame), str):
            ours(peer, "", "", f"{task.target:g}×", "")
            continue
        answer, ratio = np.atleast_1d(task.answer(result)), peer[0] / seconds
        same = len(answer) == len(peer[2:]) and np.allclose(answer, peer[2:], rtol=task.tolerance)
        speed = f"{ratio:.1f}×" if ratio < 20 else f"{ratio:.0f}×"
        target = f"{task.target:g}×"
        if ratio < task.target:
            target += f" (missed: allows {ms(peer[0] / task.target)}, floor {ms(floor(work))})"
        ours(
            ms(peer[0]),
            f"{peer[1]:.0f}",
            speed,
            target,
            "yes" if same else "NO",
        )
