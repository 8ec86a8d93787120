"""The selection methods, one to a file, and their registry."""

from collections.abc import Mapping
from typing import Any

from ..families import Family
from ..path import Method, Path
from ..support.errors import VarsiftError, listing, quote
from .best_subsets import BestSubsets
from .lars import Lars
from .lasso import Lasso
from .pac import Pac
from .pcr import Pcr
from .pls import Pls
from .significance import Significance
from .stability_selection import StabilitySelection
from .stepwise import Backward, Forward, Stepwise
from .tree import Tree

METHODS: dict[str, type[Path]] = {
    method.name: method
    for method in (
        Pac,
        Significance,
        Backward,
        Forward,
        Stepwise,
        BestSubsets,
        Lasso,
        StabilitySelection,
        Lars,
        Pcr,
        Pls,
        Tree,
    )
}


def method_named(name: str) -> type[Path]:
    if name not in METHODS:
        raise VarsiftError(f"There is no method {quote(name)}. Choose from {listing(METHODS, len(METHODS))}.")
    return METHODS[name]


def configure(name: str, options: Mapping[str, Any], family: Family) -> Method:
    return Method.of(method_named(name), options, family)
