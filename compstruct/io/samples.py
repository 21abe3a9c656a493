"""Samples: a picture as an (H, W, C) array of grey, grey and alpha, RGB or RGBA, at its own depth."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._util.checks import Floats

Samples: TypeAlias = NDArray[Any]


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


def on_white(samples: Samples) -> Floats:
    """The grey or RGB values from 0 to 1 that the picture shows on a white page."""
    values: Floats = np.divide(samples, white_of(samples), dtype=np.float64)
    if not has_alpha(samples):
        return values
    colour, alpha = values[:, :, :-1], values[:, :, -1:]
    return colour * alpha + (1 - alpha)
