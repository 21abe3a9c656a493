"""A string's dot plot: (i, j) is marked where symbols i and j are equal, so repeats are diagonals."""

import io
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

_LONGEST = 2048  # symbols drawn; the picture grows with their square
_SIDE = 1024  # pixels to aim for
_RARE = 1 / 500  # a diagonal stands out if it is at most this likely between random symbols
_FAINT = 0.14  # opacity of all other matches
_PAPER = 255
INKS = np.array(
    [
        (31, 95, 170),
        (232, 122, 24),
        (24, 140, 92),
        (204, 45, 62),
        (122, 78, 178),
        (20, 164, 188),
        (214, 84, 160),
        (62, 66, 80),
        (190, 160, 20),
        (136, 86, 56),
    ],
    dtype=np.uint8,
)


def dotplot_png(string: NDArray[np.int64]) -> bytes:
    """The dot plot as a PNG file, each dot a square of whole pixels."""
    from PIL import Image  # not at the top: importing compstruct stays light

    cells = dotplot(string)
    side = len(cells) * max(1, round(_SIDE / len(cells)))
    file = io.BytesIO()
    Image.fromarray(cells).resize((side, side), Image.Resampling.NEAREST).save(file, format="PNG")
    return file.getvalue()


def dotplot(string: NDArray[np.int64]) -> NDArray[np.uint8]:
    """(row, column, RGB): the `dots` of the string's start, with its symbols along the top and the left."""
    string = string[:_LONGEST]
    inks = INKS[string % len(INKS)]
    unit = math.ceil(len(string) / 128)  # the frame keeps its share of a large plot
    strip, start = slice(2 * unit, 4 * unit), 5 * unit
    body = slice(start, start + len(string))
    side = body.stop + strip.start
    cells = np.full((side, side, 3), _PAPER, dtype=np.uint8)
    cells[strip, body] = inks
    cells[body, strip] = inks[:, None]
    cells[body, body] = dots(string, inks, rare_length(string), faint=True)
    return cells


def dots(string: NDArray[Any], inks: NDArray[np.uint8], least: int, *, faint: bool) -> NDArray[np.uint8]:
    """(row, column, RGB): diagonals of `least` or more in their symbols' inks; if `faint`, all others too."""
    matches = string[:, None] == string
    cells = np.full((*matches.shape, 3), _PAPER, dtype=np.uint8)
    if faint:
        np.copyto(
            cells, np.rint(_PAPER - _FAINT * (_PAPER - inks)).astype(np.uint8), where=matches[..., None]
        )
    np.copyto(cells, inks, where=_on_diagonals(matches, least)[..., None])
    return cells


def rare_length(string: NDArray[Any]) -> int:
    """That of a diagonal which chance seldom gives."""
    return math.ceil(math.log(_RARE, 1 / max(2, len(np.unique(string)))))


def _on_diagonals(matches: NDArray[np.bool_], least: int) -> NDArray[np.bool_]:
    """The matches that lie on an unbroken diagonal of `least` or more."""
    room = max(0, len(matches) - least + 1)
    windows = [np.s_[step : step + room, step : step + room] for step in range(least)]
    starts = np.logical_and.reduce([matches[window] for window in windows])
    covered = np.zeros_like(matches)
    for window in windows:
        covered[window] |= starts
    return covered
