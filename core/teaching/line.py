"""Least squares by hand: move a line, and watch the squares of its errors."""

from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from ..charts import style
from ..fitting import LeastSquares
from ..support.arrays import Floats
from . import board
from .draws import rows_of
from .lesson import Control, Lesson, Scene

SLOPES = tuple(step / 10 for step in range(-5, 16))
HEIGHTS = tuple(step / 2 for step in range(-4, 5))


@dataclass(frozen=True)
class Points:
    x: Floats  # centred, like y, so that the best line has height 0
    y: Floats
    best: float  # the least-squares slope

    def error(self, slope: float, height: float) -> float:
        return float(((self.y - height - slope * self.x) ** 2).sum())

    def scene(self, slope: float, height: float) -> Scene:
        error, least = self.error(slope, height), self.error(self.best, 0)
        moral = (
            f"Least squares finds the bottom of the bowl, {least:.2f}, at slope {self.best:.2f} and height 0."
        )
        if height:
            moral = (
                f"At this height the bowl goes no lower than {self.error(self.best, height):.2f}; at height "
                f"0 it sinks to {least:.2f}, at slope {self.best:.2f}."
            )
        return Scene(
            [self._squares(slope, height), self._bowl(slope, height)],
            f"Your line's squares add up to {error:.2f}, which is {error / least:.2f} times the least "
            f"possible. {moral}",
        )

    def _squares(self, slope: float, height: float) -> go.Figure:
        x, y = self.x, self.y
        fitted = height + slope * x
        far = x - np.sign(x) * np.abs(y - fitted)  # squares open inward
        gap = np.full(len(x), np.nan)  # lifts the pen after each square's corners
        squares = np.c_[x, x, far, far, x, gap].ravel(), np.c_[y, fitted, fitted, y, y, gap].ravel()
        ends = np.array([-9, 9])
        return board.chart(
            [
                board.curve(squares, board.AMBER, 1.5, fill="toself", fillcolor="rgba(230,159,0,0.22)"),
                style.line(ends, height + slope * ends, board.RED, 4),
                style.dots(x, y, board.BLUE, 13),
            ],
            "Each miss is the side of a square",
            style.axis("x", range=[-7, 7]),
            style.axis("y", range=[-5.5, 5.5], scaleanchor="x"),
        )

    def _bowl(self, slope: float, height: float) -> go.Figure:
        error, least = self.error(slope, height), self.error(self.best, 0)
        slopes = np.linspace(SLOPES[0], SLOPES[-1], 81)
        return board.chart(
            [
                style.line(slopes, [self.error(s, height) for s in slopes], board.AMBER, 4),
                board.marks(([slope], [error]), "circle", board.RED, 18, name="your line"),
                board.marks(([self.best], [least]), "diamond", board.GREEN, 15, name="least squares"),
            ],
            "The squares' total area, for every slope",
            "Slope",
            style.axis("Sum of squared errors", rangemode="tozero"),
        )


def scatter(seed: int) -> Points:
    x = np.linspace(-5, 5, 9)
    y = 0.6 * x + np.random.default_rng(seed).uniform(-1.8, 1.8, len(x))
    rows = rows_of(x[:, None], y)
    fit = LeastSquares(rows).fit(np.ones_like(rows.forced))
    _, slope = fit.coefficients[:, 0]
    return Points(x, y - y.mean(), float(slope))


LESSONS = [
    Lesson(
        "line",
        "Least squares",
        "Which line fits these points best?",
        "Nine points, measured from their means. Make the total area of the squares as small as you can.",
        [
            Control.slider("slope", "Slope", SLOPES, 0.2, "How much the line rises for each unit of x."),
            Control.slider("height", "Height", HEIGHTS, 0, "Where the line crosses x = 0."),
        ],
        scatter,
    )
]
