"""Curricula (§5): the novel structure that each item adds to all before it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from ..api.joining import Collection, listed
from ..core import cost
from ..core.arrays import Floats, Indices, frozen
from ..core.checks import positive
from ..core.coder import Coder
from ..core.progress import showing, task
from ..core.threads import allowing_workers, worker_count
from .orderings import Method, Orderings, ordering_seconds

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
    budget: float = cost.BUDGET_SECONDS,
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
    method, seconds = plan_ordering(collection.sizes, order, budget, image=collection.of_images)
    with showing("ordering", visible=progress), allowing_workers(workers), task(1) as advance:
        best = Orderings(collection, workers, lambda spent: advance(spent / seconds)).find(method)
    return Curriculum(
        order=frozen(np.array(best.order, np.int64)), bits=frozen(np.array(best.bits)), method=method
    )


def next_item(
    history: Iterable[object],
    candidates: Iterable[object],
    *,
    coder: Coder[Any] | None = None,
    budget: float = cost.BUDGET_SECONDS,
    workers: int | None = None,
    progress: bool = False,
) -> NextItem:
    """The candidate that would add the most novel structure after `history`, as `curriculum` counts it."""
    seen = listed(history, "next_item takes its history as a list of items, [a, b]")
    unseen = listed(candidates, "next_item takes a list of candidates, [c, d]")
    if not seen or not unseen:
        raise ValueError("next_item needs a history and candidates; give one item or more of each")
    collection, workers = Collection(seen + unseen, coder, "item"), worker_count(workers)
    seconds = plan_choice(collection.sizes, len(seen), budget, image=collection.of_images)
    with showing("choosing", visible=progress), allowing_workers(workers), task(1) as advance:
        bits = Orderings(collection, workers, lambda spent: advance(spent / seconds)).after(len(seen))
    return NextItem(index=int(np.argmax(bits)), bits=frozen(np.array(bits)))


def plan_ordering(
    sizes: list[int], order: Order, budget: float, *, image: bool = False
) -> tuple[Method, float]:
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
    seconds = {method: ordering_seconds(sizes, method, image=image) for method in methods}
    if order == "best":
        order = "exact" if seconds.get("exact", np.inf) <= min(budget, _EXACT_SECONDS) else "greedy"
    if seconds[order] > budget:
        cheaper = next((method for method in methods if seconds[method] <= budget), None)
        remedy = f"choose the order {cheaper}" if cheaper else "give fewer or shorter items"
        raise cost.refusal(f"the {order} order of {len(sizes):,} items", seconds[order], budget, remedy)
    return order, seconds[order]


def plan_choice(sizes: list[int], seen: int, budget: float, *, image: bool = False) -> float:
    """The same for the choice of an item after the first `seen`."""
    seconds = float(cost.step_seconds(sum(sizes[:seen]) + np.array(sizes[seen:]), image=image).sum())
    if seconds > positive("budget", budget):
        work = f"trying {len(sizes) - seen:,} candidates"
        raise cost.refusal(work, seconds, budget, "give fewer, or a shorter history")
    return seconds


def _check_count(count: int) -> None:
    if count < 2:
        raise ValueError(f"a curriculum needs two items or more, not {count}")
