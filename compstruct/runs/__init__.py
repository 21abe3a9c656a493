"""The loop that drives a search with an objective, and the folder from which it can go on."""

from .resuming import resume
from .run import Run, Winner
from .starting import evolve

__all__ = ["Run", "Winner", "evolve", "resume"]
