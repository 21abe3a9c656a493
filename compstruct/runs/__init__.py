"""The loop that drives a search with an objective, and the folder that it leaves."""

from .loop import evolve
from .run import Run, Winner

__all__ = ["Run", "Winner", "evolve"]
