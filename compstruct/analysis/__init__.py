"""Questions asked with the measure."""

from .curricula import Curriculum, NextItem, curriculum, next_item
from .maximal import maximal_tree
from .nulls import Significance, significance
from .pairs import Pairwise, pairwise
from .tracks import Windows, windows

__all__ = [
    "Curriculum",
    "NextItem",
    "Pairwise",
    "Significance",
    "Windows",
    "curriculum",
    "maximal_tree",
    "next_item",
    "pairwise",
    "significance",
    "windows",
]
