"""The arrays of a tree. The kernels trust them, so this module builds and checks them."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._util.checks import Indices, packed, whole_number

Sizes: TypeAlias = "int | Sequence[Sizes]"


class Layout(NamedTuple):
    """Nodes stand deepest first, then in reading order: parts precede their whole, and the root is last.

    So in a sequence's tree the joins' parts, read in order, are simply all the nodes before the root.
    """

    spans: Indices  # (node, axis, start or stop)
    depths: Indices
    first_part: Indices  # node i's parts are parts[first_part[i]:first_part[i + 1]]
    parts: Indices


def checked(*arrays: Indices) -> Layout:
    """A layout's arrays, if a walk over them stays within the object and ends."""
    if all(isinstance(array, np.ndarray) and array.dtype.kind in "iu" for array in arrays):
        layout = Layout(*(packed(array, np.int64) for array in arrays))
        if _is_linked(layout) and _is_nested(layout):
            return layout
    raise ValueError("these arrays are no tree; make one with Tree.from_cuts or Tree.from_sizes")


def _is_linked(layout: Layout) -> bool:
    """Whether the nodes stand in order, and each but the root is a part of one that is a depth higher."""
    _, depths, first_part, parts = layout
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
    spans, depths, first_part, parts = layout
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


def nested(sizes: Sequence[Sizes]) -> Layout:
    """From nested lists of the leaves' lengths."""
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
    return Layout(spans, np.array(depths, np.int64)[order], first_part, np.arange(len(nodes) - 1))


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
    return np.arange(pieces + 1, dtype=np.int64) * length // pieces
