"""The published PAC examples under both rules, and what a change of units does to each rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, product

import numpy as np
import plotly.graph_objects as go

from ..charts import style
from ..families import Family
from ..methods import configure
from ..path import Path
from ..rows import LoadedRows, Rows
from ..support.arrays import Floats, Mask
from ..support.errors import counted
from ..support.formatting import number
from ..support.progress import each
from . import board
from .lesson import Control, Lesson, Scene
from .published import EXAMPLES, Example

RULES = {"smallest_coefficient": "Smallest coefficient", "least_loss": "Least loss"}
SHORT = {"adj_r2": "adj. R²", "aic": "AIC", "loo": "accuracy"}
TOLERANCES = (0.01, 0.05)
FACTORS = (0.001, 0.01, 0.1, 1, 10, 100, 1000)
RESCALED = EXAMPLES["pima"]


@dataclass(frozen=True)
class Classic:
    example: Example
    terms: tuple[str, ...]
    criterion: str
    full: float
    kept: Mask  # a row for each rule and k, then one for the test
    scores: Floats  # the criterion, for each rule and k

    @property
    def published(self) -> dict[int, Mask]:
        """What was kept, for those rows of `kept` that were published."""
        row_of = {0.01: 0, 0.05: 1, "test": len(self.kept) - 1}
        return {
            row_of[key]: ~np.isin(self.terms, dropped.split())
            for key, dropped in self.example.dropped.items()
        }

    @property
    def same_variables(self) -> bool:
        return all((self.kept[row] == kept).all() for row, kept in self.published.items())

    @property
    def same_criterion(self) -> bool:
        return bool(np.isclose(self.full, self.example.full, rtol=1e-5))

    def scene(self) -> Scene:
        names = [f"{rule}, k = {k}" for rule, k in product(RULES.values(), TOLERANCES)]
        colours = [board.GREEN, board.GREEN, board.BLUE, board.BLUE, board.AMBER]
        rings = np.array([(j, row) for row, kept in self.published.items() for j in np.flatnonzero(kept)])
        heading = (
            f"The full model's {self.criterion} is {self.full:.7g} here, and {self.example.full} as published"
        )
        chart = _grid(self.terms, [*names, "Significance test at 5%"], self.kept, colours, heading)
        chart.add_trace(board.marks(rings.T, "circle-open", style.GREY, 36, name="kept as published"))
        scores = [f"{SHORT[self.example.criterion]} {s:.4g}" for s in self.scores]
        column = [board.words(1, y, text, xref="paper", xanchor="left") for y, text in enumerate(scores)]
        chart.update_layout(annotations=column, margin={"r": 135})
        by_coefficient, _, by_loss, _, by_test = self.kept.sum(axis=1)
        verdict = {
            (True, True): "The criterion and the variables kept are as published",
            (True, False): "The variables kept are as published, but not the criterion",
            (False, True): "The criterion is as published, but not every variable kept",
            (False, False): "The criterion and the variables kept differ from those published",
        }[self.same_variables, self.same_criterion]
        return Scene(
            [chart],
            f"At k = 0.01 smallest coefficient keeps {by_coefficient} of {len(self.terms)} variables and "
            f"least loss {by_loss}; the test keeps {by_test}. {verdict}{self.example.caveat}.",
        )


@dataclass(frozen=True)
class Rescaling:
    column: str
    terms: tuple[str, ...]
    kept: dict[float, Mask]  # by factor: a row for each rule
    magnitudes: dict[float, Floats]  # by factor: the full model's absolute coefficients

    def scene(self, factor: float) -> Scene:
        before, after = self.kept[1], self.kept[factor]
        magnitudes = self.magnitudes[factor]
        names = [f"{rule}<br>× {times:,g}" for rule in RULES.values() for times in (1, factor)]
        colours = [board.GREEN, board.GREEN, board.BLUE, board.BLUE]
        kept = np.array([before[0], after[0], before[1], after[1]])
        columns = [f"{name}<br>{number(size, 2)}" for name, size in zip(self.terms, magnitudes)]
        at = self.terms.index(self.column)
        heading = "Each variable, with the size of its coefficient now"
        chart = _grid(columns, names, kept, colours, heading, angle=0)
        chart.add_vrect(at - 0.5, at + 0.5, fillcolor=board.AMBER, opacity=0.2, line_width=0, layer="below")
        by_coefficient, by_loss = (self._described(was, now) for was, now in zip(before, after))
        return Scene(
            [chart],
            f"With {self.column} multiplied by {factor:,g} the smallest coefficient is "
            f"{self.terms[magnitudes.argmin()]}'s, and the rule that goes by it {by_coefficient}. Least loss "
            f"never looks at a coefficient, and {by_loss}.",
        )

    def _described(self, before: Mask, after: Mask) -> str:
        if (before == after).all():
            return f"keeps the same {counted(int(after.sum()), 'variable')}"
        changes = {"also keeps": after & ~before, "drops": before & ~after}
        return "now " + " but ".join(
            f"{verb} {', '.join(compress(self.terms, which))}"
            for verb, which in changes.items()
            if which.any()
        )


def compare(example: str) -> Classic:
    chosen = EXAMPLES[example]
    ks = np.array(TOLERANCES)
    problem = chosen.problem()
    rows, family = problem.rows, problem.outcome_family
    paths = _paths(chosen, family, rows)
    kept = each(lambda path: path.predictor(ks).kept, paths)
    test = configure("significance", {}, family)(rows).predictor(np.array([0.05])).kept
    scores = np.concatenate([path.scores(ks) for path in paths])
    full = paths[0].full_score or np.nan
    return Classic(chosen, rows.encoding.names, paths[0].score_name, full, np.vstack([*kept, test]), scores)


def rescale(column: str) -> Rescaling:
    problem = RESCALED.problem()
    rows = problem.rows
    chosen = np.array(problem.terms) == column
    slopes = np.abs(np.asarray(problem.full.coefficients))[1:]

    def kept(factor: float) -> Mask:
        values = rows.values * np.where(chosen, factor, 1)
        paths = _paths(RESCALED, problem.outcome_family, LoadedRows(rows.encoding, values, rows.y))
        return np.vstack([path.predictor(np.array([0.01])).kept for path in paths])

    magnitudes: dict[float, Floats] = {factor: slopes / np.where(chosen, factor, 1) for factor in FACTORS}
    return Rescaling(column, rows.encoding.names, dict(zip(FACTORS, each(kept, FACTORS))), magnitudes)


def _paths(example: Example, family: Family, rows: Rows) -> list[Path]:
    return [configure("pac", {"criterion": example.criterion, "rule": r}, family)(rows) for r in RULES]


def _grid(
    columns: Sequence[str],
    names: list[str],
    kept: Mask,
    colours: list[str],
    heading: str,
    angle: int | None = None,
) -> go.Figure:
    """A dot for each variable that a method keeps, and a cross for each that it drops."""
    kept_y, kept_x = np.nonzero(kept)
    dropped_y, dropped_x = np.nonzero(~kept)
    traces = [
        board.marks((kept_x, kept_y), "circle", [colours[row] for row in kept_y], 23, name="kept"),
        board.marks((dropped_x, dropped_y), "x", style.GREY, 11, name="dropped"),
    ]
    x = board.labels(columns, range=[-0.5, len(columns) - 0.5], tickangle=angle)
    return board.chart(traces, heading, x, board.labels(names, range=[len(names) - 0.5, -0.6]))


LESSONS = [
    Lesson(
        "classics",
        "The classic PAC examples",
        "Do PAC and the significance test keep the same variables?",
        "The published rule deletes the smallest coefficient next; least loss deletes what costs least.",
        [
            Control(
                "example",
                "Example",
                {name: example.title for name, example in EXAMPLES.items()},
                "pima_linear",
                "Each uses its published criterion. Wine and page blocks set class 1 against the rest, and "
                "the protein data leaves out F9.",
            )
        ],
        compare,
    ),
    Lesson(
        "units",
        "A change of units",
        "Should grams instead of kilograms change the model?",
        "PAC deletion on the Pima data: logistic, by AIC, at k = 0.01. Only one column's units change.",
        [
            Control.slider("factor", "Multiply by", FACTORS, 1000, "Its coefficient is divided by as much."),
            Control(
                "column",
                "Column",
                {name: name for name in ("NPreg", "Gluc", "BP", "Thick", "Insul", "BMI", "Genet", "Age")},
                "Gluc",
                "The column whose units change.",
            ),
        ],
        rescale,
    ),
]
