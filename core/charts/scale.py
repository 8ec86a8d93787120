"""A path laid out for the slider and its charts: one frame per model, each as wide as the next."""

from collections.abc import Collection
from functools import cached_property
from itertools import chain
from math import ceil
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd

from ..path import Path
from ..support.arrays import Floats, Ints
from ..support.formatting import number
from .colours import colours_for
from .style import Axis, Colours, axis

MAX_EFFECT = 8.0  # separation makes a few coefficients enormous, and they must not flatten the others
MAX_WHOLE_TICKS, MAX_DECIMAL_TICKS = 12, 8


class PathView[P: Path]:
    """A frame sits at position i or, if the model holds on an interval of the knob, spans i to i + 1.

    `colours` are the terms' usual ones.
    """

    def __init__(self, path: P, colours: Colours, truth: Collection[str] | None = None) -> None:
        self.path, self.truth = path, truth
        self.knobs, self.edges = path.grid, path.edges
        self.token = uuid4().hex  # tells the browser when it has a new path to lay out
        self.frames_per_step = max((len(self.knobs) - 1) // max(len(path.knobs) - 1, 1), 1)
        if self.edges is not None and self.edges[-1] == np.inf:
            self.edges = np.minimum(self.edges, 2 * self.knobs[-1])  # the slider has to end somewhere
        predictor = path.predictor(self.knobs)
        self.measure, self.has_signs = predictor.measure, predictor.has_signs
        self.kept = pd.DataFrame(predictor.kept, columns=path.rows.encoding.names)
        self.effects = pd.DataFrame(predictor.effects(path.rows), columns=self.kept.columns)
        self._strength = self.effects.abs().clip(upper=MAX_EFFECT).mean()
        self.colours = colours_for(self._by_importance(), colours)

    def _by_importance(self) -> list[str]:
        """In turn, the terms that last longest and those that are largest."""
        largest = self._strength.sort_values(ascending=False, kind="stable").index
        return list(dict.fromkeys(chain.from_iterable(zip(largest, self.terms))))

    @cached_property
    def terms(self) -> list[str]:
        """Those that last longest come first."""
        frames_kept = self.kept.sum()
        order = np.lexsort((-self._strength.to_numpy(), -frames_kept.to_numpy()))
        return self.kept.columns[order].tolist()

    @cached_property
    def changes(self) -> Ints:
        """The frames whose terms differ from those of the frame before."""
        kept = self.kept.to_numpy()
        differs = (kept[1:] != kept[:-1]).any(axis=1)
        return np.flatnonzero(differs) + 1

    @property
    def largest_on_left(self) -> bool:
        """Whether the largest model is at the left end. That is where its lines are furthest apart."""
        return self.path.knob.rises_to_simpler

    @cached_property
    def x(self) -> Floats:
        """Where lines are drawn: a point for each frame, or both ends of its span."""
        positions = np.arange(len(self.knobs), dtype=float)
        return positions if self.edges is None else np.c_[positions, positions + 1].ravel()

    def along_x(self, by_frame: Any) -> Any:
        """Values by frame, repeated to match `x`."""
        if self.edges is None:
            return by_frame
        each_twice = np.arange(len(self.knobs)).repeat(2)
        return by_frame.take(each_twice, axis=0)

    def frame_of(self, knob: float) -> int:
        """The one that stands for a value of the knob. An edge belongs to the simpler of its two models."""
        if self.edges is None:
            return int(np.floor(self.positions(self.path.reached(knob)) + 0.5))
        return int(self.edges[1:-1].searchsorted(knob, "right" if self.largest_on_left else "left"))

    def lies_between_frames(self, knob: float) -> bool:
        return self.edges is None and knob not in self.knobs

    @property
    def limits(self) -> tuple[float, float]:
        """Of the values that the knob may be set to. A count goes no further than the path does."""
        knob, far = self.path.knob, 2 * self.knobs[-1] + 1
        return knob.low, knob.high if self.path.reached(far) == far else self.knobs[-1]

    def positions(self, knobs: Any) -> Floats:
        return np.interp(knobs, self._stops, np.arange(len(self._stops)))

    @property
    def _stops(self) -> Floats:
        """The knob's value at positions 0, 1, 2..."""
        return self.knobs if self.edges is None else self.edges

    @property
    def is_open_ended(self) -> bool:
        """Whether the last interval goes on for ever."""
        return self.edges is not None and self.path.knob.high == np.inf

    @cached_property
    def ticks(self) -> tuple[list[int], list[str]]:
        """Their positions, and their labels."""
        stops = self._stops[:-1] if self.is_open_ended else self._stops
        steps = stops[:: self.frames_per_step]
        whole_numbers = self.edges is None and (steps % 1 == 0).all()
        most = MAX_WHOLE_TICKS if whole_numbers else MAX_DECIMAL_TICKS
        if stops[0] < 0:  # their labels are longer
            most -= 2
        stride = self.frames_per_step * ceil(len(steps) / most)
        return list(range(0, len(stops), stride)), _distinct_labels(stops[::stride])

    @property
    def axis(self) -> Axis:
        positions, labels = self.ticks
        end = self.x[-1]
        if self.edges is not None:
            margin: float = 0
        elif end == 0:  # a single model
            margin = 0.5
        else:
            margin = 0.015 * end
        ticks = {"tickvals": positions, "ticktext": labels, "ticks": "outside", "ticklen": 3}
        return axis(self.path.knob.name, **ticks, range=[-margin, end + margin], showgrid=False)


def _distinct_labels(values: Floats) -> list[str]:
    """With the fewest digits that tell them apart."""
    by_digits = [[number(value, digits) for value in values] for digits in range(2, 7)]
    return max(by_digits, key=lambda labels: len(set(labels)))  # of equals, the first
