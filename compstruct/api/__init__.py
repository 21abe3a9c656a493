"""The everyday calls: they check their input once, pick the default coder, and hand over to core."""

from .joins import join_bits, shared_bits
from .measure import fit, profile, profiles
from .objective import Objective, score

__all__ = ["Objective", "fit", "join_bits", "profile", "profiles", "score", "shared_bits"]
