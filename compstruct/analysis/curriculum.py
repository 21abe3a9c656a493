"""Curricula (§5): the novel structure that each item adds to all before it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from .._util.checks import Floats, Indices, frozen, positive, real_number, whole_number
from .._util.parallel import allowing_workers, worker_count
from .._util.progress import showing, task
from ..api.joins import EncodedItems, listed
from ..coders.registry import CoderChoice, choose_coder, sequence_coder
from ..core.budget import BUDGET_SECONDS, check_budget, step_seconds
from ..core.capabilities import capabilities
from ..core.coder import Coder
from ..core.objects import SEQUENCE, ObjectKind, as_object, shape_of
from ..core.program import Program
from .history import Candidates, History
from .ordering import KeptPast, OrderSearch, Past, RefittedPast, ranked

Method: TypeAlias = Literal["given", "exact", "greedy"]
Order: TypeAlias = Literal["given", "best", "exact", "greedy"]

MAX_COPY = 1 / 3
"""A candidate that copies a larger share than this is passed over, by default."""

_EXACT_SECONDS = 30.0  # up to here "best" tries every ordering
_MOST_EXACT = 12  # half a billion orderings
_HISTORY_FITS = 4  # an item's join with a history takes about as long as this many fits of the item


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
    order: Order | None = None,
    count: int | None = None,
    coder: CoderChoice = None,
    history: History | None = None,
    max_copy: float | None = None,
    budget: float = BUDGET_SECONDS,
    workers: int | None = None,
    progress: bool = False,
) -> Curriculum:
    """What each item adds to all before it, in the given order or in one that adds more. No rule spans two.

    "exact" tries every ordering, and "greedy" always appends the item that adds most. "best" is exact where
    that is estimated at 30 s or less. The default is "given", or "greedy" if a `count` chooses that many
    among all the items. Work estimated at more than `budget` CPU seconds is refused.

    Under a coder that keeps a history, as the default does, thousands of items are feasible. The items
    then follow those of `history`, if it is given, and are added to it one by one. "greedy" starts with the
    item that has the largest model. A search takes an item that copies more than the share `max_copy`, a
    third by default, only when nothing else is left. Under any other coder, "greedy" starts with the best
    pair, and keeps the given order if that is better.
    """
    usage = "curriculum takes a list of items, [a, b, c]"
    objects, workers = listed(items, usage), worker_count(workers)
    coder = _coder_of(history, coder, objects)
    max_copy = _checked_max_copy(max_copy, coder)
    if order is None:
        order = "given" if count is None else "greedy"
    keeps = capabilities(coder).start_history
    count = _checked_count(count, len(objects), least=1 if history is not None else 2)
    past: Past
    with showing("ordering", visible=progress), allowing_workers(workers):
        if keeps:
            history = History(coder=coder) if history is None else history
            offered = Candidates(
                objects[: count if order == "given" else None], history, "item", usage, count
            )
            method = _affordable_method(order, count, offered.sizes, coder, SEQUENCE, history.size, budget)
            past = KeptPast(offered, history)
        else:
            encoded = EncodedItems(objects, coder, "item")
            method = _affordable_method(order, count, encoded.sizes, coder, encoded.kind, 0, budget)
            past = RefittedPast(encoded)
        with task(_joins(len(objects), count, method).sum()) as advance:
            search = OrderSearch(len(objects), count, max_copy, advance)
            rivals = [search.given(past.fork())] if method == "greedy" and not keeps else []
            turns = search.best([*rivals, getattr(search, method)(past)])
    chosen, bits, shares = (frozen(np.array(column)) for column in zip(*turns, strict=True))
    return Curriculum(order=chosen, bits=bits, method=method, copy_shares=shares if keeps else None)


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
    work, remedy = f"trying {len(unseen):,} candidates", "give fewer, or a shorter history"
    with showing("choosing", visible=progress), allowing_workers(workers):
        if capabilities(coder).start_history:
            offered = Candidates(unseen, kept or History(coder=coder), "candidate", usage)
            seconds = step_seconds(coder, SEQUENCE, [len(as_object(x)) for x in seen] + offered.sizes).sum()
            check_budget(work, _HISTORY_FITS * seconds, budget, remedy)
            past, everyone = KeptPast(offered, kept or History(seen, coder=coder)), range(len(unseen))
            bits, shares = frozen(past.gains(everyone)), frozen(past.copy_shares(everyone))
            index = int(ranked(bits, shares, max_copy)[0])
            return NextItem(index=index, bits=bits, copy_shares=shares, max_copy=max_copy)
        encoded = EncodedItems(seen + unseen, coder, "item")
        sizes = np.add(sum(encoded.sizes[: len(seen)]), encoded.sizes[len(seen) :])
        check_budget(work, step_seconds(coder, encoded.kind, sizes).sum(), budget, remedy)
        bits = frozen(RefittedPast(encoded, len(seen)).gains(range(len(seen), len(encoded))))
    return NextItem(index=int(np.argmax(bits)), bits=bits)


def _affordable_method(
    order: Order,
    count: int,
    sizes: list[int],
    coder: Coder[Any],
    kind: ObjectKind,
    earlier: int,
    budget: float,
) -> Method:
    """The method to use, or the refusal. A history already holds `earlier` symbols."""
    if not isinstance(order, str) or order not in get_args(Order):
        raise ValueError(f"unknown order {order!r}; choose among {', '.join(get_args(Order))}")
    items = f"{count:,} of {len(sizes):,} items" if count < len(sizes) else f"{count:,} items"
    methods: list[Method] = ["greedy", "given"]
    if count <= _MOST_EXACT and math.perm(len(sizes), count) <= math.factorial(_MOST_EXACT):
        methods.insert(0, "exact")
    elif order == "exact":
        raise ValueError(f"{items} have too many orderings to try; choose the order greedy")

    def seconds(method: Method) -> float:
        own = np.array(sizes[:count]) if method == "given" else np.full(count, np.mean(sizes))
        joins, wholes = _joins(len(sizes), count, method), step_seconds(coder, kind, earlier + own.cumsum())
        if capabilities(coder).start_history:  # the exact search copies the history for each of its joins
            return _HISTORY_FITS * float(
                joins @ (step_seconds(coder, kind, own) + wholes * (method == "exact"))
            )
        pairs = len(sizes) ** 2 * wholes[:2][-1] * (method == "greedy")
        return float(joins[1:] @ wholes[1:] + pairs)

    if order == "best":
        is_quick = "exact" in methods and seconds("exact") <= min(positive("budget", budget), _EXACT_SECONDS)
        order = "exact" if is_quick else "greedy"
    cheaper = (m for m in methods[methods.index(order) + 1 :] if seconds(m) <= positive("budget", budget))
    remedy = next((f"choose the order {method}" for method in cheaper), "give fewer or shorter items")
    if order == "greedy":
        remedy += ", give a smaller count"
    check_budget(f"the {order} order of {items}", seconds(order), budget, remedy)
    return order


def _joins(items: int, count: int, method: Method) -> Floats:
    """How many joins a method prices in each turn."""
    left = items - np.arange(count, dtype=np.float64)
    return left.cumprod() + 1 if method == "exact" else left if method == "greedy" else np.ones(count)


def _checked_count(count: int | None, items: int, *, least: int) -> int:
    """The number of turns."""
    if items < least:
        raise ValueError(
            f"a curriculum needs {'two items' if least > 1 else 'one item'} or more, not {items}"
        )
    if count is not None and whole_number("count", count, least=1) > items:
        raise ValueError(f"cannot choose {count:,} of {items:,} items; give a smaller count")
    return items if count is None else int(count)


def _coder_of(history: History | None, coder: CoderChoice, items: list[object]) -> Coder[Any]:
    if history is None:
        first = as_object(items[0]) if items else ""
        return choose_coder(coder, shape_of(first), isinstance(first, Program))
    if not isinstance(history, History):
        raise TypeError(f"history must be a cs.History, not a {type(history).__name__}")
    if coder is not None and type(sequence_coder(coder)) is not type(history.coder):
        raise ValueError(f"this history is kept by {type(history.coder).__name__}; leave out the coder")
    return history.coder


def _checked_max_copy(max_copy: float | None, coder: Coder[Any]) -> float:
    if max_copy is None:
        return MAX_COPY
    if not capabilities(coder).start_history:
        raise ValueError("only a coder that keeps a history measures copies; use the growth coder")
    if not 0 <= real_number("max_copy", max_copy) <= 1:
        raise ValueError(f"max_copy is a share from 0 to 1, not {max_copy}")
    return float(max_copy)
