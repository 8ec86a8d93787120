"""When two predictors nearly coincide, which of them is selected is a matter of chance."""

from dataclasses import dataclass

import numpy as np

from ..charts import style
from ..fitting import LeastSquares
from ..support.arrays import Floats
from . import board
from .draws import method, repeated, rows_of
from .lesson import Control, Lesson, Scene, Sweep

ROWS, EFFECT, REPEATS = 100, 0.5, 400
CORRELATIONS = (0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
METHODS = {
    "PAC<br>k = 0.01": (method("pac"), 0.01),
    "Stepwise<br>at 5%": (method("stepwise"), 0.05),
    "Lasso<br>λ = 0.2": (method("lasso"), 0.2),
    "Elastic net<br>λ = 0.4": (method("lasso", l1_ratio=0.5), 0.4),
}
# What a method can keep, by the code A + 2·B.
FATES = {"neither": style.GREY, "only A": board.SKY, "only B": board.AMBER, "both": "#C3C8D2"}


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
        shares, colours = self.shares, list(FATES.values())
        dots = [style.GREY if fate == 3 else colours[int(fate)] for fate in self.fates[:, 0]]
        limits = {"range": [-1.9, 2.9], "zeroline": True, "zerolinecolor": style.GREY, "dtick": 1}
        cloud = board.chart(
            [style.dots(self.slopes[:, 0], self.slopes[:, 1], dots, 9, 0.8)],
            f"{REPEATS} samples, coloured by what PAC keeps",
            style.axis("Least-squares coefficient of A", **limits),
            style.axis("Coefficient of B", **limits),
        )
        traces = [
            board.bars(
                shares[fate],
                np.arange(len(METHODS)),
                colours[fate],
                [f"{share:.0%}" if share >= 0.13 else "" for share in shares[fate]],
                name=list(FATES)[fate],
                orientation="h",
                textposition="inside",
                insidetextanchor="middle",
                insidetextfont={"color": "black"},
            )
            for fate in (1, 3, 2, 0)
            if fate or shares[fate].any()
        ]
        x, y = board.shares("Share of samples", range=[0, 1]), board.labels([*METHODS], autorange="reversed")
        kept = board.chart(traces, "Which twin each method keeps", x, y, barmode="stack")
        _, only_a, only_b, both = shares[:, 0]
        if both > 0.8:
            moral = "The data can still tell the twins apart, so there is little to swap."
        else:
            moral = (
                "They matter equally, so the winner is luck; the elastic net shares the credit, and keeps "
                f"both in {shares[3, -1]:.0%}."
            )
        return Scene(
            [cloud, kept],
            f"At a correlation of {self.correlation:g}, PAC keeps only A in {only_a:.0%} of samples, only B "
            f"in {only_b:.0%} and both in {both:.0%}. {moral}",
        )


def simulate(correlation: float, seed: int) -> Swaps:
    mix = np.linalg.cholesky([[1, correlation], [correlation, 1]])

    def draw(rng: np.random.Generator) -> list[float]:
        X = (mix @ rng.standard_normal((2, ROWS))).T
        rows = rows_of(X, EFFECT * X.sum(1) + rng.standard_normal(ROWS))
        fates = [run(rows).predictor(np.array([at])).kept[0] @ [1, 2] for run, at in METHODS.values()]
        return [*LeastSquares(rows).fit(~rows.forced).coefficients[1:, 0], *fates]

    results = repeated(draw, REPEATS, seed)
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
        lambda seed: Sweep.of("correlation", CORRELATIONS, lambda r: simulate(r, seed)),
    )
]
