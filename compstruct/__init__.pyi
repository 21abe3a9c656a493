# The public names. __init__.py reads these imports, and performs each when its name is first used.

from ._version import __version__
from .analysis.curriculum import Curriculum, NextItem, curriculum, next_item
from .analysis.history import Gain, History, NewRule
from .analysis.maximal_tree import maximal_tree
from .analysis.pairwise import Pairwise, pairwise
from .analysis.robustness import Robustness, robustness
from .analysis.significance import Significance, significance
from .analysis.windows import Windows, windows
from .api import Objective, fit, join_bits, profile, profiles, score, shared_bits
from .bench.compare_coders import compare_coders
from .bench.comparison import CoderSummary, CoderTrial, Comparison
from .bench.predictions import Prediction
from .coders.common.grammar import Grammar, GrammarStatistics
from .coders.context import ContextCoder
from .coders.grammar import DecodableCoder, GrammarCoder
from .coders.growth import GrowthCoder
from .coders.library import Library, LibraryCoder
from .coders.patch import LearningCurve, PatchCoder, PatchJoin, PatchModel
from .coders.registry import load_coder
from .coders.tiles import TileCoder
from .core.chain import ChainTree
from .core.coder import Coder, Model, Part
from .core.collection import Collection
from .core.patterns import Pattern
from .core.profile import Join, Profile, Profiles
from .core.program import Program
from .core.rules import JoinedRule, PricedRule, RuleName
from .core.tree import BalancedTree, Tree
from .io.quantize import quantize
from .io.read import read
from .io.records import Record
from .report.comparison import summary_table
from .report.figures import (
    plot_brackets,
    plot_comparison,
    plot_cppn,
    plot_dots,
    plot_gallery,
    plot_hilbert,
    plot_levels,
    plot_motifs,
    plot_profile,
    plot_progress,
    plot_rules,
    plot_windows,
)
from .report.tune import write_tune
from .runs import Run, Winner, evolve, resume
from .search import CPPN, CPPNStatistics, GridSearch, ImageSearch, Search, StringSearch

__all__ = [
    "CPPN",
    "BalancedTree",
    "CPPNStatistics",
    "ChainTree",
    "Coder",
    "CoderSummary",
    "CoderTrial",
    "Collection",
    "Comparison",
    "ContextCoder",
    "Curriculum",
    "DecodableCoder",
    "Gain",
    "Grammar",
    "GrammarCoder",
    "GrammarStatistics",
    "GridSearch",
    "GrowthCoder",
    "History",
    "ImageSearch",
    "Join",
    "JoinedRule",
    "LearningCurve",
    "Library",
    "LibraryCoder",
    "Model",
    "NewRule",
    "NextItem",
    "Objective",
    "Pairwise",
    "Part",
    "PatchCoder",
    "PatchJoin",
    "PatchModel",
    "Pattern",
    "Prediction",
    "PricedRule",
    "Profile",
    "Profiles",
    "Program",
    "Record",
    "Robustness",
    "RuleName",
    "Run",
    "Search",
    "Significance",
    "StringSearch",
    "TileCoder",
    "Tree",
    "Windows",
    "Winner",
    "__version__",
    "compare_coders",
    "curriculum",
    "evolve",
    "fit",
    "join_bits",
    "load_coder",
    "maximal_tree",
    "next_item",
    "pairwise",
    "plot_brackets",
    "plot_comparison",
    "plot_cppn",
    "plot_dots",
    "plot_gallery",
    "plot_hilbert",
    "plot_levels",
    "plot_motifs",
    "plot_profile",
    "plot_progress",
    "plot_rules",
    "plot_windows",
    "profile",
    "profiles",
    "quantize",
    "read",
    "resume",
    "robustness",
    "score",
    "shared_bits",
    "significance",
    "summary_table",
    "windows",
    "write_tune",
]
