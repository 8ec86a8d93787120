"""A method's path, with its cross-validation."""

from typing import Any, Literal

from ..data.dealing import FoldSpec
from ..data.folds import Folds
from ..methods import configure
from ..path import Path
from ..problem import Problem
from ..progress import Progress, reporting, stage
from ..threads import one_thread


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
    configured = configure(method, options, problem.rows.outcome)
    given = None if isinstance(folds, str) and folds == "auto" else folds
    now = given is not None or (folds is not None and configured.kind.tuning is not None)
    split = Folds(problem.rows, problem.for_rows_used(given), seed)
    with reporting(progress):
        with stage(0, 0.1 if now else 1):
            if now:
                split.summarise()
            path = configured(problem.rows, split, wants_cv=now)
            path.prepare()
        if now:
            with stage(0.1, 1):
                _ = path.cv
    return path
