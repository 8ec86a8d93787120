"""All that one visitor has: their analysis with its history, their files, and their results."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple
from uuid import uuid4

from core import Analysis, Notice, Sample, Simulation

from .cache import Cache

MAX_HISTORY, MAX_SHELVED = 100, 30


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes = field(repr=False, compare=False)
    token: str = field(default_factory=lambda: uuid4().hex)  # stands for the content, which is never hashed
    reading: dict[str, Any] = field(default_factory=dict)  # its options, unless the analysis has them


Source = Sample | Upload | Simulation


class State(NamedTuple):
    source: Source | None  # None if a link names data that is not here
    analysis: Analysis

    @classmethod
    def fresh(cls, source: Source | None) -> State:
        if isinstance(source, Sample | Simulation):
            return cls(source, Analysis(source.target, source.options))
        return cls(source, Analysis())


@dataclass(eq=False)
class Workspace:
    """Pages draw it, and only a visitor's action changes it: through `do`, so that it can be undone.

    `amend` completes an action, and is no step of its own.
    """

    present: State
    past: list[State] = field(default_factory=list)
    future: list[State] = field(default_factory=list)
    shelf: dict[str, Analysis] = field(default_factory=dict)  # of data that is not shown, the latest last
    awaiting: Analysis | None = None  # one that was loaded before its table
    # By purpose: "table", "test", "rows" and "model"; and those that wait to be taken in.
    files: dict[str, Upload] = field(default_factory=dict)
    views: dict[str, Any] = field(default_factory=dict)  # what is entered on a page and changes no result
    news: list[Notice] = field(default_factory=list)  # what the last action brought about unasked
    absence: str = ""  # why there is no data
    revision: int = 0  # in the keys of widgets that cannot be set: raising it starts them afresh
    stopped: bool = False  # whether the visitor has stopped this page's work
    watching: tuple[Any, ...] = ()  # the work in the background that the open page shows
    link: dict[str, str] = field(default_factory=dict)  # that was last shown in the address bar
    caches: dict[str, tuple[object, Cache]] = field(default_factory=dict)

    @property
    def truth(self) -> list[str] | None:
        """A simulation's true variables, unless another outcome has been chosen."""
        source = self.source
        if isinstance(source, Simulation) and self.analysis.target == source.target:
            return source.truth
        return None

    @property
    def source(self) -> Source | None:
        return self.present.source

    @property
    def analysis(self) -> Analysis:
        return self.present.analysis

    @property
    def name(self) -> str:
        if isinstance(self.source, Sample):
            return f"Sample: {self.source.title}"
        return self.source.name if isinstance(self.source, Upload) else "Simulated data"

    def do(self, analysis: Analysis) -> None:
        self.go(self.present._replace(analysis=analysis))

    def go(self, state: State) -> None:
        if state != self.present:
            if self.source is not None:
                self.past = [*self.past[1 - MAX_HISTORY :], self.present]
            self.future = []
            self._arrive_at(state)

    def amend(self, analysis: Analysis) -> None:
        """Complete the last action, or note which page is open. It is no step of its own to undo."""
        self.present = self.present._replace(analysis=analysis)

    def undo(self) -> None:
        self._step(self.past, self.future)

    def redo(self) -> None:
        self._step(self.future, self.past)

    def show(self, source: Source) -> None:
        """Other data, as the visitor last left it."""
        analysis = self.shelf.get(_shelf_key(source))
        self.go(State(source, analysis) if analysis else State.fresh(source))

    def _shelve(self, key: str, analysis: Analysis) -> None:
        self.shelf.pop(key, None)
        self.shelf = dict([*self.shelf.items(), (key, analysis)][-MAX_SHELVED:])

    def replace_upload(self, upload: Upload, analysis: Analysis, is_correction: bool) -> None:
        """The old file is let go. Its steps can still be undone if the new one is a correction of it."""
        old, self.files["table"] = self.files.get("table"), upload
        self.go(State(upload, analysis))
        if not is_correction:
            self.past = [state for state in self.past if state.source != old]
            return
        if self.past and self.past[-1].source == old:  # the change of file itself cannot be undone
            self.past.pop()
        self.past = [state._replace(source=upload) if state.source == old else state for state in self.past]

    def cache(self, name: str, size: int, scope: object) -> Cache:
        """One of this visitor's own. It is emptied whenever the scope changes."""
        if name not in self.caches or self.caches[name][0] != scope:
            self.caches[name] = scope, Cache(size)
        return self.caches[name][1]

    def copy(self) -> Workspace:
        containers = {
            name: value.copy() for name, value in vars(self).items() if isinstance(value, list | dict)
        }
        return replace(self, **containers)  # type: ignore[arg-type]

    def become(self, other: Workspace) -> None:
        """In place, so that nothing that still points here holds on to the old data."""
        vars(self).update(vars(other), revision=self.revision + 1)

    def _step(self, source: list[State], destination: list[State]) -> None:
        if source:
            destination.append(self.present)
            self._arrive_at(source.pop())
            self.revision += 1

    def _arrive_at(self, state: State) -> None:
        if self.source is not None and state.source != self.source:
            self._shelve(_shelf_key(self.source), self.analysis)
        if isinstance(self.source, Simulation):
            self.views["simulation"] = self.source
        if (state.source, state.analysis.target) != (self.source, self.analysis.target):
            self.revision += 1
        self.present, self.news, self.stopped = state, [], False


Action = Callable[[Analysis, Any], Analysis]  # from a widget's new value


def _shelf_key(source: Source) -> str:
    if isinstance(source, Upload):
        return source.token
    return source.name if isinstance(source, Sample) else "simulation"
