"""The visitor's choices, turned into results by the engine."""

import io
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any, TypeVar

import core as vs
from core import (
    Comparison,
    Model,
    Sample,
    Simulation,
    Stability,
    Table,
    VarsiftError,
    charts,
    export,
    inspection,
    validation,
)

from .cache import PUBLIC, private
from .workspace import Recipe, Upload, Workspace

T = TypeVar("T")

LOST = (
    "Your uploaded file is gone: it is never stored, so a refresh or a shared link cannot bring it back. "
    "On the Data page, upload it again or pick a sample."
)
BROKEN = "This link names data that varsift does not have. On the Data page, pick a sample or upload a file."


def table_of(space: Workspace) -> Table:
    source, reading = space.source, dict(space.reading)
    if source is None:
        raise VarsiftError(BROKEN if space.picks.get("broken link") else LOST)
    if isinstance(source, Sample):
        return PUBLIC.get(("table", source.name), source.table, "Reading the sample")
    cache = private("table", 1, (repr(source), reading))
    if isinstance(source, Simulation):
        return cache.get("table", source.table, "Simulating")
    return cache.get(
        "table", lambda: vs.read_table(io.BytesIO(source.content), **reading), "Reading the file"
    )


def other_table(upload: Upload, purpose: str, read: Callable[..., Table], scope: object = None) -> Table:
    """A second file, by `read` with the visitor's options. `scope` is whatever else that depends on."""
    cache = private(purpose, 1, (upload.token, dict(upload.reading), scope))
    return cache.get(purpose, lambda: read(io.BytesIO(upload.content), **upload.reading), "Reading the file")


class Study:
    """The current problem and its results. Each is remembered under the choices that it depends on."""

    def __init__(self, space: Workspace) -> None:
        self.space, self.table, source = space, table_of(space), space.source
        if space.target is None or (space.target not in self.table.frame and space.reading):
            space.aim_at(inspection.guess_target(self.table))
        target, options = str(space.target), dict(space.options)
        self._key = repr(
            (
                source.name if isinstance(source, Sample) else source,
                space.reading,
                target,
                sorted(options.items()),
            )
        )
        if space.picks.setdefault("problem", self._key) != self._key:
            space.picks["problem"] = self._key
            for setting in space.settings.values():
                if setting.anchor and setting.anchor[0].kind != "intervals":
                    setting.knob = None  # unlike k or alpha, a lambda or a size belongs to its data
        own = private("results", 60, self._key)
        self._validated: set[str] = private("validated", 1, self._key).get("all", set, "Working")
        shipped = isinstance(source, Sample) and (target, options) == (source.target, source.options)
        self._cache = PUBLIC if shipped else own
        if isinstance(test := options.get("test"), Upload):
            options["test"] = other_table(test, "test", vs.read_table)
        self.problem = self.remember(
            "problem", lambda: vs.Problem(self.table, target, **options), "Preparing the data"
        )
        self.truth = source.truth if isinstance(source, Simulation) and target == "y" else None

    def remember(self, key: object, work: Callable[[], T], doing: str = "Working") -> T:
        return self._cache.get((self._key, key), work, doing)

    def notices(self) -> list[vs.Notice]:
        return self.remember("notices", lambda: self.problem.notices, "Checking the data")

    def recipe(self, method: str) -> Recipe:
        return self.space.recipe(method, self.problem)

    def recipes(self) -> dict[str, Recipe]:
        """Every method as the visitor left it, then the pinned models."""
        return {method.title: self.recipe(name) for name, method in vs.METHODS.items()} | self.space.pins

    def view(self, recipe: Recipe) -> charts.PathView:
        def work() -> charts.PathView:
            path = vs.select(self.problem, recipe.method, folds=None, **recipe.options)
            return charts.PathView(path, colours, self.truth)

        colours = self.remember("colours", lambda: charts.term_colours(self.problem.rows))
        return self.remember(
            ("path", recipe.method, recipe.options), work, f"Running {vs.METHODS[recipe.method].title}"
        )

    def validated(self, recipe: Recipe) -> vs.Path:
        """The path, with its cross-validation curve."""
        path = self.view(recipe).path
        self.remember(("cv", recipe.method, recipe.options), lambda: path.cv_curve, "Cross-validating")
        self._validated.add(repr((recipe.method, recipe.options)))
        return path

    def has_validated(self, recipe: Recipe) -> bool:
        """Whether this visitor has seen the curve. Another's work on a shared path must not show."""
        return repr((recipe.method, recipe.options)) in self._validated

    def default_point(self, recipe: Recipe) -> float:
        path = self.view(recipe).path
        return (self.validated(recipe) if path.tuning else path).default_knob

    def point(self, recipe: Recipe) -> float:
        return self.default_point(recipe) if recipe.at is None else recipe.at

    def model(self, recipe: Recipe) -> Model:
        path, at = self.view(recipe).path, self.point(recipe)
        return self.at_point("model", recipe, lambda: path.at(at))

    def predicting_model(self, recipe: Recipe) -> Model:
        """The model, with the cross-validation behind its prediction intervals done."""

        def work() -> Model:
            model = self.view(recipe).path.at(self.point(recipe))
            _ = model.margin
            return model

        return self.remember(("predicting", recipe), work, "Cross-validating for the intervals")

    def at_point(self, key: object, recipe: Recipe, work: Callable[[], T]) -> T:
        """For the small results of each slider position, which must not crowd out the costly ones."""
        return private("point", 20, (self._key, recipe)).get(key, work, "Working")

    def comparison(self, recipes: dict[str, Recipe], folds: int) -> Comparison:
        """Each method's assessment is remembered by itself, so changing one does not rerun the others."""
        shared = self.remember(("folds", folds), lambda: validation.repeated_folds(self.problem, folds))
        entries = comparison_arguments(recipes, folds)["methods"] | {
            name: (name, {}) for name in validation.BASELINES
        }
        assessments = {
            label: self.remember(
                ("assessment", folds, entry),
                partial(validation.assess, self.problem, shared, *entry),
                f"Comparing: {label}",
            )
            for label, entry in entries.items()
        }
        return private("comparison", 1, (self._key, folds, entries)).get(
            "all", lambda: Comparison(self.problem, assessments), "Comparing"
        )

    def stability(
        self, recipe: Recipe, resampling: str, resamples: int, seed: int, shuffle: bool = False
    ) -> Stability:
        at = recipe.at if shuffle else self.point(recipe)

        def work() -> Stability:
            return vs.stability(
                self.problem,
                recipe.method,
                at=at,
                resamples=resamples,
                resampling=resampling,
                shuffle=shuffle,
                seed=seed,
                **recipe.options,
            )

        return self.remember(
            ("stability", recipe, resampling, resamples, seed, shuffle),
            work,
            "Shuffling" if shuffle else "Resampling",
        )

    def script(self, recipe: Recipe, compared: dict[str, Any] | None = None) -> str:
        source, test = self.space.source, self.space.options.get("test")
        if isinstance(source, Upload):
            code = export.reading_code(source.name, self.space.reading)
        else:
            code = (
                f"vs.SAMPLES[{source.name!r}].table()"
                if isinstance(source, Sample)
                else f"vs.{source!r}.table()"
            )
        test_code = export.reading_code(test.name, test.reading) if isinstance(test, Upload) else ""
        return export.python_script(
            self.problem, code, **asdict(recipe), compared=compared, test_source=test_code, truth=self.truth
        )


def comparison_arguments(recipes: dict[str, Recipe], folds: int) -> dict[str, Any]:
    methods = {
        label: (r.method, r.options | ({} if r.at is None else {"at": r.at})) for label, r in recipes.items()
    }
    return {"methods": methods, "folds": folds}
