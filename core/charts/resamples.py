"""Charts of a method repeated on resamples."""

import numpy as np
import plotly.graph_objects as go

from ..validation.stability import Stability
from .scale import PathView
from .style import (
    GREY,
    WARM,
    Colours,
    axis,
    figure,
    hover,
    labelled_lines,
    line,
    names_axis,
    short_names,
    text,
)

MAX_ROWS = 25


def inclusion_bars(result: Stability, colours: Colours) -> go.Figure:
    shares, own = result.inclusion[_ranked(result)], set(result.model.selected)
    forced = result.kept.columns[result.forced]
    bars = {"type": "bar", "orientation": "h", "x": shares.to_numpy(), "y": np.arange(len(shares))}
    bars |= {
        "text": ["always" if term in forced else f"{share:.0%}" for term, share in shares.items()],
        "textposition": "outside",
        "cliponaxis": False,
    }
    bars |= {"marker": {"color": [colours.get(term, GREY) for term in shares.index]}}
    bars |= hover([text(term) for term in shares.index])
    how = "How often each variable was kept. ✓ marks those in your own model."
    if len(shares) < len(result.inclusion):
        how += f" These are the top {len(shares)} of {len(result.inclusion):,}."
    y = names_axis(
        [
            f"✓ {name}" if term in own else name
            for term, name in zip(shares.index, short_names(list(shares.index), 22))
        ],
        range=[len(shares) - 0.5, -0.5],
    )
    x = axis("share of repeats", range=[0, 1.14], tickformat=".0%", tickvals=[0, 0.25, 0.5, 0.75, 1])
    return figure([bars], how, x, y, _height(len(shares)))


def effect_spread(result: Stability, colours: Colours) -> go.Figure:
    terms, traces = _ranked(result), []
    for i, term in enumerate(terms):
        quantiles = np.quantile(result.effects[term], [[0.025], [0.25], [0.5], [0.75], [0.975]])
        box = dict(zip(["lowerfence", "q1", "median", "q3", "upperfence"], quantiles))
        style = {"orientation": "h", "marker": {"color": colours.get(term, GREY)}, "line": {"width": 1.5}}
        traces.append({"type": "box", "y": [i], "hoverinfo": "skip", "width": 0.6, **box, **style})
    how = (
        "The box holds the middle half of the resamples and the whiskers 95%. A dropped variable counts as 0."
    )
    y = names_axis(terms, range=[len(terms) - 0.5, -0.5])
    return figure(traces, how, axis(result.model.predictor.measure, zeroline=True), y, _height(len(terms)))


def inclusion_along(result: Stability, view: PathView) -> go.Figure:
    how = (
        "A variable that matters stays high as the model shrinks. The dashed line is your "
        f"{view.path.knob.name}."
    )
    x, left = view.positions(result.along.index), view.path.knob.sparser < 0
    chart = labelled_lines(x, result.along, view.colours, how, view.axis, "share of resamples", not left, 340)
    chart.add_trace(line([float(view.positions(result.at))] * 2, [-1, 2], WARM, 1.5, "dash"))
    return chart.update_yaxes(tickformat=".0%")


def _ranked(result: Stability) -> list[str]:
    order = np.lexsort((-result.effects.abs().mean().to_numpy(), -result.inclusion.to_numpy()))
    return result.kept.columns[order[:MAX_ROWS]].tolist()


def _height(rows: int) -> int:
    return max(220, 70 + 24 * rows)
