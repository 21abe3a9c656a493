"""Image files through Pillow: decoded, turned upright and converted to sRGB."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageCms, ImageOps
from PIL.ExifTags import Base as Tag

from .samples import Samples, as_samples, has_alpha, white_of
from .signatures import IMAGE_FORMATS, image_format

_GREY_MODES = {"1", "L", "LA", "La"}
_WHITE_IS_ZERO = 0  # a TIFF's photometric interpretation
_MOST_PIXELS = 80_000_000
_ENORMOUS = f"it has too many pixels; save a copy with at most {_MOST_PIXELS // 10**6} million"
_DAMAGED = "the image is cut short, damaged or of a rare kind; get it again, or save it anew as PNG"
_PNG_DEPTH_AT = 24  # the byte of the header that gives the bits per sample


class Picture(NamedTuple):
    """An upright picture, and in words what it took to get it."""

    stored: Samples
    """Before any colour profile."""
    notes: tuple[str, ...]
    shown: Samples | None
    """In sRGB. It is None for whole numbers that do not say which is white, such as 32-bit labels."""
    colour_notes: tuple[str, ...] = ()
    is_rounded: bool = False
    """Whether Pillow has kept 8 bits of 16, as it does of all but plain grey."""


def decode(data: bytes) -> Iterator[tuple[str, Picture]]:
    """Each frame of an image file, with the file's format. A JPEG's further pictures are only previews."""
    name = image_format(data)
    if name is None:
        raise ValueError(f"this is not an image; give a {IMAGE_FORMATS} file")
    with _decoding():
        Image.open(io.BytesIO(data), formats=[name.upper()]).verify()  # loading skips the checksums
        image = Image.open(io.BytesIO(data), formats=[name.upper()])
        frames = 1 if name == "JPEG" else getattr(image, "n_frames", 1)
    with image:
        for frame in range(frames):
            with _decoding():
                image.seek(frame)
            if name == "PNG" and not frame:
                _rescale_colour_key(image, bits=data[_PNG_DEPTH_AT])
            picture, place = view(image), (f"frame {frame + 1} of {frames}",) * (frames > 1)
            yield name, picture._replace(notes=place + picture.notes)


def view(image: object) -> Picture:
    """The current frame of a PIL image."""
    if not isinstance(image, Image.Image):
        raise TypeError(
            f"cannot quantise a {type(image).__name__}; give a path, a PIL image, or a NumPy or torch array"
        )
    if image.width * image.height > _MOST_PIXELS:
        raise ValueError(_ENORMOUS)
    with _decoding():
        is_deep = any(re.search(r";16[BLN]", str(tile[3])) for tile in getattr(image, "tile", ()))
        notes = ("turned upright",) * _is_turned(image)
        image.load()
        if _is_turned(image):  # a TIFF has turned itself as it loaded
            image = ImageOps.exif_transpose(image)

    if image.mode in ("I", "F") and _holds_labels(values := np.asarray(image)[:, :, None]):
        return Picture(values.astype(np.int32), notes, None)
    stored = _stored_samples(image)
    samples, colour_notes = _in_srgb(image, stored)
    if has_alpha(samples) and samples[:, :, -1].min() < white_of(samples):
        colour_notes.append("laid on white")
    return Picture(stored, notes, samples, tuple(colour_notes), is_deep and stored.dtype == np.uint8)


def _holds_labels(values: Samples) -> bool:
    """Floats from 0 to 1 are intensities. Other whole numbers are labels."""
    if values.dtype.kind == "i":
        return True
    return bool(
        np.abs(values).max() < 2**31 and not (values % 1).any() and (values != values.clip(0, 1)).any()
    )


def _rescale_colour_key(png: Image.Image, *, bits: int) -> None:
    """Bring a PNG's transparent colour to 8 bits where Pillow does that to the pixels alone."""
    key = png.info.get("transparency")
    if key is None:
        return
    if png.mode == "L":
        white = 2**bits - 1
        png.info["transparency"] = (key & white) * 255 // white
    elif png.mode == "RGB" and bits == 16:
        png.info["transparency"] = tuple(value >> 8 for value in key)


def _stored_samples(image: Image.Image) -> Samples:
    """The samples of a loaded image, with any kind of transparency as an alpha channel."""
    if image.mode == "F":
        return as_samples(image)
    if image.mode.startswith("I;16"):  # converting these would clip them at 255
        return _deep_grey(image)
    mode = "L" if image.mode in _GREY_MODES else "RGB"
    return as_samples(image.convert(mode + "A" * image.has_transparency_data))


def _in_srgb(image: Image.Image, samples: Samples) -> tuple[Samples, list[str]]:
    """The image's `samples` under its ICC profile, and notes on that. Viewers ignore a bad profile."""
    profile = image.info.get("icc_profile")
    if not profile:
        return samples, ["CMYK without a profile"] if image.mode == "CMYK" else []
    eight_bit = samples  # Pillow manages colour at 8 bits
    if samples.dtype != np.uint8:
        eight_bit = np.rint(samples * np.float32(255 / white_of(samples))).astype(np.uint8)
    try:
        colour = _converted(image, eight_bit, ImageCms.ImageCmsProfile(io.BytesIO(profile)))
    except (OSError, TypeError, ValueError, ImageCms.PyCMSError):
        return samples, ["unusable colour profile ignored"]
    if has_alpha(samples):
        colour = np.dstack([colour, eight_bit[:, :, -1]])
    return colour, ["colour profile applied"]


def _converted(image: Image.Image, samples: Samples, profile: ImageCms.ImageCmsProfile) -> Samples:
    if image.mode != "CMYK":
        image = Image.fromarray(samples[:, :, :3] if samples.shape[2] >= 3 else samples[:, :, 0])
        if profile.profile.xcolor_space == "RGB ":
            image = image.convert("RGB")
    return np.asarray(
        ImageCms.profileToProfile(image, profile, ImageCms.createProfile("sRGB"), outputMode="RGB")
    )


def _deep_grey(image: Image.Image) -> Samples:
    stored = np.asarray(image).astype(np.uint16)
    tags = getattr(image, "tag_v2", {})  # Pillow leaves a deep TIFF's values as they are stored
    grey = stored << 4 | stored >> 8 if tags.get(Tag.BitsPerSample) == (12,) else stored
    if tags.get(Tag.PhotometricInterpretation) == _WHITE_IS_ZERO:
        grey = ~grey
    if "transparency" not in image.info:
        return as_samples(grey)
    return np.dstack([grey, (stored != image.info["transparency"]) * np.uint16(white_of(grey))])


def _is_turned(image: Image.Image) -> bool:
    try:
        return image.getexif().get(Tag.Orientation) in range(2, 9)
    except Exception:  # viewers show a picture whose metadata are damaged
        return False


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
