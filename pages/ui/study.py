"""A visitor's results: the engine's, kept in the right cache, with what only the pages need."""

import io
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

import core as vs
from core import (
    Model,
    Recipe,
    Results,
    Sample,
    Simulation,
    Table,
    VarsiftError,
    charts,
    export,
    progress,
    validation,
)

from .background import Background
from .cache import PUBLIC, Cache
from .workspace import Upload, Workspace


def table_of(space: Workspace) -> Table:
    source, reading = space.source, dict(space.analysis.reading)
    if source is None:
        raise VarsiftError(space.absence)
    if isinstance(source, Sample):
        return PUBLIC.get(("table", source.name), source.table, "Reading the sample")
    if isinstance(source, Simulation):
        return space.cache("simulation", 1, source).get("table", source.table, "Simulating")
    return uploaded_table(space, "table", replace(source, reading=reading))


def uploaded_table(
    space: Workspace,
    purpose: str,
    upload: Upload,
    read: Callable[..., Table] = vs.read_table,
    scope: object = None,
) -> Table:
    """By `read`, with the upload's options. `scope` is whatever else that depends on."""
    cache = space.cache(purpose, 1, (upload.token, upload.reading, scope))
    return cache.get(purpose, lambda: read(io.BytesIO(upload.content), **upload.reading), "Reading the file")


def test_upload(space: Workspace) -> Upload | None:
    """The test file, if one is in use, with its options."""
    reading, upload = space.analysis.test_reading, space.files.get("test")
    return None if reading is None or upload is None else replace(upload, reading=dict(reading))


class Study(Results):
    """A test file that cannot be used is passed over, and `test_trouble` says why."""

    def __init__(self, space: Workspace) -> None:
        self.space, self.test_trouble = space, ""
        analysis, table, truth = space.analysis, table_of(space), space.truth
        if analysis.test_reading is not None:
            try:
                self._begin(analysis, table, test_upload(space), truth)
                _ = self.problem.test_rows
                return
            except VarsiftError as error:
                self.test_trouble = str(error)
        self._begin(replace(analysis, test_reading=None), table, None, truth)

    def _begin(
        self, analysis: vs.Analysis, table: Table, test: Upload | None, truth: list[str] | None
    ) -> None:
        space, source = self.space, self.space.source
        super().__init__(analysis, table, uploaded_table(space, "test", test) if test else None, truth)
        self._test_upload = test
        data = source.name if isinstance(source, Sample) else source
        self._key = repr((data, analysis.reading, analysis.target, sorted(analysis.options.items()), test))
        # The last set-up's results are kept too, so that trying something and undoing it loses no work.
        self._own = space.cache("results", 2, (data, analysis.reading)).get(self._key, partial(Cache, 60))
        self._notes: set[object] = space.cache("notes", 4, None).get(self._key, set)
        as_shipped = isinstance(source, Sample) and (analysis.target, analysis.options) == (
            source.target,
            source.options,
        )
        self._shares = as_shipped and analysis.test_reading is None and "out of time" not in self._notes
        vars(self).pop("problem", None)
        _ = self.problem

    def remember[T](self, key: object, work: Callable[[], T], doing: str = "") -> T:
        if not self._shares:
            return self._own.get(key, work, doing)
        try:
            return PUBLIC.get((self._key, key), partial(progress.repeatable, work), doing)
        except progress.OutOfTime as late:  # how far it got depends on the server's load, so go on unshared
            result = late.lesser_result
            self._own.get(key, lambda: result)
            self._notes.add("out of time")
            st.rerun()

    def remembers(self, key: object) -> bool:
        return (self._key, key) in PUBLIC if self._shares else key in self._own

    def at_point[T](self, key: object, recipe: Recipe, work: Callable[[], T], doing: str = "") -> T:
        """For the small results of each slider position, which must not crowd out the costly ones."""
        return self.space.cache("point", 20, (self._key, self._shares, recipe)).get(key, work, doing)

    def view(self, recipe: Recipe) -> charts.PathView:
        path, colours = self.path(recipe), self.remember("colours", lambda: charts.term_colours(self.problem))
        work = partial(charts.PathView, path, colours, self.truth)
        return self.remember(("view", recipe.method, recipe.options), work)

    def slider(self, recipe: Recipe) -> charts.Slider:
        view = self.view(recipe)
        return self.remember(("slider", view.token), partial(charts.Slider, view), "Laying out the slider")

    def gathering(self, recipe: Recipe, point: float | None = None) -> tuple[validation.Evidence, Background]:
        """The path's evidence, or that of a point between its frames; and the one job that gathers it."""
        path = self.path(recipe)

        def begin() -> tuple[validation.Evidence, Background]:
            evidence = validation.Evidence(path, self.problem.splitter, point)
            return evidence, Background(evidence.gather)

        if point is not None:
            return self.at_point("gathering", replace(recipe, at=point), begin)
        return self.remember(("gathering", recipe.method, recipe.options), begin)

    def evidence(self, recipe: Recipe) -> validation.Evidence:
        return self.gathering(recipe)[0]

    def validated(self, recipe: Recipe) -> vs.Path:
        evidence, background = self.gathering(recipe)
        background.wait(lambda: evidence.cv_is_settled, "Cross-validating")
        if evidence.cv_refusal:
            raise VarsiftError(evidence.cv_refusal)
        return evidence.path

    def halves(self, recipe: Recipe) -> validation.Resampling:
        evidence, background = self.gathering(recipe)
        background.wait(lambda: evidence.is_complete, "Resampling")
        return evidence.halves

    def model(self, recipe: Recipe) -> Model:
        return self.at_point("model", recipe, partial(self.path(recipe).at, self.point(recipe)))

    def code(self, recipe: Recipe, with_comparison: bool = False) -> str:
        source, test = self.space.source, self._test_upload
        if isinstance(source, Upload):
            table_code = export.reading_code(source.name, self.analysis.reading)
        elif isinstance(source, Sample):
            table_code = f"vs.SAMPLES[{source.name!r}].table()"
        else:
            table_code = f"vs.{source!r}.table()"
        test_code = export.reading_code(test.name, test.reading) if test else ""
        return self.script(recipe, table_code, test_code, with_comparison)
