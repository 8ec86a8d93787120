"""Charts of methods side by side."""

from collections.abc import Collection

import numpy as np
import plotly.graph_objects as go

from ..support.formatting import number
from ..validation.comparison import Comparison
from .style import (
    ACCENT,
    DIVERGING,
    FAINT,
    GREY,
    axis,
    dots,
    figure,
    heat_map,
    hover,
    line,
    note,
    spread_out,
    text,
)

MAX_ROWS = 30


def agreement_grid(comparison: Comparison, truth: Collection[str] = ()) -> go.Figure:
    grid, votes = comparison.grid, comparison.consensus
    order = np.lexsort((-grid.abs().sum(axis=1).to_numpy(), -votes.to_numpy()))[:MAX_ROWS]
    table = (
        grid.iloc[order].rename_axis(None).rename(index=lambda term: f"★ {term}" if term in truth else term)
    )
    cells = table.map(
        lambda effect: "" if np.isnan(effect) else f"{effect:+.2f}".replace("-", "−")
    ).to_numpy()
    cells = np.c_[cells, [f"<b>{count} of {grid.shape[1]}</b>" for count in votes.iloc[order]]]
    limit = float(np.nanquantile(table.abs().to_numpy(), 0.95)) if table.notna().any(axis=None) else 1.0
    how = (
        "A number means that the method kept the variable: it is the standardised coefficient. For a "
        "category or several classes it is a size without a direction, and for a tree the share of "
        "variation explained."
    )
    if len(table) < len(grid):
        how += f" These are the {len(table)} most often kept, of {len(grid):,}."
    table.insert(table.shape[1], "kept by", np.nan, allow_duplicates=True)
    return heat_map(
        table, how, DIVERGING, (-limit, limit), cells, x={"side": "top"}, height=70 + 25 * len(table)
    )


def error_against_size(comparison: Comparison) -> go.Figure:
    table = comparison.table.dropna(subset="error")
    family = comparison.problem.outcome_family
    name = family.error_name
    errors = (table.error, table.error - table.difference_se, table.error + table.difference_se)
    middle, lower, upper = (family.shown_error(error.to_numpy()) for error in errors)
    # An overfitted model can be so bad that it would hide the rest.
    top = min(upper.max(), 1.5 * upper[table.index == "intercept"].max(initial=0) or np.inf)
    span = top - lower.min() or 1.0
    low, high, size = lower.min() - 0.06 * span, top + 0.06 * span, table["size"].to_numpy()
    bars = {"array": upper - middle, "arrayminus": middle - lower, "color": GREY, "thickness": 1, "width": 0}
    tips = [
        f"{text(label)}<br>{name} {number(e, 4)}, {s:.0f} variables"
        for label, e, s in zip(table.index, middle, size)
    ]
    shown, colours = middle.clip(max=top), np.where(table.as_good, ACCENT, GREY)
    points = dots(size, shown, colours, 11, error_y=bars, **hover(tips))
    points["marker"]["symbol"] = np.where(middle > top, "triangle-up", "circle")
    height, edge = max(340, 90 + 20 * len(table)), max(size.max(), 1.0)
    labels, leaders = [], []
    # Models of about one size share a column of labels, just to their right.
    order = np.argsort(size, kind="stable")
    for group in np.split(order, np.flatnonzero(np.diff(size[order]) > 0.3 * edge) + 1):
        gap, column = (high - low) * 16 / (height - 70), size[group].max() + 0.025 * edge
        for i, level in zip(group, spread_out(shown[group], gap, low + gap / 2, high - gap / 2)):
            leaders.append(line([size[i], column], [shown[i], level], FAINT, 1))
            labels.append(note(column, level, text(table.index[i], 28), xanchor="left"))
    how = (
        "Lower and further left is better. Blue models are as good as the best. A bar is ± one standard "
        "error of the difference from the best."
    )
    x = axis(
        "variables kept", range=[-0.04 * edge, 1.25 * edge], tickformat="d", dtick=max(int(edge) // 6, 1)
    )
    y = axis(f"cross-validated {name}", range=[low, high], showgrid=False, showline=True)
    return figure([*leaders, points], how, x, y, height, annotations=labels)
