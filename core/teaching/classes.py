"""One least-squares line for each class, beside logistic regression."""

from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from ..charts import style
from ..families import Multinomial, Outcome
from ..models import LinearPredictor, least_squares_classifier
from ..support.arrays import Floats
from . import board
from .draws import rows_of
from .lesson import Control, Lesson, Scene

CLASSES = {"A": board.BLUE, "B": board.AMBER, "C": board.GREEN}
FAMILY = Multinomial(Outcome("class", tuple(CLASSES)))
EACH, APART = 100, 3
LABELS = np.repeat([0.0, 1, 2], EACH)
GRID = np.linspace(-6, 9, 151)


@dataclass(frozen=True)
class Classifier:
    curves: Floats  # by class, along GRID
    right: Floats  # the share of each class that it gets right, on new rows


@dataclass(frozen=True)
class Contest:
    x: Floats
    middle: int  # the class that lies between the others
    membership: Classifier
    logistic: Classifier

    def scene(self) -> Scene:
        charts = [
            self._chart(self.membership, "Membership lines", "Fitted membership"),
            self._chart(self.logistic, "Logistic regression", "Probability"),
        ]
        lines, logistic = self.membership.right[self.middle], self.logistic.right[self.middle]
        return Scene(
            charts,
            f"On new rows the membership lines recognise {lines:.0%} of class "
            f"{FAMILY.classes[self.middle]}, and logistic regression {logistic:.0%}. A straight line "
            "cannot rise and then fall, so whichever class lies in the middle is masked.",
        )

    def _chart(self, classifier: Classifier, name: str, y_title: str) -> go.Figure:
        traces = []
        for i, (label, colour) in enumerate(CLASSES.items()):
            traces.append(style.line(GRID, classifier.curves[i], colour, 4, name=label))
            traces.append(style.dots(self.x[i == LABELS], np.full(EACH, -0.36 - 0.08 * i), colour, 7, 0.6))
        y = style.axis(y_title, range=[-0.6, 1.25], tickvals=[0, 0.5, 1])
        heading = f"{name}: {classifier.right.mean():.0%} right on new rows"
        return board.chart(
            traces, heading, style.axis("x, with the training rows as dots", range=[GRID[0], GRID[-1]]), y
        )


def contest(centre: float, seed: int) -> Contest:
    rng, centres = np.random.default_rng(seed), np.array([-APART, centre, APART])
    train, test = (
        rows_of(rng.normal(centres[y.astype(int)])[:, None], y) for y in (LABELS, LABELS.repeat(20))
    )
    grid, everything = rows_of(GRID[:, None], np.zeros(len(GRID))), ~train.forced

    def scored(rule: LinearPredictor) -> Classifier:
        right = rule.scored(test).predicted == test.y
        return Classifier(rule.predict(grid)[0], right.reshape(len(CLASSES), -1).mean(1))

    return Contest(
        train.X[:, 0],
        int(centres.argsort()[1]),
        scored(least_squares_classifier(FAMILY, train, everything, "membership", abstain=False)),
        scored(LinearPredictor.of_fits(FAMILY, FAMILY.fitter(train), [everything])),
    )


LESSONS = [
    Lesson(
        "classes",
        "From lines to classes",
        "Can three straight lines tell three classes apart?",
        "Regress each class on x, with 1 for its members and 0 for the rest. The highest curve wins.",
        [
            Control.slider(
                "centre",
                "Centre of class B",
                (-1, 0, 1, 2, 4, 5, 6),
                0,
                f"Class A is centred at −{APART} and class C at {APART}.",
            )
        ],
        contest,
    )
]
