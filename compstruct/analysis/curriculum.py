"""Curricula (§5): the novel structure that each item adds to all before it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from numbers import Real
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from .._util.checks import Floats, Indices, frozen, positive, whole_number
from .._util.parallel import allowing_workers, weighed_chunks, worker_count
from .._util.progress import Advance, showing, task
from ..api.joins import STEP_SYMBOLS, Collection, listed
from ..coders.registry import CoderChoice, choose_coder, estimate_of, sequence_coder
from ..core.budget import BUDGET_SECONDS, Estimate, refusal, step_seconds
from ..core.coder import Coder, Model, Part, fit_takes, join_all, keeps_history
from ..core.objects import SEQUENCE, as_object, keeps_symbols, shape_of
from .history import Candidates, History, check_room
from .online_order import MAX_COPY, OnlineOrder, ranked

Method: TypeAlias = Literal["given", "exact", "greedy"]
Order: TypeAlias = Literal["given", "best", "exact", "greedy"]

_ORDERS = ("given", "best", "exact", "greedy")
_EXACT_SECONDS = 30.0  # up to here "best" tries every ordering
_MOST_EXACT = 12  # half a billion orderings


class _Default(str):
    """An argument that the caller left out."""


_DEFAULT_ORDER: Any = _Default("given")


@dataclass(frozen=True, eq=False, kw_only=True)
class Curriculum:
    """An ordering of items, and what each adds."""

    order: Indices
    """The items' numbers, in their turn."""
    bits: Floats
    """Per turn: the join of all earlier items with this one. The first joins nothing, and has 0."""
    method: Method
    """How the order was found: "given", "exact" or "greedy"."""
    copy_shares: Floats | None = None
    """Per turn: the share of the item that is a copy, if the coder keeps a history."""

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
    """Among the candidates; the first of equals. It is a copy only if all of them are."""
    bits: Floats
    """What each candidate would add."""
    copy_shares: Floats | None = None
    """The share of each that is a copy, if the coder keeps a history."""
    max_copy: float = 1.0
    """A candidate with a larger share was passed over."""

    @property
    def ranking(self) -> Indices:
        """The candidates, from the best. Copies come last."""
        shares = np.zeros(len(self.bits)) if self.copy_shares is None else self.copy_shares
        return ranked(self.bits, shares, self.max_copy)


def curriculum(
    items: Iterable[object],
    *,
    order: Order = _DEFAULT_ORDER,
    count: int | None = None,
    coder: CoderChoice = None,
    history: History | None = None,
    max_copy: float | None = None,
    budget: float = BUDGET_SECONDS,
    workers: int | None = None,
    progress: bool = False,
) -> Curriculum:
    """What each item adds to all before it, in the given order or in one that adds more. No rule spans two.

    "exact" tries every ordering. "greedy" starts with the best pair and always appends the item that
    adds most, but keeps the given order if that is better. "best" is exact where that is estimated at 30 s
    or less. A `count` chooses that many among all the items, and makes "greedy" the default order.
    Work estimated at more than `budget` CPU seconds is refused.

    Under a coder that keeps a history, as the default does, thousands of items are feasible. The items
    then follow those of `history`, if it is given, and are added to it one by one. "greedy" starts with the
    item that has the largest model. A search takes an item that copies more than the share `max_copy`, a
    third by default, only when nothing else is left.
    """
    usage = "curriculum takes a list of items, [a, b, c]"
    objects, workers = listed(items, usage), worker_count(workers)
    coder = _coder_of(history, coder, objects)
    max_copy = _checked_max_copy(max_copy, coder)
    if order is _DEFAULT_ORDER:
        order = "given" if count is None else "greedy"
    count = _checked_count(count, len(objects), history)
    with showing("ordering", visible=progress), allowing_workers(workers):
        if keeps_history(coder):
            history = History(coder=coder) if history is None else history
            return _on_history(Candidates(objects, "item", usage), history, order, count, max_copy, budget)
        collection = Collection(objects, coder, "item")
        method, seconds = plan_ordering(collection.sizes, order, budget, collection.estimate, count=count)
        with task(1) as advance:
            best = _Orderings(collection, workers, lambda spent: advance(spent / seconds)).find(method, count)
    return Curriculum(
        order=frozen(np.array(best.order, np.int64)), bits=frozen(np.array(best.bits)), method=method
    )


def next_item(
    history: Iterable[object] | History,
    candidates: Iterable[object],
    *,
    coder: CoderChoice = None,
    max_copy: float | None = None,
    budget: float = BUDGET_SECONDS,
    workers: int | None = None,
    progress: bool = False,
) -> NextItem:
    """The candidate that would add the most novel structure after `history`, as `curriculum` counts it.

    `history` is a list of items, or a `History`, which stays as it is. `max_copy` is as in `curriculum`.
    """
    usage, kept = "next_item takes a list of candidates, [c, d]", None
    if isinstance(history, History):
        kept, history = history, []
    seen = listed(history, "next_item takes its history as a list of items, [a, b]")
    unseen, workers = listed(candidates, usage), worker_count(workers)
    if not (seen or kept) or not unseen:
        raise ValueError("next_item needs a history and candidates; give one item or more of each")
    coder = _coder_of(kept, coder, unseen)
    max_copy = _checked_max_copy(max_copy, coder)
    with showing("choosing", visible=progress), allowing_workers(workers):
        if keeps_history(coder):
            offered, everyone = Candidates(unseen, "candidate", usage), range(len(unseen))
            sizes = [len(as_object(x)) for x in seen] + offered.sizes
            plan_choice(sizes, len(seen), budget, estimate_of(coder, SEQUENCE), online=True)
            kept = kept or History(seen, coder=coder)
            bits, shares = frozen(offered.gains(kept, everyone)), frozen(offered.copy_shares(kept, everyone))
            index = int(ranked(bits, shares, max_copy)[0])
            return NextItem(index=index, bits=bits, copy_shares=shares, max_copy=max_copy)
        collection = Collection(seen + unseen, coder, "item")
        seconds = plan_choice(collection.sizes, len(seen), budget, collection.estimate)
        with task(1) as advance:
            added = _Orderings(collection, workers, lambda spent: advance(spent / seconds)).after(len(seen))
    return NextItem(index=int(np.argmax(added)), bits=frozen(np.array(added)))


def plan_ordering(
    sizes: list[int],
    order: Order,
    budget: float,
    estimate: Estimate,
    *,
    count: int | None = None,
    history: History | None = None,
) -> tuple[Method, float]:
    """The method to use and the CPU seconds that it should take, on the `history` if any, or the refusal."""
    if not isinstance(order, str) or order not in _ORDERS:
        raise ValueError(f"unknown order {order!r}; choose among {', '.join(_ORDERS)}")
    count, budget = _checked_count(count, len(sizes), history), positive("budget", budget)
    items = f"{count:,} of {len(sizes):,} items" if count < len(sizes) else f"{count:,} items"
    methods: list[Method] = ["greedy", "given"]
    if count <= _MOST_EXACT and math.perm(len(sizes), count) <= math.factorial(_MOST_EXACT):
        methods.insert(0, "exact")
    elif order == "exact":
        raise ValueError(f"{items} have too many orderings to try; choose the order greedy")
    seconds = {
        method: _ordering_seconds(sizes, count, method, estimate)
        if history is None
        else _online_seconds(sizes, count, method, estimate, history.size)
        for method in methods
    }
    if order == "best":
        order = "exact" if seconds.get("exact", np.inf) <= min(budget, _EXACT_SECONDS) else "greedy"
    if seconds[order] > budget:
        cheaper = next((method for method in methods if seconds[method] <= budget), None)
        remedy = f"choose the order {cheaper}" if cheaper else "give fewer or shorter items"
        if order == "greedy":
            remedy += ", give a smaller count" + ", use the growth coder for sequences" * (history is None)
        raise refusal(f"the {order} order of {items}", seconds[order], budget, remedy)
    return order, seconds[order]


def plan_choice(
    sizes: list[int], seen: int, budget: float, estimate: Estimate, *, online: bool = False
) -> float:
    """The CPU seconds that choosing an item after the first `seen` should take, or the refusal."""
    if online:
        seconds = float(_join_seconds(sizes, estimate).sum())
    else:
        seconds = float(step_seconds(estimate, sum(sizes[:seen]) + np.array(sizes[seen:])).sum())
    if seconds > positive("budget", budget):
        work = f"trying {len(sizes) - seen:,} candidates"
        raise refusal(work, seconds, budget, "give fewer, or a shorter history")
    return seconds


def _checked_count(count: int | None, items: int, history: History | None) -> int:
    """The number of turns."""
    if items < (2 if history is None else 1):
        raise ValueError(
            f"a curriculum needs {'two items' if history is None else 'one item'} or more, not {items}"
        )
    if count is not None and whole_number("count", count, least=1) > items:
        raise ValueError(f"cannot choose {count:,} of {items:,} items; give a smaller count")
    return items if count is None else int(count)


def _coder_of(history: History | None, coder: CoderChoice, items: list[object]) -> Coder[Any]:
    if history is None:
        return choose_coder(coder, shape_of(as_object(items[0])) if items else (0,))
    if not isinstance(history, History):
        raise TypeError(f"history must be a cs.History, not a {type(history).__name__}")
    if coder is not None and type(sequence_coder(coder)) is not type(history.coder):
        raise ValueError(f"this history is kept by {type(history.coder).__name__}; leave out the coder")
    return history.coder


def _checked_max_copy(max_copy: float | None, coder: Coder[Any]) -> float:
    if max_copy is None:
        return MAX_COPY
    if not keeps_history(coder):
        raise ValueError("only a coder that keeps a history measures copies; use the growth coder")
    if isinstance(max_copy, bool) or not isinstance(max_copy, Real):
        raise TypeError(f"max_copy must be a number, not {max_copy!r}")
    if not 0 <= max_copy <= 1:
        raise ValueError(f"max_copy is a share from 0 to 1, not {max_copy}")
    return float(max_copy)


def _on_history(
    items: Candidates, history: History, order: Order, count: int, max_copy: float, budget: float
) -> Curriculum:
    check_room(history, sum((items.sizes if order == "given" else sorted(items.sizes))[:count]))
    estimate = estimate_of(history.coder, SEQUENCE)
    method, _ = plan_ordering(items.sizes, order, budget, estimate, count=count, history=history)
    with task(_online_joins(len(items), count, method)) as advance:
        search = OnlineOrder(items, count, max_copy, advance)
        turns = {"given": search.given, "greedy": search.greedy, "exact": search.exact}[method](history)
    chosen, bits, shares = (frozen(np.array(column)) for column in zip(*turns, strict=True))
    return Curriculum(order=chosen, bits=bits, method=method, copy_shares=shares)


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

    def find(self, method: Method, count: int) -> _Prefix:
        if method == "exact":
            return self._exact(self._firsts, count)
        given = self._given(count)
        return given if method == "given" else _best([given, self._greedy(count)])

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

    def _exact(self, prefixes: list[_Prefix], count: int) -> _Prefix:
        """Depth first by batches, which bounds the models alive at once."""
        if len(prefixes[0].order) == count:
            return _best(prefixes)
        return _best(self._exact(batch, count) for batch in self._extensions(prefixes))

    def _greedy(self, count: int) -> _Prefix:
        prefixes = self._firsts
        for _ in range(1, count):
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


def _ordering_seconds(sizes: list[int], count: int, method: Method, estimate: Estimate) -> float:
    """The estimated cost of a method. A search's prefixes are taken to hold items of the mean size."""
    items, given = len(sizes), float(step_seconds(estimate, np.cumsum(sizes[:count])[1:]).sum())
    if method == "given" or count == 1:
        return given
    lengths = range(2, count + 1)
    steps = step_seconds(estimate, np.mean(sizes) * np.array(lengths))
    if method == "exact":
        return float(steps @ [math.perm(items, length) for length in lengths])
    return given + float(steps @ [items * (items - 1), *range(items - 2, items - count, -1)])


def _online_seconds(sizes: list[int], count: int, method: Method, estimate: Estimate, earlier: int) -> float:
    """The same on a history of `earlier` symbols, which the exact search copies for each of its joins."""
    if method == "given":
        return float(_join_seconds(sizes[:count], estimate).sum())
    seconds = _join_seconds(sizes, estimate).mean()
    if method == "exact":
        seconds += 4 * step_seconds(estimate, earlier + count * np.mean(sizes))
    return float(seconds * _online_joins(len(sizes), count, method))


def _online_joins(items: int, count: int, method: Method) -> int:
    if method == "exact":
        return count + sum(math.perm(items, length) for length in range(1, count + 1))
    return count if method == "given" else sum(range(items, items - count, -1))


def _join_seconds(sizes: list[int], estimate: Estimate) -> Floats:
    """An item's join with a history takes a few times as long as its own fit."""
    seconds: Floats = 4 * step_seconds(estimate, sizes)
    return seconds


def _best(prefixes: Iterable[_Prefix]) -> _Prefix:
    """The first prefix with the most bits. An exact sum is the same for the same joins in any order."""
    return max(prefixes, key=lambda prefix: math.fsum(prefix.bits))
