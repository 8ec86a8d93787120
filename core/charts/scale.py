"""A path laid out for the slider and its charts: one frame per model, each as wide as the next."""

from collections.abc import Collection
from math import ceil
from typing import Any, Generic, TypeVar
from uuid import uuid4

import numpy as np
import pandas as pd

from ..path import Path
from ..support.arrays import Floats, Ints, Mask
from ..support.caching import cached_property
from ..support.formatting import change, number
from .style import GREY, Axis, Colours, axis, short_names

MAX_SHOWN = 300
MANY_TERMS = 24  # beyond this, the slider's labels are cut shorter
MAX_EFFECT = 8.0  # separation makes a few coefficients enormous, and they must not flatten the others
ROUNDING_ERROR = 1e-7  # as a share of the simplest model's error
MAX_WHOLE_TICKS, MAX_DECIMAL_TICKS = 12, 8
JSON_INFINITY = 1e300  # JSON has no true one

Tile = tuple[str, str, str]  # a value, its name, and its change from the full model
P = TypeVar("P", bound=Path, covariant=True)


class PathView(Generic[P]):
    """A frame sits at position i or, if the model holds on an interval of the knob, spans i to i + 1."""

    def __init__(self, path: P, colours: Colours, truth: Collection[str] | None = None) -> None:
        self.path, self.colours, self.truth = path, colours, truth
        self.knobs, self.edges = path.grid, path.edges
        self.token = uuid4().hex  # tells the browser when it has a new path to lay out
        self.frames_per_step = max((len(self.knobs) - 1) // max(len(path.knobs) - 1, 1), 1)
        if self.edges is not None and self.edges[-1] == np.inf:
            self.edges = np.minimum(self.edges, 2 * self.knobs[-1])  # the slider has to end somewhere
        predictor = path.predictor(self.knobs)
        self.measure = predictor.measure
        self.kept = pd.DataFrame(predictor.kept, columns=path.rows.encoding.names)
        self.effects = pd.DataFrame(predictor.effects(path.rows), columns=self.kept.columns)

    @cached_property
    def terms(self) -> list[str]:
        """Those that last longest come first."""
        strength = self.effects.abs().mean()
        frames_kept = self.kept.sum()
        order = np.lexsort((-strength.to_numpy(), -frames_kept.to_numpy()))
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

    def positions(self, knobs: Any) -> Floats:
        return np.interp(knobs, self._stops, np.arange(len(self._stops)))

    @property
    def _stops(self) -> Floats:
        """The knob's value at positions 0, 1, 2..."""
        return self.knobs if self.edges is None else self.edges

    @property
    def _open_ended(self) -> bool:
        """Whether the last interval goes on for ever."""
        return self.edges is not None and self.path.knob.high == np.inf

    @cached_property
    def ticks(self) -> tuple[list[int], list[str]]:
        """Their positions, and their labels."""
        stops = self._stops[:-1] if self._open_ended else self._stops
        steps = stops[:: self.frames_per_step]
        whole_numbers = self.edges is None and (steps % 1 == 0).all()
        most = MAX_WHOLE_TICKS if whole_numbers else MAX_DECIMAL_TICKS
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

    @cached_property
    def slider(self) -> dict[str, Any]:
        """All that the browser needs to show any frame without asking."""
        path = self.path
        return {
            "knob": vars(path.knob) | {"high": min(path.knob.high, JSON_INFINITY)},
            "fromFull": path.from_full,
            "edges": None if self.edges is None else self.edges.tolist(),
            "open": self._open_ended,
            "changes": self.changes.tolist(),
            "labels": list(zip(*self.ticks)),
            "total": len(self.terms),
            "terms": self._slider_terms(),
            "span": [
                max(float(self.effects.min(axis=None)), -MAX_EFFECT),
                min(float(self.effects.max(axis=None)), MAX_EFFECT),
            ],
            "measure": self.measure,
            "frames": self.frames(self.knobs),
        }

    def _slider_terms(self) -> list[dict[str, Any]]:
        shown = self.terms[:MAX_SHOWN]
        labels = short_names(shown, 12 if len(shown) > MANY_TERMS else 24)
        forced = self.kept.columns[self.path.rows.forced & self.kept.all().to_numpy()]
        return [
            {
                "name": term,
                "label": label,
                "colour": self.colours.get(term, GREY),
                "true": term in (self.truth or ()),
                "forced": term in forced,
            }
            for term, label in zip(shown, labels)
        ]

    def frames(self, knobs: Floats) -> list[dict[str, Any]]:
        """What the slider shows at each value of the knob. A term that is out has None for its effect."""
        path = self.path
        predictor = path.predictor(knobs)
        shown = self.kept.columns.get_indexer(self.terms[:MAX_SHOWN])
        effects = np.where(predictor.kept, predictor.effects(path.rows).round(3), None)[:, shown]  # type: ignore[call-overload]
        frames = []
        for knob, kept, effect, score_tile, error_tile in zip(
            knobs, predictor.kept, effects, self._score_tiles(knobs), self._error_tiles(knobs)
        ):
            size_tile = (f"{kept.sum():,} of {len(kept):,}", "variables kept", "")
            tiles = [size_tile, score_tile, error_tile]
            if self.truth is not None:
                tiles.append(self._truth_tile(kept, self.truth))
            frames.append({"knob": float(knob), "effects": effect.tolist(), "figures": tiles})
        return frames

    def _score_tiles(self, knobs: Floats) -> list[Tile]:
        path = self.path
        full = path.full_reference
        tiles = []
        for score in path.scores(knobs):
            from_full = change(score, full.score) if full and full.score != 0 else ""
            shown = round(score, 12)  # so that rounding error reads as zero
            tiles.append((number(shown, 4), path.score_name, from_full))
        return tiles

    def _error_tiles(self, knobs: Floats) -> list[Tile]:
        path = self.path
        simplest = path.knob.simplest_first(path.knobs)[:1]
        negligible = ROUNDING_ERROR * path.training_errors(simplest)[0]
        full_error = path.full_reference.error if path.full_reference else 0.0
        if full_error < negligible:
            full_error = 0.0  # a perfect fit is no baseline for a percentage
        tiles = []
        for error in path.training_errors(knobs):
            from_full = change(error, full_error) if full_error else ""
            shown = error if error > negligible else 0.0
            tiles.append((number(shown, 4), path.family.error_name, from_full))
        return tiles

    def _truth_tile(self, kept: Mask, truth: Collection[str]) -> Tile:
        hits = int(kept[self.kept.columns.isin(truth)].sum())
        return f"{hits} of {len(truth)}", f"true ★ found, {kept.sum() - hits} false", ""


def _distinct_labels(values: Floats) -> list[str]:
    """With the fewest digits that tell them apart."""
    by_digits = [[number(value, digits) for value in values] for digits in range(2, 7)]
    return max(by_digits, key=lambda labels: len(set(labels)))  # of equals, the first
