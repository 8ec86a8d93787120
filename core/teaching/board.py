"""Charts for the back of a room: large type, thick lines, and numbers written on the marks."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from ..charts import style
from ..charts.style import Axis, Note, Trace

BLUE, AMBER, GREEN, PINK, RED, SKY = style.PALETTE[:6]
FONT, HEIGHT = {"size": 18}, 350


def chart(traces: Sequence[Trace], heading: str, x: Axis | str, y: Axis | str, **layout: Any) -> go.Figure:
    """`x` and `y` are axes, or just their titles. Named traces go in a legend."""
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": FONT, "traceorder": "normal"}
    shown = [trace | {"showlegend": "name" in trace} for trace in traces]
    settings = {"font": FONT, "legend": legend, "showlegend": any("name" in trace for trace in traces)}
    return style.figure(shown, heading, _large(x), _large(y), HEIGHT, **settings | layout)


def bars(x: Any, y: Any, colour: Any, labels: Sequence[str], **trace: Any) -> Trace:
    written = {"text": labels, "textposition": "outside", "textfont": FONT, "constraintext": "none"}
    plain = {"type": "bar", "marker": {"color": colour}, "cliponaxis": False, "hoverinfo": "skip"}
    return {"x": x, "y": y} | plain | written | trace


def ranking(names: Sequence[str], values: Any, colours: Any, heading: str, x: str, digits: str) -> go.Figure:
    """Horizontal bars from the top down, each with its value."""
    written = [format(value, digits) for value in values]
    trace = bars(values, list(range(len(names))), colours, written, orientation="h")
    x_axis = style.axis(x, range=[0, 1.25 * max(values)])
    return chart([trace], heading, x_axis, labels(names, autorange="reversed"))


def labels(names: Sequence[str], title: str | None = None, **settings: Any) -> Axis:
    """An axis of our own names, which may hold markup."""
    return style.names_axis(names, title, **{"tickangle": 0} | settings) | {"ticktext": list(names)}


def shares(title: str, **settings: Any) -> Axis:
    """An axis from 0 to 100%, with room for a label above a full bar."""
    return style.axis(title, **{"range": [0, 1.13], "tickformat": ".0%", "dtick": 0.25} | settings)


def words(x: float, y: float, text: str, **settings: Any) -> Note:
    return style.note(x, y, text, **{"font": FONT} | settings)


def marks(points: Any, symbol: str, colour: Any, size: float, **trace: Any) -> Trace:
    """`points` is a pair: the xs and the ys."""
    outline = 3 if "open" in symbol else 0
    marker = {"symbol": symbol, "color": colour, "size": size, "line": {"width": outline}}
    return style.dots(points[0], points[1], colour, marker=marker, cliponaxis=False, **trace)


def curve(points: Any, colour: str, width: float, **trace: Any) -> Trace:
    return style.line(points[0], points[1], colour, width, **trace)


def _large(axis: Axis | str) -> Axis:
    axis = style.axis(axis) if isinstance(axis, str) else axis
    return {"tickfont": FONT, "fixedrange": True} | axis | {"title": axis["title"] | {"font": FONT}}
