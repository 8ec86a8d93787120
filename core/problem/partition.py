"""Rows of a table that are in memory together: the whole of it, or one piece on Dask."""

from collections.abc import Collection, Sequence
from itertools import compress

import numpy as np
import pandas as pd

from ..families import Family
from ..reading.codes import as_numbers, is_number
from ..rows import LoadedRows
from ..support.arrays import Floats, Mask
from ..support.errors import VarsiftError, quote
from ..support.formatting import number
from ..terms import Encoding
from .spec import Spec
from .weights import read_weights

HUGE = 1e100  # sums of squares must not overflow


class Partition:
    """Its numeric columns are made one matrix, often without a copy, which serves every later step."""

    def __init__(
        self,
        candidates: pd.DataFrame,
        outcome: pd.Series,
        weights: pd.Series | None = None,
        partner: pd.Series | None = None,
    ) -> None:
        self.candidates, self.outcome, self.weights, self.partner = candidates, outcome, weights, partner
        self.names: list[str] = candidates.columns.tolist()
        numeric = [dtype.kind in "iuf" for dtype in candidates.dtypes.tolist()]
        self.number_names = list(compress(self.names, numeric))
        self.other_names = [] if all(numeric) else list(compress(self.names, np.logical_not(numeric)))
        numbers = candidates[self.number_names] if self.other_names else candidates
        self.numbers, self.gaps = find_gaps(self.number_names, numbers.to_numpy(dtype=float))
        for name in self.other_names:
            absent = candidates[name].isna().to_numpy()
            if absent.any():
                self.gaps[name] = absent
        self.no_outcome = _gaps_in(outcome)
        self.no_partner = (
            np.zeros_like(self.no_outcome) if partner is None else _gaps_in(partner) & ~self.no_outcome
        )

    def complete_in(self, names: Collection[str]) -> Mask:
        """The rows that have a whole outcome, a value in each of those columns, and no weight of 0."""
        gaps = (self.gaps[name] for name in names if name in self.gaps)
        complete = ~np.any([self.no_outcome, self.no_partner, *gaps], axis=0)
        return complete if self.weights is None else complete & (read_weights(self.weights, complete) > 0)

    def where(self, rows: Mask, names: Sequence[str]) -> Partition:
        """Some of the rows, with at least those columns."""
        if rows.all():
            return self
        weights, partner = (None if cells is None else cells[rows] for cells in (self.weights, self.partner))
        return Partition(self.candidates[list(names)][rows], self.outcome[rows], weights, partner)

    def rows(self, encoding: Encoding, family: Family) -> LoadedRows:
        weights = None if self.weights is None else as_numbers(self.weights)
        values = self._values(encoding)
        for j in encoding.logged:
            _require_positive(encoding.names[j], values[:, j])
        if family.outcome.logged:
            _require_positive(family.outcome.name, as_numbers(self.outcome))
        y, exposure = family.read(self.outcome, self.partner)
        return LoadedRows(encoding, values, y, weights, exposure=exposure)

    @property
    def no_weight(self) -> int:
        if self.weights is None:
            return 0
        return int(((self.weights == 0).to_numpy() & ~self.no_outcome & ~self.no_partner).sum())

    def _values(self, encoding: Encoding) -> Floats:
        if not encoding.is_plain or not set(self.other_names).isdisjoint(encoding.names):
            return encoding.read(self.candidates)
        if len(encoding.names) == len(self.number_names):
            return self.numbers
        wanted = set(encoding.names)
        return self.numbers.T[[name in wanted for name in self.number_names]].T


def partner_cells(frame: pd.DataFrame, spec: Spec) -> pd.Series | None:
    """An exposure of 0 is a gap: nothing was at risk, so the row tells nothing."""
    if spec.exposure:
        return frame[spec.exposure].mask(as_numbers(frame[spec.exposure]) == 0)
    return frame[spec.status] if spec.status else None


def find_gaps(names: Sequence[str], values: Floats) -> tuple[Floats, dict[str, Mask]]:
    """The values with infinities made gaps, and where the gaps are in each column that has any."""
    with np.errstate(all="ignore"):  # one quick pass: a gap or a huge value spoils its column's sum
        by_column = values.flags.f_contiguous
        squares = np.vecdot(values.T, values.T) if by_column else np.einsum("ij,ij->j", values, values)
    suspects = np.flatnonzero(~(squares < HUGE**2)).tolist()
    if np.isinf(values[:, suspects]).any():
        values = np.where(np.isinf(values), np.nan, values)
    gaps = {}
    for j in suspects:
        if (np.abs(values[:, j]) > HUGE).any():
            raise VarsiftError(f"{quote(names[j])} has values beyond {HUGE:g}. Rescale it, or leave it out.")
        absent = np.isnan(values[:, j])
        if absent.any():
            gaps[names[j]] = absent
    return values, gaps


def _require_positive(name: str, values: Floats) -> None:
    if (values <= 0).any():
        raise VarsiftError(
            f"{quote(name)} cannot be logged: a logarithm needs values above 0, and it has "
            f"{number(float(np.nanmin(values)))}. Leave it as it is, or add a constant to that column of "
            "your table."
        )


def _gaps_in(column: pd.Series) -> Mask:
    if not is_number(column):
        return column.isna().to_numpy()
    return np.isnan(find_gaps([str(column.name)], column.to_numpy(dtype=float)[:, None])[0][:, 0])
