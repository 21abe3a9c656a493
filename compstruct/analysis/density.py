"""Where along a sequence its novel structure lies."""

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.profile import Profile


def level_slices(profile: Profile) -> list[slice]:
    """Each level's joins in `profile.bits`."""
    ends = np.cumsum(profile.tree.level_joins).tolist()
    return list(map(slice, [0, *ends], ends))


def level_density(profile: Profile, level: slice, edges: Indices) -> Floats:
    """Bits per symbol between every two edges, each join's bits being spread evenly over its whole."""
    bits, spans = profile.bits[level], profile.tree.join_spans[level, 0]
    after = np.cumsum(bits)
    totals = np.interp(edges, spans.ravel(), np.column_stack([after - bits, after]).ravel())
    density: Floats = np.maximum(np.diff(totals), 0) / np.diff(edges)
    return density
