"""From a table and the user's options to a Problem. `preparation` has the steps in order."""

from .problem import Problem
from .samples import APP_FOLDER, SAMPLES, Sample
from .spec import GAP_WAYS, MIN_ROWS, PARTNER_ROLES, ROLES, ROW_ROLES, Test

__all__ = [
    "APP_FOLDER",
    "GAP_WAYS",
    "MIN_ROWS",
    "PARTNER_ROLES",
    "ROLES",
    "ROW_ROLES",
    "SAMPLES",
    "Problem",
    "Sample",
    "Test",
]
