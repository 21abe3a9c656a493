"""The everyday calls: they check their input once, pick the default coder, and hand over to core."""

from .measure import fit, join_bits, profile, profiles, score
from .objective import Objective

__all__ = ["Objective", "fit", "join_bits", "profile", "profiles", "score"]
