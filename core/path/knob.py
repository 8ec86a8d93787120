"""What a user may set on a method: its knob, and its options."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf, isinf
from numbers import Real
from typing import Any, Literal

from ..support.errors import VarsiftError, listing, quote


@dataclass(frozen=True)
class Knob:
    name: str
    help: str
    sparser: int  # +1 if a larger value gives a simpler model, -1 if a smaller one does
    # "intervals": the model changes at exact values. "whole": a count. "smooth": it changes all the time.
    kind: Literal["intervals", "whole", "smooth"]
    low: float = 0.0
    high: float = inf

    def check(self, value: object) -> float:
        return checked_number(self.name, value, self.low, self.high, whole=self.kind == "whole")

    @property
    def rises_to_simpler(self) -> bool:
        return self.sparser > 0

    def simplest_first(self, ascending: Any) -> Any:
        """Something that runs along the knob, in the order of its models' sizes."""
        return ascending[::-1] if self.rises_to_simpler else ascending


@dataclass(frozen=True)
class Option:
    """One of a method's options: enough to check it, and to offer it on a page or the command line."""

    name: str
    label: str
    help: str
    default: Any
    choices: Mapping[Any, str] | None = None  # value to label; without them, a flag or a number
    low: float = 0.0  # an int, if the number is whole
    high: float = inf
    needs: tuple[str, Any] | None = None  # another option, and its value without which this one is ignored
    takes_function: bool = False
    sets_point: bool = False  # choosing it is a way to choose the point, so a point set by hand gives way
    is_rare: bool = False  # few need it, so a page folds it away

    def applies(self, options: Mapping[str, Any]) -> bool:
        """Given the others that differ from their defaults. What it needs is a default."""
        return self.needs is None or options.get(*self.needs) == self.needs[1]

    def check(self, value: Any) -> None:
        if self.takes_function and callable(value):
            return
        if self.choices is not None:
            check_choice(self.name, value, self.choices)
        elif isinstance(self.default, bool):
            if value not in (True, False):
                raise VarsiftError(f"{self.name} is true or false, not {quote(value)}.")
        elif value is not self.default:
            checked_number(self.name, value, self.low, self.high, whole=isinstance(self.low, int))


def check_choice(name: str, value: object, choices: Mapping[Any, str]) -> None:
    if value not in list(choices):
        raise VarsiftError(f"{name} cannot be {quote(value)} here. Choose from {listing(choices)}.")


def checked_number(name: str, value: object, low: float, high: float, whole: bool) -> float:
    if not isinstance(value, Real) or not low <= float(value) <= high or isinf(value):
        limits = f" from {low:g} up" if isinf(high) else f" from {low:g} to {high:g}"
        raise VarsiftError(f"{name} is a number{'' if isinf(low) else limits}, not {quote(value)}.")
    if whole and float(value) % 1:
        raise VarsiftError(f"{name} is a whole number, not {quote(value)}.")
    return float(value)
