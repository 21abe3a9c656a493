"""Read a source as whatever its content shows it to be."""

from pathlib import PurePath

from .images import QuantizedFile, Quantizer
from .resize import LEAST_SIDE
from .signatures import READABLE, SUFFIXES, image_format
from .source import read_bytes
from .text import Text, decode_text

Input = Text | QuantizedFile


def read_input(source: str, *, quantizer: Quantizer) -> Input:
    """The text or the image in the file named `source`, or on standard input if that is ``-``."""
    data = read_bytes(source)
    if image_format(data):
        image = quantizer.of_file(data)
        if min(image.width, image.height) < LEAST_SIDE:
            raise ValueError(
                f"it has only {image.width}×{image.height} pixels; give {LEAST_SIDE} or more on each side"
            )
        return image
    if PurePath(source).suffix.lower() in SUFFIXES:  # a failed download, say, must not score as text
        raise ValueError(
            f"despite its name it is no {READABLE} image; get it again, or rename it if it is text"
        )
    return decode_text(data)
