"""Measure and generate compositional structure: what appears only when parts are modelled together.

Section numbers in this package cite Elmoznino, Kasetty, Agüera y Arcas, Bengio and Lajoie,
"Defining and Generating Compositional Structure" (arXiv:2610.20922).
"""

from ._version import __version__
from .api import Objective, fit, join_bits, profile, profiles, score
from .coders.grammar import Grammar, GrammarCoder, GrammarStatistics, RuleName
from .core.coder import Coder, Model, Part
from .core.profile import Profile, Profiles
from .core.tree import BalancedTree, Tree
from .runs import Run, evolve
from .search import StringSearch

__all__ = [
    "BalancedTree",
    "Coder",
    "Grammar",
    "GrammarCoder",
    "GrammarStatistics",
    "Model",
    "Objective",
    "Part",
    "Profile",
    "Profiles",
    "RuleName",
    "Run",
    "StringSearch",
    "Tree",
    "__version__",
    "evolve",
    "fit",
    "join_bits",
    "profile",
    "profiles",
    "score",
]
