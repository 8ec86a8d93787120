"""Charts of one model's fit and predictions."""

import numpy as np
import plotly.graph_objects as go
from scipy import special

from ..data.outcome import Outcome
from ..diagnostics import fitted_curve
from ..model import Model
from ..validation.metrics import Scored, confusion, roc_curves
from .style import (
    ACCENT,
    GREY,
    MAX_POINTS,
    PALETTE,
    SEQUENTIAL,
    axis,
    dots,
    figure,
    heat_map,
    line,
    names_axis,
    text,
    thinned,
)


def residuals(scored: Scored) -> go.Figure:
    shown = thinned(len(scored.actual))
    x, y = scored.predicted[shown], (scored.actual - scored.predicted)[shown]
    how = (
        "A shapeless band around zero is good. A curve asks for powers, and a funnel for a transformed "
        "outcome."
    )
    traces = [line([x.min(), x.max()], [0, 0], GREY, 1, "dash"), dots(x, y, ACCENT, 5, 0.5)]
    return figure(traces, how + _sampled(scored), "fitted value", "residual")


def normal_quantiles(scored: Scored) -> go.Figure:
    ordered, n = np.sort(scored.actual - scored.predicted), len(scored.actual)
    # Evenly spaced on the normal scale, so that both tails survive the thinning.
    ranks = (
        np.arange(n) if n <= 500 else np.unique((special.ndtr(np.linspace(-5.5, 5.5, 500)) * n).astype(int))
    )
    x = special.ndtri((ranks + 0.5) / n)
    traces = [
        line(x[[0, -1]], x[[0, -1]] * ordered.std(), GREY, 1, "dash"),
        dots(x, ordered[ranks], ACCENT, 5, 0.7),
    ]
    return figure(
        traces, "Normal residuals follow the line. Intervals rely on that.", "normal quantile", "residual"
    )


def predicted_against_actual(scored: Scored, outcome: Outcome) -> go.Figure:
    shown, ends = thinned(len(scored.actual)), [scored.actual.min(), scored.actual.max()]
    traces = [
        line(ends, ends, GREY, 1, "dash"),
        dots(scored.actual[shown], scored.predicted[shown], ACCENT, 6, 0.55),
    ]
    how = "Each dot is a row. Perfect predictions would lie on the line." + _sampled(scored)
    return figure(traces, how, f"actual {text(outcome.name, 40)}", "predicted", 340)


def roc(scored: Scored, outcome: Outcome) -> go.Figure:
    traces = [line([0, 1], [0, 1], GREY, 1, "dash", showlegend=False)]
    for i, (position, (false, true, area)) in enumerate(roc_curves(scored).items()):
        shown = np.unique(np.linspace(0, len(false) - 1, 500).astype(int))
        name = f"{text(outcome.classes[position], 16)}: AUC {area:.3f}"
        traces.append(line(false[shown], true[shown], PALETTE[i % len(PALETTE)], name=name))
    how = "The nearer the top left corner, the better the model ranks the rows. The diagonal is chance."
    return figure(traces, how, "false positive rate", "true positive rate", showlegend=True)


def confusion_map(scored: Scored, outcome: Outcome) -> go.Figure:
    counts = confusion(scored, outcome)
    shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0)
    how = (
        f"Rows on the diagonal are classified correctly: {np.mean(scored.predicted == scored.actual):.1%} "
        "of all."
    )
    return heat_map(
        shares,
        how,
        SEQUENTIAL,
        (0, 1),
        counts.map("{:,}".format).to_numpy(),
        height=max(300, 30 * len(counts)),
    )


def curve(model: Model, variable: str) -> go.Figure:
    x, scores, data = fitted_curve(model, variable)
    rows, outcome = model.training()[0], model.outcome
    levels = model.encoding.levels.get(model.encoding.variables.index(variable))
    shown = thinned(rows.n)
    jitter = np.random.default_rng(0).uniform(-1, 1, (2, len(shown)))
    across = data[shown] + (0.15 * jitter[0] if levels else 0)
    traces = []
    if len(scores) <= 2:
        traces.append(
            dots(
                across,
                rows.y[shown] + (0.03 * jitter[1] if outcome.classes else 0),
                GREY,
                5,
                0.45,
                showlegend=False,
            )
        )
    for position in range(len(scores) == 2, len(scores)):
        colour = PALETTE[position % len(PALETTE)] if len(scores) > 2 else ACCENT
        name = text(outcome.classes[position], 16) if outcome.classes else ""
        traces.append(
            dots(x, scores[position], colour, 13, name=name)
            if levels
            else line(x, scores[position], colour, 3, name=name)
        )
        if len(scores) > 2:
            members = rows.y[shown] == position
            traces.append(
                dots(
                    across[members],
                    np.full(members.sum(), -0.04 * (position + 1)),
                    colour,
                    4,
                    0.4,
                    showlegend=False,
                )
            )
    y = (
        "probability" + (f" of {text(outcome.event, 20)}" if len(scores) == 2 else "")
        if outcome.classes
        else text(outcome.name, 40)
    )
    how = (
        "The prediction along this variable, with the others at their means or commonest levels. Small "
        "dots are the data."
    )
    x_axis = names_axis(levels, text(variable, 40)) if levels else axis(text(variable, 40))
    return figure(traces, how, x_axis, y, 360, showlegend=len(scores) > 2)


def _sampled(scored: Scored) -> str:
    return f" A random {MAX_POINTS:,} rows are shown." if len(scored.actual) > MAX_POINTS else ""
