"""What the engine tells the user: refusals and notices."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any


class VarsiftError(ValueError):
    """The root of every refusal. Its message names the cause and what to do, for the user."""


@dataclass(frozen=True)
class Remedy:
    """What a notice advises, as something that can be done."""

    label: str  # for its button
    options: Mapping[str, Any] = field(default_factory=dict)  # of Problem. A list adds to the present one
    reading: Mapping[str, Any] = field(default_factory=dict)  # of read_table, likewise
    method: str | None = None  # to go on with
    target: str | None = None  # the outcome, if that is to be another column
    done: str = ""  # says so afterwards, with {} for the notice's columns

    def together_with(self, other: Remedy) -> Remedy:
        options, reading = with_more(self.options, other.options), with_more(self.reading, other.reading)
        label = re.sub(r" it as a (\w+)", r" them as \1s", self.label).replace(" it ", " them ")
        return replace(self, label=label, options=options, reading=reading)


def with_more(options: Mapping[str, Any], more: Mapping[str, Any]) -> dict[str, Any]:
    """Lists and mappings are joined, and any other value is replaced."""
    joined = dict(options)
    for name, value in more.items():
        if isinstance(value, list):
            value = list(dict.fromkeys([*options.get(name, ()), *value]))
        elif isinstance(value, Mapping) and isinstance(options.get(name), Mapping):
            value = with_more(options[name], value)
        joined[name] = value
    return joined


@dataclass(frozen=True)
class Notice:
    """Something that the user should know about a result; `str(notice)` is the sentence."""

    kind: str
    message: str
    columns: tuple[str, ...] = ()
    serious: bool = False  # the result may mislead unless the user acts
    remedy: Remedy | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return self.message


def quote(name: object) -> str:
    """A user's text as it stands in a message. Pages rely on these marks to keep it inert."""
    return "“" + str(name).replace("”", '"') + "”"


def listing(names: Iterable[object], most: int = 5) -> str:
    """Quoted names for a sentence: “a”, “b” and 3 more."""
    items = list(names)
    parts = [quote(name) for name in items[:most]]
    if len(items) > most:
        parts.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
