"""Pillow's modes and colour profiles as grey or sRGB samples."""

import io

import numpy as np
from PIL import Image, ImageCms
from PIL.ExifTags import Base as Tag

from .samples import Samples, as_samples, has_alpha, white_of

_GREY_MODES = {"1", "L", "LA", "La"}
_WHITE_IS_ZERO = 0  # a TIFF's photometric interpretation


def rescale_colour_key(png: Image.Image, *, bits: int) -> None:
    """Bring a PNG's transparent colour to 8 bits where Pillow does that to the pixels alone."""
    key = png.info.get("transparency")
    if key is None:
        return
    if png.mode == "L":
        white = 2**bits - 1
        png.info["transparency"] = (key & white) * 255 // white
    elif png.mode == "RGB" and bits == 16:
        png.info["transparency"] = tuple(value >> 8 for value in key)


def stored_samples(image: Image.Image) -> Samples:
    """The samples of a loaded image, with any kind of transparency as an alpha channel."""
    if image.mode == "I":
        raise ValueError(
            "signed or 32-bit pixels do not say which value is white; save it with 8 or 16 unsigned bits"
        )
    if image.mode == "F":
        return as_samples(image)
    if image.mode.startswith("I;16"):  # converting these would clip them at 255
        return _deep_grey(image)
    mode = "L" if image.mode in _GREY_MODES else "RGB"
    return as_samples(image.convert(mode + "A" * image.has_transparency_data))


def in_srgb(image: Image.Image, samples: Samples) -> tuple[Samples, list[str]]:
    """The image's `samples` under its ICC profile, and notes on that. Viewers ignore a bad profile."""
    profile = image.info.get("icc_profile")
    if not profile:
        return samples, ["CMYK without a profile"] if image.mode == "CMYK" else []
    if samples.dtype != np.uint8:  # Pillow manages colour at 8 bits
        eight_bit = np.rint(samples * np.float32(255 / white_of(samples))).astype(np.uint8)
    else:
        eight_bit = samples
    try:
        colour = _converted(image, eight_bit, ImageCms.ImageCmsProfile(io.BytesIO(profile)))
    except (OSError, TypeError, ValueError, ImageCms.PyCMSError):
        return samples, ["unusable colour profile ignored"]
    return np.dstack([colour, eight_bit[:, :, -1]]) if has_alpha(samples) else colour, [
        "colour profile applied"
    ]


def _converted(image: Image.Image, samples: Samples, profile: ImageCms.ImageCmsProfile) -> Samples:
    if image.mode == "CMYK":
        source = image
    elif samples.shape[2] >= 3:
        source = Image.fromarray(samples[:, :, :3])
    else:
        source = Image.fromarray(samples[:, :, 0])
        if profile.profile.xcolor_space == "RGB ":
            source = source.convert("RGB")
    transform = ImageCms.buildTransform(profile, ImageCms.createProfile("sRGB"), source.mode, "RGB")
    return np.asarray(transform.apply(source))


def _deep_grey(image: Image.Image) -> Samples:
    stored = np.asarray(image).astype(np.uint16)
    tags = getattr(image, "tag_v2", {})  # Pillow leaves a deep TIFF's values as they are stored
    grey = stored << 4 | stored >> 8 if tags.get(Tag.BitsPerSample) == (12,) else stored
    if tags.get(Tag.PhotometricInterpretation) == _WHITE_IS_ZERO:
        grey = ~grey
    if "transparency" not in image.info:
        return as_samples(grey)
    return np.dstack([grey, (stored != image.info["transparency"]) * np.uint16(white_of(grey))])
