"""One least-squares line for each class, beside logistic regression."""

from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from ..charts import style
from ..families import Multinomial, Outcome
from ..models import LinearPredictor, least_squares_classifier
from ..rows import Rows
from ..support.arrays import Floats
from . import board
from .draws import rows_of
from .lesson import Control, Lesson, Scene

CLASSES = {"A": board.BLUE, "B": board.AMBER, "C": board.GREEN}
FAMILY = Multinomial(Outcome("class", tuple(CLASSES)))
ROWS_PER_CLASS = 100
APART = 3  # the distance from zero to the centres of A and C
NEW_ROWS_PER_ROW = 20
LABELS = np.repeat([0.0, 1, 2], ROWS_PER_CLASS)
GRID = np.linspace(-6, 9, 151)


@dataclass(frozen=True)
class Contestant:
    curves: Floats  # by class, along GRID
    right: Floats  # the share of each class that it gets right, on new rows


@dataclass(frozen=True)
class Contest:
    x: Floats
    middle: int  # the class that lies between the others
    membership: Contestant
    logistic: Contestant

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

    def _chart(self, contestant: Contestant, name: str, y_title: str) -> go.Figure:
        traces = []
        for i, (label, colour) in enumerate(CLASSES.items()):
            traces.append(style.line(GRID, contestant.curves[i], colour, 4, name=label))
            rug = np.full(ROWS_PER_CLASS, -0.36 - 0.08 * i)  # each class on its own level, below the curves
            traces.append(style.dots(self.x[i == LABELS], rug, colour, 7, 0.6))
        y = style.axis(y_title, range=[-0.6, 1.25], tickvals=[0, 0.5, 1])
        heading = f"{name}: {contestant.right.mean():.0%} right on new rows"
        return board.chart(
            traces, heading, style.axis("x, with the training rows as dots", range=[GRID[0], GRID[-1]]), y
        )


def contest(centre: float, seed: int) -> Contest:
    rng = np.random.default_rng(seed)
    centres = np.array([-APART, centre, APART])

    def draw(labels: Floats) -> Rows:
        x = rng.normal(centres[labels.astype(int)])
        return rows_of(x[:, None], labels)

    train = draw(LABELS)
    test = draw(LABELS.repeat(NEW_ROWS_PER_ROW))
    grid = rows_of(GRID[:, None], np.zeros(len(GRID)))
    everything = np.ones_like(train.forced)

    def scored(rule: LinearPredictor) -> Contestant:
        right = rule.scored(test).predicted == test.y
        return Contestant(rule.predict(grid)[0], right.reshape(len(CLASSES), -1).mean(1))

    membership = least_squares_classifier(FAMILY, train, everything, "membership", abstain=False)
    logistic = LinearPredictor.of_fits(FAMILY, FAMILY.fitter(train), [everything])
    middle = int(centres.argsort()[1])
    return Contest(train.X[:, 0], middle, scored(membership), scored(logistic))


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
