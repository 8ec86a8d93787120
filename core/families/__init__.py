"""How one set of terms is fitted and tested."""

from ..arrays import Ints
from ..data.rows import Rows
from .fitter import Fit, Fitter
from .linear import LinearFitter
from .logistic import LogisticFitter

__all__ = ["Fit", "Fitter", "fitter_for"]


def fitter_for(rows: Rows, owner: Ints | None = None) -> Fitter:
    """The family's fitter. `owner` groups the design columns otherwise than by the encoding's terms."""
    kind = LogisticFitter if rows.outcome.classes else LinearFitter
    return kind(rows, rows.encoding.owner if owner is None else owner)
