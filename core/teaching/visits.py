"""Repeated visits make noise look like a finding, unless each patient's rows are kept together."""

from dataclasses import dataclass

import numpy as np

from ..charts import style
from ..fitting.robust_moves import robust_tests
from ..models import LinearPredictor
from ..rows import Rows
from ..splitting import AtRandom, ByGroup, Folds, Splitter
from ..support.arrays import Floats
from ..support.progress import each
from . import board
from .draws import LINEAR, rows_of
from .lesson import Control, Lesson, Scene

PATIENTS, COLUMNS, FOLDS, REPEATS = 40, 8, 5, 100
ALIKE = 0.8  # the share of each variable's variance that lies between patients
LEVEL = 0.05
HARMLESS = 2 * LEVEL


@dataclass(frozen=True)
class Visits:
    visits: int
    significant: Floats  # the share of tests: by row, and by patient
    errors: Floats  # mean squared: folds of rows, folds of patients, and on new patients

    def scene(self) -> Scene:
        by_row, by_patient = self.significant
        heading = f"Noise columns that are “significant” at {LEVEL:.0%}"
        names = ["Rows taken as<br>independent", "Tested by<br>patient"]
        tests = board.ranking(names, self.significant, [board.AMBER, board.BLUE], heading, "Share", ".0%")
        tests.update_xaxes(style.axis("Share of the tests", range=[0, 0.8], tickformat=".0%"))
        names = ["CV, rows<br>at random", "CV, whole<br>patients", "Truth: on<br>new patients"]
        colours, heading = [board.AMBER, board.BLUE, board.GREEN], "The error; guessing the mean gives 1"
        errors = board.ranking(names, self.errors, colours, heading, "Mean squared error", ".2f")
        errors.update_xaxes(range=[0, 1.6])
        if by_row > HARMLESS:
            moral = (
                f"Folds of rows show an error of {self.errors[0]:.2f}, because they test on patients that "
                f"they trained on; on new patients it is {self.errors[2]:.2f}."
            )
        else:
            moral = "The rows are as good as independent, so both ways of splitting them agree."
        return Scene(
            [tests, errors],
            f"{by_row:.0%} of the noise columns look significant by row, and {by_patient:.0%} by patient. "
            + moral,
        )


def simulate(visits: int, seed: int) -> Visits:
    patient, everything = np.repeat(np.arange(PATIENTS), visits), np.ones(COLUMNS, dtype=bool)

    def full_model(rows: Rows) -> LinearPredictor:
        return LinearPredictor.of_fits(LINEAR, LINEAR.fitter(rows), [everything])

    def error(rows: Rows, splitter: Splitter) -> float:
        folds = Folds(rows, splitter, FOLDS)
        splits = map(folds.split, folds.ids)
        return float(np.mean([full_model(train).errors(test)[0] for train, test in splits]))

    def draw(rng: np.random.Generator) -> list[float]:
        lasting = rng.standard_normal((PATIENTS, COLUMNS + 1))[patient]
        values = np.sqrt(ALIKE) * lasting + np.sqrt(1 - ALIKE) * rng.standard_normal(lasting.shape)
        rows = rows_of(values[:, 1:], values[:, 0])
        grouped, model = rows.with_groups(patient), full_model(rows)
        by_row = LINEAR.fitter(rows).wald_tests(everything, np.arange(COLUMNS))[2]
        by_patient = robust_tests(LINEAR.fitter(grouped), everything, np.arange(COLUMNS)).log_p
        # New patients are independent standard normals, so their expected error is known exactly.
        slopes = model.coefficients[0, 1:, 0]
        truth = 1 + (model.coefficients[0, 0, 0] - model.centre @ slopes) ** 2 + slopes @ slopes
        shares = [np.mean(log_p < np.log(LEVEL)) for log_p in (by_row, by_patient)]
        return [*shares, error(rows, AtRandom()), error(grouped, ByGroup(AtRandom())), truth]

    means = np.mean(each(draw, [np.random.default_rng(seed)] * REPEATS), axis=0)
    return Visits(visits, means[:2], means[2:])


LESSONS = [
    Lesson(
        "visits",
        "Repeated visits",
        "Are more visits by the same patients more evidence?",
        f"{PATIENTS} patients and {COLUMNS} columns of noise, in {REPEATS} samples. A patient's visits are "
        f"alike. CV is {FOLDS}-fold cross-validation.",
        [Control.slider("visits", "Visits by each patient", (1, 2, 4, 8, 16), 8, "Each visit is a row.")],
        simulate,
    )
]
