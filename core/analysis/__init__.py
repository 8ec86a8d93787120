"""An Analysis is every choice that a user has made. `Results` turns it and a table into what they see."""

from .analysis import SEARCHES, Analysis
from .changes import Snapshot, describe_change
from .questions import QUESTIONS, answer
from .recipe import Recipe
from .results import Results

__all__ = ["QUESTIONS", "SEARCHES", "Analysis", "Recipe", "Results", "Snapshot", "answer", "describe_change"]
