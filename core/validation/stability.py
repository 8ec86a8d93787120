"""How much a selection owes to the particular rows: the method again, on resamples."""

from collections import Counter
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from ..methods import configure
from ..models import Model
from ..path import Method, Path
from ..path.knob import check_choice, checked_number
from ..problem import Problem
from ..rows import Rows
from ..splitting import Folds, Splitter, seeded
from ..support.arrays import Floats, Mask
from ..support.caching import cached_property
from ..support.errors import VarsiftError, counted, listing
from ..support.progress import Progress, each, reporting, standing_at
from ..support.threads import one_thread
from .selection import select

MAX_KNOBS = 60  # points of the path at which each resample is tallied
MAX_RESAMPLES = 100_000
STEADY = 0.8
UNSURE = 0.05, 0.95  # only terms that are kept this often can stand in for another
CLEARLY_OPPOSED, STANDARD_ERRORS = 0.3, 3.5  # a correlation of inclusions must be beyond both
RESAMPLINGS = {"halves": "half-samples", "bootstrap": "bootstrap samples"}


@dataclass(frozen=True, eq=False)
class Stability:
    path: Path  # on the real rows
    at: float
    resampling: str  # one of RESAMPLINGS, or "shuffle"
    kept: pd.DataFrame  # a row per resample, a column per term
    effects: pd.DataFrame  # likewise; 0 where the term was dropped
    along: pd.DataFrame  # by value of the knob, the share of resamples that kept each term
    failed: int  # resamples on which the method could not run; they are not counted

    @cached_property
    def model(self) -> Model:
        return self.path.at(self.at)

    @property
    def shuffled(self) -> bool:
        return self.resampling == "shuffle"

    @property
    def repeats(self) -> str:
        """What the method was repeated on, and how often."""
        return f"{len(self.kept):,} {RESAMPLINGS.get(self.resampling, 'shuffles of the outcome')}"

    @property
    def inclusion(self) -> pd.Series:
        return self.kept.mean().rename("inclusion")

    @cached_property
    def models(self) -> pd.DataFrame:
        """The sets of terms that came up, commonest first. `own` marks the one chosen on the real rows."""
        counts = Counter(tuple(compress(self.kept.columns, row)) for row in self.kept.to_numpy())
        own = tuple(self.model.selected)
        found = [
            (terms, len(terms), count / len(self.kept), terms == own) for terms, count in counts.most_common()
        ]
        return pd.DataFrame(found, columns=["terms", "size", "share", "own"])

    @property
    def own_share(self) -> float:
        return float(self.models.share[self.models.own].sum())

    @property
    def forced(self) -> Mask:
        """The terms that every repeat had to keep, and so are evidence of nothing."""
        return self.path.rows.forced & self.kept.all().to_numpy()

    @property
    def summary(self) -> str:
        repeats, sizes = len(self.kept), self.kept.sum(axis=1) - self.forced.sum()
        if self.shuffled:
            return (
                "With the outcome shuffled there is nothing to find, yet the method kept something in "
                f"{np.mean(sizes > 0):.0%} of {repeats:,} tries: {sizes.mean():.1f} variables on average, "
                f"against {len(self.model.selected) - self.forced.sum()} on the real outcome."
            )
        as_shown = self.inclusion + 0.005  # they are rounded to whole percentages
        steady = self.inclusion.index[(as_shown >= STEADY) & ~self.forced]
        return (
            f"The same model came up in {self.own_share:.0%} of {self.repeats}, among "
            f"{counted(len(self.models), 'different model')}. Chosen at least {STEADY:.0%} of the time: "
            f"{listing(steady, 10) or 'no variable'}."
        )

    @cached_property
    def substitutes(self) -> pd.DataFrame:
        """Pairs that stand in for each other: when one is kept, the other tends not to be."""
        unsure = self.kept.loc[:, self.inclusion.between(*UNSURE)]
        kept, names = unsure.to_numpy(), unsure.columns
        correlation = np.triu(unsure.corr().to_numpy(), 1)
        limit = max(CLEARLY_OPPOSED, STANDARD_ERRORS / np.sqrt(len(kept)))
        pairs = []
        for i, j in np.argwhere(correlation < -limit):
            exactly_one, both = np.mean(kept[:, i] ^ kept[:, j]), np.mean(kept[:, i] & kept[:, j])
            pairs.append((names[i], names[j], correlation[i, j], exactly_one, both))
        table = pd.DataFrame(pairs, columns=["first", "second", "correlation", "exactly_one", "both"])
        return table.sort_values("correlation", ignore_index=True)


@one_thread()
def stability(
    problem: Problem,
    method: str = "pac",
    *,
    at: float | None = None,
    resamples: int = 200,
    resampling: str = "halves",
    shuffle: bool = False,
    seed: int = 0,
    progress: Progress | None = None,
    **options: Any,
) -> Stability:
    """Repeat the method on half-samples (within classes), at the point chosen on the real rows.

    `resampling="bootstrap"` draws with replacement instead. That suits the spread of coefficients; but its
    copies double every chi-squared statistic, so it keeps noise far too often.

    With `shuffle`, repeat it on the real rows with the outcome shuffled, which leaves only noise to find.
    There, unless `at` is given, the method also chooses its own point each time.
    """
    checked_number("resamples", resamples, 2, MAX_RESAMPLES, whole=True)
    check_choice("resampling", resampling, RESAMPLINGS)
    if shuffle:
        resampling = "shuffle"
    rng, configured = seeded(seed), configure(method, options, problem.outcome_family)
    with reporting(progress), standing_at(0):
        path = select(problem, method, folds=None, seed=seed, **options)
        point = path.default_knob if at is None else path.knob.check(at)
    knobs = path.knobs[np.unique(np.linspace(0, len(path.knobs) - 1, MAX_KNOBS).round().astype(int))]
    tally = np.zeros((len(knobs), len(problem.terms)))
    errors: list[VarsiftError] = []

    def repeat(_: int) -> tuple[Mask, Floats] | None:
        rows = _resample(problem.rows, problem.splitter, resampling, configured, rng)
        try:
            again = configured(rows, Folds(rows, problem.splitter, seed=seed))
            own_point = again.default_knob if shuffle and at is None else point
            predictor = again.predictor(np.r_[own_point, knobs])
        except VarsiftError as error:
            errors.append(error)
            return None
        tally[:] += predictor.kept[1:]
        return predictor.kept[0].copy(), predictor[:1].effects(rows)[0]

    with reporting(progress):
        results = [result for result in each(repeat, range(int(resamples))) if result]
    if not results:
        raise VarsiftError(f"The method could not run on any resample. {errors[0]}")
    kept, effects = (pd.DataFrame(np.array(part), columns=problem.terms) for part in zip(*results))
    along = pd.DataFrame(tally / len(results), pd.Index(knobs, name=path.knob.name), problem.terms)
    return Stability(path, point, resampling, kept, effects, along, len(errors))


def _resample(rows: Rows, splitter: Splitter, kind: str, method: Method, rng: np.random.Generator) -> Rows:
    if kind == "shuffle":
        return rows.with_outcome(rows.y[splitter.shuffle(rows, rng)])
    if kind == "bootstrap":
        index = splitter.bootstrap(rows, rng)
        return rows.take(index, copies=len(index) - len(np.unique(index)))
    return rows.take(splitter.half_sample(rows, rng, method.kind.needs_full_model(rows)))
