"""Results to take away: tables, scripts and a report. All are built in memory."""

from importlib import import_module
from typing import Any

from .documents import as_excel, as_html, as_latex, as_markdown, as_word
from .paper import PaperTable, paper_table
from .paragraph import methods_paragraph
from .scripts import python_script, r_bundle, r_script, reading_code
from .spreadsheets import safe_csv, with_predictions
from .tables import (
    ResultTable,
    accuracy_so_far,
    accuracy_table,
    candidates_table,
    cv_table,
    frequent_models_table,
    inclusion_table,
    kept_table,
    performance_figures,
    steps_table,
    substitutes_table,
    term_checks_table,
    threshold_figures,
)
from .take_away import TAKE_AWAY

__all__ = [
    "TAKE_AWAY",
    "PaperTable",
    "ResultTable",
    "accuracy_so_far",
    "accuracy_table",
    "as_excel",
    "as_html",
    "as_latex",
    "as_markdown",
    "as_word",
    "candidates_table",
    "cv_table",
    "frequent_models_table",
    "html_report",
    "inclusion_table",
    "kept_table",
    "methods_paragraph",
    "paper_table",
    "performance_figures",
    "python_script",
    "r_bundle",
    "r_script",
    "reading_code",
    "safe_csv",
    "steps_table",
    "substitutes_table",
    "term_checks_table",
    "threshold_figures",
    "with_predictions",
]


def __getattr__(name: str) -> Any:
    """Only the report needs plotly, which is slow to load."""
    if name == "html_report":
        return import_module(".report", __name__).html_report
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
