"""From a table and the user's options to a Problem. `preparation` has the steps in order."""

from .problem import Problem
from .samples import APP_FOLDER, SAMPLES, Sample
from .spec import MIN_ROWS, ROLES, ROW_ROLES, Test, names_in

__all__ = ["APP_FOLDER", "MIN_ROWS", "ROLES", "ROW_ROLES", "SAMPLES", "Problem", "Sample", "Test", "names_in"]
