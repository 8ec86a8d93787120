"""Charts of the data before any selection."""

import plotly.graph_objects as go

from ..inspection import correlations
from ..problem import Problem
from ..support.formatting import true_minus
from .style import DIVERGING, heat_map

MAX_WRITTEN = 14  # with more columns, the numbers do not fit in their cells


def correlation_map(problem: Problem) -> go.Figure:
    table = correlations(problem)
    how = (
        "Blue pairs rise together and orange pairs move apart. Strongly correlated variables can replace "
        "each other."
    )
    if len(table) < problem.rows.encoding.n_columns:
        how += " Only the columns closest to the outcome are shown."
    cells = table.map(_written).to_numpy() if len(table) <= MAX_WRITTEN else None
    bar = {"showscale": cells is None, "colorbar": {"thickness": 10, "outlinewidth": 0}}
    height = max(380, 110 + 17 * len(table))
    return heat_map(table, how, DIVERGING, (-1, 1), cells, height=height, trace_settings=bar)


def _written(correlation: float) -> str:
    rounded = round(correlation, 2) + 0.0  # adding zero turns −0.0 into 0.0
    return true_minus(f"{rounded:.2f}")
