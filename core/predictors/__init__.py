"""Fitted rules that turn rows into predictions: linear equations, and trees."""

from .base import Predictor, losses
from .equations import Equations
from .trees import Node, Trees

__all__ = ["Equations", "Node", "Predictor", "Trees", "losses"]
