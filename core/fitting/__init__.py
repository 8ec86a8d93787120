"""How one set of terms is fitted and tested: by least squares, or by maximising any likelihood."""

from .batch import Batch, OneSet
from .fitter import Fit, Fitter, toggled, with_intercept
from .inference import Inference
from .least_squares import LeastSquares
from .likelihood import Likelihood, SelfConcordant
from .maximum_likelihood import MaximumLikelihood
from .separation import Separation

__all__ = [
    "Batch",
    "Fit",
    "Fitter",
    "Inference",
    "LeastSquares",
    "Likelihood",
    "MaximumLikelihood",
    "OneSet",
    "SelfConcordant",
    "Separation",
    "toggled",
    "with_intercept",
]
