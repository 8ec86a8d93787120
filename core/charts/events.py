"""Charts of predicted counts, and of predicted risks."""

import numpy as np
import plotly.graph_objects as go

from ..families import Family, Scored
from ..inspection import counts_by_expected, survival_by_risk_group
from .style import ACCENT, GREY, PALETTE, axis, dots, figure, hover, line, text, thinned

RISK_COLOURS = {"low": PALETTE[0], "middle": GREY, "high": PALETTE[4], "all rows": ACCENT}
CURVE_POINTS = 500
ROOT_TICKS = 0, 1, 2, 5  # times each power of ten
TICK_GAP = 0.09  # of the axis, at least


def observed_against_expected(scored: Scored, family: Family) -> go.Figure:
    """On a square-root scale, on which counts vary about equally."""
    shown, groups = thinned(len(scored.actual)), counts_by_expected(scored)
    expected, observed = scored.predicted[shown], scored.actual[shown]
    top = np.sqrt(expected.max())
    tips = [
        f"{g.rows:,} rows: {g.observed:.3g} observed, {g.predicted:.3g} expected" for g in groups.itertuples()
    ]
    traces = [
        line([0, top], [0, top], GREY, 1, "dash"),
        dots(np.sqrt(expected), np.sqrt(observed), GREY, 5, 0.45),
        dots(np.sqrt(groups.predicted), np.sqrt(groups.observed), ACCENT, 10, **hover(tips)),
    ]
    how = (
        "Small dots are rows, and large ones the means of rows with like expectations, which should lie on "
        "the line. Both scales are square roots."
    )
    x_axis = axis("expected count", **_root_ticks(float(expected.max())))
    y_axis = axis(f"observed {text(family.outcome.name, 30)}", **_root_ticks(np.r_[observed, expected].max()))
    return figure(traces, how, x_axis, y_axis, 340)


def _root_ticks(largest: float) -> dict[str, list[float] | list[str]]:
    decades = 10.0 ** np.arange(np.floor(np.log10(largest or 1)) - 2, np.log10(largest or 1) + 1)
    values = [0.0]
    for value in np.unique(np.outer(decades, ROOT_TICKS)):
        if np.sqrt(value) - np.sqrt(values[-1]) > TICK_GAP * np.sqrt(largest):
            values.append(float(value))
    return {"tickvals": np.sqrt(values).tolist(), "ticktext": [f"{value:,.10g}" for value in values]}


def survival_by_risk(scored: Scored, family: Family) -> go.Figure:
    traces = []
    for label, group in survival_by_risk_group(scored).items():
        shown = np.unique(np.linspace(0, len(group.curve) - 1, CURVE_POINTS).astype(int))
        curve, name = group.curve.iloc[shown], f"{label}: {group.events:,} of {group.rows:,}"
        trace = line(np.r_[0, curve.index], np.r_[1, curve], RISK_COLOURS[label], name=name)
        trace["line"]["shape"] = "hv"
        traces.append(trace)
    how = (
        "Kaplan–Meier curves of the rows in each third of predicted risk, with how many had the event. The "
        "further apart they lie, the better the model tells early events from late ones."
    )
    y_axis = axis("share with no event yet", range=[0, 1.02], tickformat=".0%")
    return figure(traces, how, text(family.outcome.name, 40), y_axis, 340, showlegend=True)
