"""Evolved images as PNG files: one alone, or generations side by side."""

from __future__ import annotations

import io
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..search import CPPN

if TYPE_CHECKING:
    from PIL.Image import Image

LARGE_SIDE = 1024
_COLUMNS = 4
SHEET_IMAGES = _COLUMNS**2
_TILE, _GAP, _MARGIN, _HEADING = 128, 6, 24, 32  # pixels


class Panel(NamedTuple):
    title: str
    genomes: Sequence[CPPN]


def image_png(image: NDArray[np.int64], intensities: int) -> bytes:
    return _png(_picture(image, intensities))


def contact_sheet_png(panels: Sequence[Panel], intensities: int) -> bytes:
    """The panels from left to right, each a titled grid of its genomes' images in reading order."""
    from PIL import Image, ImageDraw  # not at the top: importing compstruct stays light

    pitch = _TILE + _GAP
    stride = _COLUMNS * pitch - _GAP + _MARGIN
    rows = math.ceil(max(len(panel.genomes) for panel in panels) / _COLUMNS)
    size = _MARGIN + len(panels) * stride, 2 * _MARGIN + _HEADING + rows * pitch - _GAP
    sheet = Image.new("RGB", size, "white")
    for n, (title, genomes) in enumerate(panels):
        left = _MARGIN + n * stride
        ImageDraw.Draw(sheet).text((left, _MARGIN), title, fill="black", font_size=20)
        for place, genome in enumerate(genomes):
            row, column = divmod(place, _COLUMNS)
            tile = _picture(genome.render(_TILE, intensities=intensities), intensities)
            sheet.paste(tile, (left + column * pitch, _MARGIN + _HEADING + row * pitch))
    return _png(sheet)


def _picture(image: NDArray[np.int64], intensities: int) -> Image:
    from PIL import Image

    brightness = np.rint(np.linspace(0, 255, intensities)).astype(np.uint8)
    return Image.fromarray(brightness[image])


def _png(picture: Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, format="PNG")
    return file.getvalue()
