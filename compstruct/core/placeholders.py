"""Placeholders: symbols that hold a place but say nothing, such as an unknown base or a gap in an alignment.

No coder ever sees them, so under no coder can they make a rule. The coder measures the other symbols, on the
tree that is left when the placeholders are taken out. Its results then go back to their true positions.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._util.checks import Codes, Indices
from .coder import Coder, check_values, fit_takes
from .layout import Layout
from .objects import Object, keeps_symbols, number_symbols, shape_of
from .rules import PricedRule, RuleName
from .tree import Tree, tree_of
from .walk import Walk, walk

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
    if not fit_takes(coder, "boundaries"):
        return None
    return np.flatnonzero(np.diff(np.flatnonzero(known)) > 1) + 1


class KnownPart:
    """A coder's view of sequences that have their placeholders in the same places.

    Its methods take and give true positions. It stands in for the coder in an `Explainer`.
    """

    def __init__(self, coder: Coder[Any], known: Mask, tree: Tree, boundaries: Indices | None) -> None:
        self.original_symbols = keeps_symbols(coder)
        self._coder, self._known, self._true_tree = coder, known, tree
        before = np.concatenate([[0], np.cumsum(known)])  # the known symbols before each position
        self._tree, self._joins = _reduced_tree(tree.layout, before)
        cuts = gap_boundaries(known, coder)
        if boundaries is not None:
            cuts = before[boundaries] if cuts is None else np.union1d(cuts, before[boundaries])
            cuts = np.unique(cuts[(cuts > 0) & (cuts < before[-1])])
        self._boundaries = cuts if cuts is not None and cuts.size else None

    def walk(self, stack: Codes, workers: int) -> Walk:
        """A join with fewer than two parts that hold known symbols reveals nothing, and gets 0 bits."""
        codes = self._codes(stack)
        check_values(self._coder, codes)
        found = walk(self._coder, codes, self._tree, self._boundaries, workers)
        bits = np.zeros((len(stack), len(self._true_tree.join_sizes)))
        bits[:, self._joins] = found.bits
        return found._replace(bits=bits)

    def explain_joins(
        self, codes: Codes, tree: Tree, joins: Sequence[int], *, boundaries: Indices | None
    ) -> list[list[PricedRule]]:
        """As the coder's own method. The tree and boundaries are those that this view was made with."""
        own = self._codes(codes[None])[0]
        distinct, firsts = np.unique(own, return_index=True)
        true_codes = dict(zip(distinct.tolist(), codes[self._known][firsts].tolist(), strict=True))
        places = np.flatnonzero(self._known)

        def moved(rule: PricedRule) -> PricedRule:
            starts, source = np.asarray(rule.positions), rule.source_span
            return replace(
                rule,
                positions=places[starts],
                size=int(places[starts[0] + rule.size - 1] + 1 - places[starts[0]]),
                body=rule.body and [s if isinstance(s, RuleName) else true_codes[s] for s in rule.body],
                source_span=source and (int(places[source[0]]), int(places[source[1] - 1]) + 1),
            )

        priced = {join: np.flatnonzero(self._joins == join) for join in joins}
        asked = {join: int(found[0]) for join, found in priced.items() if found.size}
        explain = self._coder.explain_joins  # type: ignore[attr-defined]
        lists = explain(own, self._tree, list(asked.values()), boundaries=self._boundaries) if asked else []
        rules = dict(zip(asked, lists, strict=True))
        return [list(map(moved, rules.get(join, ()))) for join in joins]

    def _codes(self, stack: Codes) -> Codes:
        codes = np.ascontiguousarray(stack[:, self._known])
        return codes if self.original_symbols else number_symbols(codes)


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
