"""How one set of terms is fitted and tested: by least squares, or by maximising any likelihood."""

from .fitter import Fit, Fitter, toggled
from .least_squares import LeastSquares
from .likelihood import Likelihood, SelfConcordant
from .maximum_likelihood import MaximumLikelihood
from .separation import Separation

__all__ = [
    "Fit",
    "Fitter",
    "LeastSquares",
    "Likelihood",
    "MaximumLikelihood",
    "SelfConcordant",
    "Separation",
    "toggled",
]
