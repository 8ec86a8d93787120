"""Design columns that are exact combinations of others, and the new rows that such a fit cannot estimate."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..rows import Rows
from ..support.arrays import Floats, Mask
from ..support.errors import listing
from ..terms import Encoding
from .combinations import combinations
from .least_squares import LeastSquares

LEEWAY = 0.01  # of an aliased column's standard deviation: new rows may have been rounded


@dataclass(frozen=True, eq=False)
class Relations:
    """Linear relations among the design columns that held in every training row.

    For a row that breaks one, such as a pair of levels never seen together, the prediction would depend on
    which column happened to be aliased (Searle, 1971, "Linear Models", on estimable functions).
    """

    mean: Floats
    weights: Floats  # a row per relation, in standard deviations of its aliased column

    @classmethod
    def of_fit(cls, rows: Rows, terms: Mask, estimable: Mask) -> Relations | None:
        """Those of an ordinary fit, for `encoding.only(terms)`."""
        return cls._of(rows, terms, [_weights(rows, terms, estimable)])

    @classmethod
    def of_empty_cells(cls, rows: Rows, terms: Mask) -> Relations | None:
        """Those within each interaction of categories. A penalty settles other aliasing by itself."""
        encoding, found = rows.encoding, []
        for t, term in enumerate(encoding.derived, len(encoding.variables)):
            if terms[t] and all(parent.name in encoding.categories for parent in term.parents):
                cells = encoding.with_parents(np.arange(len(terms)) == t)
                found.append(_weights(rows, cells, LeastSquares(rows).fit(cells).estimable))
        return cls._of(rows, terms, found)

    @classmethod
    def _of(cls, rows: Rows, terms: Mask, found: list[Floats]) -> Relations | None:
        if not sum(map(len, found)):
            return None
        columns = terms[rows.encoding.term_of]
        return cls(rows.moments.mean[:-1][columns], np.vstack(found)[:, columns])

    def broken(self, rows: Rows) -> Iterator[tuple[Mask, str]]:
        """The rows that break a relation, with the reason, once for each set of variables."""
        breaks = np.abs(self.weights @ (rows.X - self.mean).T) > LEEWAY
        names = np.array([listing(_variables(rows.encoding, weights != 0)) for weights in self.weights])
        for among in dict.fromkeys(names.tolist()):
            yield breaks[names == among].any(0), f"no training row has such a combination of {among}"


def _weights(rows: Rows, terms: Mask, estimable: Mask) -> Floats:
    columns = terms[rows.encoding.term_of]
    weights = combinations(rows, columns, estimable)
    weights[np.arange(len(weights)), np.flatnonzero(columns & ~estimable)] = -1
    return weights / rows.moments.sd[:-1]


def _variables(encoding: Encoding, columns: Mask) -> list[str]:
    terms = np.isin(np.arange(len(encoding.terms)), encoding.term_of[columns])
    return [name for name, used in zip(encoding.variable_names, encoding.with_parents(terms)) if used]
