"""Decode image files and PIL images to what a viewer shows."""

import io
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from PIL import Image, TiffImagePlugin
from PIL.ExifTags import Base as Tag

from .colour import in_srgb, rescale_colour_key, stored_samples
from .samples import Samples, has_alpha, white_of
from .signatures import READABLE, image_format

_MOST_PIXELS = 80_000_000
_ENORMOUS = f"it has too many pixels; save a copy with at most {_MOST_PIXELS // 10**6} million"
_DAMAGED = "the image is cut short, damaged or of a rare kind; get it again, or save it anew as PNG"
_PNG_CHUNKS_AT = 8
_PNG_DEPTH_AT = 24  # the byte of the header that gives the bits per sample
# EXIF orientation: whether to mirror left to right, and the anticlockwise quarter turns to make then.
_TURNS = {2: (True, 0), 3: (False, 2), 4: (True, 2), 5: (True, 1), 6: (False, 3), 7: (True, 3), 8: (False, 1)}


class Picture(NamedTuple):
    """Upright sRGB samples, and in words what it took to get them."""

    samples: Samples
    notes: tuple[str, ...]


def decode(data: bytes) -> tuple[str, Picture]:
    """The format of an image file, and its first frame."""
    name = image_format(data)
    if name is None:
        raise ValueError(f"this is not an image; give a {READABLE} file")
    with _decoding():
        image = Image.open(io.BytesIO(data), formats=[name.upper()])
    with image:
        if name == "PNG":
            _check_png_pixels(data)
            rescale_colour_key(image, bits=data[_PNG_DEPTH_AT])
        samples, notes = view(image)
        with _decoding():
            if getattr(image, "is_animated", False):
                notes = ("first of several frames", *notes)
    return name, Picture(samples, notes)


def view(image: object) -> Picture:
    """The current frame of a PIL image."""
    if not isinstance(image, Image.Image):
        raise TypeError(
            f"cannot quantise a {type(image).__name__}; give a path, a PIL image, or a NumPy or torch array"
        )
    if image.width * image.height > _MOST_PIXELS:
        raise ValueError(_ENORMOUS)
    with _decoding():
        # A TIFF turns itself as it loads, and then forgets its orientation.
        turned = isinstance(image, TiffImagePlugin.TiffImageFile) and _orientation(image) in _TURNS
        image.load()
        orientation = _orientation(image)

    samples, notes = in_srgb(image, stored_samples(image))
    if orientation in _TURNS:
        mirror, quarters = _TURNS[orientation]
        samples = np.rot90(samples[:, ::-1] if mirror else samples, quarters)
    if turned or orientation in _TURNS:
        notes.append("turned upright")
    if has_alpha(samples) and samples[:, :, -1].min() < white_of(samples):
        notes.append("laid on white")
    return Picture(samples, tuple(notes))


def _check_png_pixels(data: bytes) -> None:
    """Pillow skips these checksums, and its `verify` also refuses damage that changes no pixel."""
    start = _PNG_CHUNKS_AT
    while (kind := data[start + 4 : start + 8]).isalpha() and kind != b"IEND":
        stop = start + 8 + int.from_bytes(data[start : start + 4])
        if kind == b"IDAT" and zlib.crc32(data[start + 4 : stop]).to_bytes(4) != data[stop : stop + 4]:
            raise ValueError(_DAMAGED)
        start = stop + 4


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(Tag.Orientation, 1))
    except Exception:  # viewers show a picture whose metadata are damaged
        return 1


@contextmanager
def _decoding() -> Iterator[None]:
    """Silence Pillow's warnings, and turn its failures into one kind of error."""
    with warnings.catch_warnings(action="ignore"):
        try:
            yield
        except Image.DecompressionBombError:
            raise ValueError(_ENORMOUS) from None
        except MemoryError:
            raise
        except Exception as error:  # on bad data its decoders raise anything from OSError to KeyError
            raise ValueError(_DAMAGED) from error
