"""Fitted models. A Predictor is a stack of bare rules; a Model is one of them, with all that a user needs."""

from .classifiers import LINKS, least_squares_classifier
from .linear_model import LinearModel
from .linear_predictor import LinearPredictor
from .loading import load_model
from .model import Model
from .predictor import Predictor
from .tree_model import TreeModel
from .trees import Node, Trees

__all__ = [
    "LINKS",
    "LinearModel",
    "LinearPredictor",
    "Model",
    "Node",
    "Predictor",
    "TreeModel",
    "Trees",
    "least_squares_classifier",
    "load_model",
]
