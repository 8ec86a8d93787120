"""What a shrinking method charges for coefficients. Each kind of penalty has a file."""

from .elastic_net import ElasticNet
from .penalty import Groups, Penalty, optimality_gaps

__all__ = ["ElasticNet", "Groups", "Penalty", "optimality_gaps"]
