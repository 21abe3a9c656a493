"""Orderings of a collection, grown an item at a time.

A prefix's model depends on the order within it, as ties between rules go to the earlier one. So the exact
search walks every ordering, sharing prefixes; one over subsets would not be exact.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ..api.joining import Collection
from ..core.coder import Model
from ..core.cost import step_seconds
from ..core.progress import Advance
from ..core.walk import join_all, takes_boundaries
from .batches import in_batches

Method: TypeAlias = Literal["given", "exact", "greedy"]


class Prefix(NamedTuple):
    order: tuple[int, ...]
    bits: tuple[float, ...]
    model: Model


class Orderings:
    """`advance` gets the estimated seconds of the work that is done."""

    def __init__(self, collection: Collection, workers: int, advance: Advance) -> None:
        self._separate = not collection.of_images and takes_boundaries(collection.coder)
        if not self._separate and not collection.of_images:
            collection = collection.terminated()
        self._collection, self._workers, self._advance = collection, workers, advance
        self._sizes, self._models = collection.sizes, collection.fit_items()
        self._firsts = [Prefix((i,), (0.0,), model) for i, model in enumerate(self._models)]

    def find(self, method: Method) -> Prefix:
        if method == "exact":
            return self._exact(self._firsts)
        return self._given() if method == "given" else _best([self._given(), self._greedy()])

    def after(self, seen: int) -> list[float]:
        """What each later item would add to the first `seen`."""
        [model] = self._collection.fit_wholes([range(seen)], separate=self._separate)
        history = Prefix(tuple(range(seen)), (), model)
        return [prefix.bits[-1] for batch in self._extensions([history]) for prefix in batch]

    def _given(self) -> Prefix:
        """Its prefixes are known beforehand, so threads can share them."""
        prefix, sizes = self._firsts[0], np.cumsum(self._sizes).tolist()
        for items, _ in in_batches(range(1, len(sizes)), sizes.__getitem__, self._workers):
            orders = [tuple(range(item + 1)) for item in items]
            models = self._collection.fit_wholes(orders, separate=self._separate)
            bits = self._price(orders, models, [prefix.model, *models[:-1]])
            prefix = Prefix(orders[-1], (*prefix.bits, *bits), models[-1])
        return prefix

    def _exact(self, prefixes: list[Prefix]) -> Prefix:
        """Depth first by batches, which bounds the models alive at once."""
        if len(prefixes[0].order) == len(self._sizes):
            return _best(prefixes)
        return _best(map(self._exact, self._extensions(prefixes)))

    def _greedy(self) -> Prefix:
        prefixes = self._firsts
        for _ in self._sizes[1:]:
            prefixes = [_best(chain.from_iterable(self._extensions(prefixes)))]
        return prefixes[0]

    def _extensions(self, prefixes: list[Prefix]) -> Iterator[list[Prefix]]:
        """Each prefix with each item that it lacks, in batches."""
        items = set(range(len(self._sizes)))
        steps = ((p, (*p.order, item)) for p in prefixes for item in sorted(items.difference(p.order)))
        for batch, _ in in_batches(steps, lambda step: self._size(step[1]), self._workers):
            orders = [order for _, order in batch]
            models = self._collection.fit_wholes(orders, separate=self._separate)
            bits = self._price(orders, models, [prefix.model for prefix, _ in batch])
            found = zip(batch, bits, models, strict=True)
            yield [Prefix(order, (*prefix.bits, added), model) for (prefix, order), added, model in found]

    def _price(
        self, orders: list[tuple[int, ...]], wholes: Sequence[Model], befores: list[Model]
    ) -> list[float]:
        """The join of each order's last item with those before it."""
        collection = self._collection
        parts = [
            collection.placed([before, self._models[order[-1]]], [order[:-1], order[-1:]])
            for order, before in zip(orders, befores, strict=True)
        ]
        bits: list[float] = join_all(collection.coder, wholes, parts).tolist()
        self._advance(float(step_seconds(list(map(self._size, orders)), image=collection.of_images).sum()))
        return bits

    def _size(self, order: tuple[int, ...]) -> int:
        return sum(self._sizes[item] for item in order)


def ordering_seconds(sizes: list[int], method: Method, *, image: bool) -> float:
    """A search's prefixes are taken to hold items of the mean size."""
    count, given = len(sizes), float(step_seconds(np.cumsum(sizes)[1:], image=image).sum())
    if method == "given":
        return given
    lengths = range(2, count + 1)
    steps = step_seconds(np.mean(sizes) * np.array(lengths), image=image)
    if method == "exact":
        return float(steps @ [math.perm(count, length) for length in lengths])
    return given + float(steps @ [count * (count - 1), *range(count - 2, 0, -1)])


def _best(prefixes: Iterable[Prefix]) -> Prefix:
    """The first of equals. An exact sum is the same for the same joins in any order."""
    return max(prefixes, key=lambda prefix: math.fsum(prefix.bits))
