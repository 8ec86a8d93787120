"""Charts that show how one kind of method thinks."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..methods.lars import Lars
from ..path import Knob
from ..support.formatting import number
from .paths import HEIGHT
from .scale import PathView
from .style import (
    ACCENT,
    DIVERGING,
    GREY,
    SEQUENTIAL,
    WARM,
    axis,
    dots,
    figure,
    heat_map,
    hover,
    labelled_lines,
    line,
    names_axis,
    text,
)

MAX_ROWS = 40
MAX_COMPONENTS = 10
# A log axis cannot reach zero, so it stops at this share of the knob's value.
LOG_FLOOR = 1e-6
TINY = 1e-300


def candidate_thresholds(candidates: pd.DataFrame, knob: Knob, at: float) -> go.Figure:
    """Each term's own threshold, such as its p-value, against the knob."""
    table = _nearest_the_limit(candidates.dropna(subset="threshold"), knob, at)
    floor = max(at * LOG_FLOOR, TINY) if at else LOG_FLOOR
    moves_next = table.fate.isin(["enters next", "leaves next"])
    colours = np.select([moves_next, table.kept], [WARM, ACCENT], GREY)
    tips = [
        f"{text(term)}: {number(value)}<br>{fate}"
        for term, value, fate in zip(table.index, table.threshold, table.fate)
    ]
    points = dots(table.threshold.clip(lower=floor), np.arange(len(table)), colours, 11, **hover(tips))
    points["marker"]["symbol"] = np.where(table.kept, "circle", "circle-open")
    points["marker"]["line"] = {"width": 2, "color": colours}
    limit = line([max(at, floor)] * 2, [-0.6, len(table) - 0.4], WARM, 1.5, "dash")
    if knob.rises_to_simpler:
        title, earning_side = f"{knob.name} at which it would move", "right"
    else:
        title, earning_side = "p-value", "left"
    how = (
        f"Filled dots are in the model and orange moves next. A variable earns its place "
        f"{earning_side} of the dashed line, {knob.name} = {number(at)}. "
        f"Values below {number(floor, 1)} are drawn there."
    )
    y = names_axis(list(table.index), range=[len(table) - 0.4, -0.6]) | {"showgrid": True}
    return figure([limit, points], how, axis(title, type="log", exponentformat="e"), y, 90 + 26 * len(table))


def _nearest_the_limit(candidates: pd.DataFrame, knob: Knob, at: float) -> pd.DataFrame:
    """Strongest first. If there are too many, those around the limit: they are what the choice is about."""
    table = candidates.sort_values("threshold", ascending=not knob.rises_to_simpler)
    earns_place = table.threshold > at if knob.rises_to_simpler else table.threshold < at
    centred_start = int(earns_place.sum()) - MAX_ROWS // 2
    last_start = len(table) - MAX_ROWS
    start = max(min(centred_start, last_start), 0)
    return table[start : start + MAX_ROWS]


def winners_map(view: PathView) -> go.Figure:
    sizes = pd.Index(view.knobs.astype(int), name="size")
    table = view.kept[view.terms[:MAX_ROWS]].T.set_axis(sizes, axis=1)
    how = "Each column is the best model of its size. A gap in a row shows that the winners are not nested."
    return heat_map(table, how, SEQUENTIAL, (0, 0.8))


def residual_correlations(view: PathView[Lars]) -> go.Figure:
    correlations = view.path.correlations(view.knobs)
    encoding = view.path.rows.encoding
    term_of = {column: encoding.names[term] for column, term in zip(correlations.columns, encoding.term_of)}
    colours = {column: view.colours[term] for column, term in term_of.items() if term in view.colours}
    how = "The variables in the model share the top line. Another joins when it catches up."
    y_title = "|correlation| with residual"
    return labelled_lines(
        view.x, correlations, colours, how, view.axis, y_title, names_on_left=True, height=HEIGHT
    )


def variance_explained(explained: pd.DataFrame) -> go.Figure:
    lines = explained.rename(columns={"X": "variables", "y": "outcome"})
    how = (
        "Components are chosen to explain the variables. They explain the outcome only if it lies along them."
    )
    x = axis("components", tickformat="d", dtick=max(len(lines) // 8, 1))
    counts = lines.index.to_numpy()
    colours = {"variables": GREY, "outcome": ACCENT}
    chart = labelled_lines(counts, lines, colours, how, x, "share explained", names_on_left=False, height=320)
    return chart.update_yaxes(tickformat=".0%")


def loadings_map(loadings: pd.DataFrame) -> go.Figure:
    table = loadings.iloc[:, :MAX_COMPONENTS]
    heaviest = table.abs().max(axis=1).nlargest(MAX_ROWS).index
    table = table.loc[table.index.isin(heaviest)]  # in their own order
    limit = float(table.abs().to_numpy().max(initial=1e-9))
    how = "How much of each variable goes into each component: blue is positive and orange negative."
    return heat_map(table, how, DIVERGING, (-limit, limit), height=max(320, 90 + 20 * len(table)))
