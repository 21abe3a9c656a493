"""The arrays of a tree. The kernels trust them, so this module builds and checks them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._util.checks import Indices, frozen, packed, whole_number

Sizes: TypeAlias = "int | Sequence[Sizes]"


class CutIndex(NamedTuple):
    """A sequence's tree, arranged to find the lowest node that holds a stretch."""

    cuts: Indices
    """Where each leaf starts, and then the length."""
    leaves: Indices
    """Their nodes."""
    owners: Indices
    """A segment tree of maxima, whose entry `len(leaves) + i` is the node that makes cut i."""
    spans: Indices
    depths: Indices
    join_of: Indices
    """-1 for a leaf."""


@dataclass(frozen=True, eq=False)
class Layout:
    """A tree's nodes as flat, read-only arrays, for coders that walk trees themselves.

    Nodes stand deepest first, then in reading order: parts precede their whole, and the root is last.
    So in a sequence's tree the joins' parts, read in order, are simply all the nodes before the root.
    """

    spans: Indices
    """(node, axis, 2): where each node starts and stops."""
    depths: Indices
    """How far each node lies below the root."""
    first_part: Indices
    """Node i's parts are `parts[first_part[i]:first_part[i + 1]]`. A leaf has none."""
    parts: Indices

    def __post_init__(self) -> None:
        for array in self.arrays:
            frozen(array)

    @property
    def arrays(self) -> tuple[Indices, Indices, Indices, Indices]:
        return self.spans, self.depths, self.first_part, self.parts

    def parts_of(self, node: int) -> Indices:
        return self.parts[self.first_part[node] : self.first_part[node + 1]]

    @cached_property
    def joins(self) -> Indices:
        """The nodes that have parts, in the order of `Profile.bits`."""
        return frozen(np.flatnonzero(np.diff(self.first_part)))

    @cached_property
    def join_of(self) -> Indices:
        """For each node that has parts, its place among the joins."""
        return frozen(np.cumsum(np.diff(self.first_part) > 0, dtype=np.int64) - 1)

    @cached_property
    def cut_index(self) -> CutIndex:
        counts, spans = np.diff(self.first_part), np.ascontiguousarray(self.spans[:, 0])
        leaves = np.flatnonzero(counts == 0)
        leaves = leaves[np.argsort(spans[leaves, 0])]
        cuts, owners = np.append(spans[leaves, 0], spans[-1, 1]), np.zeros(2 * len(leaves), np.int64)
        wholes = np.repeat(np.arange(len(spans)), counts)
        inner = spans[self.parts, 0] > spans[wholes, 0]
        owners[len(leaves) + np.searchsorted(cuts, spans[self.parts[inner], 0])] = wholes[inner]
        stop = len(leaves)
        while stop > 1:
            start = (stop + 1) // 2
            owners[start:stop], stop = owners[2 * start : 2 * stop].reshape(-1, 2).max(axis=1), start
        return CutIndex(cuts, leaves, owners, spans, self.depths, np.where(counts > 0, self.join_of, -1))

    @cached_property
    def work(self) -> int:
        """The symbols or pixels in all nodes together, which is what a walk has to fit."""
        return int(np.diff(self.spans)[..., 0].prod(axis=1).sum())

    @cached_property
    def is_chain(self) -> bool:
        """Whether each join adds one leaf to all that is before it."""
        return np.array_equal(self.first_part[1:], np.arange(len(self.spans)) // 2 * 2)


def checked(*arrays: Indices) -> Layout:
    """The layout of a caller's arrays, if they describe a tree whose parts tile their wholes."""
    if all(isinstance(array, np.ndarray) and array.dtype.kind in "iu" for array in arrays):
        layout = Layout(*(packed(array, np.int64).copy() for array in arrays))
        if _is_linked(layout) and _is_nested(layout):
            if not _is_tiled(layout):
                raise ValueError("the tree's parts overlap or leave a gap; they must tile their whole")
            return layout
    raise ValueError("these arrays are no tree; make one with Tree.from_cuts or Tree.from_sizes")


def _is_linked(layout: Layout) -> bool:
    """Whether the nodes stand in order, and each but the root is a part of one that is a depth higher."""
    _, depths, first_part, parts = layout.arrays
    nodes = depths.size
    if (depths.shape, first_part.shape, parts.shape) != ((nodes,), (nodes + 1,), (nodes - 1,)):
        return False
    return bool(
        (depths[-1], first_part[0], first_part[-1]) == (0, 0, nodes - 1)
        and (depths[:-1] >= depths[1:]).all()
        and (first_part[:-1] <= first_part[1:]).all()
        and np.array_equal(np.sort(parts), np.arange(nodes - 1))
        and np.array_equal(depths[parts], np.repeat(depths + 1, np.diff(first_part)))
    )


def _is_nested(layout: Layout) -> bool:
    """Whether the root starts at 0, and every part lies within its whole and is not empty."""
    spans, depths, first_part, parts = layout.arrays
    if spans.shape not in ((len(depths), 1, 2), (len(depths), 2, 2)):
        return False
    starts, stops, counts = spans[..., 0], spans[..., 1], np.diff(first_part)
    return bool(
        not starts[-1].any()
        and (starts < stops).all()
        and (np.repeat(starts, counts, axis=0) <= starts[parts]).all()
        and (np.repeat(stops, counts, axis=0) >= stops[parts]).all()
        and (starts[0].size == 2 or (parts[:-1] < parts[1:]).all())  # a sequence's parts are in order
    )


def _is_tiled(layout: Layout) -> bool:
    """Whether each whole's parts cover it exactly once, and a sequence's parts do so from left to right."""
    spans, joins, parts = layout.spans, layout.joins, layout.parts
    if not len(joins):
        return True
    if spans.shape[1] == 1:
        expected = np.roll(spans[parts, 0, 1], 1)  # a part starts where the one before it stops,
        expected[layout.first_part[joins]] = spans[joins, 0, 0]  # or where its whole starts
        last = parts[layout.first_part[joins + 1] - 1]
        return np.array_equal(spans[parts, 0, 0], expected) and np.array_equal(
            spans[last, 0, 1], spans[joins, 0, 1]
        )
    # Give a rectangle's corners alternating signs. Parts tile a whole just if their corners cancel its own.
    nodes = np.concatenate([parts, joins])
    owners = np.concatenate([np.repeat(np.arange(len(spans)), np.diff(layout.first_part)), joins])
    signs = np.repeat([1, -1], [len(parts), len(joins)])
    ends = list(product((0, 1), repeat=2))
    corners = np.concatenate(
        [np.column_stack([owners, spans[nodes, 0, a], spans[nodes, 1, b]]) for a, b in ends]
    )
    weights = np.concatenate([signs * (-1) ** (a + b) for a, b in ends])
    return not np.bincount(np.unique(corners, axis=0, return_inverse=True)[1].ravel(), weights).any()


def nested(sizes: Sequence[Sizes]) -> Layout:
    """The tree of a sequence, from nested lists of its leaves' lengths."""
    nodes: list[Any] = [sizes]  # breadth first; the loop reads what it appends
    depths, parts, met = [0], [], set()
    for index, node in enumerate(nodes):
        if not isinstance(node, list | tuple):
            nodes[index] = whole_number("a leaf's size", node, least=1, most=2**31)
            parts.append(range(0))
            continue
        if len(node) < 2:
            raise ValueError(f"a join needs two parts or more, but one list in the tree has {len(node)}")
        met.add(id(node))
        if depths[index] >= len(met):  # a path through more lists than there are
            raise ValueError("a list in the tree contains itself")
        parts.append(range(len(nodes), len(nodes) + len(node)))
        nodes.extend(node)
        depths.extend([depths[index] + 1] * len(node))

    lengths, starts = [0] * len(nodes), [0] * len(nodes)
    for index in reversed(range(len(nodes))):
        lengths[index] = sum(lengths[part] for part in parts[index]) if parts[index] else nodes[index]
    for index, start in enumerate(starts):
        for part in parts[index]:
            starts[part] = start
            start += lengths[part]

    order = np.argsort(np.negative(depths), kind="stable")
    spans = np.array([[[starts[i], starts[i] + lengths[i]]] for i in order], np.int64)
    first_part = np.cumsum([0, *(len(parts[i]) for i in order)], dtype=np.int64)
    return Layout(
        spans, np.array(depths, np.int64)[order], first_part, np.arange(len(nodes) - 1, dtype=np.int64)
    )


def grid(shape: tuple[int, ...], branching: int, deepest: int) -> Layout:
    """Each axis of each node cut into `branching` parts, down to the depth `deepest`."""
    axes = len(shape)
    corners = np.indices((branching,) * axes).reshape(axes, 1, -1)
    spans, depths, parts = [], [], []
    below = done = 0  # where the level below starts, and where it ends
    for depth in range(deepest, -1, -1):
        side = branching**depth
        cells = np.indices((side,) * axes, np.int64).reshape(axes, -1)
        spans.append((cells.T[:, :, None] + [0, 1]) * np.array(shape)[:, None] // side)
        depths.append(np.full(cells.shape[1], depth, np.int64))
        if depth < deepest:
            finer = tuple(branching * cells[:, :, None] + corners)
            parts.append(below + np.ravel_multi_index(finer, (branching * side,) * axes).ravel())
        below, done = done, done + cells.shape[1]
    node_depths = np.concatenate(depths)
    first_part = np.concatenate([[0], np.cumsum((node_depths < deepest) * branching**axes)])
    return Layout(np.ascontiguousarray(np.concatenate(spans)), node_depths, first_part, np.concatenate(parts))


def grid_depth(length: int, branching: int, leaf: int) -> int:
    """The deepest that `grid` can go with leaves of at least `leaf`."""
    depth = 0
    while leaf * branching ** (depth + 1) <= length:
        depth += 1
    return depth


def chain(cuts: Indices, across: tuple[int, ...]) -> Layout:
    """All before each piece, joined with that piece. `cuts` divide the first axis; the others stay whole."""
    pieces = len(cuts) - 1
    spans = np.zeros((2 * pieces - 1, 1 + len(across), 2), np.int64)  # prefix, piece, prefix, …, root
    spans[:, 1:, 1] = across
    spans[0::2, 0, 1] = cuts[1:]
    spans[1::2, 0, 0], spans[1::2, 0, 1] = cuts[1:-1], cuts[2:]
    nodes = np.arange(len(spans), dtype=np.int64)
    first_part = np.concatenate([[0], nodes // 2 * 2])
    return Layout(spans, pieces - 1 - nodes // 2, first_part, nodes[:-1])


def even_cuts(length: int, pieces: int) -> Indices:
    """The positions, from 0 to `length`, that cut it into nearly equal pieces."""
    return np.arange(pieces + 1, dtype=np.int64) * length // pieces
