"""What all charts share. Colours work on light and dark backgrounds; text takes the page's own colour."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from html import escape
from itertools import pairwise
from os.path import commonprefix
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..fitting import LeastSquares
from ..rows import Rows
from ..support.arrays import Floats, Ints
from ..support.formatting import number

# Okabe and Ito's colour-blind-safe palette, with a violet and an olive for its black and yellow.
PALETTE = ("#1F83C4", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#8E6FD1", "#9A9A2E")
ACCENT, WARM, GREY, FAINT = "#4F6BED", "#D55E00", "#8A909C", "rgba(138,144,156,0.4)"
DIVERGING = [[0, "rgba(213,94,0,0.62)"], [0.5, "rgba(150,150,150,0.08)"], [1, "rgba(31,131,196,0.62)"]]
SEQUENTIAL = [[0, "rgba(79,107,237,0.05)"], [1, "rgba(79,107,237,0.7)"]]
MAX_POINTS = 3_000

Trace = dict[str, Any]
Colours = Mapping[str, str]


def term_colours(rows: Rows) -> dict[str, str]:
    """The first terms of a forward selection get the colours, so a term has the same one on every page."""
    fitter, kept, colours = LeastSquares(rows), np.zeros_like(rows.forced), {}
    for colour in PALETTE[: len(kept)]:
        outside = np.flatnonzero(~kept)
        term = outside[fitter.trials(kept, outside)[0].argmin()]
        kept[term], colours[rows.encoding.names[term]] = True, colour
    return colours


def text(name: object, most: int = 200) -> str:
    """A user's text, inert: plotly would render its tags, and fill in anything like %{x}."""
    name = str(name)
    name = name if len(name) <= most else name[: most - 1] + "…"
    return escape(name, quote=False).replace("%{", "%\u200b{").replace("$", "&#36;")


def short_names(names: Sequence[object], most: int) -> list[str]:
    """Long names that begin alike, as a survey's do, lose the words that they share."""
    ordered, shared = sorted(set(map(str, names))), defaultdict[str, int](int)
    for pair in pairwise(ordered):
        words = len(re.sub(r"[^\W_]*$", "", commonprefix(pair)))  # noqa: RUF071 (these are not paths)
        for name in pair:
            shared[name] = max(shared[name], words * (words < len(name)))
    cut = ["…" + n[shared[n] :] if len(n) > most and shared[n] > most // 2 else n for n in map(str, names)]
    return [name if len(name) <= most else name[: most - 1] + "…" for name in cut]


def axis(title: str | None, **settings: Any) -> dict[str, Any]:
    return {"title": {"text": title, "standoff": 14}, "automargin": True, "zeroline": False, **settings}


def names_axis(names: Sequence[object], title: str | None = None, **settings: Any) -> dict[str, Any]:
    """Names at positions 0, 1, 2..., so that none is mistaken for a number, a date or its twin."""
    ticks = {
        "tickmode": "array",
        "tickvals": list(range(len(names))),
        "ticktext": list(map(text, short_names(names, 24))),
    }
    return axis(title, **ticks, showgrid=False, **settings)


def figure(
    traces: Sequence[Trace], how_to_read: str, x: Any, y: Any, height: int = 300, **layout: Any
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


def note(x: float, y: float, words: str, **settings: Any) -> dict[str, Any]:
    return {"x": x, "y": y, "text": words, "showarrow": False, "font": {"size": 12}} | settings


def thinned(n: int) -> Ints:
    """The same few thousand rows each time: more points show nothing more."""
    return (
        np.arange(n)
        if n <= MAX_POINTS
        else np.sort(np.random.default_rng(0).choice(n, MAX_POINTS, replace=False))
    )


def spread_out(wanted: Floats, gap: float, low: float, high: float) -> Floats:
    """Positions near the wanted ones, in the same order, at least a gap apart and within bounds."""
    order, steps = np.argsort(wanted, kind="stable"), gap * np.arange(len(wanted))
    slack, placed = wanted[order] - steps, np.empty(len(wanted))
    # Halfway between pushing the crowded ones up and pushing them down.
    level = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    placed[order] = level.clip(low, max(high - steps[-1], low)) + steps
    return placed


def labelled_lines(
    x: Floats,
    lines: pd.DataFrame,
    colours: Colours,
    how_to_read: str,
    x_axis: Any,
    y_title: str,
    left: bool,
    height: int,
) -> go.Figure:
    """A line per column, named at one end. Those without a colour are grey, and named if there is room."""
    sizes = lines.abs().max()
    ranked = sorted(sizes.index[sizes > 0], key=lambda name: (name not in colours, -sizes[name]))
    named, rest = ranked[: (height - 70) // 16], ranked[(height - 70) // 16 :][:200]
    low, high = min(lines.min().min(), 0), max(lines.max().max(), 1e-9)
    low, high = low - 0.05 * (high - low), high + 0.05 * (high - low)
    grey = np.c_[lines[rest].to_numpy().T, np.full(len(rest), np.nan)].ravel()
    traces = [line(np.tile(np.r_[x, np.nan], len(rest)).astype("f4"), grey.astype("f4"), FAINT, 1)]
    for name in reversed(named):
        style = (colours[name], 2.2) if name in colours else (GREY, 1.2)
        traces.append(line(x, lines[name].to_numpy(), *style, **hover(text(name))))
    labels = []
    if named:
        gap = (high - low) * 14.5 / (height - 70)
        heights = spread_out(lines[named].to_numpy()[0 if left else -1], gap, low + gap / 2, high - gap / 2)
        short = dict(zip(lines.columns, short_names(list(lines.columns), 16)))
        for name, y in zip(named, heights):
            dot = f"<span style='color:{colours.get(name, GREY)}'>●</span>"
            words = f"{text(short[name])} {dot}" if left else f"{dot} {text(short[name])}"
            labels.append(note(0 if left else 1, y, words, xref="paper", xanchor="right" if left else "left"))
    room = 26 + 7 * min(max(map(len, named), default=0), 16)
    y_axis = axis(y_title, range=[low, high], side="right" if left else "left", zeroline=True)
    return figure(
        traces, how_to_read, x_axis, y_axis, height, annotations=labels, margin={"l" if left else "r": room}
    )


def heat_map(
    table: pd.DataFrame,
    how_to_read: str,
    scale: Any,
    limits: tuple[float, float],
    cells: Any = None,
    **layout: Any,
) -> go.Figure:
    """A table as coloured cells, with `cells` written in them."""
    tips = [
        [f"{text(row)}, {text(column)}: {number(value)}" for column, value in zip(table.columns, values)]
        for row, values in zip(table.index, table.to_numpy(dtype=float))
    ]
    trace = {"type": "heatmap", "z": table.to_numpy(dtype=float), "colorscale": scale, "xgap": 2, "ygap": 2}
    trace |= {"zmin": limits[0], "zmax": limits[1], "showscale": False, "hoverongaps": False, **hover(tips)}
    written = [
        note(j, i, words)
        for i, row in enumerate([] if cells is None else cells)
        for j, words in enumerate(row)
        if words
    ]
    x = names_axis(list(table.columns), table.columns.name, **layout.pop("x", {}))
    y = names_axis(list(table.index), table.index.name, autorange="reversed")
    height = layout.pop("height", 90 + 24 * len(table))
    return figure([trace | layout.pop("trace", {})], how_to_read, x, y, height, annotations=written, **layout)
