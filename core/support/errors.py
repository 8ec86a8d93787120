"""What the engine tells the user: refusals and notices."""

from collections.abc import Iterable
from dataclasses import dataclass


class VarsiftError(ValueError):
    """The root of every refusal. Its message names the cause and what to do, for the user."""


@dataclass(frozen=True)
class Notice:
    """Something that the user should know about a result; `str(notice)` is the sentence."""

    kind: str
    message: str
    columns: tuple[str, ...] = ()
    serious: bool = False  # the result may mislead unless the user acts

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
