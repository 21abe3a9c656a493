"""Winners that differ from each other."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.checks import whole_number


def spread_out(ranked: Iterable[NDArray[Any]], k: int, min_distance: int) -> list[int]:
    """The ranks of up to `k` objects: the best, then each next that is far enough from all those taken.

    Args:
        ranked: Distinct objects, best first, each as (place, channel).
        min_distance: The least number of places at which two of the chosen differ.
    """
    k = whole_number("k", k, least=0)
    min_distance = whole_number("min_distance", min_distance, least=0)
    ranks: list[int] = []
    taken: NDArray[Any] | None = None  # (object, place, channel)
    for rank, x in enumerate(ranked):
        if len(ranks) == k:
            break
        if taken is None or (taken != x).any(axis=2).sum(axis=1).min() >= min_distance:
            ranks.append(rank)
            if min_distance > 1:  # distinct objects differ in one place at least
                taken = x[None] if taken is None else np.concatenate([taken, x[None]])
    return ranks
