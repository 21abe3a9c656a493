"""Several captioned pictures of one size on one axis."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Floats
from .canvas import LITERAL, points

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_GAP = 0.06  # of a tile's longer side
_CAPTION_POINTS = 12  # for each line


class Tiles:
    """A grid in reading order, with as many columns as makes the tiles largest. y runs downwards."""

    def __init__(self, ax: Axes, count: int, width: float, height: float, *, lines: int = 1) -> None:
        self._ax, self._width, self._height = ax, width, height
        gap, (across, down), caption = _GAP * max(width, height), points(ax), _CAPTION_POINTS * lines

        def scale(columns: int) -> float:
            return min(
                across / columns / (width + gap), (down / math.ceil(count / columns) - caption) / height
            )

        self._columns = max(range(1, count + 1), key=scale)
        rows = math.ceil(count / self._columns)
        self._columns = math.ceil(count / rows)
        self._pitch = width + gap, height + min(caption / max(scale(self._columns), 1e-9), height) + gap / 2
        self._limits = {"xlim": (0, self._columns * self._pitch[0] - gap), "ylim": (rows * self._pitch[1], 0)}
        self._font = min(9.0, max(scale(self._columns) * width / 9, 4))
        ax.set_axis_off()

    def corner(self, tile: int) -> tuple[float, float]:
        row, column = divmod(tile, self._columns)
        return column * self._pitch[0], row * self._pitch[1]

    def show(self, tile: int, picture: NDArray[Any], caption: str) -> None:
        """A picture of another shape keeps its proportions."""
        (left, top), (rows, columns) = self.corner(tile), picture.shape[:2]
        scale = min(self._width / columns, self._height / rows)
        extent = left, left + columns * scale, top + rows * scale, top
        self._ax.imshow(picture, extent=extent)
        self._ax.annotate(
            caption,
            (left + self._width / 2, top + self._height),
            xytext=(0, -2),
            textcoords="offset points",
            ha="center",
            va="top",
            fontsize=self._font,
            **LITERAL,
        )
        self._ax.set(**self._limits)


def as_rgb(image: NDArray[Any], intensities: int | None = None) -> Floats:
    """From 0 to 1. Without `intensities` the largest value is white. Any but three channels show as grey."""
    scaled: Floats = image / (intensities - 1 if intensities else max(1, int(image.max())))
    return scaled if image.shape[2] == 3 else np.repeat(scaled.mean(axis=2, keepdims=True), 3, axis=2)
