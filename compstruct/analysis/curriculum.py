"""Curricula (§5): the novel structure that each item adds to all before it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from .._util.checks import Floats, Indices, frozen, positive
from .._util.parallel import allowing_workers, weighed_chunks, worker_count
from .._util.progress import Advance, showing, task
from ..api.joins import STEP_SYMBOLS, Collection, listed
from ..core.budget import BUDGET_SECONDS, Estimate, refusal, step_seconds
from ..core.coder import Coder, Model, Part, fit_takes, join_all
from ..core.objects import SEQUENCE, keeps_symbols

Method: TypeAlias = Literal["given", "exact", "greedy"]
Order: TypeAlias = Literal["given", "best", "exact", "greedy"]

_ORDERS = ("given", "best", "exact", "greedy")
_EXACT_SECONDS = 30.0  # up to here "best" tries every ordering
_MOST_EXACT = 12  # half a billion orderings


@dataclass(frozen=True, eq=False, kw_only=True)
class Curriculum:
    """An ordering of items, and what each adds."""

    order: Indices
    """The items' numbers, in their turn."""
    bits: Floats
    """Per turn: the join of all earlier items with this one. The first joins nothing, and has 0."""
    method: Method
    """How the order was found: "given", "exact" or "greedy"."""

    @property
    def total(self) -> float:
        return float(self.bits.sum())

    def __repr__(self) -> str:
        rows = (f"{item:>9,}{bits:>13,.1f}" for item, bits in zip(self.order, self.bits, strict=True))
        title = f"Curriculum of {len(self.order):,} items in {self.method} order: {self.total:,.1f} bits"
        return "\n".join([title, f"{'item':>9}{'new bits':>13}", *rows])


@dataclass(frozen=True, eq=False, kw_only=True)
class NextItem:
    """The candidate that adds most to a history."""

    index: int
    """Among the candidates; the first of equals."""
    bits: Floats
    """What each candidate would add."""


def curriculum(
    items: Iterable[object],
    *,
    order: Order = "given",
    coder: Coder[Any] | None = None,
    budget: float = BUDGET_SECONDS,
    workers: int | None = None,
    progress: bool = False,
) -> Curriculum:
    """What each item adds to all before it, in the given order or in one that adds more. No rule spans two.

    "exact" tries every ordering. "greedy" starts with the best pair and always appends the item that
    adds most, but keeps the given order if that is better. "best" is exact where that is estimated at 30 s
    or less. Work estimated at more than `budget` CPU seconds is refused.
    """
    objects, workers = listed(items, "curriculum takes a list of items, [a, b, c]"), worker_count(workers)
    _check_count(len(objects))
    collection = Collection(objects, coder, "item")
    method, seconds = plan_ordering(collection.sizes, order, budget, collection.estimate)
    with showing("ordering", visible=progress), allowing_workers(workers), task(1) as advance:
        best = _Orderings(collection, workers, lambda spent: advance(spent / seconds)).find(method)
    return Curriculum(
        order=frozen(np.array(best.order, np.int64)), bits=frozen(np.array(best.bits)), method=method
    )


def next_item(
    history: Iterable[object],
    candidates: Iterable[object],
    *,
    coder: Coder[Any] | None = None,
    budget: float = BUDGET_SECONDS,
    workers: int | None = None,
    progress: bool = False,
) -> NextItem:
    """The candidate that would add the most novel structure after `history`, as `curriculum` counts it."""
    seen = listed(history, "next_item takes its history as a list of items, [a, b]")
    unseen = listed(candidates, "next_item takes a list of candidates, [c, d]")
    if not seen or not unseen:
        raise ValueError("next_item needs a history and candidates; give one item or more of each")
    collection, workers = Collection(seen + unseen, coder, "item"), worker_count(workers)
    seconds = plan_choice(collection.sizes, len(seen), budget, collection.estimate)
    with showing("choosing", visible=progress), allowing_workers(workers), task(1) as advance:
        bits = _Orderings(collection, workers, lambda spent: advance(spent / seconds)).after(len(seen))
    return NextItem(index=int(np.argmax(bits)), bits=frozen(np.array(bits)))


def plan_ordering(sizes: list[int], order: Order, budget: float, estimate: Estimate) -> tuple[Method, float]:
    """The method to use and the CPU seconds that it should take, or the refusal."""
    if not isinstance(order, str) or order not in _ORDERS:
        raise ValueError(f"unknown order {order!r}; choose among {', '.join(_ORDERS)}")
    _check_count(len(sizes))
    budget = positive("budget", budget)
    methods: list[Method] = ["greedy", "given"]
    if len(sizes) <= _MOST_EXACT:
        methods.insert(0, "exact")
    elif order == "exact":
        raise ValueError(f"{len(sizes):,} items have too many orderings to try; choose the order greedy")
    seconds = {method: _ordering_seconds(sizes, method, estimate) for method in methods}
    if order == "best":
        order = "exact" if seconds.get("exact", np.inf) <= min(budget, _EXACT_SECONDS) else "greedy"
    if seconds[order] > budget:
        cheaper = next((method for method in methods if seconds[method] <= budget), None)
        remedy = f"choose the order {cheaper}" if cheaper else "give fewer or shorter items"
        raise refusal(f"the {order} order of {len(sizes):,} items", seconds[order], budget, remedy)
    return order, seconds[order]


def plan_choice(sizes: list[int], seen: int, budget: float, estimate: Estimate) -> float:
    """The CPU seconds that choosing an item after the first `seen` should take, or the refusal."""
    seconds = float(step_seconds(estimate, sum(sizes[:seen]) + np.array(sizes[seen:])).sum())
    if seconds > positive("budget", budget):
        work = f"trying {len(sizes) - seen:,} candidates"
        raise refusal(work, seconds, budget, "give fewer, or a shorter history")
    return seconds


def _check_count(count: int) -> None:
    if count < 2:
        raise ValueError(f"a curriculum needs two items or more, not {count}")


class _Prefix(NamedTuple):
    order: tuple[int, ...]
    bits: tuple[float, ...]
    model: Model


class _Orderings:
    """Orderings, grown an item at a time. `advance` gets the estimated seconds of the work done.

    A prefix's model depends on the order within it, as ties between rules go to the earlier one. So the
    exact search walks every ordering, sharing prefixes; one over subsets would not be exact.
    """

    def __init__(self, collection: Collection, workers: int, advance: Advance) -> None:
        coder, of_sequences = collection.coder, collection.kind is SEQUENCE
        self._separate, self._grows = (
            of_sequences and fit_takes(coder, "boundaries"),
            fit_takes(coder, "parts"),
        )
        if of_sequences and not self._separate and not keeps_symbols(coder):
            collection = collection.terminated()
        self._collection, self._workers, self._advance = collection, workers, advance
        self._sizes, self._models = collection.sizes, collection.fit_items()
        self._firsts = [_Prefix((i,), (0.0,), model) for i, model in enumerate(self._models)]

    def find(self, method: Method) -> _Prefix:
        if method == "exact":
            return self._exact(self._firsts)
        given = self._given(len(self._sizes))
        return given if method == "given" else _best([given, self._greedy()])

    def after(self, seen: int) -> list[float]:
        """What each later item would add to the first `seen`."""
        if self._grows:
            history = self._given(seen)
        else:
            [model] = self._collection.fit_wholes([range(seen)], None, separate=self._separate)
            history = _Prefix(tuple(range(seen)), (), model)
        return [prefix.bits[-1] for batch in self._extensions([history]) for prefix in batch]

    def _given(self, count: int) -> _Prefix:
        """The first `count` items in their own order."""
        prefix, sizes = self._firsts[0], np.cumsum(self._sizes).tolist()
        if self._grows:  # each model is built from the one before it
            for item in range(1, count):
                [prefix] = self._extended([(prefix, (*prefix.order, item))])
            return prefix
        # Otherwise all prefixes can be fitted at once, so threads share them.
        for items, _ in weighed_chunks(range(1, count), sizes.__getitem__, STEP_SYMBOLS, least=self._workers):
            orders = [tuple(range(item + 1)) for item in items]
            models = self._collection.fit_wholes(orders, None, separate=self._separate)
            bits = self._price(orders, models, self._parts(orders, [prefix.model, *models[:-1]]))
            prefix = _Prefix(orders[-1], (*prefix.bits, *bits), models[-1])
        return prefix

    def _exact(self, prefixes: list[_Prefix]) -> _Prefix:
        """Depth first by batches, which bounds the models alive at once."""
        if len(prefixes[0].order) == len(self._sizes):
            return _best(prefixes)
        return _best(map(self._exact, self._extensions(prefixes)))

    def _greedy(self) -> _Prefix:
        prefixes = self._firsts
        for _ in self._sizes[1:]:
            prefixes = [_best(chain.from_iterable(self._extensions(prefixes)))]
        return prefixes[0]

    def _extensions(self, prefixes: list[_Prefix]) -> Iterator[list[_Prefix]]:
        """Each prefix with each item that it lacks, in batches."""
        items = set(range(len(self._sizes)))
        steps = ((p, (*p.order, item)) for p in prefixes for item in sorted(items.difference(p.order)))
        batches = weighed_chunks(steps, lambda step: self._size(step[1]), STEP_SYMBOLS, least=self._workers)
        return (self._extended(batch) for batch, _ in batches)

    def _extended(self, steps: list[tuple[_Prefix, tuple[int, ...]]]) -> list[_Prefix]:
        """Each step is a prefix, and its order with one more item."""
        orders = [order for _, order in steps]
        parts = self._parts(orders, [prefix.model for prefix, _ in steps])
        models = self._collection.fit_wholes(orders, parts, separate=self._separate)
        found = zip(steps, self._price(orders, models, parts), models, strict=True)
        return [_Prefix(order, (*prefix.bits, added), model) for (prefix, order), added, model in found]

    def _parts(self, orders: list[tuple[int, ...]], befores: list[Model]) -> list[list[Part[Model]]]:
        """The parts of the join of each order's last item with those before it."""
        return [
            self._collection.placed([before, self._models[order[-1]]], [order[:-1], order[-1:]])
            for order, before in zip(orders, befores, strict=True)
        ]

    def _price(
        self, orders: list[tuple[int, ...]], wholes: Sequence[Model], parts: list[list[Part[Model]]]
    ) -> list[float]:
        bits: list[float] = join_all(self._collection.coder, wholes, parts).tolist()
        self._advance(float(step_seconds(self._collection.estimate, list(map(self._size, orders))).sum()))
        return bits

    def _size(self, order: tuple[int, ...]) -> int:
        return sum(self._sizes[item] for item in order)


def _ordering_seconds(sizes: list[int], method: Method, estimate: Estimate) -> float:
    """The estimated cost of a method. A search's prefixes are taken to hold items of the mean size."""
    count, given = len(sizes), float(step_seconds(estimate, np.cumsum(sizes)[1:]).sum())
    if method == "given":
        return given
    lengths = range(2, count + 1)
    steps = step_seconds(estimate, np.mean(sizes) * np.array(lengths))
    if method == "exact":
        return float(steps @ [math.perm(count, length) for length in lengths])
    return given + float(steps @ [count * (count - 1), *range(count - 2, 0, -1)])


def _best(prefixes: Iterable[_Prefix]) -> _Prefix:
    """The first prefix with the most bits. An exact sum is the same for the same joins in any order."""
    return max(prefixes, key=lambda prefix: math.fsum(prefix.bits))
