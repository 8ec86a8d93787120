"""With enough rows, a significance test keeps effects that are too small to matter. PAC does not."""

from dataclasses import dataclass

import numpy as np

from ..fitting.term_tests import term_tests
from ..rows import Rows
from ..support.arrays import Floats
from . import board
from .draws import LINEAR, method, repeated, rows_of, selected
from .lesson import Control, Lesson, Precomputed, Scene

EFFECTS = np.array([1, 1, 1, 0.1, 0.01, 0, 0, 0, 0, 0])
TINY, TINIER = 3, 4  # the positions of x4 and x5
REPEATS = {100: 300, 300: 300, 1_000: 300, 3_000: 200, 10_000: 200, 30_000: 100, 100_000: 50}
TOLERANCES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1)
ROWS_AT_ONCE = 500_000


@dataclass(frozen=True)
class Frequencies:
    n: int
    by_test: Floats  # the share of samples in which each variable is kept
    by_pac: dict[float, Floats]  # the same, for each k

    def scene(self, k: float) -> Scene:
        test, pac = self.by_test, self.by_pac[k]
        series = [("Significance test at 5%", test, board.AMBER), (f"PAC at k = {k:g}", pac, board.BLUE)]
        traces = [
            board.bars(np.arange(len(kept)), kept, colour, [f"{100 * s:.0f}" for s in kept], name=name)
            for name, kept, colour in series
        ]
        names = [f"<b>x{j + 1}</b><br>{effect:g}" for j, effect in enumerate(EFFECTS)]
        chart = board.chart(
            traces,
            f"How often each variable is kept, in {REPEATS[self.n]} samples of {self.n:,} rows",
            board.labels(names, "Variable, and its true coefficient"),
            board.shares("Samples that keep it"),
        )
        if test[TINY] < 0.5:
            moral = "The test still usually misses x4: add rows, and watch."
        elif pac[TINY] < 0.5:
            moral = "The test asks whether an effect exists, and PAC whether it is large enough to matter."
        else:
            moral = "Both find x4, because this k is too strict to give up even so small an effect."
        return Scene(
            [chart],
            f"At {self.n:,} rows the test keeps the tiny x4 in {test[TINY]:.0%} of samples and the tinier "
            f"x5 in {test[TINIER]:.0%}; PAC keeps them in {pac[TINY]:.0%} and {pac[TINIER]:.0%}. {moral}",
        )


def simulate(n: int, seed: int) -> Frequencies:
    pac, everything = method("pac"), np.ones(len(EFFECTS), dtype=bool)

    def draw(rng: np.random.Generator) -> Rows:
        X = rng.random((len(EFFECTS), n)).T
        return rows_of(X, X @ EFFECTS + rng.uniform(-1, 1, n))

    def judge(samples: list[Rows]) -> Floats:
        log_p = np.array([term_tests(LINEAR.fitter(rows), everything).log_p for rows in samples])
        return np.concatenate([log_p < np.log(0.05), selected(pac, samples, TOLERANCES)], axis=1)

    by_test, *by_pac = repeated(draw, judge, REPEATS[n], seed, ROWS_AT_ONCE // n).mean(0)
    return Frequencies(n, by_test, dict(zip(TOLERANCES, by_pac)))


LESSONS = [
    Lesson(
        "significance",
        "Significance and the number of rows",
        "Will more rows make a tiny effect worth keeping?",
        "Ten uniform predictors; y = x1 + x2 + x3 + 0.1·x4 + 0.01·x5, plus uniform noise of ±1.",
        [
            Control.slider("n", "Rows", REPEATS, 1_000, "The size of each simulated sample."),
            Control.slider(
                "k",
                "Tolerance k",
                TOLERANCES,
                0.01,
                "The share of adjusted R² that PAC deletion may give up.",
            ),
        ],
        lambda seed: Precomputed.of("n", REPEATS, lambda n: simulate(n, seed)),
    )
]
