"""Charts that show how one kind of method thinks."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..inspection.series import Series, series_of
from ..methods.components import ComponentPath
from ..methods.lars import Lars
from ..methods.pls import Pls
from ..methods.stability_selection import StabilitySelection
from ..path import Knob
from ..support.formatting import number
from .paths import HEIGHT
from .scale import PathView
from .style import (
    ACCENT,
    DIVERGING,
    GREY,
    PALETTE,
    SEQUENTIAL,
    WARM,
    Axis,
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
MAX_COMPONENTS, MAX_LINES = 10, 4
MAX_SHARES = 12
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


def variance_explained(path: ComponentPath) -> go.Figure:
    lines, how = path.explained.rename(columns={"X": "variables", "y": "outcome"}), path.aim
    x = axis("components", tickformat="d", dtick=max(len(lines) // 8, 1))
    counts = lines.index.to_numpy()
    colours = {"variables": GREY, "outcome": ACCENT}
    chart = labelled_lines(counts, lines, colours, how, x, "share explained", names_on_left=False, height=320)
    return chart.update_yaxes(tickformat=".0%")


def loadings_chart(path: ComponentPath) -> go.Figure:
    """A map; or for a series, lines along its scale."""
    if (series := series_of(path.rows)) and len(path.knobs) > 1:
        lines = path.loadings.loc[list(series.places)].iloc[:, :MAX_LINES]
        how = "How much of each variable goes into each of the first components."
        x, colours = np.array(list(series.places.values())), dict(zip(lines, PALETTE))
        return labelled_lines(
            x, lines, colours, how, _axis_of(series), "loading", names_on_left=False, height=320
        )
    table = path.loadings.iloc[:, :MAX_COMPONENTS]
    heaviest = table.abs().max(axis=1).nlargest(MAX_ROWS).index
    table = table.loc[table.index.isin(heaviest)]  # in their own order
    limit = float(table.abs().to_numpy().max(initial=1e-9))
    how = "How much of each variable goes into each component: blue is positive and orange negative."
    return heat_map(table, how, DIVERGING, (-limit, limit), height=max(320, 90 + 20 * len(table)))


def importance_in_projection(path: Pls, components: float) -> go.Figure:
    importance, series = path.importance_in_projection(components), series_of(path.rows)
    how = (
        "Each variable's importance in projection: its weight in these components, by how much of the "
        "outcome each explains. Above the dashed line it is more than average."
    )
    if series:
        x, importance = np.array(list(series.places.values())), importance[list(series.places)]
        x_axis = _axis_of(series)
    else:
        importance = importance.nlargest(MAX_ROWS)
        x, x_axis = np.arange(len(importance)), names_axis(list(importance.index))
    tips = hover([f"{text(name)}: {value:.2f}" for name, value in importance.items()])
    bars = {"type": "bar", "x": x, "y": importance.to_numpy(), "marker": {"color": ACCENT}, **tips}
    margin = 0 if series else 0.5
    average = line([x[0] - margin, x[-1] + margin], [1, 1], WARM, 1.5, "dash")
    return figure([bars, average], how, x_axis, "importance in projection", 320, bargap=0 if series else 0.25)


def _axis_of(series: Series) -> Axis:
    places, labels = zip(*series.ticks)
    return axis(text(series.name, 40), tickvals=places, ticktext=labels)


def selection_shares(view: PathView[StabilitySelection]) -> go.Figure:
    shares = view.path.shares.nlargest(MAX_SHARES)
    ends, places = view.positions(shares), np.arange(len(shares))
    colours = [view.colours.get(term, GREY) for term in shares.index]
    tips = hover([f"{text(term)}: {share:.0%}" for term, share in shares.items()])
    bars = {"type": "bar", "orientation": "h", "x": ends, "y": places, "marker": {"color": colours}, **tips}
    how = (
        f"The share of half-samples in which each is among the lasso's first {view.path.q:,}. A variable "
        "stays while its bar reaches the threshold."
    )
    y = names_axis(list(shares.index), autorange="reversed")
    return figure([bars], how, view.axis, y, HEIGHT, bargap=0.35)
