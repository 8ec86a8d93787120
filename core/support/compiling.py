"""Numba's compiler, for the few loops that NumPy cannot express."""

from collections.abc import Callable
from typing import Any, cast

from numba import njit


def compiled[F: Callable[..., Any]](**options: Any) -> Callable[[F], F]:
    """The machine code is kept on disk, or only in memory if no folder can be written."""

    def decorate(function: F) -> F:
        try:
            return cast(F, njit(cache=True, **options)(function))
        except RuntimeError:
            return cast(F, njit(**options)(function))

    return decorate
