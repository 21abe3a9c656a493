"""The mutations of a grid. Each changes an (H, W) array of colours in place, and colour 0 is the ground.

The order of their random draws decides what a seed gives, so a change to it changes every resumed run.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from numpy.typing import NDArray

Grid: TypeAlias = NDArray[np.uint8]
Mutation: TypeAlias = Callable[[Generator, Grid, int], None]
"""It takes the generator, the grid and the number of colours."""

_FEW_CANDIDATES = 16  # so few windows are compared whole, and no longer pixel by pixel


def redraw(rng: Generator, grid: Grid, colours: int) -> None:
    """Fill a small block with random colours."""
    block = grid[_place(rng, grid, 2, 6)]
    block[:] = rng.integers(colours, size=block.shape)


def paint(rng: Generator, grid: Grid, colours: int) -> None:
    """Fill a block with one colour."""
    grid[_place(rng, grid, 2, 10)] = rng.integers(colours)


def erase(rng: Generator, grid: Grid, colours: int) -> None:
    """Fill a block with the ground."""
    grid[_place(rng, grid, 2, 16)] = 0


def copy(rng: Generator, grid: Grid, colours: int) -> None:
    """Copy a block to anywhere. Half of the copies get a random orientation."""
    block = grid[_place(rng, grid, 4, len(grid) // 2)]
    if rng.random() < 0.5:
        block = _oriented(block, int(rng.integers(8)))
    top, left = rng.integers(np.subtract(grid.shape, block.shape) + 1).tolist()
    _paste(grid, block, top, left)


def fold(rng: Generator, grid: Grid, colours: int) -> None:
    """Put a block's mirror image right beside it."""
    view = _oriented(grid, int(rng.integers(8)))
    rows, columns = _place(rng, view, 4, len(grid) // 2)
    _paste(view, view[rows, columns][::-1], rows.stop, columns.start)


def rosette(rng: Generator, grid: Grid, colours: int) -> None:
    """Fold a block along both axes, so that it occurs four times."""
    view = _oriented(grid, int(rng.integers(4)))
    rows, columns = _place(rng, view, 3, len(grid) // 4)
    pair = np.hstack([view[rows, columns], view[rows, columns][:, ::-1]])
    _paste(view, np.vstack([pair, pair[::-1]]), rows.start, columns.start)


def reflect(rng: Generator, grid: Grid, colours: int) -> None:
    """Fold the whole grid along a line near its middle."""
    view, side = _oriented(grid, int(rng.integers(8))), len(grid)
    line = side // 2 + int(rng.integers(-(side // 8), side // 8 + 1))
    _paste(view, view[:line][::-1], line, 0)


def revise(rng: Generator, grid: Grid, colours: int) -> None:
    """Redraw or erase a few pixels of a motif, in all of its copies at once.

    Any other mutation of a motif that is used many times breaks a repeat, and so is seldom kept.
    """
    inked = np.argwhere(grid)
    if not len(inked):
        return
    sides = np.minimum(rng.integers(5, 13, size=2), grid.shape)
    top, left = np.clip(rng.choice(inked) - rng.integers(sides), 0, grid.shape - sides).tolist()
    motif = grid[top : top + sides[0], left : left + sides[1]].copy()
    revised = motif.copy()
    block = revised[_place(rng, revised, 2, 4)]
    block[:] = rng.integers(colours, size=block.shape) if rng.random() < 0.7 else 0

    before, (rows, columns) = grid.copy(), np.nonzero(revised != motif)
    for orientation in range(8):
        tops, lefts = _occurrences(_oriented(before, orientation), motif)
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
            _oriented(grid, orientation)[tops + row, lefts + column] = revised[row, column]


MUTATIONS: dict[str, Mutation] = {
    mutation.__name__: mutation for mutation in (redraw, paint, erase, copy, fold, rosette, reflect, revise)
}


def _place(rng: Generator, grid: Grid, least: int, most: int) -> tuple[slice, slice]:
    """A random block whose sides lie in this range, as far as the grid allows. `most` outranks `least`."""
    sides = np.minimum(rng.integers(min(least, most), most + 1, size=2), grid.shape)
    top, left = rng.integers(grid.shape - sides + 1).tolist()
    return slice(top, top + int(sides[0])), slice(left, left + int(sides[1]))


def _oriented(grid: Grid, orientation: int) -> Grid:
    """A view in one of the eight orientations of a square."""
    view = grid.T if orientation & 4 else grid
    return view[:: -1 if orientation & 2 else 1, :: -1 if orientation & 1 else 1]


def _paste(grid: Grid, block: Grid, top: int, left: int) -> None:
    """What would lie beyond the bottom or the right edge is dropped. NumPy allows the two to overlap."""
    target = grid[top : top + block.shape[0], left : left + block.shape[1]]
    target[:] = block[: target.shape[0], : target.shape[1]]


def _occurrences(grid: Grid, motif: Grid) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The tops and the lefts of the exact copies of a motif that is not all ground."""
    windows = sliding_window_view(grid, motif.shape)
    (row, column), *others = np.argwhere(motif).tolist()
    tops, lefts = np.nonzero(windows[:, :, row, column] == motif[row, column])
    for row, column in others:
        if len(tops) <= _FEW_CANDIDATES:
            break
        same = grid[tops + row, lefts + column] == motif[row, column]
        tops, lefts = tops[same], lefts[same]
    same = (windows[tops, lefts] == motif).all(axis=(1, 2))
    return tops[same], lefts[same]
