"""Matplotlib figures. Matplotlib itself is imported when one is drawn, and pyplot only to make an axis."""

from .comparison import plot_comparison
from .grammar import plot_brackets, plot_rules
from .motifs import plot_motifs
from .profile import plot_levels, plot_profile, plot_progress, plot_windows
from .runs import plot_cppn, plot_gallery
from .sequence import plot_dots, plot_hilbert

__all__ = [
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
]
