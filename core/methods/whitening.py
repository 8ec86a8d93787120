"""Each term's design columns made orthonormal, so that a penalty on them depends only on what they span.

That is the standardised group lasso (Simon and Tibshirani, 2012). A category's span is the same under any
baseline. Its product's span is not, until the product's parents are taken out of it.
"""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..fitting.sweep import ALIASED
from ..rows import Moments, Raw, Rows
from ..support.arrays import Floats, Ints, Mask
from ..terms import Encoding

NO_SHARE = 1e-12  # of the rows


class _Block(NamedTuple):
    own: slice  # a term's design columns
    sources: Ints  # those, after any parents'
    recipes: Floats  # by source and own column. Columns beyond the term's rank are zero


class Whitened(Rows):
    """The same rows with those columns. Only `X` and the moments differ."""

    def __init__(self, rows: Rows) -> None:
        super().__init__(rows.encoding, rows.forced, rows.n, rows.weighted, rows.grouped, rows.copies)
        self._rows = rows
        self._blocks = [
            _block(rows, term) for term in np.flatnonzero(terms_to_whiten(rows.encoding)).tolist()
        ]

    @property
    def raw(self) -> Raw:
        return self._rows.raw

    @cached_property
    def X(self) -> Floats:
        return self._whitened(self._rows.X)

    @cached_property
    def moments(self) -> Moments:
        moments = self._rows.moments
        return replace(moments, mean=self._whitened(moments.mean), root=self._whitened(moments.root))

    def on_design(self, coefficients: Floats) -> Floats:
        """From coefficients of these columns, by model, to those of the design columns."""
        result = coefficients.copy()
        slopes = result[:, 1:]
        for own, sources, recipes in self._blocks:  # parents come before their children
            slopes[:, own] = 0
            slopes[:, sources] += recipes @ coefficients[:, 1:][:, own]
        return result

    def _whitened(self, columns: Floats) -> Floats:
        result = columns.copy("F")
        for own, sources, recipes in self._blocks:
            result[..., own] = columns[..., sources] @ recipes
        return result


def terms_to_whiten(encoding: Encoding) -> Mask:
    return (encoding.widths > 1) | _of_categories(encoding)


def _of_categories(encoding: Encoding) -> Mask:
    """The derived terms that have a category among their parents."""
    terms = np.zeros(len(encoding.terms), dtype=bool)
    if encoding.derived:
        child, parent = encoding.hierarchy.T
        terms[child[np.isin(parent, list(encoding.levels))]] = True
    return terms


def _block(rows: Rows, term: int) -> _Block:
    encoding, moments = rows.encoding, rows.moments
    own = slice(encoding.starts[term], encoding.starts[term] + encoding.widths[term])
    sources, recipes = np.arange(own.start, own.stop), np.eye(encoding.widths[term])
    if term >= len(encoding.variables) and _of_categories(encoding)[term]:
        with_parents = encoding.with_parents(np.arange(len(encoding.terms)) == term)
        sources = np.flatnonzero(with_parents[encoding.term_of])
        parents = moments.unit[sources[: -len(recipes)]]
        recipes = np.vstack([-np.linalg.lstsq(parents.T, moments.unit[own].T, rcond=ALIASED)[0], recipes])
    _, spread, directions = np.linalg.svd(moments.unit[sources].T @ recipes, full_matrices=False)
    rank = int((spread > ALIASED).sum())
    orthonormal = np.zeros_like(recipes)
    orthonormal[:, :rank] = recipes @ directions[:rank].T / spread[:rank]
    varies = moments.lengths[sources] > 0
    in_own_units: Floats = orthonormal * (varies / moments.sd[sources])[:, None]
    if term in encoding.levels:
        in_own_units = _with_absent_levels_at_the_mean(in_own_units, moments.mean[own])
    return _Block(own, sources, in_own_units)


def _with_absent_levels_at_the_mean(recipes: Floats, shares: Floats) -> Floats:
    """A fold may lack a level. It must not then be taken for the baseline, which depends on the spelling."""
    mean = shares @ recipes
    if shares.sum() > 1 - NO_SHARE:  # the baseline itself is absent
        return (recipes - mean) * (shares > NO_SHARE)[:, None]
    return np.where((shares > NO_SHARE)[:, None], recipes, mean)
