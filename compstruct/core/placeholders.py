"""Placeholders: symbols that hold a place but say nothing, such as an unknown base or a gap in an alignment.

No coder ever sees them, so under no coder can they make a rule. A coder with a `join` measures the other
symbols on the tree that is left without the placeholders, and its results go back to their true positions.
Under a coder that only fits, the rules go back first, so that each counts at the scale of its true distance.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._util.checks import Codes, Indices
from .capabilities import capabilities
from .coder import Coder, check_values
from .layout import Layout
from .objects import Object, number_symbols, shape_of
from .rules import PricedRule, RuleName
from .tree import Tree, tree_of
from .walk import Walk, plain_walk, walk

Mask: TypeAlias = NDArray[np.bool_]
Placeholders: TypeAlias = Collection[Hashable]


def known_symbols(x: Object, placeholders: Placeholders) -> Mask | None:
    """For each position, whether it holds no placeholder; or None if none does."""
    if not isinstance(placeholders, Collection):
        raise TypeError(f"placeholders must list symbols, such as 'N-' or [0], not {placeholders!r}")
    if not len(placeholders):
        return None
    if len(shape_of(x)) != 1:
        raise ValueError("only sequences have placeholders; leave them out for an image")
    symbols: set[Any] = set(placeholders)
    if isinstance(x, list):
        known = np.array([token not in symbols for token in x], bool)
    elif isinstance(x, str):
        if not all(isinstance(symbol, str) and len(symbol) == 1 for symbol in symbols):
            raise TypeError(f"the placeholders of a str are single characters, not {placeholders!r}")
        points = np.frombuffer(x.encode("utf-32-le", "surrogatepass"), "<u4")
        known = np.isin(points, list(map(ord, symbols)), invert=True, kind="sort")
    else:
        if not all(isinstance(symbol, int | np.integer) for symbol in symbols):
            raise TypeError(f"the placeholders of bytes or an array are integers, not {placeholders!r}")
        values = np.frombuffer(x, np.uint8) if isinstance(x, bytes) else x
        known = np.isin(values, list(symbols), invert=True, kind="sort")
    if known.all():
        return None
    if not known.any():
        raise ValueError("it holds nothing but placeholders; leave it out")
    return known


def gap_boundaries(known: Mask, coder: Coder[Any]) -> Indices | None:
    """Where placeholders stood among the known symbols, if the coder can keep rules from spanning them."""
    if not capabilities(coder).takes_boundaries:
        return None
    return np.flatnonzero(np.diff(np.flatnonzero(known)) > 1) + 1


class KnownPart:
    """What a coder sees of objects that have their placeholders in the same places, and the way back.

    With `known` as None there are no placeholders, and it sees everything.
    """

    def __init__(self, coder: Coder[Any], known: Mask | None, tree: Tree, boundaries: Indices | None) -> None:
        self._coder, self._known, self.true_tree = coder, known, tree
        self.tree, self.boundaries = tree, boundaries
        self.positions = None if known is None else np.flatnonzero(known)
        self._joins: Indices | None = None  # if `tree` is reduced, the true join of each of its own
        if known is None:
            return
        before = np.concatenate([[0], np.cumsum(known)])  # the known symbols before each position
        if not capabilities(coder).only_fits:
            self.tree, self._joins = _reduced_tree(tree.layout, before)
        cuts = gap_boundaries(known, coder)
        if boundaries is not None:
            cuts = before[boundaries] if cuts is None else np.union1d(cuts, before[boundaries])
            cuts = np.unique(cuts[(cuts > 0) & (cuts < before[-1])])
        self.boundaries = cuts if cuts is not None and cuts.size else None

    def select(self, codes: Codes) -> Codes:
        """The known symbols of a sequence, or of each in a stack."""
        return codes if self._known is None else np.ascontiguousarray(codes[..., self._known])

    def codes(self, stack: Codes) -> Codes:
        """The stack as the coder gets it, if the coder takes it."""
        if self._known is not None:
            stack = (
                self.select(stack)
                if capabilities(self._coder).original_symbols
                else number_symbols(self.select(stack))
            )
        check_values(self._coder, stack)
        return stack

    def walk(self, stack: Codes, workers: int) -> Walk:
        """On the true tree. A join with fewer than two parts that hold known symbols gets 0 bits."""
        codes = self.codes(stack)
        if self._known is not None and capabilities(self._coder).only_fits:
            return plain_walk(self._coder, codes, self.tree, self.boundaries, workers, self.positions)
        found = walk(self._coder, codes, self.tree, self.boundaries, workers)
        if self._joins is None:
            return found
        bits = np.zeros((len(stack), self.true_tree.join_count))
        bits[:, self._joins] = found.bits
        return found._replace(bits=bits)

    def joins_within(self, join: int) -> list[int]:
        """The joins of the known symbols whose bits go to this true one."""
        return [join] if self._joins is None else np.flatnonzero(self._joins == join).tolist()

    def true_spans(self, spans: Indices) -> Indices:
        """For (start, stop) pairs among the known symbols, their true positions."""
        past = np.arange(2)  # a stop lies just past the last symbol
        return spans if self.positions is None else self.positions[spans - past] + past

    def moved(self, rule: PricedRule, true_codes: Mapping[int, int]) -> PricedRule:
        """A rule of the known symbols, in true positions and codes."""
        if self._known is None:
            return rule
        spans, source = self.true_spans(rule.spans[:, 0]), rule.source_span
        return replace(
            rule,
            positions=spans[:, 0],
            size=int(spans[0, 1] - spans[0, 0]),
            body=rule.body and [s if isinstance(s, RuleName) else true_codes[s] for s in rule.body],
            source_span=source and tuple(self.true_spans(np.array(source)).tolist()),
        )


def _reduced_tree(layout: Layout, before: Indices) -> tuple[Tree, Indices]:
    """The tree over the known symbols, and for each of its joins, that join's index in the true tree."""
    starts, stops = before[layout.spans[:, 0]].T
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
    reduced = Layout(spans, depths[order], first_part, np.arange(len(kept) - 1))
    return tree_of(reduced), layout.join_of[kept[reduced.joins]]
