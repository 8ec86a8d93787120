"""Simulations whose truth is known: the Data page's simulator, and those behind the lessons."""

from .lesson import Control, Lesson, Scene
from .simulator import Simulation

__all__ = ["Control", "Lesson", "Scene", "Simulation", "lessons"]


def lessons() -> dict[str, Lesson]:
    """By name, in teaching order. Imported on demand, because they bring plotly with them."""
    from . import big_data, classes, classics, components, lars, lasso, line, noise, splits, twins, visits

    modules = (big_data, classics, noise, visits, lasso, lars, twins, components, line, classes, splits)
    return {lesson.name: lesson for module in modules for lesson in module.LESSONS}
