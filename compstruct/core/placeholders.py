"""Placeholders: symbols that hold a place but say nothing, such as an unknown base or a gap in an alignment.

A sequence is measured as if they were not there, except that no rule spans them. Positions still count them.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable
from functools import cached_property
from itertools import compress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._util.checks import Indices
from .capabilities import capabilities
from .coder import Coder
from .layout import Layout
from .objects import Object, as_integers, shape_of
from .tree import Tree, tree_of

Mask: TypeAlias = NDArray[np.bool_]
Placeholders: TypeAlias = Collection[Hashable]


def listed_placeholders(placeholders: Placeholders) -> Placeholders:
    """The symbols, in one order and as Python's own values, so that they can be compared and saved."""
    if isinstance(placeholders, str) and len(placeholders) > 1:  # characters, or mistaken for one token
        return placeholders
    if hasattr(placeholders, "tolist"):
        placeholders = placeholders.tolist()
    if not isinstance(placeholders, Collection):
        raise TypeError(f"placeholders must list symbols, such as 'N-' or [0], not {placeholders!r}")
    given: list[Any] = [s.item() if isinstance(s, np.generic) else s for s in placeholders]
    symbols = [tuple(s) if isinstance(s, list) else s for s in given]  # as JSON gives a tuple back
    return tuple(sorted(set(symbols), key=repr))


def known_symbols(x: Object, placeholders: Placeholders) -> Mask | None:
    """For each position, whether it holds no placeholder; or None if none does."""
    if type(placeholders) is tuple and not placeholders:  # the usual call, ahead of the slower check
        return None
    if not (symbols := set[Any](listed_placeholders(placeholders))):
        return None
    if len(shape_of(x)) != 1:
        raise ValueError("only sequences have placeholders; leave them out for an image")
    if isinstance(x, list):
        if isinstance(placeholders, str) and len(placeholders) > 1:
            raise TypeError(f"the placeholders of tokens are a list, such as [{placeholders!r}]")
        known = np.array([token not in symbols for token in x], bool)
    elif isinstance(x, str):
        if not all(isinstance(symbol, str) and len(symbol) == 1 for symbol in symbols):
            raise TypeError(f"the placeholders of a str are single characters, not {placeholders!r}")
        known = np.isin(as_integers(x), list(map(ord, symbols)), invert=True, kind="sort")
    else:
        if not all(isinstance(symbol, int | np.integer) for symbol in symbols):
            raise TypeError(f"the placeholders of bytes or an array are integers, not {placeholders!r}")
        known = np.isin(as_integers(x), list(symbols), invert=True, kind="sort")
    return None if known.all() else known


def has_placeholders(stack: NDArray[Any], placeholders: Placeholders) -> bool:
    """Whether any sequence of a stack does."""
    return known_symbols(stack.ravel() if stack.ndim == 2 else stack, placeholders) is not None


def without(x: Object, known: Mask) -> Object:
    """The known symbols of a sequence, as a sequence of its own type."""
    if isinstance(x, np.ndarray):
        return x[known]
    kept: Iterable[Any] = compress(x, known.tolist())
    return "".join(kept) if isinstance(x, str) else type(x)(kept)


def gap_boundaries(known: Mask, coder: Coder[Any]) -> Indices:
    """Where placeholders stood among the known symbols, if the coder can keep rules from spanning them."""
    return np.flatnonzero((np.diff(np.flatnonzero(known)) > 1) & capabilities(coder).keeps_apart) + 1


class SpreadTree(Tree):
    """A tree over a sequence's known symbols, in true positions. Its levels are still those of `bare`."""

    def __init__(self, bare: Tree, positions: Indices, length: int) -> None:
        self.bare, self._positions, self.shape, self.is_cut = bare, positions, (length,), bare.is_cut
        self.level_joins, self.level_widths = bare.level_joins, bare.level_widths
        self.unrounded_levels, self.divisors = bare.unrounded_levels, bare.divisors

    @cached_property
    def layout(self) -> Layout:  # type: ignore[override]
        """Placeholders go to the leaf before them."""
        edges = np.concatenate([[0], self._positions[1:], self.shape])
        return Layout(edges[self.bare.layout.spans], *self.bare.layout.arrays[1:])

    def __reduce__(self) -> tuple[Any, ...]:
        return SpreadTree, (self.bare, self._positions, self.shape[0])


def reduced_tree(tree: Tree, positions: Indices) -> Tree:
    """What is left of a tree over the symbols at these positions."""
    layout = tree.layout
    starts, stops = np.searchsorted(positions, layout.spans[:, 0]).T
    # In a sequence's tree, node i's parts are the nodes from first_part[i] to first_part[i + 1].
    parts = np.diff(np.concatenate([[0], np.cumsum(starts < stops)])[layout.first_part])
    kept = np.flatnonzero((starts < stops) & (parts != 1))  # a whole with one part left is that part
    kept = kept[np.lexsort((-stops[kept], starts[kept]))]
    # In this order, each earlier node either contains a node or has ended before it starts.
    depths = np.arange(len(kept)) - np.searchsorted(np.sort(stops[kept]), starts[kept], side="right")
    order = np.argsort(-depths, kind="stable")
    kept = kept[order]
    spans = np.column_stack([starts[kept], stops[kept]])[:, None]
    first_part = np.concatenate([[0], np.cumsum(parts[kept])])
    return tree_of(Layout(spans, depths[order], first_part, np.arange(len(kept) - 1)))
