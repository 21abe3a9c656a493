"""The patterns of a grid: the motifs of its model, each with all its copies. No score depends on them."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._util.checks import Codes, Indices
from ..._util.parallel import parallel_map
from ...core.patterns import Copies, Patterns
from ...core.rules import RuleName
from ._kernel import Workspace
from .copies import CopyFinder, oriented

_ERROR = 5  # bits for a wrong cell, as in the kernel
_ERROR_SHARE = 1 / 8  # of a motif's weight, which the wrong cells of one copy may cost


class Box(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)


@dataclass(frozen=True, eq=False)
class Motif:
    box: Box
    """The copy that the others are compared with."""
    copies: Indices
    """As `CopyFinder.copies` gives them."""
    symmetries: tuple[int, ...]
    weight: float
    """The bits of its cells, with no rule."""

    @property
    def area(self) -> int:
        return (self.box.bottom - self.box.top) * (self.box.right - self.box.left)

    @property
    def recurs(self) -> bool:
        return len(self.copies) > 1 or bool(self.symmetries)

    @property
    def bits(self) -> float:
        return self.weight / (1 + len(self.symmetries))

    def saved_bits(self, rule_bits: int) -> float:
        """The weight of all that its copies cover, less the cost of one, of the rules and of the errors."""
        places = self.copies[:, :4] - np.tile(self.copies[:, :2].min(axis=0), 2)
        covered = np.zeros(places[:, 2:].max(axis=0), bool)
        for place in places.tolist():
            covered[Box(*place).slices] = True
        rules = len(places) - 1 + math.log2(1 + len(self.symmetries))
        cost = self.bits + rules * rule_bits + _ERROR * self.copies[:, 5].sum()
        return float(self.weight * np.count_nonzero(covered) / self.area - cost)

    def scale(self) -> int:
        """The side of the smallest square that holds two copies, or the only one."""
        starts, stops = self.copies[:, :2], self.copies[:, 2:4]
        best = int((stops.max(axis=0) - starts.min(axis=0)).max())
        least = int((stops[0] - starts[0]).max())
        for gap in range(1, len(starts)):
            if (starts[gap:, 0] - starts[:-gap, 0]).min() >= best or best == least:
                break
            sides = np.maximum(stops[gap:], stops[:-gap]) - np.minimum(starts[gap:], starts[:-gap])
            best = min(best, int(sides.max(axis=1).min()))
        return best


@dataclass(frozen=True, eq=False)
class _Source:
    """The `PatternSource` of motifs that are listed largest first."""

    motifs: list[Motif]
    excerpt: Callable[[tuple[slice, ...]], Any]

    def text(self, rule: int) -> Any:
        return self.excerpt(self.motifs[rule].box.slices)

    def body(self, rule: int) -> tuple[Hashable, ...]:
        box, parts, names = np.array([self.motifs[rule].box]), np.empty((0, 4), np.int64), []
        for index, motif in enumerate(self.motifs[rule + 1 :], rule + 1):
            inside = motif.copies[_within(motif.copies, box), :4]
            inside = inside[~_within(inside, parts)]
            parts = np.concatenate([parts, inside])
            names += [RuleName(index)] * len(inside)
        return tuple(names[i] for i in np.lexsort(parts.T[[1, 0]]))

    def copies(self, rule: int) -> Copies:
        motif = self.motifs[rule]
        return Copies(motif.copies[:, :4], None, motif.copies[:, 4], motif.copies[:, 5], motif.symmetries)

    def lines(self, rule: int) -> None:
        return None


def patterns_of(pixels: Codes, excerpt: Callable[[tuple[slice, ...]], Any]) -> Patterns:
    """The patterns of an (H, W, C) image, whose cells in the user's values come from `excerpt`."""
    grid = _colours(pixels)
    rule_bits = 2 * (max(12, (grid.size - 1).bit_length()) + 3) + 6
    motifs = _maximal(sorted(_motifs(grid), key=lambda motif: -motif.area))
    saved_bits = np.array([motif.saved_bits(rule_bits) for motif in motifs])
    return Patterns(
        _Source(motifs, excerpt),
        lengths=np.array([motif.area for motif in motifs], np.int64),
        scales=np.array([motif.scale() for motif in motifs], np.int64),
        bits=np.array([motif.bits for motif in motifs]),
        saved_bits=saved_bits,
        merits=saved_bits,
    )


def _colours(pixels: Codes) -> Codes:
    """One number from 0 up for each pixel."""
    grid = np.zeros(pixels.shape[:2], np.int64)
    for channel in np.moveaxis(pixels, 2, 0):
        grid = np.unique((grid << 32) + channel, return_inverse=True)[1].reshape(grid.shape)
    return grid.astype(np.int32)


def _motifs(grid: Codes) -> Iterator[Motif]:
    """A model has no rule for a piece of a larger motif, however often that piece recurs.

    So what the motifs explain is blanked and the rest is fitted again, until that finds no more.
    """
    finder, rest, ground = CopyFinder(grid), grid.copy(), np.bincount(grid.ravel()).argmax()
    seen, explained = set[tuple[int, ...]](), np.zeros(grid.shape, bool)
    for fit in itertools.count():
        for uses in _rules(rest):
            source, copy = (Box(*place) for place in uses[:2, [0, 2, 1, 3]].tolist())
            box, wrong = _unit(rest, source, copy, *uses[1, 4:].tolist())
            if (box := _without_margin(rest, box)) not in seen and grid[box.slices].size:
                motif = _motif(grid, finder, box, wrong)
                seen.update([box], map(tuple, motif.copies[:, :4].tolist()))
                if motif.recurs:
                    _mark_repeats(explained, motif)
                    yield motif
                    continue
                if fit == 0:
                    yield _as_fitted(grid, finder, uses)
            _mark_copy(explained, source, copy, uses[1, 4])  # or the rule would go on hiding its pieces
        if (rest[explained] == ground).all():
            return
        rest[explained] = ground


def _motif(grid: Codes, finder: CopyFinder, box: Box, wrong: int) -> Motif:
    cells, weight = grid[box.slices], _weight(grid, box)
    allowed = min(max(wrong, int(weight * _ERROR_SHARE / _ERROR)), cells.size // 2)
    return Motif(box, finder.copies(cells, allowed), _symmetries(cells, allowed), weight)


def _as_fitted(grid: Codes, finder: CopyFinder, uses: Indices) -> Motif:
    """A rule of the model whose period or symmetry is too damaged to stand alone keeps its own source."""
    pair = uses[:2, [0, 2, 1, 3, 4, 5]]
    motif = _motif(grid, finder, Box(*pair[0, :4].tolist()), int(pair[1, 5]))
    return motif if motif.recurs else replace(motif, copies=np.array(sorted(pair.tolist())))


def _rules(grid: Codes) -> list[Indices]:
    """The uses of each rule of the grid's model, as the kernel gives them for a tree of one node."""
    spans = np.array([[[0, side] for side in grid.shape]], np.int64)
    tree = spans, np.zeros(1, np.int64), np.zeros(2, np.int64), np.zeros(0, np.int64)

    def explain(image: Codes, cancelled: Codes) -> list[tuple[float, Indices]]:
        return Workspace(cancelled).explain(image, *tree, False, np.ones(1, np.uint8))[0]

    [rules] = parallel_map(explain, [grid[:, :, None]], 1)
    return [uses for _, uses in rules]


def _unit(grid: Codes, source: Box, copy: Box, orientation: int, wrong: int) -> tuple[Box, int]:
    """What a rule repeats, and the wrong cells of its copy. That is its source, unless the copy overlaps it.

    A shifted copy then repeats one period, and any other makes a symmetric shape with its source.
    """
    (starts, stops), (others, other_stops) = np.reshape([source, copy], (2, 2, 2))
    shift, overlap = abs(others - starts), (np.maximum(starts, others), np.minimum(stops, other_stops))
    share = np.prod((overlap[1] - overlap[0]).clip(0) / (stops - starts))
    if orientation and share > 1 / 2:
        starts, stops = (
            overlap if shift.all() else (np.minimum(starts, others), np.maximum(stops, other_stops))
        )
    elif not orientation and share > 1 / 4:
        cuts = grid[source.slices][shift[0]], grid[source.slices][:, shift[1]]
        axis = np.argmin(np.where(shift, [np.count_nonzero(np.diff(cut)) for cut in cuts], np.inf))
        stops[axis], wrong = starts[axis] + shift[axis], 0
    return Box(*starts.tolist(), *stops.tolist()), wrong


def _without_margin(grid: Codes, box: Box) -> Box:
    """A rule takes in some flat ground, which a copy that stands beside something else would lack."""
    cells = grid[box.slices]
    margins = [np.argmax((lines != lines[0, 0]).any(axis=1)) for lines in (cells, cells.T)]
    margins += [-np.argmax((lines != lines[0, 0]).any(axis=1)) for lines in (cells[::-1], cells.T[::-1])]
    return Box(*np.add(box, margins).tolist())


def _weight(grid: Codes, box: Box) -> float:
    """The weight of a motif as the kernel defines it, with the flat margin that it has in the grid."""
    cells, around = grid[box.slices], grid[tuple(slice(max(s.start - 1, 0), s.stop + 1) for s in box.slices)]
    colours = np.concatenate([around[0], around[-1], around[:, 0], around[:, -1]])
    if 2 * np.count_nonzero(colours == (ground := np.bincount(colours).argmax())) > len(colours):
        cells = np.pad(cells, 2, constant_values=ground)
    height, width = (max(side - 2, 0) for side in cells.shape)
    window = [cells[y : y + height, x : x + width] for y in range(3) for x in range(3)]
    count = np.ones((height, width), np.uint8)
    for i in range(1, 9):
        count += np.all([window[i] != earlier for earlier in window[:i]], axis=0)
    flat_rows = np.all([window[i] == window[i - i % 3] for i in range(9)], axis=0)
    flat_columns = np.all([window[i] == window[i % 3] for i in range(9)], axis=0)
    return float(np.bincount(count[~flat_rows & ~flat_columns], minlength=10)[1:] @ np.log2(range(1, 10)))


def _symmetries(cells: Codes, allowed: int) -> tuple[int, ...]:
    others = range(1, 8 if cells.shape[0] == cells.shape[1] else 4)
    return tuple(o for o in others if np.count_nonzero(oriented(cells, o) != cells) <= allowed)


def _mark_repeats(explained: NDArray[np.bool_], motif: Motif) -> None:
    """Mark all the copies but the most intact, and in that one all that follows from its symmetry."""
    copies = [explained[Box(*place).slices] for place in motif.copies[:, :4].tolist()]
    most_intact = np.argmin([np.count_nonzero(copy) for copy in copies])
    kept = copies[most_intact].T if motif.copies[most_intact, 4] & 4 else copies[most_intact]
    marks, numbers = kept.copy(), np.arange(kept.size).reshape(kept.shape)
    for copy in copies:
        copy[:] = True
    for orientation in motif.symmetries:
        marks |= oriented(numbers, orientation) < numbers
    kept[:] = marks


def _mark_copy(explained: NDArray[np.bool_], source: Box, copy: Box, orientation: int) -> None:
    """Mark one rule's copy. Where the two overlap, the earlier of a cell and its source stays."""
    width = explained.shape[1]
    sources, cells = (np.add.outer(width * np.r_[b.slices[0]], np.r_[b.slices[1]]) for b in (source, copy))
    overlaps = (np.maximum(source[:2], copy[:2]) < np.minimum(source[2:], copy[2:])).all()
    explained.flat[np.maximum(cells, oriented(sources, orientation)) if overlaps else cells] = True


def _maximal(motifs: list[Motif]) -> list[Motif]:
    """Leave out each that is only a piece of an earlier one, with no more copies and no more symmetry."""
    kept, firsts = list[Motif](), np.zeros((len(motifs), 4), np.int64)
    counts = np.zeros(len(motifs), np.int64)
    for motif in motifs:
        alike = np.flatnonzero(counts == len(motif.copies))
        first = motif.copies[0, :4]
        near = (firsts[alike, :2] <= first[:2]).all(axis=1) & (firsts[alike, 2:] >= first[2:]).all(axis=1)
        if not any(
            len(kept[i].symmetries) >= len(motif.symmetries) and _within(motif.copies, kept[i].copies).all()
            for i in alike[near]
        ):
            firsts[len(kept)], counts[len(kept)] = motif.copies[0, :4], len(motif.copies)
            kept.append(motif)
    return kept


def _within(inner: Indices, outer: Indices) -> NDArray[np.bool_]:
    """For each inner place, whether an outer one holds it."""
    held = np.zeros(len(inner), bool)
    for place in outer:
        held |= (inner[:, :2] >= place[:2]).all(axis=1) & (inner[:, 2:4] <= place[2:4]).all(axis=1)
    return held
