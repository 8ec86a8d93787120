"""Rows that come in groups, such as a patient's visits. No split ever parts a group."""

from collections.abc import Iterator

import numpy as np

from ..rows import FoldAssignment, Rows
from ..support.arrays import Ints
from ..support.errors import VarsiftError
from .splitter import FoldSpec, Splitter, checked_share, seeded, spare_share


class ByGroup(Splitter):
    """`within` would split the rows if they were independent. A group goes with its rarest stratum there.

    `what` names the groups in a message.
    """

    def __init__(self, within: Splitter, what: str = "groups") -> None:
        self._within, self._what = within, what

    def strata(self, rows: Rows) -> list[Ints]:
        """Of groups, not of rows."""
        sizes = rows.group_sizes
        stratum = np.zeros(len(sizes), dtype=int)
        if rows.in_memory:
            for i, members in enumerate(sorted(self._within.strata(rows), key=len, reverse=True)):
                stratum[rows.groups[members]] = i
        return [np.flatnonzero((stratum == i) & (sizes > 0)) for i in np.unique(stratum[sizes > 0])]

    def most_folds(self, rows: Rows) -> int:
        return rows.n_groups

    def too_many_folds(self, rows: Rows, count: int) -> str:
        return (
            f"There are only {rows.n_groups:,} {self._what}, and a fold needs whole ones. Use from 2 to "
            f"{rows.n_groups:,} folds, not {count}."
        )

    def folds(self, rows: Rows, folds: FoldSpec | None, seed: int) -> FoldAssignment:
        assignment = super().folds(rows, folds, seed)
        if not assignment.by_group:
            self._check_labels(rows, assignment)
        return assignment

    def _check_labels(self, rows: Rows, assignment: FoldAssignment) -> None:
        pieces = len(np.unique(rows.groups * assignment.count + assignment.labels(0, rows.n)))
        if pieces > rows.n_groups + self._cuts_allowed(assignment.count):
            raise VarsiftError(
                f"These fold labels part the {self._what}, so the errors would look too good. Give a number "
                "of folds, or declare the rows independent with group=None, time=None."
            )

    def _cuts_allowed(self, folds: int) -> int:
        return 0

    def assign(self, rows: Rows, count: int, seed: int) -> FoldAssignment:
        return groups_in_turn(rows.group_sizes, self.strata(rows), count, seed)

    def half_samples(self, rows: Rows, rng: np.random.Generator, for_full_model: bool) -> Iterator[Ints]:
        share, strata = spare_share(rows, for_full_model), self.strata(rows)

        def groups_from(stratum: Ints) -> Ints:
            shuffled = rng.permutation(stratum)
            totals = rows.group_sizes[shuffled].cumsum()
            count = np.abs(totals - share * totals[-1]).argmin() + 1
            return shuffled[: max(min(count, len(stratum) - 1), 1)]  # never all, if there is a choice

        while True:
            yield np.flatnonzero(np.isin(rows.groups, np.concatenate(list(map(groups_from, strata)))))

    def bootstrap(self, rows: Rows, rng: np.random.Generator) -> Ints:
        drawn = np.concatenate([rng.choice(stratum, len(stratum)) for stratum in self.strata(rows)])
        times = np.bincount(drawn, minlength=len(rows.group_sizes))
        return np.repeat(np.arange(rows.n), times[rows.groups])

    def shuffle(self, rows: Rows, rng: np.random.Generator) -> Ints:
        """The groups' outcomes move in blocks, so that they stay as alike as they were."""
        place = rng.permutation(len(rows.group_sizes))
        order = np.empty(rows.n, dtype=int)
        order[np.argsort(rows.groups, kind="stable")] = np.argsort(place[rows.groups], kind="stable")
        return order

    def test_set(self, units: np.ndarray, share: float, seed: int) -> Ints:
        groups, sizes = np.unique(units, return_counts=True)
        shuffled = seeded(seed).permutation(len(groups))
        count = np.abs(sizes[shuffled].cumsum() - checked_share(share) * len(units)).argmin() + 1
        if count > len(groups) - 2:
            raise VarsiftError(f"There are too few {self._what} to hold some out. Do without a test set.")
        return np.flatnonzero(np.isin(units, groups[shuffled[:count]]))


def groups_in_turn(sizes: Ints, strata: list[Ints], count: int, seed: int) -> FoldAssignment:
    """The folds take turns, through one shuffled stratum of groups after another."""
    rng, fold_of_group = seeded(seed), np.zeros(len(sizes), dtype=int)
    order = np.concatenate([rng.permutation(stratum) for stratum in strata])
    fold_of_group[order] = np.arange(len(order)) % count
    return FoldAssignment.of_groups(fold_of_group, sizes)
