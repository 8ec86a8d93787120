"""What a method keeps on each of many row sets, at any value of its knob."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..support.arrays import Floats, Ints, Mask
from .knob import Knob


@dataclass(frozen=True, eq=False)
class Selections:
    """Held as *changes*: in one set, from one strictness on, one term is in or out.

    Strictness is the knob times `knob.sparser`, so that more is always simpler.
    """

    knob: Knob
    count: int  # of row sets
    n_terms: int
    sets: Ints
    terms: Ints
    starts: Floats
    enters: Mask

    @classmethod
    def of_intervals(cls, knob: Knob, count: int, sets: Ints, starts: Floats, kept: Mask) -> Selections:
        """From the model on each interval of strictness. A set's first also holds below its interval."""
        order = np.lexsort((starts, sets))
        sets, starts, kept = sets[order], starts[order], kept[order]
        is_first = np.diff(sets, prepend=-1) != 0
        before = np.roll(kept, 1, axis=0) & ~is_first[:, None]
        rows, terms = np.nonzero(kept != before)
        starts = np.where(is_first, -np.inf, starts)
        return cls(knob, count, kept.shape[1], sets[rows], terms, starts[rows], kept[rows, terms])

    @classmethod
    def of_grid(cls, knob: Knob, knobs: Floats, kept: Mask) -> Selections:
        """From one set's models at ascending values of the knob. Any other value gets the nearest one's."""
        strictness, kept = knob.sparser * knobs[:: knob.sparser], kept[:: knob.sparser]
        starts = np.r_[-np.inf, (strictness[1:] + strictness[:-1]) / 2]
        return cls.of_intervals(knob, 1, np.zeros(len(knobs), dtype=int), starts, kept)

    @classmethod
    def joined(cls, parts: Sequence[Selections], places: Sequence[Ints] | None = None) -> Selections:
        """The parts' sets, one after another or in the given places."""
        counts = [part.count for part in parts]
        if places is None:
            places = np.split(np.arange(sum(counts)), np.cumsum(counts)[:-1])
        changes = [(place[p.sets], p.terms, p.starts, p.enters) for p, place in zip(parts, places)]
        sets, terms, starts, enters = map(np.concatenate, zip(*changes))
        return replace(parts[0], count=sum(counts), sets=sets, terms=terms, starts=starts, enters=enters)

    def kept(self, knob: float) -> Mask:
        """By set and term."""
        passed = self.starts <= self.knob.sparser * knob
        cells = self.sets[passed] * self.n_terms + self.terms[passed]
        changes = np.bincount(cells, minlength=self.count * self.n_terms)
        return changes.reshape(self.count, self.n_terms) % 2 == 1

    def shares(self, knobs: Floats) -> Floats:
        """By value of the knob and term: the share of the sets that keep it."""
        strictness, place = np.unique(self.knob.sparser * knobs, return_inverse=True)
        changes = np.zeros((len(strictness) + 1, self.n_terms))
        np.add.at(changes, (strictness.searchsorted(self.starts), self.terms), np.where(self.enters, 1, -1))
        return changes.cumsum(0)[place] / self.count

    def steps(self, term: int) -> tuple[Floats, Floats]:
        """The term's share as a step function: from each strictness on, what it is."""
        own = self.terms == term
        starts, place = np.unique(self.starts[own], return_inverse=True)
        return starts, np.bincount(place, np.where(self.enters[own], 1, -1)).cumsum() / self.count
