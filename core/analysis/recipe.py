"""A model, as a method and its settings, so that it follows any change in the data."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from ..families import Family
from ..methods import method_named
from ..path import Knob
from ..support.errors import VarsiftError
from ..support.formatting import number


@dataclass(frozen=True)
class Recipe:
    method: str
    options: Mapping[str, Any] = field(default_factory=dict)  # those that differ from the defaults
    at: float | None = None  # None leaves the point to the method

    @property
    def knob(self) -> Knob:
        return method_named(self.method).knob_for(self.options)

    @property
    def label(self) -> str:
        name = method_named(self.method).label_for(self.options)
        if self.at is None:
            return name
        options = "".join(f", {option} {value}" for option, value in self.options.items())
        return f"{name} at {self.knob.name} = {number(self.at)}{options}"

    @property
    def entry(self) -> tuple[str, dict[str, Any]]:
        """As `compare` takes it."""
        return self.method, {**self.options} if self.at is None else {**self.options, "at": self.at}

    def allowed_in(self, family: Family) -> Recipe:
        """Without any option that is not allowed or is ignored, and with the rest in the method's order."""
        options: dict[str, Any] = {}
        for option in method_named(self.method).offers(family):
            value = self.options.get(option.name, option.default)
            with suppress(VarsiftError):
                option.check(value)
                if value != option.default and option.applies(options):
                    options[option.name] = value
        return replace(self, options=options)
