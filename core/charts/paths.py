"""The charts that every method gets, all along the slider's own scale."""

import numpy as np
import plotly.graph_objects as go

from ..support.errors import listing
from ..support.formatting import number
from .scale import LONGEST, PathView
from .style import (
    ACCENT,
    GREY,
    WARM,
    axis,
    dots,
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


def score_trace(view: PathView) -> go.Figure:
    """The method's measure of each model, with the terms that move named where they do."""
    path = view.path
    scores, kept, names = path.scores(view.knobs), view.kept.to_numpy(), view.kept.columns
    low, high = scores.min(), scores.max()
    traces, notes = [line(view.x, view.along_x(scores), ACCENT, 2.5)], []
    how = f"{_capital(path.score_name)} of each model. A dot marks where variables move."
    if path.full_reference:
        full = path.full_reference.score
        low, high = min(low, full), max(high, full)
        traces.insert(0, line(view.x[[0, -1]], [full, full], GREY, 1, "dot"))
        # At the small models' end the line is clear of the trace, unless they score worse by going up.
        left = (path.knob.sparser < 0) == (scores[0 if path.knob.sparser < 0 else -1] < full)
        place = {"xanchor": "left" if left else "right", "yanchor": "bottom"}
        notes.append(note(view.x[0 if left else -1], full, "full model", **place))
    if view.edges is not None:
        ends = np.c_[view.edges[:-1], np.nextafter(view.edges[1:], 0)].ravel()
        if (limits := path.limits(ends)) is not None:
            traces.insert(0, line(view.x, limits, WARM, 1.5, "dash"))
            how = (
                f"A variable goes once the fit without it meets the dashed limit, which {path.knob.name} "
                "sets."
            )
    moves = np.flatnonzero((kept[1:] != kept[:-1]).any(1))
    # A move is marked on the model that it leads to, in the direction in which the method works.
    after = moves + (path.direction > 0)
    x = moves + 1 if view.edges is not None else after
    moved = [sorted(names[kept[i] != kept[i + 1]], key=lambda term: term not in view.colours) for i in moves]
    tips = [
        f"{text(listing(terms))}<br>{path.score_name} {number(scores[i], 5)}"
        for terms, i in zip(moved, after)
    ]
    traces.append(
        dots(x, scores[after], [view.colours.get(terms[0], GREY) for terms in moved], 8, **hover(tips))
    )
    span = high - low or 1.0
    short = dict(zip(names, short_names(list(names), 12)))
    taken: list[np.ndarray] = []
    for i in sorted(range(len(moves)), key=lambda i: -abs(scores[moves[i]] - scores[moves[i] + 1])):
        label = text(short[moved[i][0]]) + (f" +{len(moved[i]) - 1}" if len(moved[i]) > 1 else "")
        spot = np.array(
            [x[i] / view.x[-1] * 380, (scores[after[i]] - low) / span * 170]
        )  # roughly, in pixels
        notable = len(moves) <= 10 or moved[i][0] in view.colours
        if notable and all((np.abs(spot - other) > [9 * len(label), 14]).any() for other in taken):
            taken.append(spot)
            # Under the dot, on the side of the larger models, is where the lines leave room.
            side = "right" if path.knob.sparser > 0 else "left"
            side = "right" if x[i] > 0.88 * view.x[-1] else "left" if x[i] < 0.1 * view.x[-1] else side
            notes.append(note(x[i], scores[after[i]], label, yanchor="top", yshift=-4, xanchor=side))
    y = axis(path.score_name, range=[low - 0.14 * span, high + 0.12 * span])
    return figure(traces, how, view.axis, y, HEIGHT, annotations=notes)


def coefficient_path(view: PathView) -> go.Figure:
    how = f"Each line is a variable's {view.measure}. At zero it is out of the model."
    lines, left = view.along_x(view.effects), view.path.knob.sparser > 0
    if (lines.abs() > LONGEST).any(axis=None):
        lines, how = lines.clip(-LONGEST, LONGEST), f"{how} Sizes over {LONGEST:g} are drawn at {LONGEST:g}."
    return labelled_lines(view.x, lines, view.colours, how, view.axis, view.measure, left, HEIGHT)


def cv_curve(view: PathView) -> go.Figure:
    path = view.path
    choices = {label: path.cv_choice(rule) for rule, label in CV_RULES.items()}
    knobs, error, se = path.cv_curve.to_numpy().T
    middle, lower, upper = map(path.family.shown_error, (error, error - se, error + se))
    x, name = view.positions(knobs), path.family.error_name
    bars = {"array": upper - middle, "arrayminus": middle - lower, "color": GREY, "thickness": 1, "width": 0}
    tips = [f"{path.knob.name} {number(k)}<br>{name} {number(e, 4)}" for k, e in zip(knobs, middle)]
    traces = [
        line(x, middle, ACCENT, 1.5),
        dots(x, middle, ACCENT, 4 if len(x) > 30 else 7, error_y=bars, **hover(tips)),
    ]
    # A few overfitted models can be so bad that they would hide the rest.
    top = min(upper.max(), 1.6 * upper[-1 if path.knob.sparser > 0 else 0])
    span = top - lower.min() or 1.0
    notes = []
    for level, (label, knob) in enumerate(choices.items()):
        position = float(view.positions(knob))
        traces.append(
            line([position] * 2, [lower.min() - span, top + (0.16 - 0.09 * level) * span], WARM, 1, "dash")
        )
        # The upper label clears the lower one's line; the lower one turns away from the upper's if it can.
        share, beyond = position / (view.x[-1] or 1), path.knob.sparser > 0
        to_the_left = share > 0.5 if not level else share > 0.85 or (share > 0.15 and not beyond)
        side, shift = ("right", -3) if to_the_left else ("left", 3)
        notes.append(note(position, top + (0.12 - 0.09 * level) * span, label, xanchor=side, xshift=shift))
    y = axis(f"cross-validated {name}", range=[lower.min() - 0.05 * span, top + 0.18 * span])
    how = "Error on rows that the method did not see, ± one standard error. Lower is better."
    return figure(traces, how, view.axis, y, HEIGHT, annotations=notes)


def _capital(words: str) -> str:
    return words[0].upper() + words[1:]
