"""An analysis on a table. The pages, the report, the script and the command all draw on this."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from .. import export
from ..models import Model
from ..path import Path
from ..path.resampling import HALF_SAMPLES
from ..problem import Problem
from ..reading import Table
from ..support.errors import Notice, VarsiftError
from ..support.progress import stage
from ..validation import (
    BASELINES,
    Assessment,
    Comparison,
    Evidence,
    Resampling,
    Stability,
    assess,
    repeated_folds,
    select,
    stability,
)
from .analysis import Analysis
from .lineup import Lineup
from .recipe import Recipe

MAX_SHUFFLES = 100


class Results:
    """Each is worked out when first asked for. `truth` names the true variables of a simulation."""

    def __init__(
        self,
        analysis: Analysis,
        table: Table,
        test: Table | None = None,
        truth: Collection[str] | None = None,
    ) -> None:
        self.analysis, self.table, self.test, self.truth = analysis, table, test, truth
        self._results: dict[str, Any] = {}

    def remember[T](self, key: object, work: Callable[[], T], doing: str) -> T:
        """The key holds whatever the result depends on, beyond the problem. `doing` names the work."""
        if repr(key) not in self._results:
            self._results[repr(key)] = work()
        return self._results[repr(key)]

    def remembers(self, key: object) -> bool:
        return repr(key) in self._results

    @cached_property
    def problem(self) -> Problem:
        return self.remember(
            "problem", partial(self.analysis.problem, self.table, self.test), "Preparing the data"
        )

    @cached_property
    def lineup(self) -> Lineup:
        return Lineup(self.analysis, self.problem)

    @property
    def in_hand(self) -> Recipe:
        """The model to predict with, and to export."""
        return self.lineup.recipe(self.lineup.model)

    def notices(self) -> list[Notice]:
        return self.remember("notices", lambda: self.problem.notices, "Checking the data")

    def path(self, recipe: Recipe) -> Path:
        work = partial(select, self.problem, recipe.method, folds=None, **recipe.options)
        return self.remember(
            ("path", recipe.method, recipe.options), work, f"Running {replace(recipe, at=None).label}"
        )

    def evidence(self, recipe: Recipe) -> Evidence:
        """As far as it has been gathered."""
        work = partial(Evidence, self.path(recipe), self.problem.splitter)
        return self.remember(("evidence", recipe.method, recipe.options), work, "")

    def validated(self, recipe: Recipe) -> Path:
        """The path, with its cross-validation curve."""
        self.evidence(recipe).validate()
        return self.path(recipe)

    def halves(self, recipe: Recipe) -> Resampling:
        """Those that the slider shows, all of them."""
        halves = self.evidence(recipe).halves
        halves.run()
        return halves

    def default_point(self, recipe: Recipe) -> float:
        path = self.path(recipe)
        return (self.validated(recipe) if path.tuning else path).default_knob

    def point(self, recipe: Recipe) -> float:
        return self.default_point(recipe) if recipe.at is None else recipe.at

    def predicting_model(self, recipe: Recipe) -> Model:
        """The model, with the cross-validation behind its prediction intervals done."""
        path, at = self.path(recipe), self.point(recipe)

        def work() -> Model:
            model = path.at(at)
            _ = model.margin
            return model

        return self.remember(("predicting", recipe), work, "Cross-validating for the intervals")

    def paper_table(self, recipe: Recipe) -> export.PaperTable:
        """With the stability that the slider shows."""
        path, at, count = self.path(recipe), self.point(recipe), self.analysis.bootstraps

        def work() -> export.PaperTable:
            model, stability = path.at(at), None
            if not path.own_selections and model.regression and self.evidence(recipe).halves.is_exact_at(at):
                with suppress(VarsiftError):
                    stability = self.halves(recipe).run().kept(at).mean(0)
            return export.paper_table(model, count, stability)

        return self.at_point(("paper", count), recipe, work, "Bootstrapping the selection")

    def at_point[T](self, key: object, recipe: Recipe, work: Callable[[], T], doing: str = "") -> T:
        """For a result that holds at one point of a path."""
        return self.remember((key, recipe), work, doing)

    @cached_property
    def compared(self) -> dict[str, Recipe]:
        """By label. A method whose model is pinned stands there only once."""
        lineup = self.lineup
        pins = [lineup.recipe(name) for name in lineup.compared if isinstance(name, int)]
        names = [
            n for n in lineup.compared if isinstance(n, int) or not self._is_among(lineup.recipe(n), pins)
        ]
        compared: dict[str, Recipe] = {}
        for name in names:
            label = lineup.label_with_point(name)
            while label in compared:
                label += "′"
            compared[label] = lineup.recipe(name)
        return compared

    @property
    def folds(self) -> int:
        return min(self.analysis.folds, self.problem.splitter.most_folds(self.problem.rows))

    def comparison(self, meanwhile: Callable[[Mapping[str, Assessment]], None] | None = None) -> Comparison:
        """Each method's assessment is remembered by itself, so changing one does not rerun the others.

        `meanwhile` is given those that are finished, whenever another has yet to be worked out.
        """
        problem, folds = self.problem, self.folds
        shared = self.remember(("folds", folds), partial(repeated_folds, problem, folds), "Comparing")
        entries = {label: recipe.entry for label, recipe in self.compared.items()}
        entries |= {name: (name, {}) for name in BASELINES}
        assessments: dict[str, Assessment] = {}
        for label, entry in entries.items():
            key, work = ("assessment", folds, entry), partial(assess, problem, shared, *entry)
            if meanwhile and assessments and label in self.compared and not self.remembers(key):
                meanwhile(assessments)
            assessments[label] = self.remember(key, work, f"Comparing: {label}")
        return self.remember(
            ("comparison", folds, entries), partial(Comparison, problem, assessments, entries), "Comparing"
        )

    def optimism(self, comparison: Comparison) -> str:
        key = "optimism", self.folds, comparison.entries
        return self.remember(key, lambda: comparison.optimism, "Comparing on rows split at random")

    def stability(self) -> Stability:
        """Of the model in hand, with the spread of its coefficients worked out."""
        recipe, analysis = self.in_hand, self.analysis
        at, settings = self.point(recipe), (analysis.resamples, analysis.resampling, analysis.seed)
        if settings == (HALF_SAMPLES, "halves", 0) and self.evidence(recipe).halves.is_exact_at(at):
            resampling = self.halves(recipe)
        else:
            path = self.path(recipe)
            resampling = Resampling(path, self.problem.splitter, *settings, np.union1d(path.grid, [at]))

        def work() -> Stability:
            with stage(0, 0.7):
                result = Stability.of(resampling, at)
            with stage(0.7, 1):
                _ = result.effects
            return result

        return self.remember(("stability", replace(recipe, at=at), settings), work, "Resampling")

    def shuffled(self) -> Stability:
        """What the method of the model in hand finds when there is nothing to find."""
        recipe, analysis = self.in_hand, self.analysis
        settings: dict[str, Any] = {"at": recipe.at, "seed": analysis.seed, **recipe.options}
        count = min(analysis.resamples, MAX_SHUFFLES)
        work = partial(stability, self.problem, recipe.method, resamples=count, shuffle=True, **settings)
        return self.remember(("shuffled", recipe, count, analysis.seed), work, "Shuffling")

    def for_report(self, whole: bool = True) -> tuple[Problem, Path, float | None, Any, Any]:
        """The arguments of the report and of the methods paragraph, with all their long work done."""
        recipe, problem = self.in_hand, self.problem
        path = self.validated(recipe) if self.path(recipe).tuning else self.path(recipe)
        self.notices()
        comparison = self.comparison() if whole and self.compared else None
        if comparison:
            self.optimism(comparison)
        return problem, path, recipe.at, comparison, self.stability() if whole else None

    def script(self, recipe: Recipe, table_code: str, test_code: str, with_comparison: bool) -> str:
        """Python that prints the tables that the app shows. The codes give the table and any test file."""
        compared = None
        if with_comparison and self.compared:
            compared = {
                "methods": {label: r.entry for label, r in self.compared.items()},
                "folds": self.folds,
            }
        return export.python_script(
            self.problem,
            table_code,
            recipe.method,
            recipe.options,
            recipe.at,
            compared,
            test_code,
            self.truth,
            self.analysis.bootstraps,
        )

    def _is_among(self, recipe: Recipe, pins: list[Recipe]) -> bool:
        """A method that tunes itself does so again in every fold, so no fixed point is the same."""
        points = [pin.at for pin in pins if replace(pin, at=recipe.at) == recipe]
        if not points or (recipe.at is None and self.path(recipe).tuning):
            return False
        return self.point(recipe) in points
