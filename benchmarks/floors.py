"""For what misses its target: the time in compiled arithmetic, which no saving in Python could remove."""

import cProfile
import pstats
from collections.abc import Callable

# Functions whose own time is spent in BLAS, LAPACK, NumPy's exponentials, Numba, Arrow or scikit-learn.
KERNELS = {
    *("square_root", "_well_conditioned_part", "_coordinates", "_by_qr"),
    *(
        "qr",
        "svd",
        "solve",
        "inverse_root",
        "_factored",
        "_toggle",
        "moved@stacked_sweep.py",
        "changes@stacked_sweep.py",
    ),
    *("scores", "scores_of", "softmax", "gradient", "_gradient", "hessian", "_largest_variance", "log_p_f"),
    *("descend", "homotopy", "_search_by_deletions", "_fit@_classes.py", "_parsed", "cast@compute.py"),
    *("at@newton.py", "fitted@bounds.py", "evaluate@poisson_likelihood.py", "find_gaps"),
    *("risks", "shared_out", "means", "information@risk_sets.py", "greatest_falls_in_pairs"),
}


def floor(work: Callable[[], object]) -> float:
    """In seconds. The profiler slows Python's calls, but not the work inside one."""
    with cProfile.Profile() as profile:
        work()
    functions = pstats.Stats(profile).strip_dirs().stats.items()  # type: ignore[attr-defined]
    return sum(own for (file, _, name), (_, _, own, *_) in functions if {name, f"{name}@{file}"} & KERNELS)
