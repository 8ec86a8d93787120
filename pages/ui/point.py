"""Where the slider stands, as the tabs and the slider's own parts need it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from core import Analysis, Model, Recipe, charts, validation

from .background import Background
from .study import Study


@dataclass(frozen=True)
class Point:
    study: Study
    recipe: Recipe
    view: charts.PathView
    slider: charts.Slider
    at: float
    model: Model

    @property
    def path(self) -> Any:
        """A page knows its own method, and may use what only that kind of path has."""
        return self.view.path

    @property
    def shown_at(self) -> float:
        """A count goes no further than the path does."""
        return min(self.at, self.view.limits[1])

    def staying(self, analysis: Analysis, at: float) -> Analysis:
        """With the point held, if the method would choose another on the changed data."""
        return analysis.with_point(self.recipe.method, at) if self.path.default_rule else analysis

    def gathering(self, at: float) -> tuple[validation.Evidence, Background]:
        """The evidence that holds at that value of the knob."""
        return self.study.gathering(self.recipe, at if self.view.lies_between_frames(at) else None)

    def remember[T](self, key: object, work: Callable[[], T]) -> T:
        return self.study.at_point(key, self.recipe, work)
