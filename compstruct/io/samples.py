"""Pictures as arrays of samples, and how they shrink.

Samples are an (H, W, C) array of grey, grey and alpha, RGB or RGBA, at the depth that the picture has.
"""

import math
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._util.checks import Floats

Samples: TypeAlias = NDArray[Any]

LEAST_SIDE = 16
"""The smallest side that can be measured: one join of the paper's leaves, which are 8 pixels a side."""

_MOST_SQUARES = 4  # of size × size pixels in a result, since measuring takes time by the pixel
_MOST_ASPECT = 64  # at the least side, as many pixels as the default size allows


def as_samples(image: Any) -> Samples:
    """A NumPy or torch array, if its shape and type leave no doubt about the picture."""
    if hasattr(image, "detach"):  # a torch tensor, wherever it lives; NumPy lacks some of its floats
        image = image.detach().cpu()
        image = (image.double() if image.is_floating_point() else image).numpy()
    if np.ma.is_masked(image):
        raise ValueError("the array has masked entries; fill them first")
    array = np.asarray(image)
    samples = array[:, :, None] if array.ndim == 2 else array
    if samples.ndim != 3 or samples.shape[2] > 4 or not samples.size:
        raise ValueError(
            f"an array of shape {array.shape} is not one picture; give (H, W), or (H, W, C) with the "
            "channels last: grey, grey and alpha, RGB or RGBA"
        )
    if samples.dtype.kind == "f":
        least, most = samples.min(), samples.max()
        if not 0 <= least <= most <= 1:
            raise ValueError(f"float pixels must lie in 0 to 1, but span {least:g} to {most:g}; rescale them")
    elif samples.dtype.kind not in "bu" or samples.dtype.itemsize > 2:
        raise TypeError(
            f"{samples.dtype} pixels do not say which value is white; give uint8, uint16, bool, "
            "or floats from 0 to 1"
        )
    return samples


def has_alpha(samples: Samples) -> bool:
    return samples.shape[2] in (2, 4)


def white_of(samples: Samples) -> int:
    """The value of full intensity, and of full opacity."""
    return int(np.iinfo(samples.dtype).max) if samples.dtype.kind == "u" else 1


def _flatten(samples: Samples) -> Floats:
    """The grey or RGB values from 0 to 1 that the picture shows on a white page."""
    values: Floats = np.divide(samples, white_of(samples), dtype=np.float64)
    if not has_alpha(samples):
        return values
    colour, alpha = values[:, :, :-1], values[:, :, -1:]
    return colour * alpha + (1 - alpha)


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
    rows = np.stack([np.tensordot(w, _flatten(samples[band]), 1) for band, w in _bands(len(samples), height)])
    return np.stack([w @ rows[:, band] for band, w in _bands(rows.shape[1], width)], axis=1)


def _bands(old: int, new: int) -> Iterator[tuple[slice, Floats]]:
    """For each of `new` cells laid over `old` ones: those that it overlaps, and their shares of it."""
    # In units of 1 / (old × new) of the axis, every edge is a whole number.
    for start in range(0, old * new, old):
        first, stop = start // new, math.ceil((start + old) / new)
        edges = np.clip(np.arange(first, stop + 1) * new, start, start + old)
        yield slice(first, stop), np.diff(edges) / old
