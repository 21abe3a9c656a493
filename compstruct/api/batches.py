"""A batch as it really comes, padded or of mixed lengths, sorted into stacks that a kernel can take."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._util.checks import Codes, Indices
from ..core.coder import Coder, check_values
from ..core.objects import as_batch, encode_stack
from ..core.placeholders import Placeholders, has_placeholders
from ..core.tree import Tree
from ..core.view import CoderFor, View, view_of

TreeFor: TypeAlias = Callable[[View], Tree]


class Stack(NamedTuple):
    """The objects of a batch that one coder sees with one shape, one set of boundaries and one tree."""

    rows: slice | list[int]
    codes: Codes
    boundaries: Indices | None
    coder: Coder[Any]
    tree: Tree


def stacks_of(
    batch: object, coder_for: CoderFor, tree_for: TreeFor, placeholders: Placeholders
) -> tuple[list[Stack], Sequence[View] | None]:
    """The stacks, and each item's view unless the batch is one plain array. A bad item is refused here."""
    batch = as_batch(batch)
    if isinstance(batch, np.ndarray) and not has_placeholders(batch, placeholders):
        coder = coder_for(batch.shape[1:], False)
        codes, blank = encode_stack(batch, coder), np.empty(batch.shape[1:], np.int32)
        tree = tree_for(View(blank, coder, blank))
        check_values(coder, codes)
        return [Stack(slice(None), codes, None, coder, tree)], None

    views, groups = list[View](), dict[object, tuple[Tree, list[int]]]()
    for row, x in enumerate(batch):
        try:
            views.append(view := view_of(x, coder_for, placeholders))
            tree = tree_for(view)
        except (TypeError, ValueError) as error:
            raise type(error)(f"item {row} of the batch: {error}") from None
        cuts = None if view.boundaries is None else view.boundaries.tobytes()
        own_cuts = None if view.positions is None or type(tree) is not Tree else tree.layout.spans.tobytes()
        # Programs and other sequences of one shape may have different default coders.
        groups.setdefault((view.codes.shape, type(view.coder), cuts, own_cuts), (tree, []))[1].append(row)
    stacks = []
    for tree, rows in groups.values():
        first = views[rows[0]]
        codes = first.codes[None] if len(rows) == 1 else np.stack([views[row].codes for row in rows])
        check_values(first.coder, codes)
        stacks.append(Stack(rows, codes, first.boundaries, first.coder, tree))
    return stacks, views
