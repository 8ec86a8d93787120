"""For what misses its target: the time in compiled arithmetic, which no saving in Python could remove."""

import cProfile
import pstats
from collections.abc import Callable
from functools import partial

import core as vs

from .measure import ms, row
from .workloads import SMALL

# Functions whose own time is spent in BLAS, LAPACK, NumPy's exponentials, Numba or scikit-learn's trees.
KERNELS = {
    *(
        "_triangular_root",
        "qr",
        "svd",
        "solve",
        "inverse_root",
        "scores",
        "scores_of",
        "change_together",
        "_toggle",
    ),
    "_pivot",
    *("softmax", "gradient", "hessian", "_largest_variance", "log_p_f"),
    *("descend", "homotopy", "_search_by_deletions", "_fit@_classes.py"),
}
COMPARED = ["pac", "backward", "best_subsets", "lasso", "lars", "pcr", "tree"]
SLIDERS = [("ames", "pac"), ("casp", "tree"), ("pima", "best_subsets"), ("breast_cancer", "best_subsets")]


def floor(work: Callable[[], object]) -> float:
    """In seconds. The profiler slows Python's calls, but not the work inside one."""
    with cProfile.Profile() as profile:
        work()
    functions = pstats.Stats(profile).strip_dirs().stats.items()  # type: ignore[attr-defined]
    return sum(own for (file, _, name), (_, _, own, *_) in functions if {name, f"{name}@{file}"} & KERNELS)


def slider_figures(sample: str, method: str) -> None:
    problem = vs.SAMPLES[sample].problem()
    vs.validation.Evidence(vs.select(problem, method), problem.splitter).gather()


def run(seed: int, only: str) -> None:
    vs.warm_up()
    jobs: dict[str, Callable[[], object]] = {
        f"The slider's figures: {method} on {name}": partial(slider_figures, name, method)
        for name, method in SLIDERS
    }
    problem = vs.Problem(SMALL.frame(seed), "y")
    jobs[f"One first Compare, on {SMALL}"] = partial(vs.compare, problem, COMPARED)
    row("Work", "Floor on one core, ms", header=True)
    for name, work in jobs.items():
        if only in name:
            row(name, ms(floor(work)))
