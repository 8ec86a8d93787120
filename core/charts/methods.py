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


def candidate_thresholds(candidates: pd.DataFrame, knob: Knob, at: float) -> go.Figure:
    """Each term's own threshold, such as its p-value, against the knob."""
    table = candidates.dropna(subset="threshold").sort_values("threshold", ascending=knob.sparser < 0)
    # The terms nearest the limit are those that the choice is about.
    first = int(
        np.clip(
            (knob.sparser * (table.threshold - at) > 0).sum() - MAX_ROWS // 2,
            0,
            max(len(table) - MAX_ROWS, 0),
        )
    )
    table, floor = table[first : first + MAX_ROWS], max(at * 1e-6, 1e-300) if at else 1e-6
    colours = np.where(
        table.fate.str.endswith(" next") & ~table.fate.str.contains(":"),
        WARM,
        np.where(table.kept, ACCENT, GREY),
    )
    tips = [
        f"{text(term)}: {number(value)}<br>{fate}"
        for term, value, fate in zip(table.index, table.threshold, table.fate)
    ]
    points = dots(table.threshold.clip(lower=floor), np.arange(len(table)), colours, 11, **hover(tips))
    points["marker"]["symbol"] = np.where(table.kept, "circle", "circle-open")
    points["marker"]["line"] = {"width": 2, "color": colours}
    limit = line([max(at, floor)] * 2, [-0.6, len(table) - 0.4], WARM, 1.5, "dash")
    title = "p-value" if knob.sparser < 0 else f"{knob.name} at which it would move"
    how = (
        f"Filled dots are in the model and orange moves next. A variable earns its place "
        f"{'left' if knob.sparser < 0 else 'right'} of the dashed line, {knob.name} = {number(at)}. "
        f"Values below {number(floor, 1)} are drawn there."
    )
    y = names_axis(list(table.index), range=[len(table) - 0.4, -0.6]) | {"showgrid": True}
    return figure([limit, points], how, axis(title, type="log", exponentformat="e"), y, 90 + 26 * len(table))


def winners_map(view: PathView) -> go.Figure:
    table = view.kept[view.terms[:MAX_ROWS]].T.set_axis(pd.Index(view.knobs.astype(int), name="size"), axis=1)
    how = "Each column is the best model of its size. A gap in a row shows that the winners are not nested."
    return heat_map(table, how, SEQUENTIAL, (0, 0.8))


def residual_correlations(view: PathView[Lars]) -> go.Figure:
    correlations = view.path.correlations(view.knobs)
    encoding = view.path.rows.encoding
    owners = {column: encoding.names[term] for column, term in zip(correlations.columns, encoding.term_of)}
    colours = {column: view.colours[term] for column, term in owners.items() if term in view.colours}
    how = "The variables in the model share the top line. Another joins when it catches up."
    return labelled_lines(
        view.x, correlations, colours, how, view.axis, "|correlation| with residual", True, HEIGHT
    )


def variance_explained(explained: pd.DataFrame) -> go.Figure:
    lines = explained.rename(columns={"X": "variables", "y": "outcome"})
    how = (
        "Components are chosen to explain the variables. They explain the outcome only if it lies along them."
    )
    x = axis("components", tickformat="d", dtick=max(len(lines) // 8, 1))
    chart = labelled_lines(
        lines.index.to_numpy(),
        lines,
        {"variables": GREY, "outcome": ACCENT},
        how,
        x,
        "share explained",
        False,
        320,
    )
    return chart.update_yaxes(tickformat=".0%")


def loadings_map(loadings: pd.DataFrame) -> go.Figure:
    table = loadings.iloc[:, :10]
    table = table.loc[table.index.isin(table.abs().max(axis=1).nlargest(MAX_ROWS).index)]
    limit = float(table.abs().to_numpy().max(initial=1e-9))
    how = "How much of each variable goes into each component: blue is positive and orange negative."
    return heat_map(table, how, DIVERGING, (-limit, limit), height=max(320, 90 + 20 * len(table)))
