"""Results to take away: tables, scripts and a report. All are built in memory."""

from importlib import import_module
from typing import Any

from .paragraph import methods_paragraph
from .scripts import python_script, r_bundle, r_script, reading_code
from .spreadsheets import safe_csv, with_predictions
from .tables import (
    ResultTable,
    accuracy_table,
    beside_full_model,
    candidates_table,
    cv_table,
    frequent_models_table,
    full_model_table,
    inclusion_table,
    kept_table,
    model_table,
    steps_table,
    substitutes_table,
    term_checks_table,
)

__all__ = [
    "ResultTable",
    "accuracy_table",
    "beside_full_model",
    "candidates_table",
    "cv_table",
    "frequent_models_table",
    "full_model_table",
    "html_report",
    "inclusion_table",
    "kept_table",
    "methods_paragraph",
    "model_table",
    "python_script",
    "r_bundle",
    "r_script",
    "reading_code",
    "safe_csv",
    "steps_table",
    "substitutes_table",
    "term_checks_table",
    "with_predictions",
]


def __getattr__(name: str) -> Any:
    """Only the report needs plotly, which is slow to load."""
    if name == "html_report":
        return import_module(".report", __name__).html_report
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
