"""A regression tree's first many-way split, chosen by the reduction in standard deviation."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..charts import style
from . import board
from .lesson import Control, Lesson, Scene

TARGET = "Cups"
CART = pd.DataFrame(
    [
        ("cold", "work", "park", 58),
        ("cold", "work", "station", 72),
        ("cold", "off", "park", 66),
        ("cold", "off", "station", 60),
        ("mild", "work", "park", 41),
        ("mild", "work", "station", 56),
        ("mild", "off", "park", 47),
        ("mild", "work", "station", 52),
        ("hot", "work", "park", 22),
        ("hot", "work", "station", 39),
        ("hot", "off", "park", 30),
        ("hot", "off", "station", 25),
    ],
    columns=["Weather", "Day", "Pitch", TARGET],
)


@dataclass(frozen=True)
class Splits:
    table: pd.DataFrame
    target: str
    sd: float  # with divisor n, as are the branches'
    reductions: dict[str, float]

    def scene(self, by: str) -> Scene:
        best = max(self.reductions, key=self.reductions.__getitem__)
        colours = [board.RED if name == by else style.GREY for name in self.reductions]
        gains = board.ranking(
            [*self.reductions],
            [*self.reductions.values()],
            colours,
            "What each split gains",
            "Reduction in SD",
            ".2f",
        )
        gain = self.reductions[by]
        moral = (
            "No other split gains as much, so the tree begins here and repeats the search in each branch."
            if by == best
            else f"{best} gains {self.reductions[best]:.2f}, so the tree splits on that first."
        )
        return Scene(
            [self._table(by), self._branches(by), gains],
            f"Splitting by {by} takes the standard deviation from {self.sd:.2f} to a weighted average of "
            f"{round(self.sd, 2) - round(gain, 2):.2f}, a gain of {gain:.2f}. {moral}",
        )

    def _table(self, by: str) -> go.Figure:
        branch = pd.factorize(self.table[by])[0]
        cells = self.table.iloc[np.argsort(branch, kind="stable")].to_numpy(dtype=str)
        rows, columns = np.indices(cells.shape).reshape(2, -1)
        trace = style.dots(columns, rows, None, mode="text", text=cells.ravel())
        edges = np.r_[0, np.bincount(branch).cumsum()] - 0.5
        band = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "opacity": 0.25, "line": {"width": 0}}
        bands = [
            band | {"y0": top, "y1": bottom, "fillcolor": colour, "layer": "below"}
            for top, bottom, colour in zip(edges, edges[1:], style.PALETTE)
        ]
        names = [f"<b>{name}</b>" if name == by else name for name in self.table]
        x = board.labels(names, side="top", range=[-0.55, len(names) - 0.5])
        y = style.axis(None, visible=False, range=[edges[-1], edges[0]])
        return board.chart([trace], f"The table, sorted by {by}", x, y, shapes=bands)

    def _branches(self, by: str) -> go.Figure:
        traces, names = [], []
        for i, (level, values) in enumerate(self.table.groupby(by, sort=False)[self.target]):
            mean, sd, colour = values.mean(), values.std(ddof=0), style.PALETTE[i]
            traces.append(board.bars([i], [2 * sd], colour, [], base=mean - sd, opacity=0.3, width=0.6))
            traces.append(style.dots(i + np.linspace(-0.15, 0.15, len(values)), values, colour, 12))
            names.append(f"<b>{level}</b><br>SD {sd:.1f}")
        return board.chart(
            traces, "Each branch: mean ± SD", board.labels(names), self.target, barmode="overlay"
        )


def splits_of(table: pd.DataFrame, target: str) -> Splits:
    """Each other column splits the rows into a branch for each of its values."""
    y = table[target]
    sd = float(y.std(ddof=0))
    reductions = {}
    for name in table.columns.drop(target):
        # Each row gets its branch's SD, so the mean weights the branches by their sizes.
        branch_sd = y.groupby(table[name]).transform("std", ddof=0)
        reductions[name] = float(sd - branch_sd.mean())
    return Splits(table, target, sd, reductions)


LESSONS = [
    Lesson(
        "tree",
        "A tree's first split",
        "Which question best predicts a coffee cart's sales?",
        "Twelve made-up days. A good split leaves a small standard deviation (SD) within each branch.",
        [
            Control(
                "by",
                "Split by",
                {name: name for name in CART if name != TARGET},
                "Day",
                "One branch for each value. The Tree page splits in two instead, by squared error.",
            )
        ],
        lambda: splits_of(CART, TARGET),
    )
]
