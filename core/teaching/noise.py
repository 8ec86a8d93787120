"""Stepwise selection finds patterns in noise, and only selection inside the folds shows the damage."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..charts import style
from ..models import LinearPredictor
from ..rows import Rows
from ..splitting import AtRandom, Folds
from ..support.arrays import Floats, Mask
from . import board
from .draws import LINEAR, method, repeated, rows_of, selected
from .lesson import Control, Lesson, Scene

ROWS, FOLDS, REPEATS = 100, 5, 200
ALPHA, AT_ONCE = 0.05, 20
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
    stepwise = method("stepwise")
    effects = np.r_[np.full(TRUE_PREDICTORS, EFFECT), np.zeros(columns)]

    def draw(rng: np.random.Generator) -> Rows:
        X = rng.standard_normal((ROWS, len(effects)))
        return rows_of(X, X @ effects + rng.standard_normal(ROWS))

    def judge(samples: list[Rows]) -> Floats:
        by_sample = [Folds(rows, AtRandom(), FOLDS) for rows in samples]
        splits = [list(map(folds.split, folds.ids)) for folds in by_sample]
        trains = [train for own in splits for train, _ in own]
        kept = selected(stepwise, samples, [ALPHA])[:, 0]
        kept_in_folds = selected(stepwise, trains, [ALPHA]).reshape(len(samples), FOLDS, -1)
        return np.array(list(map(partial(_measured, effects), samples, kept, splits, kept_in_folds)))

    results = repeated(draw, judge, REPEATS, seed, AT_ONCE)
    return Discoveries(columns, results[:, 0], results[:, 1:].mean(0))


def _measured(
    effects: Floats, rows: Rows, kept: Mask, splits: list[tuple[Rows, Rows]], kept_in_folds: Mask
) -> list[float]:
    """One sample's false picks, and its error by each of MEASURES."""
    by_fold = [
        LinearPredictor.of_fits(LINEAR, LINEAR.fitter(train), [kept, reselected]).errors(test)
        for (train, test), reselected in zip(splits, kept_in_folds)
    ]
    after, inside = np.mean(by_fold, axis=0)
    # New rows are independent standard normals, so their expected error is known exactly.
    model = LinearPredictor.of_fits(LINEAR, LINEAR.fitter(rows), [kept])
    slopes = model.coefficients[0, 1:, 0]
    intercept = model.coefficients[0, 0, 0] - model.centre @ slopes
    truth = 1 + intercept**2 + ((slopes - effects) ** 2).sum()
    return [float(kept[TRUE_PREDICTORS:].sum()), model.errors(rows)[0], after, inside, truth]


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
