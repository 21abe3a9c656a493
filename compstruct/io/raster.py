"""Pictures made without Matplotlib: dot plots, PNG files and contact sheets.

Pillow is slow to import, so it is imported only when a file is made.
"""

import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._util.checks import Codes, Floats, Indices

INKS = np.array([
    (31, 95, 170), (232, 122, 24), (24, 140, 92), (204, 45, 62), (122, 78, 178),
    (20, 164, 188), (214, 84, 160), (62, 66, 80), (190, 160, 20), (136, 86, 56),
], dtype=np.uint8)  # fmt: skip
"""The colours of symbols and of rules, in all pictures."""

LARGE_SIDE = 1024  # pixels of a winner's picture
TILE_SIDE = 128  # pixels of an image on a contact sheet
_COLUMNS = 4
SHEET_IMAGES = _COLUMNS**2
_GAP, _MARGIN, _HEADING = 6, 24, 32  # pixels

_LONGEST = 2048  # symbols drawn; the picture grows with their square
_SIDE = 1024  # pixels to aim for
_RARE = 1 / 500  # a diagonal stands out if it is at most this likely between random symbols
_FAINT = 0.14  # opacity of all other matches
_PAPER = 255
_GROUND = np.array([(246, 242, 232)], np.uint8)  # of a grid
_CLEAR = (176, 190, 204)  # behind transparency, where both white and black must show

_CHANCE = 0.05  # matches in a cell, between random symbols
_CROWDED = 0.25  # matches in a cell, on average
_FEW_BINS = 24  # a word in more bins than this is cheaper in a matrix product than pair by pair
_ROWS = 4096  # of one such product


def kmer_ids(codes: Codes | Indices, length: int) -> Indices:
    """An id for the `length` symbols that start at each position. Equal ids mean equal symbols."""
    numbers, width = codes.astype(np.int64), 1
    while width < length:
        if numbers.max() >= 2**31:
            numbers = np.unique(numbers, return_inverse=True)[1]
        step = min(width, length - width)
        numbers, width = numbers[:-step] * (numbers.max() + 1) + numbers[step:], width + step
    return numbers


def min_match_length(codes: Codes, bins: int) -> int:
    """The shortest match that seldom marks a cell by chance, made longer if matches still crowd the plot."""
    equal = float(np.square(np.bincount(codes) / len(codes)).sum())  # the chance of equal symbols
    pairs = (len(codes) / bins) ** 2
    length = min(max(math.ceil(math.log(_CHANCE / pairs, min(equal, 0.5))), 4), len(codes) // 8)
    for _ in range(7):
        counts = np.unique(kmer_ids(codes, length), return_counts=True)[1].astype(np.float64)
        if counts @ (counts - 1) <= _CROWDED * bins**2:
            break
        length = min(math.ceil(length * 4 / 3), len(codes) // 2)
    return length


def binned_matches(codes: Codes, length: int, bins: int) -> Floats:
    """(bin, bin): the pairs of different positions at which the same `length` symbols start."""
    numbers = np.unique(kmer_ids(codes, length), return_inverse=True)[1]
    places = np.arange(len(numbers)) * bins // len(codes)
    entries, counts = np.unique(numbers * bins + places, return_counts=True)  # by word, then by bin
    word, place = np.divmod(entries, bins)
    common = np.bincount(word)[word] > _FEW_BINS
    matches = _pair_by_pair(word[~common], place[~common], counts[~common], bins)
    matches += _by_products(word[common], place[common], counts[common], bins)
    matches[np.diag_indices(bins)] -= np.bincount(places, minlength=bins)
    return matches


def extended(matches: Floats, cells: int) -> Floats:
    """Copy each count down its diagonal, into the further `cells` that its matches cover."""
    carried = matches.copy()
    for step in range(1, min(cells + 1, len(matches))):
        np.maximum(carried[step:, step:], matches[:-step, :-step], out=carried[step:, step:])
    return carried


def _pair_by_pair(word: Indices, place: Indices, counts: Indices, bins: int) -> Floats:
    upper, first = np.zeros(bins * bins), np.arange(len(word))
    for gap in range(_FEW_BINS):
        first = first[first + gap < len(word)]
        first = first[word[first] == word[first + gap]]
        cells = place[first] * bins + place[first + gap]
        upper += np.bincount(cells, counts[first] * counts[first + gap], bins * bins)
    square = upper.reshape(bins, bins)
    matches: Floats = square + np.triu(square, 1).T
    return matches


def _by_products(word: Indices, place: Indices, counts: Indices, bins: int) -> Floats:
    matches, rows = np.zeros((bins, bins)), np.unique(word, return_inverse=True)[1]
    for start in range(0, rows.max(initial=-1) + 1, _ROWS):
        own = slice(*np.searchsorted(rows, [start, start + _ROWS]))
        table = np.zeros((rows[own][-1] - start + 1, bins))
        table[rows[own] - start, place[own]] = counts[own]
        matches += table.T @ table
    return matches


def dotplot_png(string: NDArray[np.int64]) -> bytes:
    """The dot plot as a PNG file, each dot a square of whole pixels."""
    cells = dotplot(string)
    return _png(cells, scale=round(_SIDE / len(cells)))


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
    """The shortest match that is unlikely by chance."""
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


def image_png(image: NDArray[np.int64], intensities: int) -> bytes:
    return _png(colours_of(image, intensities))


def grid_png(image: NDArray[np.int64]) -> bytes:
    """A small image, enlarged. Its largest value is the brightest."""
    return _png(colours_of(image), scale=LARGE_SIDE // max(image.shape[:2]))


def contact_sheet_png(panels: Sequence[tuple[str, Sequence[NDArray[np.int64]]]], intensities: int) -> bytes:
    """The panels from left to right. Each is a title above a grid of square images, in reading order."""
    from PIL import Image, ImageDraw

    pitch = len(panels[0][1][0]) + _GAP
    stride = _COLUMNS * pitch - _GAP + _MARGIN
    rows = math.ceil(max(len(images) for _, images in panels) / _COLUMNS)
    size = _MARGIN + len(panels) * stride, 2 * _MARGIN + _HEADING + rows * pitch - _GAP
    sheet = Image.new("RGB", size, "white")
    for n, (title, images) in enumerate(panels):
        left = _MARGIN + n * stride
        ImageDraw.Draw(sheet).text((left, _MARGIN), title, fill="black", font_size=20)
        for place, image in enumerate(images):
            row, column = divmod(place, _COLUMNS)
            corner = left + column * pitch, _MARGIN + _HEADING + row * pitch
            sheet.paste(Image.fromarray(colours_of(image, intensities)), corner)
    return _png(np.asarray(sheet))


def colours_of(image: NDArray[Any], intensities: int | None = None) -> NDArray[np.uint8]:
    """(H, W, RGB). Three channels are intensities, and by default the largest is the brightest.

    Four of 256 intensities are RGBA. Any other image is a grid of labels: its least is the paper, and each
    other gets an ink.
    """
    intensities = intensities or max(2, int(image.max()) + 1)
    if image.shape[2] == 4 and image.min() >= 0 and intensities == 256:
        opacity = image[:, :, 3:] / 255
        return np.array(np.rint(image[:, :, :3] * opacity + _CLEAR * (1 - opacity)), np.uint8)
    if image.shape[2] == 3 and image.min() >= 0 and intensities <= 2**16:
        return np.rint(np.linspace(0, 255, intensities)).astype(np.uint8).take(image.astype(np.intp))
    pixels = image.reshape(-1, image.shape[2])
    labels = np.unique(pixels, axis=0 if image.shape[2] > 1 else None, return_inverse=True)[1]
    more = np.random.default_rng(0).integers(30, 226, (max(0, labels.max() - len(INKS)), 3), np.uint8)
    return np.concatenate([_GROUND, INKS, more]).take(labels.reshape(image.shape[:2]), axis=0)


def _png(colours: NDArray[np.uint8], scale: int = 1) -> bytes:
    from PIL import Image

    file, scale = io.BytesIO(), max(1, scale)
    Image.fromarray(colours.repeat(scale, 0).repeat(scale, 1)).save(file, format="PNG")
    return file.getvalue()
