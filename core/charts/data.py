"""Charts of the data before any selection."""

import plotly.graph_objects as go

from ..inspection import correlations
from ..problem import Problem
from .style import DIVERGING, heat_map


def correlation_map(problem: Problem) -> go.Figure:
    table = correlations(problem)
    how = (
        "Blue pairs rise together and orange pairs move apart. Strongly correlated variables can replace "
        "each other."
    )
    if len(table) < problem.rows.encoding.n_columns:
        how += " Only the columns closest to the outcome are shown."
    cells = (
        table.map(lambda r: f"{round(r, 2) + 0.0:.2f}".replace("-", "−")).to_numpy()
        if len(table) <= 14
        else None
    )
    bar = {"showscale": cells is None, "colorbar": {"thickness": 10, "outlinewidth": 0}}
    return heat_map(table, how, DIVERGING, (-1, 1), cells, height=max(380, 110 + 17 * len(table)), trace=bar)
