"""Charts of methods side by side."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..support.arrays import Floats, Ints
from ..support.formatting import number, true_minus
from ..validation.comparison import Comparison
from .style import (
    ACCENT,
    AXIS_HEIGHT,
    DIVERGING,
    FAINT,
    GREY,
    LABEL_HEIGHT,
    Note,
    Trace,
    axis,
    dots,
    error_bars,
    figure,
    heat_map,
    hover,
    line,
    note,
    spread_out,
    text,
)

MAX_ROWS = 30
FULL_COLOUR_QUANTILE = 0.95  # of the effects' sizes, so that one huge effect does not wash out the rest
# An overfitted model can be so bad that it would hide the rest, so the axis stops at this many times the
# error of the intercept-only model.
ERROR_CEILING = 1.5
SIMILAR_SIZE = 0.3  # as a share of the largest model's size


def agreement_grid(comparison: Comparison, truth: Collection[str] = ()) -> go.Figure:
    grid, votes = comparison.grid, comparison.consensus
    strength = grid.abs().sum(axis=1)
    # A true variable shows even if all missed it. Then come the votes, and the strength.
    order = np.lexsort((-strength.to_numpy(), -votes.to_numpy(), ~grid.index.isin(truth)))[:MAX_ROWS]
    table = grid.iloc[order].rename_axis(None)
    table = table.rename(index=lambda term: f"★ {term}" if term in truth else term)
    tallies = [f"<b>{count} of {grid.shape[1]}</b>" for count in votes.iloc[order]]
    cells = np.c_[table.map(_written).to_numpy(), tallies]
    limit = 1.0
    if table.notna().any(axis=None):
        limit = float(np.nanquantile(table.abs().to_numpy(), FULL_COLOUR_QUANTILE))
    how = (
        "A number means that the method kept the variable: it is the standardised coefficient. For a "
        "category or several classes it is a size without a direction, and for a tree the share of "
        "variation explained."
    )
    if len(table) < len(grid):
        how += f" These are the {len(table)} most often kept, of {len(grid):,}."
    table.insert(table.shape[1], "kept by", np.nan, allow_duplicates=True)
    height = AXIS_HEIGHT + 25 * len(table)
    return heat_map(table, how, DIVERGING, (-limit, limit), cells, height=height, x_settings={"side": "top"})


def _written(effect: float) -> str:
    return "" if np.isnan(effect) else true_minus(f"{effect:+.2f}")


def error_against_size(comparison: Comparison) -> go.Figure:
    table = comparison.table.dropna(subset="error")
    family = comparison.problem.outcome_family
    sizes = table["size"].to_numpy()
    error, se = table.error.to_numpy(), table.difference_se.to_numpy()
    middle, lower, upper = map(family.shown_error, (error, error - se, error + se))

    top = upper.max()
    null_error = upper[table.index == "intercept"].max(initial=0)
    if null_error > 0:
        top = min(top, ERROR_CEILING * null_error)
    span = (top - lower.min()) or 1.0
    low, high = lower.min() - 0.06 * span, top + 0.06 * span

    tips = [
        f"{text(method)}<br>{family.error_name} {number(value, 4)}, {size:.0f} variables"
        for method, value, size in zip(table.index, middle, sizes)
    ]
    shown = middle.clip(max=top)
    colours = np.where(table.as_good, ACCENT, GREY)
    points = dots(sizes, shown, colours, 11, error_y=error_bars(middle, lower, upper), **hover(tips))
    points["marker"]["symbol"] = np.where(middle > top, "triangle-up", "circle")

    height = max(320, 90 + 18 * len(table))
    largest = max(sizes.max(), 1.0)
    leaders, labels = _method_labels(table.index, sizes, shown, largest, (low, high), height)
    how = (
        "Lower and further left is better. Blue models are as good as the best. A bar is ± one standard "
        "error of the difference from the best."
    )
    x_range = [-0.04 * largest, 1.25 * largest]  # with room for the labels
    x = axis("variables kept", range=x_range, tickformat="d", dtick=max(int(largest) // 6, 1))
    y = axis(f"cross-validated {family.error_name}", range=[low, high], showgrid=False, showline=True)
    return figure([*leaders, points], how, x, y, height, annotations=labels)


def _method_labels(
    methods: pd.Index,
    sizes: Floats,
    errors: Floats,
    largest: float,
    y_range: tuple[float, float],
    height: int,
) -> tuple[list[Trace], list[Note]]:
    """Leader lines and their labels. Models of about one size share a column, just to their right."""
    low, high = y_range
    gap = (high - low) * LABEL_HEIGHT / (height - AXIS_HEIGHT)
    leaders, labels = [], []
    for group in _clusters(sizes, SIMILAR_SIZE * largest):
        column = sizes[group].max() + 0.025 * largest
        levels = spread_out(errors[group], gap, low + gap / 2, high - gap / 2)
        for i, level in zip(group, levels):
            leaders.append(line([sizes[i], column], [errors[i], level], FAINT, 1))
            labels.append(note(float(column), level, text(methods[i], 28), xanchor="left"))
    return leaders, labels


def _clusters(values: Floats, reach: float) -> list[Ints]:
    """Positions in order of value, split wherever two neighbours are more than `reach` apart."""
    order = np.argsort(values, kind="stable")
    breaks = np.flatnonzero(np.diff(values[order]) > reach) + 1
    return np.split(order, breaks)
