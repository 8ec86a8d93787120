"""Which terms are drawn in colour. There are few colours, so they go to the terms that matter."""

from collections.abc import Sequence

import numpy as np

from ..fitting import LeastSquares
from ..problem import Problem
from .style import PALETTE, Colours


def term_colours(problem: Problem) -> dict[str, str]:
    """The first terms of a forward selection get them, so that a term has the same one on every page.

    It is by least squares, on all that stands in for the outcome, such as each class's indicator.
    """
    rows = problem.rows
    fitters = list(map(LeastSquares, problem.outcome_family.linearised(rows)))
    kept, colours = np.zeros_like(rows.forced), {}
    for colour in PALETTE[: len(kept)]:
        outside = np.flatnonzero(~kept)
        best = outside[np.sum([fitter.trials(kept, outside)[0] for fitter in fitters], axis=0).argmin()]
        kept[best] = True
        colours[rows.encoding.names[best]] = colour
    return colours


def colours_for(ranked: Sequence[str], usual: Colours) -> dict[str, str]:
    """For the first of some terms: its usual colour, or else that of a term which matters less here."""
    chosen = ranked[: len(PALETTE)]
    spare = (colour for colour in PALETTE if colour not in map(usual.get, chosen))
    return {term: usual.get(term) or next(spare) for term in chosen}
