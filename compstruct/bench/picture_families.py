"""Families of generated pictures whose structure is known, and elementary cellular automata.

A picture has 64×64 pixels and three channels of four intensities, so every coder of images takes it.
"""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator

from .._util.checks import Codes

SIDE = 64

_Grid: TypeAlias = Any
"""An array of the numbers of colours, from 0 to 63."""

_HALF = SIDE // 2
_ROWS, _COLUMNS = np.indices((SIDE, SIDE))
_RGB = np.array(list(product(range(4), repeat=3)), np.int32)
_QUADRANTS = [(slice(y, y + _HALF), slice(x, x + _HALF)) for y, x in product((0, _HALF), repeat=2)]


def pictures(family: str, count: int, seed: int) -> Codes:
    """(count, 64, 64, 3) pictures of one of the `FAMILIES`. A larger count only adds to them."""
    rng = np.random.default_rng([seed, *family.encode()])
    return _RGB.take(np.stack([FAMILIES[family](rng) for _ in range(count)]), axis=0)


def automata(rule: int, count: int, seed: int) -> Codes:
    """(count, 64, 64, 1) histories of an elementary automaton on a ring. Every rule gets the same starts."""
    history = np.empty((count, SIDE, SIDE), np.int32)
    row = np.random.default_rng(seed).integers(2, size=(count, SIDE))
    for time in range(SIDE):
        history[:, time] = row
        row = (rule >> (np.roll(row, 1, axis=1) << 2 | row << 1 | np.roll(row, -1, axis=1))) & 1
    return history[..., None]


def _painted(rng: Generator, grid: _Grid) -> _Grid:
    return rng.permutation(len(_RGB))[grid]


def _noise(rng: Generator) -> _Grid:
    return _painted(rng, rng.integers(rng.choice([2, 4, 64]), size=(SIDE, SIDE)))


def _specks(rng: Generator) -> _Grid:
    return _painted(rng, rng.binomial(1, rng.uniform(0.02, 0.25), (SIDE, SIDE)))


def _blocks(rng: Generator) -> _Grid:
    """Noise, enlarged two to four times."""
    zoom = rng.integers(2, 5)
    return _noise(rng).repeat(zoom, axis=0).repeat(zoom, axis=1)[:SIDE, :SIDE]


def _flat(rng: Generator) -> _Grid:
    return np.full((SIDE, SIDE), rng.integers(len(_RGB)))


def _distance(rng: Generator) -> _Grid:
    """How far each pixel lies in a random direction. One direction in four follows an axis or a diagonal."""
    eighths = rng.uniform(0, 8)
    angle = np.pi / 4 * (int(eighths) if rng.random() < 0.25 else eighths)
    along: _Grid = round(np.sin(angle), 9) * _ROWS + round(np.cos(angle), 9) * _COLUMNS
    return along - along.min()


def _gradient(rng: Generator) -> _Grid:
    """Each channel rises in a direction of its own."""
    ramps = [_distance(rng) for _ in range(3)]
    return np.ravel_multi_index(
        [np.minimum(4 * ramp / ramp.max(), 3).astype(int) for ramp in ramps], (4, 4, 4)
    )


def _bands(rng: Generator) -> _Grid:
    return _painted(rng, np.digitize(_distance(rng), rng.uniform(3, 12, 32).cumsum()))


def _stripes(rng: Generator) -> _Grid:
    return _painted(rng, (_distance(rng) / rng.uniform(2, 6)).astype(int) & 1)


def _lines(rng: Generator) -> _Grid:
    """Up to three thin parallel lines that fade into the ground."""
    along, count = _distance(rng)[..., None], rng.integers(1, 4)
    middles, widths = along.max() * rng.uniform(0.2, 0.8, count), rng.uniform(1, 3, count)
    ink = np.exp(-np.square((along - middles) / widths)).sum(axis=-1).clip(max=1)
    ground, line = rng.choice(_RGB, 2, replace=False)[..., None, None]
    return np.ravel_multi_index(tuple(np.rint(ground + (line - ground) * ink).astype(int)), (4, 4, 4))


def _smooth(rng: Generator) -> _Grid:
    """Blurred noise, cut at four levels."""
    gaps = np.abs(_ROWS - _COLUMNS)
    blur = np.exp(-0.5 * np.square(np.minimum(gaps, SIDE - gaps) / rng.uniform(2.5, 4)))
    heights = blur @ rng.standard_normal((SIDE, SIDE)) @ blur
    return np.digitize(heights, heights.mean() + heights.std() * np.array([-0.8, 0, 0.8]))


def _blobs(rng: Generator) -> _Grid:
    return _painted(rng, _smooth(rng))


def _wallpaper(rng: Generator) -> _Grid:
    """One random tile, whose side does not divide the picture's."""
    period = rng.choice([side for side in range(3, 14) if SIDE % side])
    return _noise(rng)[_ROWS % period, _COLUMNS % period]


def _three_sprites(rng: Generator) -> list[_Grid]:
    """Each has 5×5 pixels, and none has the ground's colour, 0."""
    return list(rng.integers(1, 8, (3, 5, 5)))


def _sprites(rng: Generator, count: int = 12) -> _Grid:
    """Copies of three sprites, each in a random free place."""
    grid, kinds = np.zeros((SIDE, SIDE), int), _three_sprites(rng)
    free = np.ones((SIDE - 4, SIDE - 4), bool)
    for i in range(count):
        if not free.any():
            return _sprites(rng, count)
        y, x = divmod(rng.choice(np.flatnonzero(free)), len(free))
        grid[y : y + 5, x : x + 5] = kinds[i % 3]
        free[max(y - 4, 0) : y + 5, max(x - 4, 0) : x + 5] = False
    return _painted(rng, grid)


def _crowd(rng: Generator) -> _Grid:
    """As many sprites as a nested picture has, in no repeated arrangement."""
    return _sprites(rng, 64)


def _arranged(rng: Generator, kinds: Sequence[_Grid], slack: int) -> _Grid:
    """Four figures in two loose rows and columns. Every kind is among them."""
    side = len(kinds[0])
    grid, gutters = np.zeros((2 * side + slack, 2 * side + slack), int), rng.integers(slack + 1, size=2)
    chosen = rng.permutation([*range(len(kinds)), *rng.integers(len(kinds), size=4 - len(kinds))])
    for kind, second in zip(chosen, product((False, True), repeat=2), strict=True):
        y, x = rng.integers(np.where(second, side + gutters, 0), np.where(second, side + slack, gutters) + 1)
        grid[y : y + side, x : x + side] = kinds[kind]
    return grid


def _nested(rng: Generator) -> _Grid:
    """Three sprites make three groups, which make two scenes, and each scene appears twice."""
    figures = _three_sprites(rng)
    for kinds in 3, 2:
        figures = [_arranged(rng, figures, 3) for _ in range(kinds)]
    return _painted(rng, _arranged(rng, figures + figures, 6))


def _pair(rng: Generator) -> _Grid:
    """Noise with one motif of 12×12 pixels in two of its quadrants, turned or mirrored at random."""
    grid, motif = rng.integers(len(_RGB), size=(SIDE, SIDE)), rng.integers(len(_RGB), size=(12, 12))
    for quadrant in rng.choice(4, 2, replace=False):
        y, x = rng.integers(_HALF - 11, size=2)
        turned = np.rot90(motif.T if rng.random() < 0.5 else motif, int(rng.integers(4)))
        grid[_QUADRANTS[quadrant]][y : y + 12, x : x + 12] = turned
    return grid


def _mirror(rng: Generator, shift: int = 0) -> _Grid:
    """Blobs that are symmetric about a vertical line, `shift` half pixels from the middle."""
    return _blobs(rng)[_ROWS, np.minimum(_COLUMNS, SIDE - 1 + shift - _COLUMNS)]


def _mirror_off_centre(rng: Generator) -> _Grid:
    return _mirror(rng, int(rng.integers(-16, 17)))


def _mirror_broken(rng: Generator) -> _Grid:
    """Halves of two different pictures, in the same colours."""
    return _painted(rng, np.hstack([_smooth(rng)[:, :_HALF], _smooth(rng)[:, _HALF:]]))


def _collage(rng: Generator, makers: Sequence[Callable[[Generator], _Grid]]) -> _Grid:
    grid = np.empty((SIDE, SIDE), int)
    for quadrant in _QUADRANTS:
        grid[quadrant] = makers[int(rng.integers(len(makers)))](rng)[quadrant]
    return grid


def _unrelated(rng: Generator) -> _Grid:
    """Each quadrant comes from another picture."""
    return _collage(rng, [_nested, _nested, _crowd, _wallpaper, _mirror, _blobs, _noise])


def _unrelated_nested(rng: Generator) -> _Grid:
    return _collage(rng, [_nested])


FAMILIES: dict[str, Callable[[Generator], _Grid]] = {
    "noise": _noise,
    "specks": _specks,
    "blocks": _blocks,
    "flat": _flat,
    "gradient": _gradient,
    "bands": _bands,
    "stripes": _stripes,
    "lines": _lines,
    "blobs": _blobs,
    "wallpaper": _wallpaper,
    "sprites": _sprites,
    "crowd": _crowd,
    "nested": _nested,
    "pair": _pair,
    "unrelated": _unrelated,
    "unrelated nested": _unrelated_nested,
    "mirror": _mirror,
    "off-centre mirror": _mirror_off_centre,
    "broken mirror": _mirror_broken,
}
