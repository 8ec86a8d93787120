"""When two predictors nearly coincide, which of them is selected is a matter of chance."""

from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from ..charts import style
from ..fitting import LeastSquares
from ..rows import Rows
from ..support.arrays import Floats
from . import board
from .draws import method, repeated, rows_of, selected
from .lesson import Control, Lesson, Precomputed, Scene

ROWS, EFFECT, REPEATS = 100, 0.5, 400
CORRELATIONS = (0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
METHODS = {
    "PAC<br>k = 0.01": (method("pac"), 0.01),
    "Stepwise<br>at 5%": (method("stepwise"), 0.05),
    "Lasso<br>λ = 0.2": (method("lasso"), 0.2),
    "Elastic net<br>λ = 0.4": (method("lasso", l1_ratio=0.5), 0.4),
}
PAC, ELASTIC_NET = 0, 3  # positions in METHODS
FATES = {"neither": style.GREY, "only A": board.SKY, "only B": board.AMBER, "both": "#C3C8D2"}
NEITHER, ONLY_A, ONLY_B, BOTH = range(len(FATES))
MIN_LABELLED_SHARE = 0.13  # a shorter bar has no room for its number
NEARLY_ALWAYS = 0.8


@dataclass(frozen=True)
class Swaps:
    correlation: float
    slopes: Floats  # of A and B in each sample's full model
    fates: Floats  # by sample and method: a position in FATES

    @property
    def shares(self) -> Floats:
        """By fate and method."""
        return np.array([(self.fates == fate).mean(0) for fate in range(len(FATES))])

    def scene(self) -> Scene:
        _, only_a, only_b, both = self.shares[:, PAC]
        if both > NEARLY_ALWAYS:
            moral = "The data can still tell the twins apart, so there is little to swap."
        else:
            moral = (
                "They matter equally, so the winner is luck; the elastic net shares the credit, and keeps "
                f"both in {self.shares[BOTH, ELASTIC_NET]:.0%}."
            )
        return Scene(
            [self._slopes_chart(), self._fates_chart()],
            f"At a correlation of {self.correlation:g}, PAC keeps only A in {only_a:.0%} of samples, only B "
            f"in {only_b:.0%} and both in {both:.0%}. {moral}",
        )

    def _slopes_chart(self) -> go.Figure:
        colours = list(FATES.values())
        colours[BOTH] = style.GREY  # the bars' pale grey is too faint for a dot
        dot_colours = [colours[int(fate)] for fate in self.fates[:, PAC]]
        limits = {"range": [-1.9, 2.9], "zeroline": True, "zerolinecolor": style.GREY, "dtick": 1}
        return board.chart(
            [style.dots(self.slopes[:, 0], self.slopes[:, 1], dot_colours, 9, 0.8)],
            f"{REPEATS} samples, coloured by what PAC keeps",
            style.axis("Least-squares coefficient of A", **limits),
            style.axis("Coefficient of B", **limits),
        )

    def _fates_chart(self) -> go.Figure:
        shares = self.shares
        names, colours = list(FATES), list(FATES.values())
        stacked = [ONLY_A, BOTH, ONLY_B]
        if shares[NEITHER].any():
            stacked.append(NEITHER)
        traces = [
            board.bars(
                shares[fate],
                np.arange(len(METHODS)),
                colours[fate],
                [f"{share:.0%}" if share >= MIN_LABELLED_SHARE else "" for share in shares[fate]],
                name=names[fate],
                orientation="h",
                textposition="inside",
                insidetextanchor="middle",
                insidetextfont={"color": "black"},
            )
            for fate in stacked
        ]
        x = board.shares("Share of samples", range=[0, 1])
        y = board.labels([*METHODS], autorange="reversed")
        return board.chart(traces, "Which twin each method keeps", x, y, barmode="stack")


def simulate(correlation: float, seed: int) -> Swaps:
    mix = np.linalg.cholesky([[1, correlation], [correlation, 1]])

    def draw(rng: np.random.Generator) -> Rows:
        X = (mix @ rng.standard_normal((2, ROWS))).T
        return rows_of(X, EFFECT * X.sum(1) + rng.standard_normal(ROWS))

    def judge(samples: list[Rows]) -> Floats:
        fits = [LeastSquares(rows).fit(np.ones_like(rows.forced)) for rows in samples]
        kept = np.concatenate([selected(run, samples, [knob]) for run, knob in METHODS.values()], axis=1)
        fates = kept @ [ONLY_A, ONLY_B]  # which add up to BOTH
        return np.c_[[fit.coefficients[1:, 0] for fit in fits], fates]

    results = repeated(draw, judge, REPEATS, seed, at_once=REPEATS)
    return Swaps(correlation, results[:, :2], results[:, 2:])


LESSONS = [
    Lesson(
        "twins",
        "Correlated twins",
        "Two predictors matter equally. Which one survives?",
        f"y = {EFFECT}·A + {EFFECT}·B + noise, in samples of {ROWS} rows.",
        [
            Control.slider(
                "correlation",
                "Correlation of A and B",
                CORRELATIONS,
                0.95,
                "At 1 the two columns would be the same.",
            )
        ],
        lambda seed: Precomputed.of("correlation", CORRELATIONS, lambda r: simulate(r, seed)),
    )
]
