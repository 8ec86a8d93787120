"""A path laid out for the slider and its charts: one frame per model, each as wide as the next."""

from collections.abc import Collection
from functools import cached_property
from typing import Any, Generic, TypeVar
from uuid import uuid4

import numpy as np
import pandas as pd

from ..path import Path
from ..support.arrays import Floats
from ..support.formatting import change, number
from .style import GREY, Colours, axis, short_names

MAX_SHOWN = 300
LONGEST = 8.0  # separation makes a few coefficients enormous, and they must not flatten the others
PERFECT = 1e-7  # of the simplest model's error
FINE = 4  # frames per step, where a short path is smooth


P = TypeVar("P", bound=Path, covariant=True)


class PathView(Generic[P]):
    """A frame sits at position i or, if the model holds on an interval of the knob, spans i to i + 1."""

    def __init__(self, path: P, colours: Colours, truth: Collection[str] | None = None) -> None:
        self.path, self.colours, self.truth = path, colours, truth
        self.knobs, self.edges = path.knobs, path.edges
        self.token = uuid4().hex  # tells the browser when it has a new path to lay out
        self.every = FINE if path.knob.kind == "smooth" and 1 < len(self.knobs) <= 25 else 1
        if self.every > 1:
            self.knobs = np.interp(
                np.arange(FINE * len(self.knobs) - FINE + 1) / FINE, range(len(self.knobs)), self.knobs
            )
        if self.edges is not None:
            self.edges = np.minimum(self.edges, 2 * self.knobs[-1] if self.edges[-1] == np.inf else np.inf)
        predictor = path.predictor(self.knobs)
        self.measure = predictor.measure
        self.kept = pd.DataFrame(predictor.kept, columns=path.rows.encoding.names)
        self.effects = pd.DataFrame(predictor.effects(path.rows), columns=self.kept.columns)

    @cached_property
    def terms(self) -> list[str]:
        """Those that last longest come first."""
        order = np.lexsort((-self.effects.abs().mean().to_numpy(), -self.kept.sum().to_numpy()))
        return self.kept.columns[order].tolist()

    @cached_property
    def x(self) -> Floats:
        """Where lines are drawn: a point for each frame, or both ends of its span."""
        positions = np.arange(len(self.knobs), dtype=float)
        return positions if self.edges is None else np.c_[positions, positions + 1].ravel()

    def along_x(self, by_frame: Any) -> Any:
        return by_frame if self.edges is None else by_frame.take(np.arange(len(self.x)) // 2, axis=0)

    def positions(self, knobs: Any) -> Floats:
        stops = self.knobs if self.edges is None else self.edges
        return np.interp(knobs, stops, np.arange(len(stops)))

    @cached_property
    def ticks(self) -> tuple[list[int], list[str]]:
        stops = self.knobs if self.edges is None else self.edges
        wordy = self.edges is not None or (stops[:: self.every] % 1).any()
        count = len(stops) - (self.edges is not None and self.path.knob.high == np.inf)  # no end to name
        step = self.every * -(-len(stops[: count : self.every]) // (8 if wordy else 12))
        labels = ([number(value, digits) for value in stops[:count:step]] for digits in range(2, 7))
        return list(range(0, count, step)), max(
            labels, key=lambda some: len(set(some))
        )  # the fewest digits that tell them apart

    @property
    def axis(self) -> dict[str, Any]:
        (positions, labels), end = self.ticks, self.x[-1]
        margin = 0 if self.edges is not None else 0.015 * end or 0.5
        ticks = {"tickvals": positions, "ticktext": labels, "ticks": "outside", "ticklen": 3}
        return axis(self.path.knob.name, **ticks, range=[-margin, end + margin], showgrid=False)

    @cached_property
    def slider(self) -> dict[str, Any]:
        """All that the browser needs to show any frame without asking."""
        path, shown = self.path, self.terms[:MAX_SHOWN]
        forced = self.kept.columns[path.rows.forced & self.kept.all().to_numpy()]
        changed = (self.kept.to_numpy()[1:] != self.kept.to_numpy()[:-1]).any(1)
        return {
            "knob": vars(path.knob) | {"high": min(path.knob.high, 1e300)},
            "fromFull": path.from_full,
            "edges": None if self.edges is None else self.edges.tolist(),
            "open": self.edges is not None and path.knob.high == np.inf,
            "changes": (np.flatnonzero(changed) + 1).tolist(),
            "labels": list(zip(*self.ticks)),
            "total": len(self.terms),
            "terms": [
                {
                    "name": n,
                    "label": label,
                    "colour": self.colours.get(n, GREY),
                    "true": n in (self.truth or ()),
                    "forced": n in forced,
                }
                for n, label in zip(shown, short_names(shown, 12 if len(shown) > 24 else 24))
            ],
            "span": [
                max(float(self.effects.min(axis=None)), -LONGEST),
                min(float(self.effects.max(axis=None)), LONGEST),
            ],
            "measure": self.measure,
            "frames": self.frames(self.knobs),
        }

    def frames(self, knobs: Floats) -> list[dict[str, Any]]:
        path, terms = self.path, self.kept.columns
        predictor, shown = path.predictor(knobs), terms.get_indexer(self.terms[:MAX_SHOWN])
        effects = np.where(predictor.kept, predictor.effects(path.rows).round(3), None)[:, shown]  # type: ignore[call-overload]
        full_score, full_error = path.full_reference or (0.0, 0.0)
        rounding = PERFECT * path.training_errors(path.knob.simplest_first(path.knobs)[:1])[0]
        if full_error < rounding:
            full_error = 0.0  # a perfect fit is no baseline for a percentage
        frames = []
        for knob, kept, effect, score, error in zip(
            knobs, predictor.kept, effects, path.scores(knobs), path.training_errors(knobs)
        ):
            figures = [
                (f"{kept.sum():,} of {len(kept):,}", "variables kept", ""),
                (
                    number(round(score, 12), 4),
                    path.score_name,
                    change(score, full_score) if full_score else "",
                ),
                (
                    number(error if error > rounding else 0.0, 4),
                    path.family.error_name,
                    change(error, full_error) if full_error else "",
                ),
            ]
            if self.truth is not None:
                hits = int(kept[terms.isin(self.truth)].sum())
                figures.append(
                    (f"{hits} of {len(self.truth)}", f"true ★ found, {kept.sum() - hits} false", "")
                )
            frames.append({"knob": float(knob), "effects": effect.tolist(), "figures": figures})
        return frames
