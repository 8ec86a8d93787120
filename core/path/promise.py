"""What a point of a path promises about its false picks."""

from typing import NamedTuple

from ..support.formatting import number


class Promise(NamedTuple):
    """A sentence with {} for a figure: a fixed one, or one in proportion to the knob."""

    words: str
    fixed: float = 0.0
    per_knob: float = 0.0

    def at(self, knob: float) -> str:
        return self.words.format(number(self.fixed + self.per_knob * knob, 2))


def few_false(picks: int) -> str:
    if not picks:
        return "Nothing is kept, so nothing is false."
    if picks == 1:
        return "The chance that this one is false is at most {}."
    return f"Of these {picks:,}, at most about {{}} are expected to be false."
