"""Matplotlib figures. Matplotlib itself is imported when one is drawn, and pyplot only to make an axis."""

from .brackets import plot_brackets
from .comparison import plot_comparison
from .curves import plot_levels, plot_progress, plot_windows
from .dots import plot_dots
from .gallery import plot_gallery
from .hilbert import plot_hilbert
from .network import plot_cppn
from .profile import plot_profile
from .rule_graph import plot_rules

__all__ = [
    "plot_brackets",
    "plot_comparison",
    "plot_cppn",
    "plot_dots",
    "plot_gallery",
    "plot_hilbert",
    "plot_levels",
    "plot_profile",
    "plot_progress",
    "plot_rules",
    "plot_windows",
]
