"""What pages and charts show about a table, a problem or one model, beyond its own results."""

from .diagnostics import (
    classifier_workings,
    confusion,
    fitted_curve,
    residual_checks,
    roc_curves,
    textbook_summary,
)
from .distributions import distribution
from .influence import influential_rows
from .overview import class_levels, correlations, describe_columns, event_choices, guess_target, test_markers

__all__ = [
    "class_levels",
    "classifier_workings",
    "confusion",
    "correlations",
    "describe_columns",
    "distribution",
    "event_choices",
    "fitted_curve",
    "guess_target",
    "influential_rows",
    "residual_checks",
    "roc_curves",
    "test_markers",
    "textbook_summary",
]
