"""The selection methods, one to a file, and their registry."""

from collections.abc import Callable, Mapping
from inspect import signature
from typing import Any

from ..data.outcome import Outcome
from ..data.rows import Rows
from ..errors import VarsiftError, listing, quote
from ..path import Path
from .best_subsets import BestSubsets
from .lars import Lars
from .lasso import Lasso
from .pac import Pac
from .pcr import Pcr
from .significance import Significance
from .stepwise import Backward, Forward, Stepwise
from .tree import Tree

METHODS: dict[str, type[Path]] = {
    method.name: method
    for method in (Pac, Significance, Backward, Forward, Stepwise, BestSubsets, Lasso, Lars, Pcr, Tree)
}

Run = Callable[[Rows], Path]


def method_named(name: str) -> type[Path]:
    if name not in METHODS:
        raise VarsiftError(f"There is no method {quote(name)}. Choose from {listing(METHODS, len(METHODS))}.")
    return METHODS[name]


def configure(name: str, options: Mapping[str, Any], outcome: Outcome) -> Run:
    """Check the options once, and return the method as a function of any rows."""
    method = method_named(name)
    offered = {option.name: option for option in method.offers(outcome)}
    # Some options, such as a list of lambdas, suit only Python: they are parameters that are not offered.
    known = [*offered, *(n for n in signature(method).parameters if n != "rows" and n not in offered)]
    if unknown := [key for key in options if key not in known]:
        raise VarsiftError(
            f"{method.title} has no option {listing(unknown)}. It has {listing(known) or 'none'}."
        )
    for key in offered.keys() & options.keys():
        offered[key].check(options[key])
    settings = {key: option.default for key, option in offered.items()} | dict(options)

    def run(rows: Rows) -> Path:
        if rows.null_deviance == 0:
            raise VarsiftError(
                f"The outcome {quote(outcome.name)} is constant in a fold or resample: it varies in too few "
                "rows."
            )
        path = method(rows, **settings)
        path.options = dict(options)
        return path

    return run
