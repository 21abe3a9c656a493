"""Measure and generate compositional structure: what appears only when parts are modelled together.

Section numbers in this package cite Elmoznino, Kasetty, Agüera y Arcas, Bengio and Lajoie,
"Defining and Generating Compositional Structure" (arXiv:2610.20922).
"""

from ._version import __version__
from .analysis import Significance, Windows, significance, windows
from .api import Objective, fit, join_bits, profile, profiles, score
from .coders.grammar import Grammar, GrammarCoder, GrammarStatistics, JoinedRule, RuleName
from .coders.patch import LearningCurve, PatchCoder, PatchJoin, PatchModel
from .core.coder import Coder, Model, Part
from .core.joins import Join
from .core.profile import Profile, Profiles
from .core.tree import BalancedTree, Tree
from .io.images import quantize
from .io.reading import read
from .io.records import Record
from .runs import Run, Winner, evolve, resume
from .search import CPPN, CPPNStatistics, ImageSearch, StringSearch

__all__ = [
    "CPPN",
    "BalancedTree",
    "CPPNStatistics",
    "Coder",
    "Grammar",
    "GrammarCoder",
    "GrammarStatistics",
    "ImageSearch",
    "Join",
    "JoinedRule",
    "LearningCurve",
    "Model",
    "Objective",
    "Part",
    "PatchCoder",
    "PatchJoin",
    "PatchModel",
    "Profile",
    "Profiles",
    "Record",
    "RuleName",
    "Run",
    "Significance",
    "StringSearch",
    "Tree",
    "Windows",
    "Winner",
    "__version__",
    "evolve",
    "fit",
    "join_bits",
    "profile",
    "profiles",
    "quantize",
    "read",
    "resume",
    "score",
    "significance",
    "windows",
]
