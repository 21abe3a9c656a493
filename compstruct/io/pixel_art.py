"""A picture as a grid: its exact colours, and its own pixels if it was enlarged."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .records import GRID, QuantizedFile
from .samples import LEAST_SIDE, Samples, has_alpha, white_of

_MOST_COLOURS = 64
_LEAST_EDGES = 8  # fewer may be evenly spaced by chance
_CHANCE = 1e-3  # at most, that edges fit cells of a fractional side by accident
_MOST_FRAMES = 3


def exact_colours(samples: Samples) -> NDArray[Any]:
    """RGB as it is stored, or RGBA if a pixel is not opaque. Wholly transparent is one colour."""
    if samples.dtype.kind == "f":
        samples = np.rint(samples * np.float64(2**16 - 1)).astype(np.uint16)
    if has_alpha(samples) and samples[:, :, -1].min() == white_of(samples):
        samples = samples[:, :, :-1]
    if has_alpha(samples):
        samples = samples * (samples[:, :, -1:] > 0)
    return samples[:, :, [0, 0, 0, 1][: samples.shape[2] + 2]] if samples.shape[2] < 3 else samples


def has_few_colours(samples: Samples) -> bool:
    seen: set[float] = set()
    places = 2 ** (16 * np.arange(samples.shape[2], dtype=np.uint64))
    for row in samples:  # a photograph is told by its first rows
        own = row * (row[:, -1:] > 0) if has_alpha(samples) else row
        seen.update(np.unique(own @ places).tolist())
        if len(seen) > _MOST_COLOURS:
            return False
    return True


def in_common_colours(images: list[QuantizedFile]) -> list[NDArray[Any]]:
    """The images' pixels, such that equal colours and equal strings are equal in all of them."""
    strings = [x.original for x in images if x.format == GRID and x.original is not None]
    if len(strings) == len(images):
        known = np.unique(np.concatenate([own.ravel() for own in strings]))
        return [np.searchsorted(known, own) for own in strings]
    alphas = [x.pixels[:, :, 3].max() for x in images if x.is_pixel_art and has_alpha(x.pixels)]
    opaque = max([255, *alphas])
    return [
        np.insert(x.pixels, 3, opaque, axis=2) if alphas and x.pixels.shape[2] == 3 else x.pixels
        for x in images
    ]


def own_pixels(picture: Samples) -> Samples:
    """One pixel for each cell of an enlarged picture, or for each part of a cell that cropping has left.

    A frame is dropped unless it is made of whole cells. A result too small to measure is enlarged again.
    """
    layers = [picture]
    while len(layers) <= _MOST_FRAMES and (inner := _within_frame(layers[-1])) is not None:
        layers.append(inner)
    best, merit = picture, (1.0, True)
    for layer in layers:
        edges = _edges(layer), _edges(layer.swapaxes(0, 1))
        if sum(map(len, edges)) >= _LEAST_EDGES and all(found := list(map(_cells, edges, layer.shape))):
            pixels, sides, whole = zip(*found, strict=True)
            if (own := (math.prod(sides), all(whole))) > merit:
                best, merit = layer[np.ix_(*pixels)], own
    if best is picture or min(picture.shape[:2]) < LEAST_SIDE:
        return picture
    times = math.ceil(LEAST_SIDE / min(best.shape[:2]))
    return best.repeat(times, 0).repeat(times, 1)


def _cells(edges: NDArray[np.intp], size: int) -> tuple[NDArray[np.intp], float, bool] | None:
    """Along an axis that was enlarged twice or more: a pixel of each cell, their side, and if none is cut."""
    gaps = np.diff(edges)
    if not len(gaps) or gaps.min() < 2:
        return None
    if (whole := int(np.gcd.reduce(gaps))) > 1:
        cut = edges[0] % whole
        return np.r_[0, cut or whole : size : whole], whole, not (cut or size % whole)
    for count in range(size // (gaps.min() + 1) + 1, size // 2):  # a fraction rounds each edge to a pixel
        side = size / count
        if size * side ** -len(gaps) > _CHANCE:
            break
        errors = edges - np.rint(edges / side) * side
        if np.ptp(np.append(errors, 0)) <= 1 and np.abs(errors).max() < 1:
            return ((np.arange(count) + 0.5) * side).astype(np.intp), side, True
    return None


def _edges(picture: Samples) -> NDArray[np.intp]:
    """The rows that differ from the one above."""
    return np.flatnonzero((picture[1:] != picture[:-1]).any(axis=(1, 2))) + 1


def _within_frame(picture: Samples) -> Samples | None:
    """What a margin of one colour surrounds, unless that colour is its ground and so lines most of it."""
    other = (picture != picture[0, 0]).any(axis=2)
    rows, columns = np.flatnonzero(other.any(axis=1)), np.flatnonzero(other.any(axis=0))
    if not len(rows) or other[[0, -1]].any() or other[:, [0, -1]].any():
        return None
    inside = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    lining = np.append(other[inside][[0, -1]], other[inside][:, [0, -1]])
    return picture[inside] if lining.mean() > 0.5 else None
