"""`quantize`: a picture as a small image of a few intensities.

Pillow is slow to import, so it is imported only when a picture needs decoding.
"""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .._util.checks import Codes, whole_number
from .records import QuantizedFile
from .samples import LEAST_SIDE, Samples, area_means, as_samples, has_few_colours, shrunk_shape
from .sources import read_bytes

DEFAULT_SIZE = 64
DEFAULT_INTENSITIES = 4

_PIXEL_ART_COLOURS = 64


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


@dataclass(frozen=True, kw_only=True)
class Quantizer:
    """`quantize`'s options, checked once."""

    size: int | None
    intensities: int
    grids: bool | None = False
    """Whether .npy files are images too, which are kept as they are. With None, their shape decides."""
    pixel_art: bool = False
    """Whether a file of few colours keeps its own pixels and colours."""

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
        is_art = self.pixel_art and has_few_colours(samples, _PIXEL_ART_COLOURS)
        own = Quantizer(size=None, intensities=256) if is_art else self
        pixels = own.of_samples(samples)
        # The tile coder takes straight edges for free, so it finds next to nothing in enlarged pixel art.
        if own.size is None and 1 < (cell := _cell_side(pixels)) <= min(height, width) // LEAST_SIDE:
            options = f"--size {min(height, width) // cell}" + " --coder tiles" * is_art
            notes = (*notes, f"enlarged {cell} times, so give {options} to measure its own pixels")
        return QuantizedFile(
            pixels=pixels, format=name, width=width, height=height, notes=notes, is_pixel_art=is_art
        )

    def of_samples(self, samples: Samples) -> Codes:
        height, width, _ = samples.shape
        if self.size is not None:
            height, width = shrunk_shape(height, width, size=self.size)
        scaled = area_means(samples, height, width) * (self.intensities - 1)
        # Half way between two intensities, the last bits of a mean would turn a flat area into noise.
        pixels = np.rint(scaled.round(9)).astype(np.int32)
        return np.broadcast_to(pixels, (height, width, 3)).copy()


def _cell_side(pixels: Codes) -> int:
    """The side of the largest squares of one colour that tile the picture; 1 if it is all one colour."""
    rows, columns = (np.diff(pixels, axis=axis).any(axis=(1 - axis, 2)) for axis in (0, 1))
    edges = np.r_[np.flatnonzero(rows), np.flatnonzero(columns)] + 1
    return int(np.gcd.reduce([*edges, *pixels.shape[:2]])) if len(edges) else 1
