"""A plain Python twin of the grammar kernels, written from docs/method.md and csrc/grammar/README.md.

It imports nothing from compstruct, and recomputes everything that the kernels update or prune.
"""

from .code_length import Grammar, Name, code_length
from .fitting import fit
from .joining import join_prices
from .measure import joins, levels, profile, score
from .settings import Settings

__all__ = [
    "Grammar",
    "Name",
    "Settings",
    "code_length",
    "fit",
    "join_prices",
    "joins",
    "levels",
    "profile",
    "score",
]
