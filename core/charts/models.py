"""Charts of one model's fit and predictions."""

import numpy as np
import plotly.graph_objects as go
from scipy import special

from ..families import Family, Scored
from ..inspection import confusion, fitted_curve, hits_sentence, roc_curves
from ..models import Model
from ..support.arrays import Floats
from .events import observed_against_expected, survival_by_risk
from .style import (
    ACCENT,
    GREY,
    MAX_POINTS,
    PALETTE,
    SEQUENTIAL,
    Trace,
    axis,
    dots,
    error_bars,
    figure,
    heat_map,
    line,
    names_axis,
    text,
    thinned,
)

LEVEL_JITTER, BINARY_JITTER = 0.15, 0.03  # so that equal values do not hide one another
RUG_GAP = 0.04
BAND = "rgba(79,107,237,0.25)"
EXTREMES = 30  # residuals that are shown however many rows there are
CURVE_POINTS = 500  # enough for a Q–Q plot or an ROC curve to look complete
EXTREME_Z = 5.5  # about one row in 50 million lies beyond it


def residuals(scored: Scored, family: Family) -> go.Figure:
    """Each dot carries its position among the rows."""
    misses = family.residuals(scored)
    shown = np.union1d(thinned(len(misses)), np.argsort(np.abs(misses))[-EXTREMES:])
    x, y = scored.predicted[shown], misses[shown]
    traces = [
        line([x.min(), x.max()], [0, 0], GREY, 1, "dash"),
        dots(x, y, ACCENT, 5, 0.5, customdata=shown.tolist(), hoverinfo="x+y"),
    ]
    return figure(traces, family.residual_advice + _sampled(scored), *family.residual_titles)


def normal_quantiles(scored: Scored, family: Family) -> go.Figure:
    ordered = np.sort(scored.actual - scored.predicted)
    n = len(ordered)
    if n <= CURVE_POINTS:
        ranks = np.arange(n)
    else:
        # Evenly spaced on the normal scale, so that both tails survive the thinning.
        probabilities = special.ndtr(np.linspace(-EXTREME_Z, EXTREME_Z, CURVE_POINTS))
        ranks = np.unique((probabilities * n).astype(int))
    x = special.ndtri((ranks + 0.5) / n)
    traces = [
        line(x[[0, -1]], x[[0, -1]] * ordered.std(), GREY, 1, "dash"),
        dots(x, ordered[ranks], ACCENT, 5, 0.7),
    ]
    return figure(
        traces, "Normal residuals follow the line. Intervals rely on that.", "normal quantile", "residual"
    )


def predicted_against_actual(scored: Scored, family: Family) -> go.Figure:
    shown = thinned(len(scored.actual))
    ends = [scored.actual.min(), scored.actual.max()]
    traces = [
        line(ends, ends, GREY, 1, "dash"),
        dots(scored.actual[shown], scored.predicted[shown], ACCENT, 6, 0.55),
    ]
    how = "Each dot is a row. Perfect predictions would lie on the line." + _sampled(scored)
    return figure(traces, how, f"actual {text(family.outcome.name, 40)}", "predicted", 340)


def roc(scored: Scored, family: Family) -> go.Figure:
    traces = [line([0, 1], [0, 1], GREY, 1, "dash", showlegend=False)]
    for i, (position, (false_rate, true_rate)) in enumerate(roc_curves(scored).items()):
        shown = np.unique(np.linspace(0, len(false_rate) - 1, CURVE_POINTS).astype(int))
        name = text(family.classes[position], 16)
        traces.append(line(false_rate[shown], true_rate[shown], PALETTE[i % len(PALETTE)], name=name))
    how = (
        "The ROC curve. The nearer the top left corner, the better the model ranks the rows. The diagonal is "
        "chance."
    )
    return figure(traces, how, "1 − specificity", "sensitivity", 340, showlegend=len(traces) > 2)


def confusion_map(scored: Scored, family: Family) -> go.Figure:
    counts = confusion(scored, family)
    shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0)
    how = f"Each row is given its likeliest class. {hits_sentence(scored, family)}"
    return heat_map(
        shares,
        how,
        SEQUENTIAL,
        (0, 1),
        counts.map("{:,}".format).to_numpy(),
        height=max(300, 30 * len(counts)),
    )


# The charts of predictions beside outcomes, by the names that families know them by.
SCORED = {
    chart.__name__: chart
    for chart in (
        residuals,
        normal_quantiles,
        predicted_against_actual,
        roc,
        observed_against_expected,
        survival_by_risk,
    )
}


def fit_charts(scored: Scored, family: Family) -> list[go.Figure]:
    """The family's own views of a fit, the most telling first."""
    return [SCORED[name](scored, family) for name in family.fit_charts]


def prediction_chart(scored: Scored, family: Family) -> go.Figure:
    return SCORED[family.prediction_chart](scored, family)


def curve(model: Model, variable: str) -> go.Figure:
    x, means, data, band = fitted_curve(model, variable)
    family = model.family
    y = family.observed(model.training()[0])
    if y is None:
        data, y = np.zeros((2, 0))
    levels = model.encoding.variables[model.encoding.names.index(variable)].levels
    shown = thinned(len(y))
    sideways, upward = np.random.default_rng(0).uniform(-1, 1, (2, len(shown)))
    data, y = data[shown], y[shown]
    if levels:
        data = data + LEVEL_JITTER * sideways

    def prediction(mean: Floats, colour: str, name: str = "") -> Trace:
        return dots(x, mean, colour, 13, name=name) if levels else line(x, mean, colour, 3, name=name)

    several_curves = len(means) > 2
    if several_curves:  # each class's rows lie in a rug of their own, below the curves
        traces = []
        for position, (label, mean) in enumerate(zip(family.classes, means)):
            colour = PALETTE[position % len(PALETTE)]
            members = data[y == position]
            rug = np.full(len(members), -RUG_GAP * (position + 1))
            traces += [
                prediction(mean, colour, name=text(label, 16)),
                dots(members, rug, colour, 4, 0.4, showlegend=False),
            ]
    else:
        if np.isin(y, (0, 1)).all():
            y = y + BINARY_JITTER * upward
        traces = [dots(data, y, GREY, 5, 0.45), prediction(means[-1], ACCENT)]
        if band is not None and levels:
            traces[-1]["error_y"] = error_bars(means[-1], *band)
        elif band is not None:
            traces.insert(
                1,
                line(
                    np.r_[x, x[::-1]], np.r_[band[0], band[1, ::-1]], BAND, 0, fill="toself", fillcolor=BAND
                ),
            )
    how = "The prediction along this variable, with the others at their means or commonest levels."
    how += " Small dots are the data." * bool(len(y))
    if band is not None:
        how += " The band is a 95% interval for the mean, as if the variables had been chosen in advance."
    x_axis = names_axis(levels, text(variable, 40)) if levels else axis(text(variable, 40))
    return figure(traces, how, x_axis, text(family.mean_title, 40), 360, showlegend=several_curves)


def _sampled(scored: Scored) -> str:
    return f" A random {MAX_POINTS:,} rows are shown." if len(scored.actual) > MAX_POINTS else ""
