"""The everyday calls: they check their input once, pick the default coder, and hand over to core."""

from .joins import join_bits, shared_bits
from .measure import fit, profile, profiles, score
from .objective import Objective

__all__ = ["Objective", "fit", "join_bits", "profile", "profiles", "score", "shared_bits"]
