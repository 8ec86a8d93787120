"""Why the lasso reaches zero, and why its lambdas are tried in a geometric progression."""

from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from ..charts import style
from ..problem import SAMPLES
from ..support.arrays import Floats, Mask
from ..support.errors import counted
from . import board
from .draws import method, rows_of
from .lesson import Control, Lesson, Scene

CORRELATIONS = np.array([[1, 0.3], [0.3, 1]])
BEST = np.array([0.8, 0.3])  # the least-squares coefficients
LAMBDAS = tuple(step / 20 for step in range(21))
PENALTIES = {"lasso": "Lasso", "ridge": "Ridge"}
ANGLES = np.linspace(0, 2 * np.pi, 121)
CIRCLE = np.array([np.cos(ANGLES), np.sin(ANGLES)])
CONTOUR_RADII = (0.15, 0.3, 0.45, 0.6)

FACTORS = (0.001, 0.01, 0.1, 1, 10, 100, 1000)
GRIDS = {"Even": np.linspace(1e-5, 1e5, 41), "Geometric": np.geomspace(1e-5, 1e5, 41)}
FINE = np.geomspace(1e-5, 1e5, 601)


@dataclass(frozen=True)
class Geometry:
    penalty: str
    path: Floats  # the two coefficients at each of LAMBDAS

    def scene(self, strength: float) -> Scene:
        point = self.path[LAMBDAS.index(strength)]
        colours = {"b1": board.BLUE, "b2": board.AMBER}
        traces = [
            style.line(LAMBDAS, b, colours[name], 4, name=name) for name, b in zip(colours, self.path.T)
        ]
        traces.append(board.marks(([strength] * 2, point), "circle", list(colours.values()), 18))
        y = style.axis("Coefficient", range=[-0.05, 0.85])
        path = board.chart(traces, "The same two coefficients, along the path", "λ", y)
        if strength == 0:
            moral = "With no penalty this is least squares, at the centre of the ellipses."
        elif self.penalty == "ridge":
            moral = "A disc has no corners, so the ellipse touches it off the axes and nothing reaches zero."
        elif (point != 0).all():
            moral = "The ellipse touches a side of the diamond: raise λ and it slides to a corner."
        elif (point != 0).any():
            moral = "The ellipse touches the diamond at a corner, and at a corner b2 is exactly zero."
        else:
            moral = "The diamond has shrunk to a point, so both are exactly zero."
        where = f"At λ = {strength:g}, {self.penalty} gives b1 = {point[0]:.2g} and b2 = {point[1]:.2g}."
        return Scene([self._plane(point), path], f"{where} {moral}")

    def _plane(self, point: Floats) -> go.Figure:
        order, shape = (1, "diamond") if self.penalty == "lasso" else (2, "disc")
        # The edge of the region whose penalty is no more than this point's.
        budget = CIRCLE * np.linalg.norm(point, order) / np.linalg.norm(CIRCLE, order, axis=0)
        root = np.linalg.cholesky(CORRELATIONS).T
        ellipse = np.linalg.solve(root, CIRCLE)  # a contour of the squared error, of radius 1
        reach = np.linalg.norm(root @ (point - BEST))
        traces = [
            *(board.curve(BEST[:, None] + radius * ellipse, style.FAINT, 1.5) for radius in CONTOUR_RADII),
            board.curve(budget, board.GREEN, 3, fill="toself", fillcolor="rgba(0,158,115,0.22)"),
            board.curve(BEST[:, None] + reach * ellipse, board.PINK, 4),
            board.curve(self.path.T, style.GREY, 2, dash="dot"),
            board.marks(BEST[:, None], "x", style.GREY, 13),
            board.marks(point[:, None], "circle", board.RED, 16),
        ]
        pointer = {"showarrow": True, "arrowcolor": style.GREY, "arrowwidth": 1.5, "ax": 35, "ay": 125}
        axes = {"zeroline": True, "zerolinecolor": style.GREY, "showgrid": False, "dtick": 0.5}
        return board.chart(
            traces,
            f"Ellipses of equal error meet the penalty's {shape}",
            style.axis("b1", range=[-1, 1.6], **axes),
            style.axis("b2", range=[-0.85, 0.95], scaleanchor="x", **axes),
            annotations=[board.words(BEST[0], BEST[1], "least squares", **pointer)],
        )


@dataclass(frozen=True)
class Grids:
    kept: dict[str, Mask]  # by grid: the variables kept at each of its lambdas
    staircase: Mask  # the same, at each of FINE

    def models(self, grid: str) -> int:
        return len(np.unique(self.kept[grid], axis=0))

    def scene(self) -> Scene:
        ticks = {"tickvals": [1e-4, 0.01, 1, 100, 1e4], "ticktext": ["0.0001", "0.01", "1", "100", "10,000"]}
        charts = [
            board.chart(
                [
                    style.line(FINE, self.staircase.sum(1), style.GREY, 2.5),
                    board.marks((lambdas, self.kept[grid].sum(1)), "circle", colour, 11),
                ],
                f"{grid} grid: {len(lambdas)} tries find {counted(self.models(grid), 'model')}",
                style.axis("λ, on a logarithmic scale", type="log", **ticks),
                style.axis("Variables kept", range=[-0.5, 10.5]),
            )
            for (grid, lambdas), colour in zip(GRIDS.items(), (board.AMBER, board.BLUE))
        ]
        return Scene(
            charts,
            f"In these units the even grid finds {self.models('Even')} different models and the geometric "
            f"grid {self.models('Geometric')}. New units multiply every useful λ by one factor, and only a "
            "grid of equal ratios looks the same after that.",
        )


def shrink(penalty: str) -> Geometry:
    """On four rows, built to have exactly the correlations and least-squares coefficients above."""
    contrasts = np.array([[1.0, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1]])
    X = (np.linalg.cholesky(CORRELATIONS) @ contrasts[:2]).T
    residual_sd = np.sqrt(1 - BEST @ CORRELATIONS @ BEST)  # so that y has variance 1
    rows = rows_of(X, X @ BEST + residual_sd * contrasts[2])
    path = method("lasso", l1_ratio=1.0 if penalty == "lasso" else 0.0)(rows)
    return Geometry(penalty, path.predictor(np.array(LAMBDAS)).effects(rows))


def search(factor: float) -> Grids:
    rows = SAMPLES["diabetes"].problem().rows
    path = method("lasso")(rows.with_outcome(rows.y * factor))
    return Grids({name: path.predictor(grid).kept for name, grid in GRIDS.items()}, path.predictor(FINE).kept)


LESSONS = [
    Lesson(
        "lasso",
        "The lasso and ridge",
        "Lasso and ridge both shrink. Which reaches zero, and why?",
        "Two standardised coefficients. The answer is the point of least error that the penalty allows.",
        [
            Control.slider("strength", "Penalty λ", LAMBDAS, 0.2, "A larger λ allows smaller coefficients."),
            Control("penalty", "Method", PENALTIES, "lasso", "Lasso limits |b1| + |b2|; ridge, b1² + b2²."),
        ],
        shrink,
    ),
    Lesson(
        "grid",
        "A grid for λ",
        "Which λs would you try, not knowing the units?",
        "The lasso on the diabetes data. Both grids run from 0.00001 to 100,000: by equal steps, or equal "
        "ratios.",
        [Control.slider("factor", "Multiply the outcome by", FACTORS, 1, "The same data, in other units.")],
        search,
    ),
]
