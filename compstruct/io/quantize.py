"""Pictures as small images of a few intensities."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .._util.checks import Codes, Floats, whole_number
from .samples import Samples, as_samples, on_white
from .sources import read_bytes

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


DEFAULT_SIZE = 64
DEFAULT_INTENSITIES = 4


def quantize(
    image: object, *, size: int | None = DEFAULT_SIZE, intensities: int = DEFAULT_INTENSITIES
) -> Codes:
    """A picture, as a viewer shows it on white, in (H, W, 3) integers from 0 to `intensities` − 1.

    `image` is the path of a PNG, JPEG, GIF, TIFF or WebP file, a PIL image, or a NumPy or torch array:
    (H, W) or (H, W, C), of uint8, uint16, bool or floats from 0 to 1. Grey gives three equal channels.

    The picture keeps its proportions and shrinks until its shorter side is `size`, or further if it is
    longer than 4:1. It is never enlarged, and `size=None` keeps every pixel. A value v from 0 to 1 then
    becomes rint(v × (intensities − 1)).
    """
    quantizer = Quantizer(size=size, intensities=intensities)
    if isinstance(image, str | os.PathLike):
        try:
            return quantizer.of_file(read_bytes(Path(image))).pixels
        except ValueError as error:
            raise ValueError(f"{os.fspath(image)}: {error}") from None
    if hasattr(image, "__array__"):
        return quantizer.of_samples(as_samples(image))

    from .pillow import view

    return quantizer.of_samples(view(image).samples)


@dataclass(frozen=True, eq=False, kw_only=True)
class QuantizedFile:
    """An image file's quantised pixels, and how they came about."""

    pixels: Codes
    format: str
    width: int
    height: int
    """Of the upright picture, before it shrank."""
    notes: tuple[str, ...]
    """What showing it took, in words."""


@dataclass(frozen=True, kw_only=True)
class Quantizer:
    """`quantize`'s options, checked once."""

    size: int | None
    intensities: int

    def __post_init__(self) -> None:
        if self.size is not None:
            object.__setattr__(self, "size", whole_number("size", self.size, least=LEAST_SIDE))
        object.__setattr__(
            self, "intensities", whole_number("intensities", self.intensities, least=2, most=256)
        )

    def of_file(self, data: bytes) -> QuantizedFile:
        from .pillow import decode

        name, (samples, notes) = decode(data)
        height, width, _ = samples.shape
        return QuantizedFile(
            pixels=self.of_samples(samples), format=name, width=width, height=height, notes=notes
        )

    def of_samples(self, samples: Samples) -> Codes:
        height, width, _ = samples.shape
        if self.size is not None:
            height, width = shrunk_shape(height, width, size=self.size)
        scaled = area_means(samples, height, width) * (self.intensities - 1)
        # Half way between two intensities, the last bits of a mean would turn a flat area into noise.
        pixels = np.rint(scaled.round(9)).astype(np.int32)
        return np.broadcast_to(pixels, (height, width, 3)).copy()
