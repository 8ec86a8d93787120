"""How much a selection owes to the particular rows: the method again, on resamples."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from ..methods import configure
from ..models import Model
from ..path import Method, Path, Resampling, Selections
from ..path.knob import check_choice, checked_number
from ..path.resampling import MAX_RESAMPLES, RESAMPLINGS
from ..problem import Problem
from ..splitting import Folds, seeded
from ..support.arrays import Floats, Mask
from ..support.errors import VarsiftError, listing
from ..support.progress import Progress, each, reporting, standing_at
from ..support.threads import one_thread
from .selection import select

MAX_KNOBS = 60  # points of the path in `along`
STEADY = 0.8
UNSURE = 0.05, 0.95  # only terms that are kept this often can stand in for another
CLEARLY_OPPOSED, STANDARD_ERRORS = 0.3, 3.5  # a correlation of inclusions must be beyond both


@dataclass(frozen=True, eq=False)
class Stability:
    path: Path  # on the real rows
    at: float
    resampling: str  # one of RESAMPLINGS, or "shuffle"
    kept: pd.DataFrame  # a row per resample, a column per term
    selections: Selections
    failed: int  # resamples on which the method could not run; they are not counted
    find_effects: Callable[[], Floats]

    @classmethod
    def of(cls, resampling: Resampling[Path], at: float) -> Stability:
        path, selections = resampling.path, resampling.run()
        kept = pd.DataFrame(selections.kept(at), columns=path.rows.encoding.names)
        failed = len(resampling.failures)
        return cls(path, at, resampling.kind, kept, selections, failed, partial(resampling.effects, at))

    @cached_property
    def effects(self) -> pd.DataFrame:
        """A row per resample, a column per term; 0 where the term was dropped."""
        return pd.DataFrame(self.find_effects(), columns=self.kept.columns)

    @cached_property
    def along(self) -> pd.DataFrame:
        """By value of the knob, the share of resamples that kept each term."""
        knobs = self.path.knobs
        knobs = knobs[np.unique(np.linspace(0, len(knobs) - 1, MAX_KNOBS).round().astype(int))]
        index = pd.Index(knobs, name=self.path.knob.name)
        return pd.DataFrame(self.selections.shares(knobs), index, self.kept.columns)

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
        among = f", among {len(self.models):,} different models" * (len(self.models) > 1)
        return (
            f"The same model came up in {self.own_share:.0%} of {self.repeats}{among}. Chosen at least "
            f"{STEADY:.0%} of the time: {listing(steady, 10) or 'no variable'}."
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
    """Repeat the method on half-samples, at the point chosen on the real rows.

    `resampling="bootstrap"` draws with replacement instead. That suits the spread of coefficients; but its
    copies double every chi-squared statistic, so it keeps noise far too often.

    With `shuffle`, repeat it on the real rows with the outcome shuffled, which leaves only noise to find.
    There, unless `at` is given, the method also chooses its own point each time.
    """
    checked_number("resamples", resamples, 2, MAX_RESAMPLES, whole=True)
    check_choice("resampling", resampling, RESAMPLINGS)
    with reporting(progress):
        with standing_at(0):
            path = select(problem, method, folds=None, seed=seed, **options)
            point = path.default_knob if at is None else path.knob.check(at)
        if not shuffle:
            return Stability.of(
                Resampling(
                    path, problem.splitter, resamples, resampling, seed, np.union1d(path.grid, [point])
                ),
                point,
            )
        configured = configure(method, options, problem.outcome_family)
        return _on_shuffles(problem, configured, path, point, at is None, int(resamples), seed)


def _on_shuffles(
    problem: Problem, method: Method, path: Path, point: float, chooses_point: bool, count: int, seed: int
) -> Stability:
    rng, errors = seeded(seed), list[VarsiftError]()

    def repeat(_: int) -> tuple[Mask, Floats, Selections] | None:
        rows = problem.rows.with_outcomes_from(problem.splitter.shuffle(problem.rows, rng))
        try:
            again = method(rows, Folds(rows, problem.splitter, seed=seed))
            predictor = again.predictor(np.r_[again.default_knob if chooses_point else point, path.knobs])
        except VarsiftError as error:
            errors.append(error)
            return None
        along = Selections.of_grid(path.knob, path.knobs, predictor.kept[1:])
        return predictor.kept[0].copy(), predictor[:1].effects(rows)[0], along

    results = [result for result in each(repeat, range(count)) if result]
    if not results:
        raise VarsiftError(f"The method could not run on any resample. {errors[0]}")
    kept, effects, along = zip(*results)
    table = pd.DataFrame(np.array(kept), columns=problem.terms)
    selections = Selections.joined(along)
    return Stability(path, point, "shuffle", table, selections, len(errors), partial(np.array, effects))
