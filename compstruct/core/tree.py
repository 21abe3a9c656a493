"""Trees that split an object into parts, recursively (§3)."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._util.checks import Floats, Indices, frozen, whole_number
from . import layout
from .cuts import NestedCuts, grouped, piece_cuts, sizes_of
from .layout import CutIndex, Layout, Sizes
from .objects import SEQUENCE, describe_shape, kind_of

_REMEMBERED = 2**14  # building a tree of up to this size takes longer than scoring an object on it


class Tree:
    """Explicit cuts for objects of one shape. Get one from `from_cuts`, `from_sizes` or `Profile.tree`.

    A level is all the joins at one depth below the root, whatever their widths. Joins are listed deepest
    level first, then in reading order. `layout` holds the nodes as arrays.
    """

    is_cut = True
    """False where it only names the levels and places of a one-fit profile, and cuts nothing."""

    def __init__(self, spans: Indices, depths: Indices, first_part: Indices, parts: Indices) -> None:
        """Takes the four arrays of a `layout`, and checks them."""
        self.layout = layout.checked(spans, depths, first_part, parts)

    @classmethod
    def from_sizes(cls, sizes: Sequence[Sizes]) -> Tree:
        """A tree over a sequence, from nested lists of its leaves' lengths: `[[4, 4], [3, 5, 6]]`."""
        if not isinstance(sizes, list | tuple):
            raise TypeError(f"give a tree's sizes as nested lists, such as [[4, 4], 8], not {sizes!r}")
        return tree_of(layout.nested(sizes))

    @classmethod
    def from_cuts(cls, cuts: NestedCuts) -> Tree:
        """A tree over a sequence, from nested lists of positions: `[[0, 4, 8], [8, 11, 16, 22]]`.

        Each list joins the parts that it holds: inner lists, and the leaves that its own positions mark.
        The parts must cover the sequence from 0, with no gap or overlap.
        """
        return cls.from_sizes(sizes_of(cuts))

    def to_cuts(self) -> list[Any]:
        """What `from_cuts` takes: a leaf is `[start, stop]`, and a join the list of its parts."""
        if len(self.shape) > 1:
            raise ValueError("only a sequence's tree is a list of cuts; for an image's, read join_spans")
        nodes: list[list[Any]] = []
        spans = self.layout.spans[:, 0].tolist()
        for span, (first, last) in zip(spans, pairwise(self.layout.first_part), strict=True):
            nodes.append(nodes[first:last] or span)
        return nodes[-1]

    @cached_property
    def shape(self) -> tuple[int, ...]:
        """(length,) of a sequence, or (height, width) of an image."""
        return tuple(self.layout.spans[-1, :, 1].tolist())

    @cached_property
    def join_spans(self) -> Indices:
        """(join, axis, 2): where each join's whole starts and stops."""
        return frozen(self.layout.spans[self.layout.joins])

    def part_spans(self, join: int) -> Indices:
        """(part, axis, 2): where each part of that join starts and stops."""
        return self.layout.spans[self.layout.parts_of(self.layout.joins[join])]

    @cached_property
    def join_sizes(self) -> Indices:
        """The symbols or pixels in each join's whole."""
        sizes: Indices = np.diff(self.join_spans)[..., 0].prod(axis=1)
        return frozen(sizes)

    @cached_property
    def level_joins(self) -> Indices:
        """The number of joins in each level."""
        return frozen(np.bincount(self.layout.depths[self.layout.joins])[::-1].astype(np.int64))

    @cached_property
    def level_widths(self) -> Floats:
        """The mean width of each level's wholes."""
        widths = np.diff(self.join_spans)[:, -1, 0]
        return frozen(np.bincount(self.layout.depths[self.layout.joins], widths)[::-1] / self.level_joins)

    @cached_property
    def join_count(self) -> int:
        return int(self.level_joins.sum())

    @cached_property
    def unrounded_levels(self) -> float:
        """What the score divides by: the number of levels, which for a balanced sequence is a logarithm."""
        return len(self.level_joins)

    @cached_property
    def divisors(self) -> Floats:
        """What each join's bits are divided by in its level: its size, or without cuts its level's width."""
        if self.is_cut:
            return frozen(self.join_sizes.astype(np.float64))
        return frozen(np.repeat(self.level_widths, self.level_joins))

    @property
    def cut_index(self) -> CutIndex | None:
        """The cuts, as the one-fit estimator reads them."""
        return self.layout.cut_index if self.is_cut else None

    def tile(self, shape: tuple[int, ...]) -> Tree:
        """This tree, if it covers an object of that shape exactly."""
        if shape != self.shape:
            raise ValueError(
                f"the tree covers {describe_shape(self.shape)} but the object has {describe_shape(shape)}; "
                "give a tree of the object's size, or one that fits any size: balanced, or a chain"
            )
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return (Tree, self.layout.arrays) if self.join_count else (root_alone, (self.shape,))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Tree)
            and (self.is_cut, self.unrounded_levels) == (other.is_cut, other.unrounded_levels)
            and np.array_equal(self.layout.spans, other.layout.spans)
            and np.array_equal(self.layout.depths, other.layout.depths)
        )

    def __hash__(self) -> int:
        return hash(self.layout.spans.tobytes())

    def __repr__(self) -> str:
        joins = self.level_joins
        levels = (
            f"joins per level {joins.tolist()}"
            if len(joins) <= 24
            else f"{joins.sum():,} joins in {len(joins):,} levels"
        )
        return f"<Tree: {describe_shape(self.shape)}, {levels}{'' if self.is_cut else ', uncut'}>"


class EvenTree(Tree):
    """The balanced tree of a sequence. Its nodes, millions for a genome, are built only if they are read."""

    def __init__(self, length: int, branching: int, leaf: int, is_cut: bool = True) -> None:
        if length < branching * leaf:
            raise too_short((length,), branching, (branching * leaf,))
        depth = layout.grid_depth(length, branching, leaf)
        self.shape, self.branching, self.leaf, self.is_cut = (length,), branching, leaf, is_cut
        self.level_joins = frozen(branching ** np.arange(depth - 1, -1, -1, dtype=np.int64))
        self.level_widths = frozen(length / self.level_joins)
        self.unrounded_levels = depth + math.log(length / (leaf * branching**depth), branching)

    @cached_property
    def layout(self) -> Layout:  # type: ignore[override]
        return layout.grid(self.shape, self.branching, len(self.level_joins))

    def __reduce__(self) -> tuple[Any, ...]:
        return EvenTree, (self.shape[0], self.branching, self.leaf, self.is_cut)


@dataclass(frozen=True, kw_only=True)
class BalancedTree:
    """The paper's tree, for any size: by default halves of a sequence, or quadrants of an image.

    Each axis is cut into `branching` parts, as deep as leaves of at least `leaf` along the shorter axis
    allow; by default 4 symbols, or 8 pixels a side. At depth d the cuts fall at ⌊i·n / branching^d⌋, so
    every level tiles the whole object.
    """

    leaf: int | None = None
    branching: int = 2

    def __post_init__(self) -> None:
        if self.leaf is not None:
            object.__setattr__(self, "leaf", whole_number("leaf", self.leaf, least=1))
        object.__setattr__(self, "branching", whole_number("branching", self.branching, least=2))

    def tile(self, shape: tuple[int, ...]) -> Tree:
        """The cuts for a sequence of shape (length,) or an image of shape (height, width)."""
        build = _remembered_balanced if math.prod(shape) <= _REMEMBERED else _balanced
        return build(shape, self.branching, self.leaf or kind_of(shape).balanced_leaf)

    def over(self, cuts: ArrayLike) -> Tree:
        """A tree whose leaves are a sequence's own pieces; `cuts` run from 0 to its length.

        Each join divides its pieces as evenly as it can, by their count. If `leaf` is given, a shorter
        piece is merged with the next.
        """
        return Tree.from_sizes(grouped(np.diff(piece_cuts(cuts, self.leaf or 1)).tolist(), self.branching))


def uncut(length: int) -> Tree:
    """The levels and places of the default tree, for a profile that cuts nothing."""
    build = _remembered_balanced if length <= _REMEMBERED else _balanced
    return build((length,), 2, SEQUENCE.balanced_leaf, False)


def tree_of(built: Layout) -> Tree:
    """The tree of a layout that this package has built, and that therefore needs no check."""
    tree = Tree.__new__(Tree)
    tree.layout = built
    return tree


@lru_cache(maxsize=128)
def root_alone(shape: tuple[int, ...]) -> Tree:
    """The tree without any join. A walk of it just fits the root."""
    spans = np.array([[(0, side) for side in shape]], np.int64)
    return tree_of(Layout(spans, np.zeros(1, np.int64), np.zeros(2, np.int64), np.zeros(0, np.int64)))


def too_short(shape: tuple[int, ...], parts: int, least: tuple[int, ...]) -> ValueError:
    """The error for an object that is smaller than `least`, the smallest with a join."""
    return ValueError(
        f"too short to measure: got {describe_shape(shape)}, and one join of "
        f"{'two' if parts == 2 else parts} leaves needs at least {describe_shape(least)}"
    )


def _balanced(shape: tuple[int, ...], branching: int, leaf: int, is_cut: bool = True) -> Tree:
    if len(shape) == 1:
        return EvenTree(shape[0], branching, leaf, is_cut)
    if min(shape) < branching * leaf:
        raise too_short(shape, branching, (branching * leaf,) * len(shape))
    return tree_of(layout.grid(shape, branching, layout.grid_depth(min(shape), branching, leaf)))


_remembered_balanced = lru_cache(maxsize=256)(_balanced)
