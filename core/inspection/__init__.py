"""What pages and charts show about a table, a problem or one model, beyond its own results."""

from .diagnostics import (
    classifier_workings,
    confusion,
    fitted_curve,
    hits_sentence,
    residual_checks,
    roc_curves,
    term_checks,
    textbook_summary,
)
from .distributions import distribution
from .events import counts_by_expected, survival_by_risk_group
from .influence import influential_rows
from .overview import (
    class_levels,
    correlations,
    describe_columns,
    event_choices,
    guess_target,
    partner_choices,
    test_markers,
)
from .performance import Performance
from .series import series_of

__all__ = [
    "Performance",
    "class_levels",
    "classifier_workings",
    "confusion",
    "correlations",
    "counts_by_expected",
    "describe_columns",
    "distribution",
    "event_choices",
    "fitted_curve",
    "guess_target",
    "hits_sentence",
    "influential_rows",
    "partner_choices",
    "residual_checks",
    "roc_curves",
    "series_of",
    "survival_by_risk_group",
    "term_checks",
    "test_markers",
    "textbook_summary",
]
