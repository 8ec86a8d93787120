"""Which kind of variable each candidate column becomes, by its cells and by the user's options."""

from collections.abc import Sequence

import pandas as pd

from ..reading.codes import Level, as_codes, is_date, levels_of
from ..support.errors import VarsiftError, listing, quote
from ..terms import GAP, Category, Merged, Number, Transformed, Variable
from .census import Census
from .spec import Spec


def variables_of(census: Census, names: Sequence[str], spec: Spec, marks_gaps: bool) -> tuple[Variable, ...]:
    """Dates count as numbers, unless the user has said that they are labels."""
    marked = census.gaps.keys() if marks_gaps else set()
    labels = {
        name: cells for name, cells in census.labels.items() if name in spec.categorical or not is_date(cells)
    }
    numbers = census.numbers
    for name, value in zip(numbers.named(numbers.constant), numbers.low[numbers.constant]):
        if name in marked:  # a tick or nothing
            labels[name] = pd.Series([value])
    if not_numbers := [name for name in spec.log if name in labels and name in names]:
        raise VarsiftError(f"Only numbers can be logged, unlike {listing(not_numbers)}.")
    if not_labels := [name for name in spec.baseline if name not in labels and name in names]:
        raise VarsiftError(f"Only a category has a baseline. Make {listing(not_labels)} one first.")

    special: dict[str, Variable] = {
        name: Transformed(name, (), name in spec.log, name in marked) for name in {*spec.log, *marked}
    }
    for name in labels.keys() & names:
        levels = tuple(dict.fromkeys([*levels_of(labels[name]), *[GAP] * (name in marked)]))
        if name in spec.baseline:
            levels = _with_baseline(name, levels, spec.baseline[name])
        special[name] = (
            Merged(name, levels, spec.merge_rare, name in spec.baseline)
            if spec.merge_rare
            else Category(name, levels)
        )
    return tuple([special.get(name) or Number(name) for name in names])


def _with_baseline(name: str, levels: tuple[Level, ...], baseline: Level) -> tuple[Level, ...]:
    position = as_codes(pd.Series([baseline]), levels)[0]
    if not position >= 0:
        raise VarsiftError(
            f"{quote(name)} is never {quote(baseline)} in the rows used. Choose its baseline from "
            f"{listing(levels, 12)}."
        )
    first = int(position)
    return levels[first], *levels[:first], *levels[first + 1 :]
