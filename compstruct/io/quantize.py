"""`quantize`: a picture as a small image of a few intensities.

Pillow is slow to import, so it is imported only when a picture needs decoding.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .._util.checks import Codes, whole_number
from .pixel_art import exact_colours, has_few_colours, own_pixels
from .records import QuantizedFile
from .samples import LEAST_SIDE, Samples, area_means, as_samples, shrunk_shape
from .sources import read_bytes

if TYPE_CHECKING:
    from .pillow import Picture

DEFAULT_SIZE = 64
DEFAULT_INTENSITIES = 4


def quantize(
    image: object, *, size: int | None = DEFAULT_SIZE, intensities: int = DEFAULT_INTENSITIES
) -> Codes:
    """A picture, as a viewer shows it on white, in (H, W, 3) integers from 0 to `intensities` − 1.

    `image` is the path of a PNG, JPEG, GIF, TIFF or WebP file, a PIL image, or a NumPy or torch array:
    (H, W) or (H, W, C), of uint8, uint16, bool or floats from 0 to 1. Grey gives three equal channels.
    Of an animation it takes the first frame, or the current one of a PIL image.

    The picture keeps its proportions and shrinks until its shorter side is `size`, or further if it is
    longer than 4:1. It is never enlarged, and `size=None` keeps every pixel. A value v from 0 to 1 then
    becomes rint(v × (intensities − 1)).
    """
    quantizer = Quantizer(size=size, intensities=intensities)
    if isinstance(image, str | os.PathLike):
        try:
            return next(quantizer.of_file(read_bytes(Path(image)))).pixels
        except ValueError as error:
            raise ValueError(f"{os.fspath(image)}: {error}") from None
    if hasattr(image, "__array__"):
        return quantizer.of_samples(as_samples(image))

    from .pillow import view

    return quantizer.of_samples(view(image).shown)


@dataclass(frozen=True, kw_only=True)
class Quantizer:
    """`quantize`'s options, checked once."""

    size: int | None
    intensities: int
    grids: bool | None = False
    """Whether arrays and tables are images too, kept as they are. With None, an array's shape decides."""
    pixel_art: bool = False
    """Whether a file of few colours, or one that quantising would leave blank, is a grid."""
    as_grid: bool = False
    """Whether every file is a grid, with its own pixels and, at 256 intensities, its own colours."""

    def __post_init__(self) -> None:
        if self.size is not None:
            object.__setattr__(self, "size", whole_number("size", self.size, least=LEAST_SIDE))
        object.__setattr__(
            self, "intensities", whole_number("intensities", self.intensities, least=2, most=256)
        )

    def of_file(self, data: bytes) -> Iterator[QuantizedFile]:
        """An image for each frame."""
        from .pillow import decode

        return starmap(self._of_frame, decode(data))

    def _of_frame(self, name: str, picture: "Picture") -> QuantizedFile:
        stored, (height, width, _) = picture.stored, picture.stored.shape
        file = partial(QuantizedFile, format=name, width=width, height=height)
        if not (self.as_grid and self.intensities == 256) and not (
            self.pixel_art and (picture.shown is None or has_few_colours(stored))
        ):
            pixels = self.of_samples(picture.shown)
            if not self.pixel_art or (pixels != pixels[0, 0]).any():
                pixels = own_pixels(pixels) if self.as_grid else pixels
                return file(pixels=pixels, notes=picture.notes + picture.colour_notes)
        if picture.is_rounded:
            raise ValueError(
                "only 8 of its 16 bits can be read, which may merge a grid's colours; "
                "save it with 8 bits, as plain grey, or as .npy"
            )
        pixels = own_pixels(exact_colours(stored)).astype(np.int32)
        return file(pixels=pixels, notes=picture.notes, is_pixel_art=True, original=picture.shown)

    def of_samples(self, samples: Samples | None) -> Codes:
        if samples is None:
            raise ValueError(
                "signed, 32-bit or float pixels do not say which value is white; save it with 8 or 16 "
                "unsigned bits or floats from 0 to 1, or measure it as a grid"
            )
        height, width, _ = samples.shape
        if self.size is not None:
            height, width = shrunk_shape(height, width, size=self.size)
        scaled = area_means(samples, height, width) * (self.intensities - 1)
        # Half way between two intensities, the last bits of a mean would turn a flat area into noise.
        pixels = np.rint(scaled.round(9)).astype(np.int32)
        return np.broadcast_to(pixels, (height, width, 3)).copy()
