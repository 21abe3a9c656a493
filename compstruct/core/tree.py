"""Trees that split an object into parts, recursively (§3)."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

import numpy as np

from .arrays import Floats, Indices, frozen
from .checks import whole_number

Sizes: TypeAlias = "int | Sequence[Sizes]"


class Tree:
    """Explicit cuts for objects of one shape. Get one from `Tree.from_sizes`, or as `Profile.tree`.

    A level is all the joins at one depth. Joins are listed finest level first, then in reading order.
    """

    def __init__(self, spans: Indices, depths: Indices, first_part: Indices, parts: Indices) -> None:
        # Nodes stand deepest first, then in reading order: parts precede their whole, and the root
        # is last. The kernels trust these arrays, so only this module builds them.
        self._spans = frozen(spans)  # (node, axis, start or stop)
        self._depths = frozen(depths)
        self._first_part = frozen(first_part)  # node i's parts are parts[first_part[i]:first_part[i + 1]]
        self._parts = frozen(parts)
        self._joins = np.flatnonzero(np.diff(first_part))

    @classmethod
    def from_sizes(cls, sizes: Sequence[Sizes]) -> Tree:
        """A tree over a sequence, from nested lists of its leaves' lengths: `[[4, 4], [3, 5, 6]]`."""
        if not isinstance(sizes, list | tuple):
            raise TypeError(f"give a tree's sizes as nested lists, such as [[4, 4], 8], not {sizes!r}")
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
        # Read in this order, the joins' parts are simply all the nodes before the root.
        return cls(spans, np.array(depths, np.int64)[order], first_part, np.arange(len(nodes) - 1))

    @cached_property
    def shape(self) -> tuple[int, ...]:
        """(length,) of a sequence, or (height, width) of an image."""
        return tuple(self._spans[-1, :, 1].tolist())

    @cached_property
    def join_spans(self) -> Indices:
        """(join, axis, 2): where each join's whole starts and stops."""
        return frozen(self._spans[self._joins])

    @cached_property
    def join_sizes(self) -> Indices:
        """The symbols or pixels in each join's whole."""
        sizes: Indices = np.diff(self.join_spans)[..., 0].prod(axis=1)
        return frozen(sizes)

    @cached_property
    def level_joins(self) -> Indices:
        """The number of joins in each level."""
        return frozen(np.bincount(self._depths[self._joins])[::-1].astype(np.int64))

    @cached_property
    def level_widths(self) -> Floats:
        """The mean width of each level's wholes."""
        widths = np.diff(self.join_spans)[:, -1, 0]
        return frozen(np.bincount(self._depths[self._joins], widths)[::-1] / self.level_joins)

    @cached_property
    def _join_of(self) -> Indices:
        """Per node that has parts: its place among the joins."""
        return frozen(np.cumsum(np.diff(self._first_part) > 0, dtype=np.int64) - 1)

    def tile(self, shape: tuple[int, ...]) -> Tree:
        """This tree, if it covers an object of that shape exactly."""
        if shape != self.shape:
            raise ValueError(
                f"the tree covers {describe_shape(self.shape)} but the object has {describe_shape(shape)}; "
                "give a tree of the object's size, or a BalancedTree"
            )
        return self

    def _root_alone(self) -> Tree:
        """The tree without any join: a walk of it just fits the root."""
        return Tree(self._spans[-1:], np.zeros(1, np.int64), np.zeros(2, np.int64), np.zeros(0, np.int64))

    def _to_lists(self) -> dict[str, Any]:
        """What `_from_lists` needs: flat lists, since JSON readers refuse deep nesting."""
        if len(self.shape) > 1:  # an image's tree is always balanced
            return {"shape": list(self.shape), "depth": len(self.level_joins)}
        leaves = np.flatnonzero(np.diff(self._first_part) == 0)
        sizes = np.diff(self._spans[leaves, 0])[:, 0]
        return {"parts": np.diff(self._first_part).tolist(), "leaves": sizes.tolist()}

    @classmethod
    def _from_lists(cls, **saved: Any) -> Tree:
        if "shape" in saved:
            shape = tuple(whole_number("a side", side, least=2, most=2**14) for side in saved["shape"][:2])
            return _halvings(
                shape, whole_number("depth", saved["depth"], least=1, most=min(shape).bit_length() - 1)
            )
        leaves, waiting = deque(saved["leaves"]), deque[Any]()
        for count in saved["parts"]:
            waiting.append([waiting.popleft() for _ in range(count)] if count else leaves.popleft())
        if leaves or len(waiting) != 1:
            raise ValueError("its tree's parts and leaves do not match")
        return cls.from_sizes(waiting[0])

    def __reduce__(self) -> tuple[Any, ...]:
        return Tree, (self._spans, self._depths, self._first_part, self._parts)  # frozen again on arrival

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Tree)
            and np.array_equal(self._spans, other._spans)
            and np.array_equal(self._depths, other._depths)
        )

    def __hash__(self) -> int:
        return hash(self._spans.tobytes())

    def __repr__(self) -> str:
        return f"<Tree: {describe_shape(self.shape)}, joins per level {self.level_joins.tolist()}>"


@dataclass(frozen=True, kw_only=True)
class BalancedTree:
    """The paper's tree, for any size: halves of a sequence, or quadrants of an image.

    It goes as deep as leaves of at least `leaf` along the shorter axis allow; by default 4 symbols,
    or 8 pixels a side. At depth d the cuts fall at ⌊i·n / 2^d⌋, so every level tiles the whole object.
    """

    leaf: int | None = None

    def __post_init__(self) -> None:
        if self.leaf is not None:
            object.__setattr__(self, "leaf", whole_number("leaf", self.leaf, least=1))

    def _leaf_for(self, shape: tuple[int, ...]) -> int:
        return self.leaf or (4 if len(shape) == 1 else 8)

    def tile(self, shape: tuple[int, ...]) -> Tree:
        """The cuts for a sequence of shape (length,) or an image of shape (height, width)."""
        leaf = self._leaf_for(shape)
        if min(shape) < 2 * leaf:
            raise ValueError(
                f"too short to measure: got {describe_shape(shape)}, and one join of two leaves "
                f"needs at least {describe_shape((2 * leaf,) * len(shape))}"
            )
        build = _remembered_halvings if math.prod(shape) <= 2**14 else _halvings
        return build(shape, (min(shape) // leaf).bit_length() - 1)


def describe_shape(shape: tuple[int, ...]) -> str:
    if len(shape) == 1:
        return f"{shape[0]:,} symbol{'s' * (shape[0] != 1)}"
    return f"{'×'.join(map(str, shape))} pixels"


def _halvings(shape: tuple[int, ...], deepest: int) -> Tree:
    axes = len(shape)
    corners = np.indices((2,) * axes).reshape(axes, 1, -1)
    spans, depths, parts = [], [], []
    below = done = 0  # where the level below starts, and where it ends
    for depth in range(deepest, -1, -1):
        cells = np.indices((2**depth,) * axes, np.int64).reshape(axes, -1)
        spans.append((cells.T[:, :, None] + [0, 1]) * np.array(shape)[:, None] >> depth)
        depths.append(np.full(cells.shape[1], depth, np.int64))
        if depth < deepest:
            halves = tuple(2 * cells[:, :, None] + corners)
            parts.append(below + np.ravel_multi_index(halves, (2 ** (depth + 1),) * axes).ravel())
        below, done = done, done + cells.shape[1]
    node_depths = np.concatenate(depths)
    first_part = np.concatenate([[0], np.cumsum((node_depths < deepest) * 2**axes)])
    return Tree(np.ascontiguousarray(np.concatenate(spans)), node_depths, first_part, np.concatenate(parts))


# Building a small tree takes longer than scoring a string on it.
_remembered_halvings = lru_cache(maxsize=128)(_halvings)
