"""The loop that drives a search with an objective, and the folder from which it can go on."""

from .evolve import evolve, resume
from .run import Run
from .state import Winner

__all__ = ["Run", "Winner", "evolve", "resume"]
