"""A method's path, with its cross-validation."""

from typing import Any, Literal

from ..methods import configure
from ..path import Path
from ..problem import Problem
from ..splitting import FoldSpec
from ..support.progress import Progress, reporting, stage
from ..support.threads import one_thread

PATH_SHARE = 0.1  # of the work, if the path is cross-validated too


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
    configured = configure(method, options, problem.outcome_family)
    if isinstance(folds, str) and folds == "auto":
        folds, validate_now = None, configured.kind.tuning is not None
    else:
        validate_now = folds is not None
    split = problem.folds(folds, seed)
    with reporting(progress):
        with stage(0, PATH_SHARE if validate_now else 1):
            path = configured(split.all_rows if validate_now else problem.rows, split, validate_now)
            path.prepare()
        if validate_now:
            with stage(PATH_SHARE, 1):
                _ = path.cv
    return path
