"""Stepwise selection finds patterns in noise, and only selection inside the folds shows the damage."""

from dataclasses import dataclass

import numpy as np

from ..charts import style
from ..models import LinearPredictor
from ..splitting import AtRandom, Folds
from ..support.arrays import Floats
from . import board
from .draws import LINEAR, method, repeated, rows_of
from .lesson import Control, Lesson, Scene

ROWS, FOLDS, REPEATS = 100, 5, 200
TRUE_PREDICTORS, EFFECT = 3, 0.6
NEAR_THE_TRUTH = 0.95  # an estimate below this share of the true error hides the damage
MEASURES = (
    "Fit to the<br>same rows",
    "CV after<br>selecting",
    "Selecting inside<br>the CV folds",
    "Truth: on<br>new rows",
)


@dataclass(frozen=True)
class Discoveries:
    columns: int
    false_picks: Floats  # for each sample
    errors: Floats  # mean squared, for each of MEASURES

    def scene(self) -> Scene:
        fit, after, inside, truth = self.errors
        found = np.bincount(self.false_picks.astype(int), minlength=11) / REPEATS
        picks = board.chart(
            [board.bars(np.arange(len(found)), found, board.PINK, [])],
            f"“Significant” noise columns, in {REPEATS} samples",
            "Noise columns selected",
            style.axis("Share of samples", tickformat=".0%"),
        )
        colours = [board.AMBER, board.AMBER, board.BLUE, board.GREEN]
        heading = "The error by four measures; the noise alone gives 1"
        errors = board.ranking(MEASURES, self.errors, colours, heading, "Mean squared error", ".2f")
        errors.update_xaxes(range=[0, 1.9])
        if after < NEAR_THE_TRUTH * truth:
            moral = (
                f"Cross-validating after selection hides the damage ({after:.2f}); selecting inside the "
                f"folds shows it ({inside:.2f})."
            )
        else:
            moral = f"Both kinds of cross-validation are still near the truth ({after:.2f} and {inside:.2f})."
        return Scene(
            [picks, errors],
            f"Among {self.columns} noise columns stepwise finds {self.false_picks.mean():.1f} “significant” "
            f"on average, and its error looks like {fit:.2f} but is really {truth:.2f}. {moral}",
        )


def simulate(columns: int, seed: int) -> Discoveries:
    stepwise, alpha = method("stepwise"), np.array([0.05])
    effects = np.r_[np.full(TRUE_PREDICTORS, EFFECT), np.zeros(columns)]

    def draw(rng: np.random.Generator) -> list[float]:
        X = rng.standard_normal((ROWS, len(effects)))
        y = X @ effects + rng.standard_normal(ROWS)
        rows = rows_of(X, y)
        model = stepwise(rows).predictor(alpha)
        assert isinstance(model, LinearPredictor)
        kept = model.kept[0]
        folds = Folds(rows, AtRandom(), FOLDS)
        by_fold = []
        for train, test in map(folds.split, folds.ids):
            refitted = LinearPredictor.of_fits(LINEAR, LINEAR.fitter(train), [kept])
            reselected = stepwise(train).predictor(alpha)
            by_fold.append([refitted.errors(test)[0], reselected.errors(test)[0]])
        after, inside = np.mean(by_fold, axis=0)
        # New rows are independent standard normals, so their expected error is known exactly.
        slopes = model.coefficients[0, 1:, 0]
        intercept = model.coefficients[0, 0, 0] - model.centre @ slopes
        truth = 1 + intercept**2 + ((slopes - effects) ** 2).sum()
        false_picks = kept[TRUE_PREDICTORS:].sum()
        return [false_picks, model.errors(rows)[0], after, inside, truth]

    results = repeated(draw, REPEATS, seed)
    return Discoveries(columns, results[:, 0], results[:, 1:].mean(0))


LESSONS = [
    Lesson(
        "noise",
        "Columns of noise",
        "Can columns of pure noise improve a model?",
        f"Stepwise selection at 5% on {ROWS} rows, with {TRUE_PREDICTORS} real predictors. CV is "
        f"{FOLDS}-fold cross-validation.",
        [
            Control.slider(
                "columns", "Noise columns", (0, 5, 10, 20, 40, 70), 40, "Random numbers, unrelated to y."
            )
        ],
        simulate,
    )
]
