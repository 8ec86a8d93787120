"""Powers and interactions, as extra candidate terms."""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

import numpy as np

from ..arrays import Floats
from ..errors import VarsiftError, listing, quote
from .encoding import MAX_DEGREE, Encoding

MAX_PRODUCTS = 2_000

Degree = int | Mapping[str, int]
Interactions = bool | Collection[str] | Collection[Sequence[str]]


def products(
    encoding: Encoding, values: Floats, degree: Degree, interactions: Interactions
) -> tuple[tuple[int, ...], ...]:
    """`degree` is for all numeric variables or by name; `interactions` all, among some names, or pairs."""
    if degree == 1 and not interactions:
        return ()
    index = {name: j for j, name in enumerate(encoding.variables)}
    numeric = [name for name, j in index.items() if j not in encoding.levels]
    degrees = (
        {str(k): v for k, v in degree.items()}
        if isinstance(degree, Mapping)
        else dict.fromkeys(numeric, degree)
    )
    chosen = list(index) if interactions is True else list(interactions or ())
    among = [str(name) for name in chosen if not isinstance(name, tuple | list)]
    groups = [among, *(list(map(str, pair)) for pair in chosen if isinstance(pair, tuple | list))]
    if unknown := [name for group in (degrees, *groups) for name in group if name not in index]:
        raise VarsiftError(
            f"Powers and interactions are made of candidate variables, unlike {listing(unknown)}."
        )
    powers = []
    for name, wanted in degrees.items():
        if wanted not in range(1, MAX_DEGREE + 1):
            raise VarsiftError(f"A degree is a whole number from 1 to {MAX_DEGREE}, not {quote(wanted)}.")
        if wanted > 1 and index[name] in encoding.levels:
            raise VarsiftError(f"{quote(name)} is a category, so it has no powers.")
        column = values[:, index[name]]
        distinct = len(np.unique(column[~np.isnan(column)]))  # m values allow no degree above m − 1
        powers += [(index[name],) * power for power in range(2, min(int(wanted), distinct - 1) + 1)]
    count = len(powers) + sum(len(group) * (len(group) - 1) // 2 for group in groups)
    if count > MAX_PRODUCTS:
        raise VarsiftError(
            f"That would add {count:,} powers and interactions, and the limit is {MAX_PRODUCTS:,}. "
            "Lower the degree, or choose the variables that get them."
        )
    pairs = {pair for group in groups for pair in combinations(sorted({index[name] for name in group}), 2)}
    return (*sorted(powers), *sorted(pairs))
