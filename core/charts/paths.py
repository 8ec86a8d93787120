"""The charts that every method gets, all along the slider's own scale."""

from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go

from ..support.arrays import Floats
from ..support.errors import listing
from ..support.formatting import number
from .scale import MAX_EFFECT, PathView
from .style import (
    ACCENT,
    GREY,
    WARM,
    Note,
    Trace,
    axis,
    dots,
    error_bars,
    figure,
    hover,
    labelled_lines,
    line,
    note,
    short_names,
    text,
)

HEIGHT = 270
CV_RULES = {"min": "least error", "1se": "one s.e."}
# A few overfitted models can be so bad that they would hide the rest, so the axis stops at this many times
# the error of the simplest model.
ERROR_CEILING = 1.6
MANY_POINTS = 30  # beyond this, the dots are smaller
FEW_MOVES = 10  # beyond this, only the moves of coloured terms are named
# Rough sizes in pixels, for keeping the names of moves apart.
PLOT_WIDTH, PLOT_HEIGHT = 380, 170
LETTER_WIDTH, LINE_HEIGHT = 8, 18


class _Mark(NamedTuple):
    """A dot on the trace, where variables move."""

    x: int
    score: float
    jump: float  # how much the move changes the score
    terms: list[str]  # those with a colour first


class _Extent(NamedTuple):
    """Of a label, in pixels."""

    left: float
    right: float
    top: float

    @classmethod
    def of(cls, label: Note, x_span: float, y_span: float) -> _Extent:
        width = LETTER_WIDTH * (len(label["text"]) + 1)
        left = label["x"] / x_span * PLOT_WIDTH - width * (label["xanchor"] == "right")
        top = label["y"] / y_span * PLOT_HEIGHT + LINE_HEIGHT * (label["yanchor"] == "bottom")
        return cls(left, left + width, top)

    def overlaps(self, other: _Extent) -> bool:
        return self.left < other.right and other.left < self.right and abs(self.top - other.top) < LINE_HEIGHT


def score_trace(view: PathView) -> go.Figure:
    """The method's measure of each model, with the terms that move named where they do."""
    path = view.path
    scores = path.scores(view.knobs)
    low, high = scores.min(), scores.max()
    traces, notes = [], []
    how = f"{_capital(path.score_name)} of each model. A dot marks where variables move."

    limits = _limits(view)
    if limits is not None:
        traces.append(line(view.x, limits, WARM, 1.5, "dash"))
        how = f"A variable goes once the fit without it meets the dashed limit, which {path.knob.name} sets."
    if (full := path.full_score) is not None:
        low, high = min(low, full), max(high, full)
        traces.append(line(view.x[[0, -1]], [full, full], GREY, 1, "dot"))
        notes.append(_full_model_label(view, scores, full))

    marks = _marks(view, scores)
    span = (high - low) or 1.0
    traces += [line(view.x, view.along_x(scores), ACCENT, 2.5), _mark_dots(view, marks)]
    falls_with_size = path.knob.simplest_first(scores)[0] > low + span / 2
    notes = _those_that_fit([*notes, *_mark_labels(view, marks, falls_with_size)], view.x[-1] or 1.0, span)
    y = axis(path.score_name, range=[low - 0.14 * span, high + 0.12 * span])
    return figure(traces, how, view.axis, y, HEIGHT, annotations=notes)


def _limits(view: PathView) -> Floats | None:
    """The worst score allowed at each of `view.x`, if the method works so."""
    if view.edges is None:
        return None
    starts = view.edges[:-1]
    ends = np.nextafter(view.edges[1:], 0)  # just inside each interval
    return view.path.limits(np.c_[starts, ends].ravel())


def _full_model_label(view: PathView, scores: Floats, full: float) -> Note:
    # It sits above its line: at the small models' end, unless they score worse by going up.
    simplest_score = view.path.knob.simplest_first(scores)[0]
    on_left = not view.largest_on_left if simplest_score < full else view.largest_on_left
    x, anchor = (view.x[0], "left") if on_left else (view.x[-1], "right")
    return note(x, full, "full model", xanchor=anchor, yanchor="bottom")


def _marks(view: PathView, scores: Floats) -> list[_Mark]:
    kept = view.kept.to_numpy()
    marks = []
    for right in view.changes:
        left = right - 1
        # A move is marked on the model that it leads to, in the direction in which the method works.
        reached = right if view.path.direction > 0 else left
        x = reached if view.edges is None else right  # two intervals meet where the right one begins
        moved = view.kept.columns[kept[left] != kept[right]]
        terms = sorted(moved, key=lambda term: term not in view.colours)
        marks.append(_Mark(x, scores[reached], abs(scores[right] - scores[left]), terms))
    return marks


def _mark_dots(view: PathView, marks: list[_Mark]) -> Trace:
    x = np.array([mark.x for mark in marks], dtype=int)
    y = np.array([mark.score for mark in marks])
    colours = [view.colours.get(mark.terms[0], GREY) for mark in marks]
    tips = [
        f"{text(listing(mark.terms))}<br>{view.path.score_name} {number(mark.score, 5)}" for mark in marks
    ]
    return dots(x, y, colours, 8, **hover(tips))


def _mark_labels(view: PathView, marks: list[_Mark], is_above: bool) -> list[Note]:
    """The biggest jumps come first."""
    names = list(view.kept.columns)
    short = dict(zip(names, short_names(names, 12)))
    if len(marks) > FEW_MOVES:
        marks = [mark for mark in marks if mark.terms[0] in view.colours]
    place = {"yanchor": "bottom", "yshift": 3} if is_above else {"yanchor": "top", "yshift": -4}
    labels = []
    for mark in sorted(marks, key=lambda mark: -mark.jump):
        first, *others = mark.terms
        label = text(short[first])
        if others:
            label += f" +{len(others)}"
        labels.append(note(mark.x, mark.score, label, xanchor=_mark_anchor(view, mark.x), **place))
    return labels


def _those_that_fit(labels: list[Note], x_span: float, y_span: float) -> list[Note]:
    """Each that overlaps no earlier one."""
    taken: dict[_Extent, Note] = {}
    for label in labels:
        extent = _Extent.of(label, x_span, y_span)
        if not any(map(extent.overlaps, taken)):
            taken[extent] = label
    return list(taken.values())


def _mark_anchor(view: PathView, x: float) -> str:
    """Which end of a label is at its dot."""
    near_right_edge = x > 0.88 * view.x[-1]
    near_left_edge = x < 0.1 * view.x[-1]
    if near_right_edge:
        return "right"
    if near_left_edge:
        return "left"
    # The side of the larger models is where the lines leave room.
    return "right" if view.largest_on_left else "left"


def coefficient_path(view: PathView) -> go.Figure:
    how = f"Each line is a variable's {view.measure}. At zero it is out of the model."
    lines = view.along_x(view.effects)
    if (lines.abs() > MAX_EFFECT).any(axis=None):
        lines = lines.clip(-MAX_EFFECT, MAX_EFFECT)
        how += f" Sizes over {MAX_EFFECT:g} are drawn at {MAX_EFFECT:g}."
    return labelled_lines(
        view.x,
        lines,
        view.colours,
        how,
        view.axis,
        view.measure,
        names_on_left=view.largest_on_left,
        height=HEIGHT,
    )


def cv_curve(view: PathView) -> go.Figure:
    path = view.path
    error_name = path.family.error_name
    knobs, error, se = path.cv_curve[["knob", "error", "se"]].to_numpy().T
    middle, lower, upper = map(path.family.shown_error, (error, error - se, error + se))
    x = view.positions(knobs)
    tips = [
        f"{path.knob.name} {number(knob)}<br>{error_name} {number(value, 4)}"
        for knob, value in zip(knobs, middle)
    ]
    dot_size = 4 if len(x) > MANY_POINTS else 7
    traces = [
        line(x, middle, ACCENT, 1.5),
        dots(x, middle, ACCENT, dot_size, error_y=error_bars(middle, lower, upper), **hover(tips)),
    ]

    bottom = lower.min()
    top = min(upper.max(), ERROR_CEILING * path.knob.simplest_first(upper)[0])
    span = (top - bottom) or 1.0
    notes = []
    for row, (rule, label) in enumerate(CV_RULES.items()):
        position = float(view.positions(path.cv_choice(rule)))
        drop = 0.09 * row  # so that the upper label clears the lower one's line
        line_top = top + (0.16 - drop) * span
        label_level = top + (0.12 - drop) * span
        traces.append(line([position, position], [bottom - span, line_top], WARM, 1, "dash"))
        anchor, shift = ("right", -3) if _label_goes_left(view, rule, position) else ("left", 3)
        notes.append(note(position, label_level, label, xanchor=anchor, xshift=shift))
    y = axis(f"cross-validated {error_name}", range=[bottom - 0.05 * span, top + 0.18 * span])
    how = "Error on rows that the method did not see, ± one standard error. Lower is better."
    return figure(traces, how, view.axis, y, HEIGHT, annotations=notes)


def _label_goes_left(view: PathView, rule: str, position: float) -> bool:
    share = position / (view.x[-1] or 1)
    if rule == "min":
        return share > 0.5  # towards the middle
    near_right_edge = share > 0.85
    near_left_edge = share <= 0.15
    if near_right_edge or near_left_edge:
        return near_right_edge
    # Towards the simpler models, which is away from the line of least error.
    return not view.largest_on_left


def _capital(words: str) -> str:
    return words[0].upper() + words[1:]
