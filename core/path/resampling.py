"""A method repeated on resamples of the rows. The work can be stopped, and taken up again."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Protocol

import numpy as np

from ..models import Predictor
from ..rows import DrawnSets, Pace, Rows, RowSets
from ..splitting import Splitter, seeded
from ..support.arrays import Floats, Ints, Mask
from ..support.errors import VarsiftError
from ..support.progress import stage
from ..support.threads import one_thread
from .knob import check_choice, checked_number
from .selections import Selections

MAX_RESAMPLES = 100_000
RESAMPLINGS = {"halves": "half-samples", "bootstrap": "bootstrap samples"}
HALF_SAMPLES = 100  # behind the stability that stands beside a variable


class Repeatable(Protocol):
    """What is needed of a Path, which describes each."""

    rows: Rows

    @property
    def edges(self) -> Floats | None: ...
    @property
    def grid(self) -> Floats: ...
    @property
    def pace(self) -> Pace: ...
    @property
    def own_selections(self) -> Selections | None: ...
    def needs_full_model(self, rows: Rows) -> bool: ...
    def selections(self, sets: RowSets, knobs: Floats | None) -> Selections: ...
    def predictors(self, sets: RowSets, knobs: Floats) -> Iterator[Predictor]: ...
    def refitted(self, rows: Rows, knob: float, kept: Mask) -> Predictor: ...


class Resampling[P: Repeatable]:
    """`selections` are those of the resamples so far, which is all of them once `run` has returned.

    They are exact at `knobs`, by default the path's grid; and if the path has intervals, everywhere.
    """

    def __init__(
        self,
        path: P,
        splitter: Splitter,
        count: int,
        kind: str = "halves",
        seed: int = 0,
        knobs: Floats | None = None,
    ) -> None:
        check_choice("resampling", kind, RESAMPLINGS)
        self.count = int(checked_number("resamples", count, 2, MAX_RESAMPLES, whole=True))
        self.path, self.kind, self._splitter, self._seed = path, kind, splitter, seed
        self.done = 0
        self.failures: dict[int, VarsiftError] = {}  # by resample
        self._knobs = None if path.edges is not None else (path.grid if knobs is None else knobs)
        self._parts: list[Selections] = []

    @property
    def selections(self) -> Selections | None:
        parts = self._parts.copy()
        return Selections.joined(parts) if parts else None

    def is_exact_at(self, point: float) -> bool:
        return self._knobs is None or point in self._knobs

    @one_thread()
    def run(self) -> Selections:
        for count, parts in self._each_batch(self._select, self.done):
            self._parts += parts
            self.done += count
        if selections := self.selections:
            return selections
        raise VarsiftError(f"The method could not run on any resample. {self.failures[0]}")

    def effects(self, point: float) -> Floats:
        """By resample on which the method could run, and term."""
        kept, effects = self.run().kept(point), list[Floats]()
        for i, positions in enumerate(islice(self._draws(), self.count)):
            if i not in self.failures:
                with stage(i / self.count, (i + 1) / self.count), one_thread():
                    rows = self._sets([positions])[0]
                    effects.append(self.path.refitted(rows, point, kept[len(effects)]).effects(rows)[0])
        return np.array(effects)

    @one_thread()
    def each_model[T](self, point: float, work: Callable[[Rows, Predictor], T]) -> list[T]:
        """`work` on the rows and the model of each resample on which the method can run."""

        def on_sets(sets: RowSets) -> list[T]:
            own = list(sets)
            return list(map(work, own, self.path.predictors(RowSets(own), np.array([point]))))

        return [result for _, parts in self._each_batch(on_sets, 0) for result in chain(*parts)]

    def _each_batch[T](self, work: Callable[[RowSets], T], start: int) -> Iterator[tuple[int, list[T]]]:
        """Its size and its results, from that resample on. Only two batches are drawn at a time."""

        def on_batch(numbered: list[tuple[int, Ints]]) -> tuple[int, list[T]]:
            return len(numbered), self._tried(work, [draw for _, draw in numbered], numbered[0][0])

        draws, pace = islice(enumerate(self._draws()), start, self.count), self.path.pace
        while some := list(islice(draws, 2 * pace.at_once)):
            with stage(some[0][0] / self.count, (some[-1][0] + 1) / self.count):
                results = list(pace.each(on_batch, some))
            yield from results

    def _select(self, sets: RowSets) -> Selections:
        return self.path.selections(sets, self._knobs)

    def _tried[T](self, work: Callable[[RowSets], T], positions: list[Ints], first: int) -> list[T]:
        """If the method cannot run on one of the resamples, each is tried by itself."""
        try:
            return [work(self._sets(positions))]
        except VarsiftError as error:
            if len(positions) == 1:
                self.failures[first] = error.with_traceback(None)
                return []
        return [part for i, own in enumerate(positions, first) for part in self._tried(work, [own], i)]

    def _draws(self) -> Iterator[Ints]:
        rows, rng = self.path.rows, seeded(self._seed)
        if self.kind == "halves":
            return self._splitter.half_samples(rows, rng, self.path.needs_full_model(rows))
        return (self._splitter.bootstrap(rows, rng) for _ in range(self.count))

    def _sets(self, positions: list[Ints]) -> RowSets:
        return DrawnSets(self.path.rows, positions, with_replacement=self.kind == "bootstrap")
