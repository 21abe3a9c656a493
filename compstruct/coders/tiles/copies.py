"""Finds every copy of a rectangle in a grid: shifted, turned or mirrored, and with a few wrong cells."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..._util.checks import Codes, Indices

_BLOCK = 5  # the largest side of the blocks by which copies are looked up
_COMPARED = 2**22  # cells at a time
_ACROSS, _DOWN = np.uint32(0x9E3779B1), np.uint32(0x85EBCA77)


def oriented(cells: NDArray[Any], orientation: int) -> NDArray[Any]:
    """The cells as a copy of that orientation has them. This undoes what `Pattern.orientations` describes."""
    cells = cells[:: -1 if orientation & 2 else 1, :: -1 if orientation & 1 else 1]
    return cells.T if orientation & 4 else cells


class CopyFinder:
    """An index of a grid's square blocks.

    A copy with k wrong cells has all but k of the motif's disjoint blocks intact, so none is missed.
    """

    def __init__(self, grid: Codes) -> None:
        self._grid = grid.astype(np.min_scalar_type(grid.max()))
        self._indexes: dict[int, tuple[NDArray[np.uint32], Codes]] = {}

    def copies(self, motif: Codes, allowed: int) -> Indices:
        """Rows of (top, left, bottom, right, orientation, wrong cells), in reading order.

        A periodic motif matches at every period. So the copies are taken closest first, and one whose centre
        lies in an earlier one is left out.
        """
        distinct = {(own.shape, own.tobytes()): o for o in range(7, -1, -1) for own in [oriented(motif, o)]}
        side = next((s for s in range(min(_BLOCK, *motif.shape), 1, -1) if _varied(motif, s) > allowed), 1)
        found = np.concatenate([self._matches(motif, o, side, allowed) for o in distinct.values()])
        taken, kept = np.zeros(self._grid.shape, bool), []
        for row in found[np.lexsort(found.T[[4, 1, 0, 5]])].tolist():
            top, left, bottom, right = row[:4]
            rows, columns = top + bottom, left + right
            if not taken[(rows - 1) // 2 : rows // 2 + 1, (columns - 1) // 2 : columns // 2 + 1].any():
                taken[top:bottom, left:right] = True
                kept.append(row)
        return np.array(sorted(kept), np.int64)

    def _matches(self, motif: Codes, orientation: int, side: int, allowed: int) -> Indices:
        cells = np.ascontiguousarray(oriented(motif, orientation), self._grid.dtype)
        tops, lefts = self._candidates(cells, side, allowed)
        if not len(tops):
            return np.empty((0, 6), np.int64)
        windows = sliding_window_view(self._grid, cells.shape)
        wrong, step = np.empty(len(tops), np.int64), max(1, _COMPARED // cells.size)
        for start in range(0, len(tops), step):
            some = slice(start, start + step)
            wrong[some] = (windows[tops[some], lefts[some]] != cells).reshape(-1, cells.size).sum(1, np.int32)
        tops, lefts, wrong = (own[wrong <= allowed] for own in (tops, lefts, wrong))
        ends = tops + cells.shape[0], lefts + cells.shape[1]
        return np.column_stack([tops, lefts, *ends, np.full_like(tops, orientation), wrong])

    def _candidates(self, cells: Codes, side: int, allowed: int) -> tuple[Indices, Indices]:
        """The corners at which enough of the motif's rarest blocks are found."""
        hashes, order = self._index(side)
        own = _hashes(cells, side)[::side, ::side]
        starts, stops = (np.searchsorted(hashes, own.ravel(), end) for end in ("left", "right"))
        counts = stops - starts
        rarest = np.argsort(counts, kind="stable")[: 2 * allowed + 2]
        if not counts[rarest[allowed]]:  # more blocks are missing than a copy may lack
            return rarest[:0], rarest[:0]
        rarest = rarest[counts[rarest] <= 4 * counts[rarest[allowed]]]  # the spare ones only thin the result

        hits = np.concatenate([order[starts[block] : stops[block]] for block in rarest])
        rows, columns = (
            np.repeat(at, counts[rarest]) for at in np.divmod(rarest.astype(np.int32), own.shape[1])
        )
        height, width = self._grid.shape
        tops, lefts = np.divmod(hits, width - side + 1)
        tops, lefts = tops - side * rows, lefts - side * columns
        fits = (tops >= 0) & (lefts >= 0) & (tops <= height - len(cells)) & (lefts <= width - cells.shape[1])
        corners, votes = np.unique((tops * width + lefts)[fits], return_counts=True)
        return np.divmod(corners[votes >= len(rarest) - allowed], width)

    def _index(self, side: int) -> tuple[NDArray[np.uint32], Codes]:
        if side not in self._indexes:
            hashes = _hashes(self._grid, side).ravel()
            order = np.argsort(hashes).astype(np.int32)
            self._indexes[side] = hashes[order], order
        return self._indexes[side]


def _hashes(cells: Codes, side: int) -> NDArray[np.uint32]:
    """A hash of the block at each corner."""
    hashes = cells.astype(np.uint32)
    for factor in _ACROSS, _DOWN:
        lines, count = hashes.T, hashes.shape[1] - side + 1
        hashes = lines[:count].copy()
        for i in range(1, side):
            hashes *= factor
            hashes += lines[i : i + count]
    return hashes


def _varied(cells: Codes, side: int) -> int:
    """How many of the disjoint blocks have two colours or more. The others would be found all over."""
    blocks = sliding_window_view(cells, (side, side))[::side, ::side]
    return int(np.count_nonzero((blocks != blocks[..., :1, :1]).any(axis=(2, 3))))
