"""Simulations whose truth is known: the Data page's simulator, and those behind the lessons."""

from .simulator import Simulation

__all__ = ["Simulation"]
