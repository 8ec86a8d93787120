"""LARS beside forward selection: what each step does to the correlations with the residual."""

from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from ..charts import style
from ..methods.lars import Lars
from ..models import LinearPredictor
from ..problem import SAMPLES
from ..support.arrays import Floats
from . import board
from .draws import method
from .lesson import Control, Lesson, Scene

STEPS = 8
AXIS_TOP = 0.8
LABEL_GAP = AXIS_TOP / 13


@dataclass(frozen=True)
class Walk:
    order: list[str]  # in which the variables enter
    correlations: Floats  # with the residual, absolute: by step and variable


@dataclass(frozen=True)
class Race:
    terms: list[str]
    lars: Walk
    forward: Walk

    def scene(self, step: int) -> Scene:
        charts = [
            self._chart(self.lars, step, "LARS: those in the model (bold) fall together"),
            self._chart(self.forward, step, "Forward selection: each one falls straight to zero"),
        ]
        level = self.lars.correlations[step].max()
        order = self.lars.order
        if step == 0:
            takeaway = (
                f"Before any step, {order[0]} has the largest correlation with the outcome, {level:.2f}. "
                "Both methods begin with it."
            )
        elif step == STEPS:
            takeaway = (
                f"With all {STEPS} variables in, no correlation with the residual is left. "
                "Both methods end at the same least-squares fit, by different roads."
            )
        else:
            moving = order[0] if step == 1 else f"its {step} variables together"
            takeaway = (
                f"LARS moves {moving} only until {order[step]} catches up, at a correlation of {level:.2f}. "
                f"Forward selection fits {self.forward.order[step - 1]} in full, so its correlation drops "
                "to zero."
            )
        return Scene(charts, takeaway)

    def _chart(self, walk: Walk, step: int, heading: str) -> go.Figure:
        so_far = walk.correlations[: step + 1]
        latest = so_far[-1].round(9)  # so that rounding error does not shuffle the labels of tied variables
        heights = style.spread_out(latest, LABEL_GAP, 0.01, AXIS_TOP)
        traces, names = [], []
        for name, line, colour, height in zip(self.terms, so_far.T, style.PALETTE, heights):
            inside = name in walk.order[:step]
            traces.append(style.line(np.arange(step + 1), line, colour, 5 if inside else 2))
            traces.append(board.marks(([step], line[-1:]), "circle", colour, 11))
            label = f"<span style='color:{colour}'>■</span> " + (f"<b>{name}</b>" if inside else name)
            names.append(board.words(step, height, label, xanchor="left", xshift=14))
        span = max(step, 2)
        x = style.axis("Step", range=[-0.04 * span, 1.42 * span], tickvals=list(range(span + 1)), tickangle=0)
        y = style.axis("Correlation with residual", range=[-0.03, AXIS_TOP])
        return board.chart(traces, heading, x, y, annotations=names)


def race() -> Race:
    problem = SAMPLES["prostate"].problem()
    rows, terms = problem.rows, problem.terms
    lars = method("lars")(rows)
    assert isinstance(lars, Lars)
    order = method("forward")(rows).trace(1.0).term.tolist()
    subsets = [np.isin(terms, order[:size]) for size in range(STEPS + 1)]
    fits = LinearPredictor.of_fits(problem.outcome_family, problem.fitter, subsets)
    residuals = rows.y - fits.predict(rows)[:, 0]  # a row for each step
    # Of the joint matrix, the block of residuals against variables.
    correlations = np.corrcoef(residuals, rows.X.T)[: len(residuals), len(residuals) :]
    return Race(
        terms,
        Walk(lars.steps.term.tolist(), lars.correlations(lars.knobs).to_numpy()),
        Walk(order, np.abs(correlations)),
    )


LESSONS = [
    Lesson(
        "lars",
        "LARS, step by step",
        "How far should the best variable go before another joins?",
        "Eight predictors of log PSA in the prostate data. The residual is what is still unexplained.",
        [Control.slider("step", "Step", range(STEPS + 1), 2, "Each step brings in one more variable.")],
        race,
    )
]
