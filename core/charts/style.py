"""What all charts share. Colours work on light and dark backgrounds; text takes the page's own colour."""

import re
from collections.abc import Mapping, Sequence
from html import escape
from itertools import pairwise
from os.path import commonprefix
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..support.arrays import Floats, Ints
from ..support.formatting import number

# Okabe and Ito's colour-blind-safe palette, with a violet and an olive for its black and yellow.
PALETTE = ("#1F83C4", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#8E6FD1", "#9A9A2E")
ACCENT, WARM, GREY, FAINT = "#4F6BED", "#D55E00", "#8A909C", "rgba(138,144,156,0.4)"
DIVERGING = [[0, "rgba(213,94,0,0.62)"], [0.5, "rgba(150,150,150,0.08)"], [1, "rgba(31,131,196,0.62)"]]
SEQUENTIAL = [[0, "rgba(79,107,237,0.05)"], [1, "rgba(79,107,237,0.7)"]]
MAX_POINTS = 3_000
MAX_UNNAMED_LINES = 200
MAX_FAINT_POINTS = 24_000  # of all those lines together
MAX_LINE_NAME = 16  # characters

# Rough sizes in pixels, for keeping labels apart.
AXIS_HEIGHT = 70  # the part of a figure's height that is not its plot
LABEL_HEIGHT = 16
TIGHT_LABEL_HEIGHT = 14.5
LETTER_WIDTH = 7

Trace = dict[str, Any]
Axis = dict[str, Any]
Note = dict[str, Any]
Colours = Mapping[str, str]


def text(name: object, most: int = 200) -> str:
    """A user's text, inert: plotly would render its tags, and fill in anything like %{x}."""
    name = _truncated(str(name), most)
    return escape(name, quote=False).replace("%{", "%\u200b{").replace("$", "&#36;")


def short_names(names: Sequence[object], most: int) -> list[str]:
    """Each loses its middle, and keeps the words by which it differs from names that begin alike."""
    full_names = [str(name) for name in names]
    shared_lengths = _shared_lengths(full_names)
    return [_without_middle(name, most, len(name) - shared_lengths[name]) for name in full_names]


def _without_middle(name: str, most: int, own_length: int) -> str:
    if len(name) <= most:
        return name
    room = most - 1
    if own_length < room:
        return f"{name[: room - own_length]}…{name[-own_length:]}"
    own, tail = name[-own_length:], room // 3
    if own_length < len(name) - most // 2:  # what it shares would take the room of what it does not
        return f"…{_without_middle(own, room, own_length)}"
    return f"{name[: room - tail]}…{name[-tail:]}"


def _shared_lengths(names: Sequence[str]) -> dict[str, int]:
    """How many of each name's first characters, in whole words, also begin another name."""
    lengths = dict.fromkeys(names, 0)
    for pair in pairwise(sorted(lengths)):
        prefix = commonprefix(pair)  # noqa: RUF071 (these are not paths)
        whole_words = re.sub(r"[^\W_]*$", "", prefix)
        for name in pair:
            if len(whole_words) < len(name):  # something must be left of it
                lengths[name] = max(lengths[name], len(whole_words))
    return lengths


def _truncated(name: str, most: int) -> str:
    return name if len(name) <= most else name[: most - 1] + "…"


def axis(title: str | None, **settings: Any) -> Axis:
    return {"title": {"text": title, "standoff": 14}, "automargin": True, "zeroline": False, **settings}


def names_axis(names: Sequence[object], title: str | None = None, **settings: Any) -> Axis:
    """Names at positions 0, 1, 2..., so that none is mistaken for a number, a date or a duplicate."""
    ticks = {
        "tickmode": "array",
        "tickvals": list(range(len(names))),
        "ticktext": list(map(text, short_names(names, 24))),
    }
    return axis(title, **ticks, showgrid=False, **settings)


def figure(
    traces: Sequence[Trace], how_to_read: str, x: Axis | str, y: Axis | str, height: int = 300, **layout: Any
) -> go.Figure:
    """`x` and `y` are axes, or just their titles."""
    margin = {"l": 8, "r": 12, "t": 12, "b": 8} | layout.pop("margin", {})
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "title": {"text": ""}}
    x, y = (axis(a) if isinstance(a, str) else a for a in (x, y))
    base = {"xaxis": x, "yaxis": y, "height": height, "margin": margin, "legend": legend, "showlegend": False}
    return go.Figure(list(traces), base | {"meta": how_to_read, "hovermode": "closest"} | layout)


def caption(chart: go.Figure) -> str:
    return str(chart.layout.meta)


def line(x: Any, y: Any, colour: str, width: float = 2, dash: str = "solid", **trace: Any) -> Trace:
    style = {"color": colour, "width": width, "dash": dash}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": style, "hoverinfo": "skip"} | trace


def dots(x: Any, y: Any, colour: Any, size: float = 7, opacity: float = 1, **trace: Any) -> Trace:
    style = {"color": colour, "size": size, "opacity": opacity}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "marker": style,
        "hoverinfo": "skip",
    } | trace


def hover(texts: Any) -> Trace:
    """Texts that are already inert."""
    return {"hovertext": texts, "hoverinfo": "text"}


def error_bars(middle: Floats, lower: Floats, upper: Floats) -> dict[str, Any]:
    return {"array": upper - middle, "arrayminus": middle - lower, "color": GREY, "thickness": 1, "width": 0}


def note(x: float, y: float, words: str, **settings: Any) -> Note:
    return {"x": x, "y": y, "text": words, "showarrow": False, "font": {"size": 12}} | settings


def thinned(n: int) -> Ints:
    """The same few thousand rows each time: more points show nothing more."""
    if n <= MAX_POINTS:
        return np.arange(n)
    return np.sort(np.random.default_rng(0).choice(n, MAX_POINTS, replace=False))


def spread_out(wanted: Floats, gap: float, low: float, high: float) -> Floats:
    """Positions near the wanted ones, in the same order, at least a gap apart and within bounds."""
    order = np.argsort(wanted, kind="stable")
    steps = gap * np.arange(len(wanted))
    slack = wanted[order] - steps  # wherever this falls, two neighbours are too close
    # Halfway between pushing the crowded ones up and pushing them down.
    pushed_up = np.maximum.accumulate(slack)
    pushed_down = np.minimum.accumulate(slack[::-1])[::-1]
    level = (pushed_up + pushed_down) / 2
    placed = np.empty(len(wanted))
    placed[order] = level.clip(low, max(high - steps[-1], low)) + steps
    return placed


def labelled_lines(
    x: Floats,
    lines: pd.DataFrame,
    colours: Colours,
    how_to_read: str,
    x_axis: Axis,
    y_title: str,
    *,
    names_on_left: bool,
    height: int,
) -> go.Figure:
    """A line per column, named at one end. Those without a colour are grey, and named if there is room."""
    sizes = lines.abs().max()
    ranked = sorted(sizes.index[sizes > 0], key=lambda name: (name not in colours, -sizes[name]))
    plot_height = height - AXIS_HEIGHT
    most_names = plot_height // LABEL_HEIGHT
    named = ranked[:most_names]
    unnamed = ranked[most_names:][:MAX_UNNAMED_LINES]

    traces = [_faint_lines(x, lines[unnamed])]
    for name in reversed(named):  # so that the first is drawn on top
        colour, width = (colours[name], 2.2) if name in colours else (GREY, 1.2)
        traces.append(line(x, lines[name].to_numpy(), colour, width, **hover(text(name))))

    low = min(lines.min().min(), 0)
    high = max(lines.max().max(), 1e-9)  # lines that are all zero still need a range
    padding = 0.05 * (high - low)
    low, high = low - padding, high + padding

    labels = []
    if named:
        ends = lines[named].to_numpy()[0 if names_on_left else -1]
        gap = (high - low) * TIGHT_LABEL_HEIGHT / plot_height
        levels = spread_out(ends, gap, low + gap / 2, high - gap / 2)
        short = dict(zip(lines.columns, short_names(list(lines.columns), MAX_LINE_NAME)))
        for name, level in zip(named, levels):
            labels.append(_line_label(short[name], colours.get(name, GREY), level, names_on_left))

    longest_name = min(max(map(len, named), default=0), MAX_LINE_NAME)
    margin = {"l" if names_on_left else "r": 26 + LETTER_WIDTH * longest_name}
    y_axis = axis(y_title, range=[low, high], side="right" if names_on_left else "left", zeroline=True)
    return figure(traces, how_to_read, x_axis, y_axis, height, annotations=labels, margin=margin)


def _faint_lines(x: Floats, lines: pd.DataFrame) -> Trace:
    """All in one trace, which is quick to draw: a NaN lifts the pen between one line and the next."""
    count = lines.shape[1]
    shown = np.linspace(0, len(x) - 1, min(len(x), MAX_FAINT_POINTS // max(count, 1))).round().astype(int)
    x, lines = np.asarray(x)[shown], lines.iloc[shown]
    xs = np.tile(np.r_[x, np.nan], count)
    ys = np.c_[lines.to_numpy().T, np.full(count, np.nan)].ravel()
    return line(xs.astype(np.float32), ys.astype(np.float32), FAINT, 1)


def _line_label(name: str, colour: str, level: float, on_left: bool) -> Note:
    dot = f"<span style='color:{colour}'>●</span>"
    if on_left:
        return note(0, level, f"{text(name)} {dot}", xref="paper", xanchor="right")
    return note(1, level, f"{dot} {text(name)}", xref="paper", xanchor="left")


def heat_map(
    table: pd.DataFrame,
    how_to_read: str,
    scale: Any,
    limits: tuple[float, float],
    cells: Any = None,
    *,
    height: int | None = None,
    x_settings: Mapping[str, Any] | None = None,
    trace_settings: Trace | None = None,
) -> go.Figure:
    """A table as coloured cells, with `cells` written in them."""
    tips = [
        [f"{text(row)}, {text(column)}: {number(value)}" for column, value in zip(table.columns, values)]
        for row, values in zip(table.index, table.to_numpy(dtype=float))
    ]
    trace = {"type": "heatmap", "z": table.to_numpy(dtype=float), "colorscale": scale, "xgap": 2, "ygap": 2}
    trace |= {"zmin": limits[0], "zmax": limits[1], "showscale": False, "hoverongaps": False, **hover(tips)}
    trace |= trace_settings or {}
    written = []
    if cells is not None:
        written = [note(j, i, words) for (i, j), words in np.ndenumerate(cells) if words]
    x = names_axis(list(table.columns), table.columns.name, **(x_settings or {}))
    y = names_axis(list(table.index), table.index.name, autorange="reversed")
    return figure([trace], how_to_read, x, y, height or 90 + 24 * len(table), annotations=written)
