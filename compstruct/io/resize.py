"""Shrink pictures without distorting them."""

import math
from collections.abc import Iterator

import numpy as np

from ..core.arrays import Floats
from .samples import Samples, on_white

LEAST_SIDE = 16
"""One join of the paper's leaves, which are 8 pixels a side."""

_MOST_SQUARES = 4  # of size × size pixels in a result, since measuring takes time by the pixel
_MOST_ASPECT = 64  # at the least side, as many pixels as the default size allows


def shrunk_shape(height: int, width: int, *, size: int) -> tuple[int, int]:
    """The shape whose shorter side is `size`; or less, for a smaller picture or a panorama.

    The shorter side sets the depth of the tree, so pictures of one size have the same levels.
    """
    shorter, longer = sorted((height, width))
    if longer > _MOST_ASPECT * shorter:
        raise ValueError(
            f"it is {width:,} pixels wide and {height:,} high; crop it to {_MOST_ASPECT}:1 or squarer"
        )
    affordable = math.isqrt(_MOST_SQUARES * size**2 * shorter // longer)
    side = min(shorter, size, max(affordable, LEAST_SIDE))
    return round(height * side / shorter), round(width * side / shorter)


def area_means(samples: Samples, height: int, width: int) -> Floats:
    """The picture on white, with each new pixel the mean of the area that it covers."""
    # A band of rows at a time, since a whole photograph in float64 takes gigabytes.
    rows = np.stack([np.tensordot(w, on_white(samples[band]), 1) for band, w in _bands(len(samples), height)])
    return np.stack([w @ rows[:, band] for band, w in _bands(rows.shape[1], width)], axis=1)


def _bands(old: int, new: int) -> Iterator[tuple[slice, Floats]]:
    """For each of `new` cells laid over `old` ones: those that it overlaps, and their shares of it."""
    # In units of 1 / (old × new) of the axis, every edge is a whole number.
    for start in range(0, old * new, old):
        first, stop = start // new, math.ceil((start + old) / new)
        edges = np.clip(np.arange(first, stop + 1) * new, start, start + old)
        yield slice(first, stop), np.diff(edges) / old
