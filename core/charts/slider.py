"""All that the browser needs to show any point of a path without asking."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..inspection import series_of
from ..path import Selections
from ..support.arrays import Floats, Mask
from ..support.formatting import MAX_DECIMALS, change, fixed, number
from ..support.progress import checkpoint
from .paths import ERROR_CEILING
from .scale import MAX_EFFECT, PathView
from .style import GREY, short_names

MAX_SHOWN, MAX_SHOWN_IN_SERIES = 300, 1_000
MAX_IN_ROWS = 24  # so many terms have a row each, which says where they enter
MAX_LABEL = 32  # characters
BISECTIONS = 8  # of the step between two frames: enough for three digits
ROUNDING_ERROR = 1e-6  # as a share of the simplest model's error
JSON_INFINITY = 1e300  # JSON has no true one

Figure = tuple[str, str, str, str]  # a value, its name, a remark beside it, and a detail after the name


class Slider:
    """Terms are in the order in which they are shown."""

    def __init__(self, view: PathView) -> None:
        self._view, self._path = view, view.path
        self._series = series_of(view.path.rows)
        self._terms = view.terms[: MAX_SHOWN_IN_SERIES if self._series else MAX_SHOWN]
        self._shown = view.kept.columns.get_indexer(self._terms)
        self._null_error = self._path.family.null_deviance(self._path.rows) / self._path.rows.n
        self.path_data = self._path_data()

    @cached_property
    def packed(self) -> dict[str, Any]:
        """`path_data`, with only the effects that differ from the last frame's, as few do."""
        frames, last = [], [None] * len(self._terms)
        for frame in map(dict, self.path_data["frames"]):
            effects = frame.pop("effects")
            frames.append(frame | {"changed": {t: e for t, e in enumerate(effects) if e != last[t]}})
            last = effects
        return self.path_data | {"frames": frames}

    def frames(self, knobs: Floats) -> list[dict[str, Any]]:
        """At each value of the knob. A term that is out has None for its effect."""
        path, truth = self._path, self._view.truth
        predictor = path.predictor(knobs)
        effects = np.where(predictor.kept, predictor.effects(path.rows).round(3), None)[:, self._shown]  # type: ignore[call-overload]
        checkpoint()
        errors, frames = predictor.errors(path.rows), []
        headlines = predictor.concordances(path.rows) if path.family.concordance_name else self._r2(errors)
        has_own_score = path.score_name != path.family.r2_name
        scores = path.scores(knobs) if has_own_score else headlines
        checkpoint()
        for knob, kept, effect, error, headline, score in zip(
            knobs, predictor.kept, effects, errors, headlines, scores
        ):
            figures = [
                (fixed(headline), "on these rows", "", self._error_text(error)),
                (f"{kept.sum():,} of {len(kept):,}", "variables kept", "", ""),
            ]
            if has_own_score:
                figures.append(self._score_figure(score))
            if truth is not None:
                figures.append(self._truth_figure(kept, truth))
            frames.append({"knob": float(knob), "effects": effect.tolist(), "figures": figures})
            if promise := path.promise(float(knob)):
                frames[-1]["promise"] = promise
        return frames

    def headline_on_new_rows(self, cv: pd.DataFrame, knob: float) -> float:
        """`cv` is of that one value of the knob, or of all the frames."""
        return float(self._headlines(cv)[0].iloc[0 if len(cv) == 1 else self._view.frame_of(knob)])

    def cv_figures(self, cv: pd.DataFrame) -> list[Figure]:
        return [
            (fixed(headline), self._new_rows, self._se_text(se), self._error_text(error))
            for headline, se, error in zip(*self._headlines(cv), cv.error)
        ]

    def cv_curve(self, cv: pd.DataFrame) -> dict[str, Any]:
        """Its height along the track, by frame and from 0 to 1; and the points that it would choose."""
        path, family = self._path, self._path.family
        shown = family.shown_error(cv.error.to_numpy())
        top = min(shown.max(), ERROR_CEILING * path.knob.simplest_first(shown)[0])
        heights = ((shown - shown.min()) / ((top - shown.min()) or 1.0)).clip(0, 1)
        choices = {rule: path.cv_choice(rule) for rule in ("min", "1se")}
        return {"heights": heights.round(3).tolist(), "choices": choices}

    def stability_data(self, selections: Selections) -> dict[str, Any]:
        """For each term, its share of the resamples as a step function of the strictness."""
        steps = [selections.steps(term) for term in self._shown]
        return {
            "count": selections.count,
            "starts": [starts.clip(-JSON_INFINITY, JSON_INFINITY).tolist() for starts, _ in steps],
            "shares": [shares.round(4).tolist() for _, shares in steps],
        }

    @property
    def _new_rows(self) -> str:
        return f"{self._path.family.headline_name} on new rows"

    def _path_data(self) -> dict[str, Any]:
        view, path, knob = self._view, self._path, self._path.knob
        low, high = view.limits
        return {
            "path": view.token,
            "knob": vars(knob) | {"low": max(low, -JSON_INFINITY), "high": min(high, JSON_INFINITY)},
            "honoursKeep": path.honours_keep,
            "fromFull": path.from_full,
            "edges": None if view.edges is None else view.edges.tolist(),
            "open": view.is_open_ended,
            "changes": view.changes.tolist(),
            "labels": list(zip(*view.ticks)),
            "total": len(view.terms),
            "terms": self._term_data(),
            "series": self._series and {"name": self._series.name, "ticks": self._series.ticks},
            "span": np.clip(
                [view.effects.min(axis=None), view.effects.max(axis=None)], -MAX_EFFECT, MAX_EFFECT
            ).tolist(),
            "maxEffect": MAX_EFFECT,
            "measure": view.measure,
            "newRows": self._new_rows,
            "frames": self.frames(view.knobs),
        }

    def _term_data(self) -> list[dict[str, Any]]:
        view, rows = self._view, self._path.rows
        knots = self._knots()
        has_sign = rows.encoding.directed & view.has_signs
        return [
            {
                "name": name,
                "label": label,
                "colour": view.colours.get(name, GREY),
                "true": name in (view.truth or ()),
                "forced": bool(rows.forced[term]),
                "signed": bool(has_sign[term]),
                "derived": bool(term >= len(rows.encoding.variables)),
                "place": self._series.places.get(name) if self._series else None,
                "knots": knots.get(term, {}),
            }
            for term, name, label in zip(
                self._shown.tolist(), self._terms, short_names(self._terms, MAX_LABEL)
            )
        ]

    def _knots(self) -> dict[int, dict[int, float]]:
        """On a smooth path, by term and by the first frame after it has moved: exactly where it does."""
        view = self._view
        if self._path.knob.kind != "smooth" or len(view.terms) > MAX_IN_ROWS or not len(view.changes):
            return {}
        kept = view.kept.to_numpy()
        frames, terms = np.nonzero(kept[1:] != kept[:-1])
        low, high = view.knobs[frames], view.knobs[frames + 1]
        for _ in range(BISECTIONS):
            middle = (low + high) / 2
            is_as_before = (
                self._path.predictor(middle).kept[np.arange(len(terms)), terms] == kept[frames, terms]
            )
            low, high = np.where(is_as_before, middle, low), np.where(is_as_before, high, middle)
        knots: dict[int, dict[int, float]] = {}
        for frame, term, knot in zip(
            frames.tolist(), terms.tolist(), np.where(kept[frames, terms], high, low)
        ):
            knots.setdefault(term, {})[frame + 1] = float(knot)
        return knots

    def _headlines(self, cv: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
        """The figure that the family's field reads, and its standard error."""
        if "concordance" in cv:
            return cv.concordance, cv.concordance_se
        return self._r2(cv.error), cv.se / self._null_error

    def _r2(self, errors: Any) -> Any:
        return self._path.family.r2(errors, self._null_error)

    @staticmethod
    def _se_text(se: float) -> str:
        return f"± {f'{se:,.2f}' if se >= 0.01 else number(round(se, MAX_DECIMALS), 1)}"

    def _error_text(self, error: float) -> str:
        family = self._path.family
        shown = family.shown_error(error)
        is_rounding = shown < ROUNDING_ERROR * family.shown_error(self._null_error)
        return f", {family.brief_error_name} {number(0.0 if is_rounding else shown)}"

    def _score_figure(self, score: float) -> Figure:
        full = self._path.full_score
        from_full = change(score, full) if full and round(score, 12) else ""
        return number(round(score, 12), 4), self._path.score_name, from_full, ""  # rounding reads as zero

    def _truth_figure(self, kept: Mask, truth: Collection[str]) -> Figure:
        hits = int(kept[self._view.kept.columns.isin(truth)].sum())
        return f"{hits} of {len(truth)}", f"true ★ found, {kept.sum() - hits} false", "", ""
