"""A method's path, with its cross-validation."""

from typing import Any, Literal

from ..data.dealing import FoldSpec
from ..methods import configure, method_named
from ..path import Path
from ..problem import Problem
from ..progress import Progress, reporting, stage
from ..threads import one_thread
from .folds import Folds, with_folds


@one_thread()
def select(
    problem: Problem,
    method: str = "pac",
    *,
    folds: FoldSpec | Literal["auto"] | None = "auto",
    seed: int = 0,
    progress: Progress | None = None,
    **options: Any,
) -> Path:
    """Every model that the method gives, along its knob.

    `folds` is a count or a label for each row. By default a method is cross-validated, on 10 folds, only if
    it needs that to pick its default point. With None, that is put off until the default is asked for.
    """
    rows = problem.rows
    run = configure(method, options, rows.outcome)
    given = None if isinstance(folds, str) and folds == "auto" else folds
    now = folds is not None and (given is not None or method_named(method).tuning is not None)
    with reporting(progress):
        with stage(0, 0.1 if now else 1):
            split = Folds(rows, problem.for_rows_used(given), seed) if now else None
            path = with_folds(run, rows, lambda: split or Folds(rows, None, seed))
            path.prepare()
        if now:
            with stage(0.1, 1):
                path.cv = path.cross_validate()
    return path
