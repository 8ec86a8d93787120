"""What every lesson is made of, so that one page can show them all."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from inspect import signature
from typing import TYPE_CHECKING, Any

from ..support.formatting import true_minus
from ..support.progress import each

if TYPE_CHECKING:
    import plotly.graph_objects as go


@dataclass(frozen=True)
class Control:
    name: str  # in a link, and as a parameter of the lesson's `simulate` or of its result's `scene`
    label: str
    options: Mapping[Any, str]  # value to label
    default: Any
    help: str

    @classmethod
    def slider(cls, name: str, label: str, values: Iterable[float], default: float, help: str) -> Control:
        options = {value: true_minus(f"{value:,g}") for value in values}
        return cls(name, label, options, default, help)

    @property
    def numeric(self) -> bool:
        return not isinstance(self.default, str)

    def read(self, value: object) -> Any:
        """The option that equals a value from a link, or else the default."""
        return next((option for option in self.options if option == value), self.default)


@dataclass(frozen=True)
class Scene:
    charts: Sequence[go.Figure]  # side by side
    takeaway: str  # two sentences


@dataclass(frozen=True)
class Lesson:
    """`simulate` does the slow work, and is worth keeping. Its result's `scene` takes the other controls."""

    name: str
    title: str  # the topic, which shows while a class guesses, and so does not give the answer
    question: str
    setting: str
    controls: Sequence[Control]  # the main one first
    simulate: Callable[..., Any]

    @property
    def random(self) -> bool:
        return self.is_slow("seed")

    def is_slow(self, control: str) -> bool:
        """Whether a change of it needs another simulation."""
        return control in signature(self.simulate).parameters

    def split(self, values: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """The values for `simulate`, and those for `scene`."""
        slow = {name: value for name, value in values.items() if self.is_slow(name)}
        return slow, {name: value for name, value in values.items() if name not in slow}


@dataclass(frozen=True)
class Precomputed:
    """A result for every value of one control, so that moving it is a look-up."""

    control: str
    results: Mapping[Any, Any]

    @classmethod
    def of(cls, control: str, values: Collection[Any], simulate: Callable[[Any], Any]) -> Precomputed:
        return cls(control, dict(zip(values, each(simulate, values))))

    def scene(self, **values: Any) -> Scene:
        chosen = values.pop(self.control)
        return self.results[chosen].scene(**values)
