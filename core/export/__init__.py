"""Results to take away: tables, scripts and a report. All are built in memory."""

from .report import html_report, methods_paragraph
from .scripts import python_script, r_bundle, r_script, reading_code
from .tables import accuracy_table, safe_csv, with_predictions

__all__ = [
    "accuracy_table",
    "html_report",
    "methods_paragraph",
    "python_script",
    "r_bundle",
    "r_script",
    "reading_code",
    "safe_csv",
    "with_predictions",
]
