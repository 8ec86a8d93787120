"""One visitor's choices. They live here, not in widgets, so that they survive a change of page."""

import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from uuid import uuid4

import streamlit as st

from core import METHODS, ROLES, SAMPLES, Knob, Problem, Sample, Simulation, VarsiftError, formatting

FIRST_SAMPLE = "pima"
FROM_COMMAND = "command"  # the token of the file in `varsift FILE`, which a refresh does not lose


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes = field(repr=False)
    token: str = field(default_factory=lambda: uuid4().hex)  # stands for the content, which is never hashed
    reading: dict[str, Any] = field(default_factory=dict)  # the options for a second file


Source = Sample | Upload | Simulation


@dataclass
class Setting:
    """Where the visitor left a method."""

    options: dict[str, Any] = field(default_factory=dict)  # those that differ from the defaults
    knob: float | None = None  # None leaves the choice to the method
    anchor: tuple[Knob, float] | None = None  # the knob and its default when it was last shown


@dataclass(frozen=True)
class Recipe:
    """A model as a method and its settings, so that it follows any change in the data."""

    method: str
    options: dict[str, Any]
    at: float | None = None

    def label(self, knob: str) -> str:
        options = "".join(f", {name} {value}" for name, value in self.options.items())
        return f"{METHODS[self.method].title} at {knob} = {formatting.number(self.at or 0)}{options}"


@dataclass
class Workspace:
    source: Source | None = None  # None if a refresh has lost an upload
    upload: Upload | None = None  # kept while a sample is shown
    reading: dict[str, Any] = field(default_factory=dict)
    target: str | None = None
    options: dict[str, Any] = field(default_factory=dict)  # for Problem; `test` may be an Upload
    settings: dict[str, Setting] = field(default_factory=lambda: defaultdict(Setting))
    pins: dict[str, Recipe] = field(default_factory=dict)
    picks: dict[str, Any] = field(default_factory=dict)  # the pages' other choices
    last_method: str | None = None  # whose page last showed a model
    revision: int = 0  # in widget keys: raising it makes the widgets read these fields afresh

    def load(self, source: Source) -> None:
        self.source, self.reading, self.picks = source, {}, {}
        self.upload = source if isinstance(source, Upload) else self.upload
        self.options = {}
        self.settings.clear()
        self.last_method = None
        st.session_state.pop("search", None)  # it may not suit the new data
        self.aim_at(source.target if isinstance(source, Sample) else None)

    def aim_at(self, target: str | None) -> None:
        """Choose the outcome. The columns' roles stay; what depended on the old outcome goes."""
        roles = {key: self.options.get(key, ()) for key in ROLES}
        self.options = {
            key: self.options[key] for key in ("missing", "test") if target and key in self.options
        }
        if isinstance(self.source, Sample) and target == self.source.target:
            self.options |= self.source.options
        for key, names in roles.items() if target else ():
            self.set(**{key: [name for name in names or self.options.get(key, ()) if name != target]})
        self.target, self.pins = target, {}
        self.revision += 1

    def set(self, **options: Any) -> None:
        """Change options of the problem. An empty value means the default."""
        merged = self.options | options
        self.options = {key: v for key, v in merged.items() if v or (key == "event" and v is not None)}

    def recipe(self, method: str, problem: Problem) -> Recipe:
        """As the visitor left the method, less any option that this outcome does not allow."""
        setting = self.settings[method]
        valid: dict[str, Any] = {}
        for option in METHODS[method].offers(problem.outcome_family):
            value = setting.options.get(option.name, option.default)
            with suppress(VarsiftError):
                option.check(value)
                if value != option.default:
                    valid[option.name] = value
        return Recipe(method, valid, setting.knob)

    def key(self, name: str) -> str:
        return f"{name}-{self.revision}"

    @property
    def name(self) -> str:
        if isinstance(self.source, Sample):
            return f"Sample: {self.source.title}"
        return self.source.name if isinstance(self.source, Upload) else "Simulated data"


def workspace() -> Workspace:
    if "workspace" not in st.session_state:
        st.session_state.workspace = fresh = Workspace()
        file = os.environ.get("VARSIFT_FILE")
        fresh.load(
            Upload(Path(file).name, Path(file).read_bytes(), FROM_COMMAND) if file else SAMPLES[FIRST_SAMPLE]
        )
    return st.session_state.workspace
