"""The paper table as a forest plot, and the calibration of predictions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..families.calibration import Calibration
from ..models import LinearModel
from ..support.arrays import Floats
from ..support.formatting import number
from .style import (
    ACCENT,
    AXIS_HEIGHT,
    GREY,
    PALETTE,
    Trace,
    axis,
    dots,
    figure,
    hover,
    line,
    note,
    short_names,
    text,
)

MAX_ROWS, ROW_HEIGHT, MAX_LABEL = 30, 26, 34
APART = 0.17  # of a row: the two models' marks
RATIO_TICKS = 0.001, 0.01, 0.1, 0.2, 0.33, 0.5, 0.67, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 2, 3, 5, 10, 100, 1000
TICK_GAP = 0.08  # of the axis, at least
WIDEST = 4  # times the largest estimate: an interval beyond that runs off the chart


def forest(model: LinearModel, table: pd.DataFrame) -> go.Figure:
    """`table` is the model's paper table. It shows the variables that are in the model."""
    table = table[~table.reference & table.get("selected", True)]
    count, table = len(table), table[:MAX_ROWS]
    is_ratio = model.predictor.no_effect == 1
    own, label = "", "selected model" if "selected" in table else "this model"
    if "refit_estimate" in table:
        own, label = "refit_", "selected model, refitted"
    models = {own: (label, ACCENT, 0.0)}
    if "full_estimate" in table:
        models = {"full_": ("full model", GREY, -APART), own: (label, ACCENT, APART)}
    figures = {prefix: _on_one_scale(model, table, prefix) for prefix in models}
    estimates = np.abs([three[0] for three in figures.values()])
    limit = WIDEST * (estimates.max(initial=0, where=np.isfinite(estimates)) or 1)
    everything = np.r_[0, np.ravel(list(figures.values()))].clip(-limit, limit)
    low, high = np.nanmin(everything), np.nanmax(everything)
    ends = [low - 0.04 * (high - low or 1), high + 0.04 * (high - low or 1)]

    traces = [line([0, 0], [-1, len(table)], GREY, 1, "dash", showlegend=False)]
    has_none = ~np.isfinite(figures[own][0])
    figures[own][:, has_none] = np.nan
    notes = [
        note(0, place, "no finite estimate", xanchor="left", xshift=6)
        for place in np.flatnonzero(has_none).tolist()
    ]
    for prefix, (name, colour, shift) in models.items():
        traces += _marks(
            figures[prefix].clip(2 * ends[0], 2 * ends[1]), np.arange(len(table)) + shift, colour, name
        )
    name = model.predictor.estimate_name
    is_linear = model.predictor.shows_coefficients
    x = axis(name, range=ends, **({} if is_linear else _ticks(model, ends)))
    y = axis(None, tickvals=np.arange(len(table)), ticktext=_labels(table), range=[len(table) - 0.4, -0.6])
    how = (
        f"Each {name} with its 95% interval. So that they can be compared, a number's is here for one "
        "standard deviation. The dashed line is no "
        f"effect{', and the scale is logarithmic' * bool(is_ratio)}."
    )
    how += f" These are the first {MAX_ROWS} of {count:,}." * (count > MAX_ROWS)
    height = AXIS_HEIGHT + 40 + ROW_HEIGHT * max(len(table), 3)
    return figure(
        traces, how, x, y | {"showgrid": False}, height, showlegend=len(models) > 1, annotations=notes
    )


def _on_one_scale(model: LinearModel, table: pd.DataFrame, prefix: str) -> Floats:
    """The estimates, lower ends and upper ends, as coefficients for a level or for a standard deviation."""
    figures = table[[f"{prefix}{name}" for name in ("estimate", "lower", "upper")]].to_numpy().T
    least, no_effect = model.predictor.as_estimate(np.array([-np.inf, 0]))
    if np.isfinite(least):  # they are exponentials, perhaps as percentages
        with np.errstate(divide="ignore"):
            figures = np.log((figures - least) / (no_effect - least))
    return figures * table.sd.fillna(1).to_numpy(dtype=float)


def _marks(figures: Floats, places: Floats, colour: str, name: str) -> list[Trace]:
    estimates, lower, upper = figures
    gaps = np.full(len(places), np.nan)  # a gap lifts the pen
    bars = line(
        np.c_[lower, upper, gaps].ravel(), np.c_[places, places, gaps].ravel(), colour, 1.5, showlegend=False
    )
    return [bars, dots(estimates, places, colour, 8, name=name)]


def _ticks(model: LinearModel, ends: list[float]) -> dict[str, list[float] | list[str]]:
    """At round ratios, outward from no effect."""
    places = [0.0]
    for place in sorted(np.log(RATIO_TICKS).tolist(), key=lambda place: -abs(place)):
        if ends[0] < place < ends[1] and np.abs(np.array(places) - place).min() > TICK_GAP * (
            ends[1] - ends[0]
        ):
            places.append(place)
    labels = [number(round(value, 6)) for value in model.predictor.as_estimate(np.array(places))]
    return {"tickvals": places, "ticktext": labels}


def _labels(table: pd.DataFrame) -> list[str]:
    is_number = table.sd.notna() | table.level.isin(["", "1 vs 0"])
    labels = table.term.where(is_number, table.term + ": " + table.level)
    if "class" in table:
        labels = table["class"].astype(str) + " · " + labels
    return [text(label) for label in short_names(labels.tolist(), MAX_LABEL)]


def calibration(calibrations: Sequence[Calibration]) -> go.Figure:
    groups, is_single = pd.concat([own.groups for own in calibrations]), len(calibrations) == 1
    ends = [
        groups[["predicted", "observed"]].min(axis=None),
        groups[["predicted", "observed"]].max(axis=None),
    ]
    traces = [line(ends, ends, GREY, 1, "dash", showlegend=False)]
    for i, (title, own, slope) in enumerate(calibrations):
        colour = ACCENT if is_single else PALETTE[i % len(PALETTE)]
        tips = [
            f"{g.rows:,} rows: {number(g.observed)} observed, {number(g.predicted)} predicted"
            for g in own.itertuples()
        ]
        bars = {"array": 2 * own.se, "color": colour, "thickness": 1, "width": 0}
        name = f"{text(title, 16)}: slope {number(slope, 2)}"
        traces.append(dots(own.predicted, own.observed, colour, 8, error_y=bars, name=name, **hover(tips)))
    how = (
        "Each dot is a group of rows with like predictions, ± two standard errors. On the line, predictions "
        "can be taken at their word. A calibration slope below 1 means that they are too extreme, and above "
        "1 too timid."
    )
    what = text(calibrations[0].title, 40) if is_single else "probability"
    return figure(traces, how, f"predicted {what}", "observed", 340, showlegend=not is_single)
