"""Charts of a method repeated on resamples."""

from collections.abc import Collection

import numpy as np
import plotly.graph_objects as go

from ..validation.stability import Stability
from .scale import PathView
from .style import (
    AXIS_HEIGHT,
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
BOX_QUANTILES = {"lowerfence": 0.025, "q1": 0.25, "median": 0.5, "q3": 0.75, "upperfence": 0.975}


def inclusion_bars(result: Stability, colours: Colours, truth: Collection[str] = ()) -> go.Figure:
    terms = _ranked(result)
    shares = result.inclusion[terms]
    forced = result.kept.columns[result.forced]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": shares.to_numpy(),
        "y": np.arange(len(shares)),
        "text": ["always" if term in forced else f"{share:.0%}" for term, share in shares.items()],
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": [colours.get(term, GREY) for term in terms]},
        **hover([text(term) for term in terms]),
    }
    how = "How often each variable was kept. ✓ marks those in your own model."
    if len(shares) < len(result.inclusion):
        how += f" These are the top {len(shares)} of {len(result.inclusion):,}."
    selected = set(result.model.selected)
    names = [f"✓ {name}" if term in selected else name for term, name in zip(terms, short_names(terms, 22))]
    names = [f"{name} ★" if term in truth else name for term, name in zip(terms, names)]
    how += " ★ marks the true ones." * bool(truth)
    y = names_axis(names, range=[len(shares) - 0.5, -0.5])
    x = axis("share of repeats", range=[0, 1.14], tickformat=".0%", tickvals=[0, 0.25, 0.5, 0.75, 1])
    return figure([bars], how, x, y, _height(len(shares)))


def effect_spread(result: Stability, colours: Colours) -> go.Figure:
    terms = _ranked(result)
    traces = []
    for i, term in enumerate(terms):
        box = {part: np.quantile(result.effects[term], [share]) for part, share in BOX_QUANTILES.items()}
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
    x = view.positions(result.along.index)
    chart = labelled_lines(
        x,
        result.along,
        view.colours,
        how,
        view.axis,
        "share of resamples",
        names_on_left=view.largest_on_left,
        height=340,
    )
    chosen = float(view.positions(result.at))
    chart.add_trace(line([chosen, chosen], [-1, 2], WARM, 1.5, "dash"))  # past both ends of the axis
    return chart.update_yaxes(tickformat=".0%")


def _ranked(result: Stability) -> list[str]:
    """The terms most often kept, with ties going to the larger effect."""
    strength = result.effects.abs().mean()
    order = np.lexsort((-strength.to_numpy(), -result.inclusion.to_numpy()))
    return result.kept.columns[order[:MAX_ROWS]].tolist()


def _height(rows: int) -> int:
    return max(220, AXIS_HEIGHT + 24 * rows)
