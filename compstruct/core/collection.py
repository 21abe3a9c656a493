"""Things with no order, measured together: a soup of programs, a repository, a group of samples."""

from collections.abc import Hashable, Iterable, Mapping
from copy import copy
from typing import Any

import numpy as np

from .._util.checks import Codes, Indices, frozen
from .._util.units import plural
from .objects import Object, as_object, concatenate, encode, number_symbols, shape_of
from .placeholders import Placeholders, known_symbols, without
from .program import Program


class Collection:
    """Sequences that are fitted as one. No rule spans two of them, and their order does not matter.

    `items` is a list, a set, the rows of an array, or a dict by name. A pattern's `items` are those names,
    or else places in the list.
    """

    def __init__(self, items: Iterable[object] | Mapping[Any, object]) -> None:
        if isinstance(items, str | bytes) or not isinstance(items, Iterable):
            raise TypeError(f"a Collection takes a list of items, [a, b], not a {type(items).__name__}")
        named: dict[Hashable, Any] = dict(items.items() if isinstance(items, Mapping) else enumerate(items))
        self.names = list(named)
        self.items = [_sequence(name, item) for name, item in named.items()]
        self.named = dict(zip(self.names, self.items, strict=True))
        self._arrange(self.items)

    def _arranged_without(self, placeholders: Placeholders) -> "Collection":
        """The same items, in the order that they would have without their placeholders."""
        if (known := known_symbols(self.symbols, placeholders)) is None or not known.any():
            return self
        masks, other = [known_symbols(item, placeholders) for item in self.items], copy(self)
        other._arrange([x if m is None else without(x, m) for x, m in zip(self.items, masks, strict=True)])
        return other

    def _arrange(self, bare: list[Object]) -> None:
        filled = [i for i, item in enumerate(bare) if len(item)]
        if not filled:
            raise ValueError("the collection has no symbols; give it one item or more that is not empty")
        self._order = np.array(filled)[_arrangement([bare[i] for i in filled])]
        arranged = [self.items[i] for i in self._order.tolist()]
        self.symbols = concatenate(arranged)
        """All its items end to end, as they are measured."""
        self.edges = frozen(np.cumsum([0, *map(len, arranged)]))
        """Where each starts in `symbols`, and then the length."""

    def __len__(self) -> int:
        return len(self.items)

    def __repr__(self) -> str:
        return f"<Collection of {plural(len(self), 'item')}, {plural(len(self.symbols), 'symbol')}>"

    def locate(self, spans: Indices) -> tuple[Indices, Indices]:
        """For (start, stop) pairs in `symbols`: the number of each one's item, and the pair within that."""
        turns = np.searchsorted(self.edges, spans[:, 0], side="right") - 1
        return self._order[turns], spans - self.edges[turns, None]


def _sequence(name: Hashable, item: object) -> Object:
    try:
        x = as_object(item)
    except (TypeError, ValueError) as error:
        raise type(error)(f"item {name!r} of the collection: {error}") from None
    if len(shape_of(x)) > 1:
        raise ValueError(f"item {name!r} of the collection is an image; a collection holds sequences")
    return x


def _arrangement(items: list[Object]) -> Indices:
    """An order that depends only on the items: sorted by content, and then shuffled by a fixed seed.

    The sort goes first by what a renaming of the symbols would leave as it is.
    """
    codes = encode(concatenate(items))
    counts = np.bincount(codes).astype(">i4")

    def key(item: Object, own: Codes) -> tuple[bytes, bytes, str]:
        if isinstance(item, Program):  # the second key has the order of its symbols
            item = list(dict.fromkeys(item))
        content = repr(item.tolist() if isinstance(item, np.ndarray) else item)
        return counts[own].tobytes(), number_symbols(own[None]).astype(">i4").tobytes(), content

    keys = list(
        map(key, items, np.split(codes, np.cumsum([len(item) for item in items[:-1]], dtype=np.int64)))
    )
    order = np.array(sorted(range(len(items)), key=keys.__getitem__), np.int64)
    return order[np.random.RandomState(0).permutation(len(items))]  # its stream is the same in every NumPy
