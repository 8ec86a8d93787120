"""PCR orders its components by the predictors' variance, whatever the outcome depends on."""

from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go
from scipy.linalg import toeplitz

from ..charts import style
from ..methods.pcr import Pcr
from ..problem import SAMPLES, Problem
from ..rows import Rows
from ..splitting import AtRandom, Folds, FoldSpec
from ..support.arrays import Floats
from ..support.errors import counted
from . import board
from .draws import method, rows_of
from .lesson import Control, Lesson, Scene

ROWS, COLUMNS, FOLDS = 300, 6, 10
NEIGHBOUR_CORRELATION = 0.7
CAR_COLUMNS = ["mpg", "disp", "drat", "wt", "qsec"]
# The folds that R's pls draws after set.seed(100), with the tenth as 0, and the errors
# that Anoop Chaturvedi published for them.
CAR_FOLDS = [int(fold) for fold in "65231360719948247159412567308208"]
PUBLISHED = {0: "69.66, by leave-one-out", 1: "43.30", 2: "34.25"}


@dataclass(frozen=True)
class Components:
    """Each array runs from 0 components to all of them."""

    variance: Floats  # the cumulative share of the predictors' variance
    fit: Floats  # the same, of the outcome's
    error: Floats  # cross-validated root mean square

    @classmethod
    def of(cls, rows: Rows, folds: FoldSpec) -> Components:
        path = method("pcr")(rows, Folds(rows, AtRandom(), folds))
        assert isinstance(path, Pcr)
        error = path.cv_curve.error.to_numpy()
        variance, fit = path.explained.to_numpy().T
        return cls(variance, fit, path.family.shown_error(error))

    def charts(self, marked: int) -> list[go.Figure]:
        return [self._shares_chart(), self._error_chart(marked)]

    def _shares_chart(self) -> go.Figure:
        components = np.arange(1, len(self.error))
        series = [("of the predictors", self.variance, board.BLUE), ("of y", self.fit, board.AMBER)]
        traces = []
        for name, cumulative, colour in series:
            shares = np.diff(cumulative).clip(min=0)
            percentages = [f"{100 * share:.0f}" for share in shares]
            traces.append(board.bars(components, shares, colour, percentages, name=name))
        x = style.axis("Component", dtick=1)
        return board.chart(traces, "What each component explains", x, board.shares("Share of variance"))

    def _error_chart(self, marked: int) -> go.Figure:
        counts = np.arange(len(self.error))
        written = {
            "mode": "lines+markers+text",
            "text": [f"{e:.2f}" for e in self.error],
            "textposition": "top right",
        }
        return board.chart(
            [
                style.line(counts, self.error, board.GREEN, 4) | written,
                board.marks(([marked], [self.error[marked]]), "circle", board.RED, 16),
            ],
            "The error of PCR, by 10-fold cross-validation",
            style.axis("Components used", tickvals=counts, range=[-0.3, counts[-1] + 1.1]),
            style.axis("Root mean square error", range=[0, 1.2 * self.error.max()]),
        )


@dataclass(frozen=True)
class Hidden:
    signal: int
    components: Components

    def scene(self) -> Scene:
        result, at = self.components, self.signal
        if at == 1:
            moral = (
                f"One component cuts the error from {result.error[0]:.2f} to {result.error[1]:.2f}, but "
                "that is luck: PCR chose it without looking at y."
            )
        else:
            moral = (
                "PCR takes components in order without looking at y, so the error is still "
                f"{result.error[at - 1]:.2f} with {at - 1} and falls to {result.error[at]:.2f} only with "
                f"{at}."
            )
        return Scene(
            result.charts(at),
            f"Component {at} holds {np.diff(result.variance)[at - 1]:.0%} of the predictors' variance and "
            f"explains {np.diff(result.fit)[at - 1]:.0%} of y. {moral}",
        )


@dataclass(frozen=True)
class Cars:
    result: Components

    def scene(self, components: int) -> Scene:
        result = self.result
        best = int(result.error.argmin())
        error = result.error[components]
        remark = f" (published: {PUBLISHED[components]})" if components in PUBLISHED else ""
        return Scene(
            result.charts(components),
            f"With {counted(components, 'component')} PCR uses {result.variance[components]:.0%} of the "
            f"predictors' variance and misses by {error:.2f} hp{remark}. The error is least with {best}, "
            f"which here happen to explain {result.fit[best]:.0%} of y.",
        )


def hide(signal: int, seed: int) -> Hidden:
    rng = np.random.default_rng(seed)
    correlations = toeplitz(NEIGHBOUR_CORRELATION ** np.arange(COLUMNS))
    X = rng.standard_normal((ROWS, COLUMNS)) @ np.linalg.cholesky(correlations).T
    standardised = (X - X.mean(0)) / X.std(0)
    scores = np.linalg.svd(standardised, full_matrices=False)[0] * np.sqrt(ROWS)  # each of variance 1
    y = 2 * scores[:, signal - 1] + rng.standard_normal(ROWS)
    return Hidden(signal, Components.of(rows_of(X, y), FOLDS))


def cars() -> Cars:
    problem = Problem(SAMPLES["mtcars"].table().frame[[*CAR_COLUMNS, "hp"]], "hp")
    return Cars(Components.of(problem.rows, CAR_FOLDS))


LESSONS = [
    Lesson(
        "pcr",
        "Principal components and the outcome",
        "Are the largest components the most useful?",
        f"There are {COLUMNS} correlated predictors and {ROWS} rows. The outcome y depends on just one "
        "principal component.",
        [
            Control.slider(
                "signal",
                "The component that y depends on",
                range(1, COLUMNS + 1),
                1,
                "Component 1 is the direction in which the predictors vary most.",
            )
        ],
        hide,
    ),
    Lesson(
        "cars",
        "PCR on the mtcars data",
        "How many components does it take to predict horsepower?",
        f"Horsepower of 32 cars from {', '.join(CAR_COLUMNS)}, on the folds of the published example.",
        [
            Control.slider(
                "components",
                "Components",
                range(len(CAR_COLUMNS) + 1),
                2,
                "With all five, PCR is least squares.",
            )
        ],
        cars,
    ),
]
